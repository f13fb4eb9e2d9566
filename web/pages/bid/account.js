// The person: asking to register, their sign-in link, and their invoices.

import { byId, explain, make, save, show } from "../shared/dom.js";
import { persistently } from "../shared/retry.js";
import { keepToken, signInLink, signOut } from "../shared/sign-in.js";

/** @typedef {{number: string, kind: string, status: string, lots: string[], total: number, outstanding: number}} Invoice */

export class Account {
  #visit;
  #registration = byId("registration", HTMLDialogElement);
  #profile = byId("profile", HTMLDialogElement);
  #invoiceReads = 0;

  /** @param {import("./visit.js").Visit} visit */
  constructor(visit) {
    this.#visit = visit;
    const form = byId("registration-form", HTMLFormElement);
    form.onsubmit = (event) => {
      event.preventDefault();
      this.#apply(new FormData(form));
    };
    byId("account").onclick = () => (visit.api.token ? this.#showProfile() : this.register());
    byId("cancel-registration").onclick = () => this.#registration.close();
    byId("close-profile").onclick = () => this.#profile.close();
    byId("sign-out").onclick = () => signOut(visit.terms.id);
    const link = byId("own-link", HTMLInputElement);
    link.onfocus = () => link.select();
    visit.saleroom
      .on("invoice", () => this.#readInvoices())
      .on("connection", ({ state }) => state === "connected" && this.#readInvoices());
    // No message tells of a payment.
    document.addEventListener("visibilitychange", () => document.hidden || this.#readInvoices());
  }

  register() {
    this.#registration.showModal();
  }

  draw() {
    const { api, sale } = this.#visit;
    byId("account").hidden = !api.token && sale.state === "ended";
    show("account", api.token ? this.#name() : "Register");
  }

  #name() {
    const { me } = this.#visit;
    return me?.paddle ? `Paddle ${me.paddle}` : "Account";
  }

  #showProfile() {
    const { api, currency, me, terms } = this.#visit;
    const limit = me?.bid_limit ? `You may bid up to ${currency.format(me.bid_limit)} on a lot.` : "You may bid.";
    show("profile-heading", this.#name());
    show("limit", me?.approved ? limit : "The house has not yet approved you to bid.");
    byId("own-link", HTMLInputElement).value = signInLink("bid", terms.id, api.token);
    this.#profile.showModal();
  }

  /** @param {FormData} form */
  async #apply(form) {
    const { api, path, terms } = this.#visit;
    const fields = [...form].map(([name, value]) => [name, String(value).trim()]).filter(([, value]) => value);
    const button = byId("register", HTMLButtonElement);
    button.disabled = true;
    try {
      keepToken(terms.id, (await api.post(`${path}/registrations`, Object.fromEntries(fields))).token);
      location.reload();
    } catch (error) {
      show("registration-fault", explain(error));
      button.disabled = false;
    }
  }

  async #readInvoices() {
    const { api, path } = this.#visit;
    if (!api.token) return;
    const read = ++this.#invoiceReads;
    const invoices = await persistently(() => api.list(`${path}/invoices`)).catch(() => []);
    if (read !== this.#invoiceReads) return;
    byId("invoices").hidden = !invoices.length;
    byId("invoice-list").replaceChildren(...invoices.map((invoice) => this.#row(invoice)));
  }

  /** @param {Invoice} invoice */
  #row({ number, kind, status, lots, total, outstanding }) {
    const { currency } = this.#visit;
    const name = `${kind === "invoice" ? "Invoice" : "Credit note"} ${number}`;
    const owed = outstanding === total ? "To pay" : `${currency.exact(outstanding)} to pay`;
    const state = kind === "invoice" ? ({ paid: "Paid", credited: "Credited" }[status] ?? owed) : "";
    return make(
      "li",
      {},
      make("button", { className: "plain", title: "Download the PDF", onclick: () => this.#download(number) }, name),
      make("span", { className: "amount" }, currency.exact(total)),
      make("span", { className: "quiet" }, `${lots.length === 1 ? "Lot" : "Lots"} ${lots.join(", ")}`),
      make("span", { className: "amount quiet" }, state),
    );
  }

  /** @param {string} number */
  async #download(number) {
    try {
      save(await this.#visit.api.file(`/invoices/${encodeURIComponent(number)}/pdf`), `${number}.pdf`);
      show("invoice-fault", "");
    } catch (error) {
      show("invoice-fault", explain(error));
    }
  }
}

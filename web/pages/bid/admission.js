// From a stranger to a bidder: signing in or registering, the conditions of sale, a paddle, and watching lots.

import { Api, ApiError } from "../client.js";
import { byId, explain, show } from "../shared/dom.js";
import { notices } from "../shared/notices.js";
import { persistently } from "../shared/retry.js";
import { keepToken } from "../shared/sign-in.js";
import { SignInForm } from "../shared/sign-in-form.js";
import { capitalised } from "../shared/staff-words.js";

/** @import { House } from "../shared/notices.js" */

export class Admission {
  /** Whose account is used: the cookie's, or a session's where cookies are blocked. */
  account = new Api();
  /** `link` for someone who has only a bidder's token. @type {"unknown" | "stranger" | "client" | "link"} */
  kind = "unknown";

  #visit;
  #registration = byId("registration", HTMLDialogElement);
  #conditions = byId("conditions", HTMLDialogElement);

  /** @param {import("./visit.js").Visit} visit */
  constructor(visit) {
    this.#visit = visit;
    byId("cancel-registration").onclick = () => this.#registration.close();
    byId("decline").onclick = () => this.#conditions.close();
    // So that a keyboard can scroll it.
    byId("conditions-text").tabIndex = 0;
    if (visit.api.token) this.kind = "link";
    else this.#recognise();
    // The mailed link may be opened in another tab.
    document.addEventListener(
      "visibilitychange",
      () => document.hidden || !this.#registration.open || this.#recognise(),
    );
  }

  /** What stands between the person and a bid, with the button that deals with it.
   * @returns {[words: string, press?: () => void] | undefined} */
  get nextStep() {
    const { api, me } = this.#visit;
    if (this.kind === "unknown" || (api.token && !me)) return [phrase("button-signing-in")];
    if (!me?.paddle)
      return this.kind === "client"
        ? [phrase("button-get-paddle"), () => this.#try(() => this.#admit())]
        : [phrase("register-to-bid"), () => this.register()];
    if (me.status === "rejected" || me.status === "suspended") return [phrase("button-ask-house")];
    if (me.must_accept) return [phrase("button-read-conditions"), () => this.#try(() => this.#admit())];
    return me.approved ? undefined : [phrase("button-awaiting-approval")];
  }

  register() {
    return this.#try(async () => {
      /** @type {House} */
      const house = await this.account.get("/house");
      const signedIn = async (/** @type {{token?: string}} */ { token }) => {
        this.account.token = token;
        await this.#recognise();
        if (!this.#visit.api.token) await this.#try(() => this.#admit());
      };
      // With no mail, an address proves nothing, so they get a token for this sale alone.
      const apply = house.sends_mail ? undefined : (/** @type {object} */ details) => this.#apply(details);
      new SignInForm(byId("ways-in"), {
        mayRegister: true,
        sale: this.#visit.terms.id,
        signedIn,
        apply,
      }).askToRegister();
      byId("privacy").replaceChildren(...notices(house, ["privacy_notice"]));
      if (!this.#registration.open) this.#registration.showModal();
    });
  }

  /** @param {string} lot */
  toggleWatch(lot) {
    const { terms, watched } = this.#visit;
    if (this.kind !== "client") return this.register();
    return this.#try(async () => {
      const reply = await this.account.post("/me/watched", { sale: terms.id, lot, watched: !watched.has(lot) });
      watched[reply.watched ? "add" : "delete"](lot);
    });
  }

  async #recognise() {
    const { path, terms, watched } = this.#visit;
    const reply = await persistently(() => this.account.get(`${path}/paddle`)).catch((error) => error);
    this.kind = reply.token || (reply instanceof ApiError && reply.code === "no_paddle") ? "client" : "stranger";
    if (this.kind !== "client") return;
    this.#registration.close();
    if (reply.token) this.#visit.signIn(reply.token);
    const all = await persistently(() => this.account.list("/me/watched")).catch(() => []);
    for (const { sale, lot } of all) if (sale === terms.id) watched.add(lot);
  }

  /** @param {object} details */
  async #apply(details) {
    const { token } = await this.account.post(`${this.#visit.path}/registrations`, details);
    keepToken(this.#visit.terms.id, token);
    this.kind = "link";
    this.#visit.signIn(token);
    this.#registration.close();
  }

  /** A client is not shown again a version that they have accepted before. */
  async #admit() {
    /** @type {[House, {sales: {conditions: {version: number} | null}[]} | undefined]} */
    const [house, history] = await Promise.all([
      this.account.get("/house"),
      this.kind === "client" ? this.account.get("/me") : undefined,
    ]);
    const version = house.conditions_version;
    if (!house.conditions || history?.sales.some(({ conditions }) => conditions?.version === version))
      return this.#accept(version);
    show("conditions-text", house.conditions);
    byId("accept").onclick = () => {
      this.#conditions.close();
      this.#try(() => this.#accept(version));
    };
    if (!this.#conditions.open) this.#conditions.showModal();
  }

  /** @param {number} version */
  async #accept(version) {
    const { api, path } = this.#visit;
    const acceptance = { accept_conditions: true, conditions_version: version };
    if (this.kind === "client")
      return this.#visit.signIn((await this.account.post(`${path}/paddle`, acceptance)).token);
    await api.post(`${path}/conditions`, acceptance);
    await this.#visit.readMe();
  }

  /** @param {() => Promise<unknown>} work */
  async #try(work) {
    show("notice", "");
    await work().catch((error) => show("notice", capitalised(explain(error))));
  }
}

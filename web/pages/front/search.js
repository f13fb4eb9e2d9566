// Searching the lots of every sale. The address holds the search, so that it can be shared and gone back to.

import { dayInZone } from "../shared/dates.js";
import { byId, explain, make, show } from "../shared/dom.js";
import { Currency } from "../shared/money.js";
import { photographsOf, picture, WIDTHS } from "../shared/pictures.js";
import { readPriceRange, showPriceRange } from "../shared/price-range.js";
import { lotLink } from "../shared/sign-in.js";

/**
 * @import { Api, Sale } from "../client.js"
 * @typedef {object} FoundLot
 * @property {string} sale
 * @property {string} sale_title
 * @property {number | null} date
 * @property {string} currency
 * @property {string} lot
 * @property {string} title
 * @property {number | null} estimate_low
 * @property {number | null} estimate_high
 * @property {string | null} image
 * @property {string | null} result
 * @property {number | null} hammer
 */

const LOTS_AT_ONCE = 24;
/** As `GET /v1/lots` names them. A link may have gathered others, which that would refuse. */
const PARAMETERS = ["q", "sale", "closed", "category", "currency", "min_price", "max_price"];

export class Search {
  #api;
  #zones;
  #usualSale;
  #words = byId("words", HTMLInputElement);
  #closed = byId("closed", HTMLSelectElement);
  #category = byId("category", HTMLSelectElement);
  #currency = byId("currency", HTMLSelectElement);
  #least = byId("least-price", HTMLInputElement);
  #most = byId("most-price", HTMLInputElement);
  #questions = 0;
  /** The address's, as it was last searched for. */
  #query = "";

  /** @param {Api} api @param {Sale[]} sales @param {string} [usualSale] Searched in place of all */
  constructor(api, sales, usualSale) {
    this.#api = api;
    this.#usualSale = usualSale;
    this.#zones = new Map(sales.map(({ id, time_zone }) => [id, time_zone]));
    const currencies = [...new Set(sales.map(({ currency }) => currency))];
    this.#currency.append(...currencies.map((code) => make("option", {}, code)));
    byId("currency-field").hidden = currencies.length < 2;
    byId("finding").hidden = !sales.length;
    byId("finding").classList.remove("waiting");
    if (!sales.length) return;

    const form = byId("search-form", HTMLFormElement);
    form.onsubmit = (event) => {
      event.preventDefault();
      this.#submit(form);
    };
    for (const list of [this.#closed, this.#category, this.#currency]) list.onchange = () => this.#submit(form);
    for (const field of [this.#least, this.#most]) field.oninput = () => field.setCustomValidity("");
    // Few visitors open it, so few need the categories. A search brings them too.
    byId("filter").addEventListener("toggle", () => this.#read({ limit: "1" }).catch(() => undefined), { once: true });
    // A link to a part of the page changes no search.
    addEventListener("popstate", () => location.search === this.#query || this.#followAddress());
    this.#followAddress();
  }

  /** @param {HTMLFormElement} form */
  #submit(form) {
    const currency = this.#currency.value;
    const range = readPriceRange(new Currency(currency), this.#least, this.#most);
    if (!range) {
      byId("filter", HTMLDetailsElement).open = true;
      form.reportValidity();
      return;
    }
    const prices = Object.keys(range).length ? { ...range, currency } : {};
    const choices = { sale: searchInAddress().sale, closed: this.#closed.value, category: this.#category.value };
    const chosen = Object.entries({ ...choices, ...prices }).filter(([, value]) => value);
    const query = `?${new URLSearchParams([["q", this.#words.value.trim()], ...chosen])}`;
    if (query !== location.search) history.pushState(null, "", query);
    this.#query = location.search;
    this.#find(searchInAddress());
  }

  #followAddress() {
    this.#query = location.search;
    const search = searchInAddress();
    this.#words.value = search.q ?? "";
    this.#closed.value = search.closed ?? "";
    this.#offerCategories([search.category ?? ""]);
    this.#category.value = search.category ?? "";
    if ([...this.#currency.options].some(({ value }) => value === search.currency)) {
      this.#currency.value = search.currency;
    }
    showPriceRange(new Currency(this.#currency.value), this.#least, this.#most, search);
    if (search.closed || search.category || search.currency) byId("filter", HTMLDetailsElement).open = true;
    if (Object.keys(search).length) this.#find(search);
    else byId("results").hidden = true;
  }

  /** @param {Record<string, string>} search @param {string} [after] Where the lots that are shown end */
  async #find(search, after) {
    const [question, list, more] = [++this.#questions, byId("found-lots"), byId("more")];
    byId("results").hidden = false;
    show("found", phrase("searching"));
    const page = await this.#read({ ...search, ...(after && { after }), limit: String(LOTS_AT_ONCE) }).catch(explain);
    if (question !== this.#questions) return;
    if (!after) list.replaceChildren();
    if (typeof page === "string") {
      more.hidden = !after;
      return show("found", page);
    }
    const cards = page.items.map((lot) => this.#card(lot));
    list.append(...cards);
    if (after) cards[0]?.querySelector("a")?.focus();
    const count = list.children.length;
    const counted = page.next
      ? phrase("search-first", { count })
      : phrase("lot-count", { count, figure: String(count) });
    show("found", count ? counted : phrase("search-no-match"));
    more.hidden = !page.next;
    more.onclick = () => this.#find(search, page.next);
  }

  /** @param {Record<string, string>} search @returns {Promise<{items: FoundLot[], next?: string}>} */
  async #read(search) {
    const sale = searchInAddress().sale ?? this.#usualSale;
    const page = await this.#api.get(`/lots?${new URLSearchParams({ ...search, ...(sale && { sale }) })}`);
    this.#offerCategories(page.categories);
    return page;
  }

  /** @param {string[]} names */
  #offerCategories(names) {
    const offered = new Set([...this.#category.options].map(({ value }) => value));
    this.#category.append(...names.filter((it) => !offered.has(it)).map((value) => make("option", { value }, value)));
  }

  /** @param {FoundLot} lot */
  #card(lot) {
    const currency = new Currency(lot.currency);
    const estimate = currency.estimate(lot);
    const result =
      lot.hammer === null
        ? lot.result === "passed" && phrase("lot-not-sold")
        : phrase("lot-sold-for", { amount: currency.format(lot.hammer) });
    const day = lot.date && dayInZone(lot.date, this.#zones.get(lot.sale) ?? "UTC");
    const photographs = photographsOf({ images: lot.image ? [lot.image] : [] });
    return make(
      "li",
      {},
      make("span", { className: "mount" }, ...photographs.map((address) => picture(address, WIDTHS.card))),
      make("p", { className: "eyebrow" }, [lot.sale_title, day].filter(Boolean).join(" · ")),
      make(
        "h3",
        {},
        make("a", { href: lotLink(lot.sale, lot.lot) }, phrase("lot-heading", { lot: lot.lot, title: lot.title })),
      ),
      make("p", { className: "quiet" }, estimate && phrase("lot-estimate", { estimate })),
      make("p", {}, result || ""),
    );
  }
}

/** @returns {Record<string, string>} */
function searchInAddress() {
  return Object.fromEntries([...new URLSearchParams(location.search)].filter(([name]) => PARAMETERS.includes(name)));
}

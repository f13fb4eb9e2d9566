// Narrowing and ordering the catalogue. The server is asked, since a page has the prices of few lots.

import { byId, hide, make, show } from "../shared/dom.js";
import { readPriceRange, showPriceRange } from "../shared/price-range.js";
import { persistently } from "../shared/retry.js";

/** @typedef {{lot: string, title: string} & Record<"hammer" | "estimate_low" | "estimate_high", number | null>} FoundLot */

const TYPING_PAUSE_MS = 400;
const ALPHABET = new Intl.Collator("en", { numeric: true, ignorePunctuation: true });
/** Lots that are equal keep their running order. @type {Record<string, (one: FoundLot, other: FoundLot) => number>} */
const ORDERS = {
  lowest: (one, other) => (priceOf(one) ?? Number.MAX_VALUE) - (priceOf(other) ?? Number.MAX_VALUE),
  highest: (one, other) => (priceOf(other) ?? 0) - (priceOf(one) ?? 0),
  title: (one, other) => ALPHABET.compare(one.title, other.title),
};

export class Filter {
  /** The lots that pass, in the chosen order. Undefined while nothing is chosen. @type {string[] | undefined} */
  lots;
  /** Whether more than an order is chosen. */
  isNarrowing = false;
  isWaiting = false;

  #visit;
  #category = byId("category", HTMLSelectElement);
  #closed = byId("closed", HTMLSelectElement);
  #sort = byId("sort", HTMLSelectElement);
  #least = byId("least-price", HTMLInputElement);
  #most = byId("most-price", HTMLInputElement);
  /** The catalogue that the choices and `lots` were made for. @type {unknown} */
  #catalogue;
  #questions = 0;
  #typingTimer = 0;

  /** @param {import("./visit.js").Visit} visit @param {() => void} changed Hears each choice */
  constructor(visit, changed) {
    this.#visit = visit;
    const choose = () => this.#ask().then(changed);
    for (const list of [this.#category, this.#closed, this.#sort]) list.onchange = choose;
    for (const field of [this.#least, this.#most]) {
      field.onchange = () => field.reportValidity();
      field.oninput = () => {
        field.setCustomValidity("");
        clearTimeout(this.#typingTimer);
        this.#typingTimer = setTimeout(choose, TYPING_PAUSE_MS);
      };
    }
    byId("clear-filter").onclick = () => {
      for (const control of [this.#category, this.#closed, this.#least, this.#most]) control.value = "";
      choose();
    };
    this.#takeChoices(Object.fromEntries(new URLSearchParams(location.search)));
  }

  /** As the address holds them. Undefined while a price cannot be read. @returns {Record<string, string> | undefined} */
  get choices() {
    const range = readPriceRange(this.#visit.currency, this.#least, this.#most);
    const lists = Object.entries({ category: this.#category, closed: this.#closed, sort: this.#sort });
    const chosen = lists.map(([name, list]) => [name, list.value]).filter(([, value]) => value);
    return range && { ...Object.fromEntries(chosen), ...range };
  }

  draw() {
    const { catalogue, currency, edition, sale } = this.#visit;
    // A draft is in no search.
    hide("filter", sale.state === "draft");
    hide("sort", sale.state === "draft");
    show("filter-summary", this.isNarrowing ? phrase("filter-in-use") : phrase("filter"));
    if (catalogue === this.#catalogue) return;
    this.#catalogue = catalogue;
    this.#offerCategories(edition.categories, this.#category.value);
    show("least-price-label", phrase("filter-from", { currency: currency.code }));
    show("most-price-label", phrase("filter-to", { currency: currency.code }));
    if (this.#visit.isListed) this.#ask();
  }

  /** @param {Record<string, string>} choices */
  #takeChoices(choices) {
    this.#offerCategories([], choices.category ?? "");
    if (["true", "false"].includes(choices.closed)) this.#closed.value = choices.closed;
    if (Object.keys(ORDERS).includes(choices.sort)) this.#sort.value = choices.sort;
    showPriceRange(this.#visit.currency, this.#least, this.#most, choices);
  }

  /** @param {string[]} categories @param {string} chosen */
  #offerCategories(categories, chosen) {
    const names = [...new Set(["", ...categories, chosen])];
    const options = names.map((value) =>
      make("option", { value, selected: value === chosen }, value || phrase("filter-all")),
    );
    const offered = [...this.#category.options].map(({ value }) => value);
    if (JSON.stringify(names) !== JSON.stringify(offered)) this.#category.replaceChildren(...options);
    hide("category-field", names.length === 1);
  }

  async #ask() {
    const { api, terms } = this.#visit;
    const { choices } = this;
    if (!choices) return;
    const { sort, ...filters } = choices;
    const question = ++this.#questions;
    const path = `/lots?${new URLSearchParams({ sale: terms.id, ...filters })}`;
    this.isWaiting = Object.keys(choices).length > 0;
    /** @type {FoundLot[] | undefined} */
    const found = this.isWaiting ? await persistently(() => api.list(path)).catch(() => []) : undefined;
    if (question !== this.#questions) return;
    this.isWaiting = false;
    this.isNarrowing = Object.keys(filters).length > 0;
    if (sort) found?.sort(ORDERS[sort]);
    this.lots = found?.map(({ lot }) => lot);
  }
}

/** @param {FoundLot} lot */
function priceOf({ hammer, estimate_low, estimate_high }) {
  return hammer ?? estimate_low ?? estimate_high;
}

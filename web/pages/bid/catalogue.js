// The catalogue, as a list beside a lot or as a grid by itself. Only the rows in view exist, and only their lots are
// read and watched, so its length costs nothing.

import { byId, make, mark, show } from "../shared/dom.js";
import { countdownOf, priceOf } from "../shared/lot-display.js";
import { photographsOf, picture, WIDTHS } from "../shared/pictures.js";
import { lotLink } from "../shared/sign-in.js";
import { Filter } from "./filter.js";

/** @import { Lot } from "../client.js" */

/** Kept on either side of the view, for a quick scroll and for the Tab key. */
const SPARE_LOTS = 4;
/** As the server draws a sale. */
const LOTS_ON_A_PAGE = 48;
/** @type {Record<string, string>} */
const STATUSES = {
  entered: phrase("row-entered"),
  leading: phrase("row-leading"),
  outbid: phrase("row-outbid"),
  won: phrase("row-won"),
  lost: phrase("row-lost"),
};

export class Catalogue {
  /** What the search and the filters leave, in the chosen order. @type {Lot[]} */
  found = [];
  /** Those, as an address holds them. @type {Record<string, string>} */
  choices = {};

  #visit;
  #scroller = byId("catalogue");
  #list = byId("rows");
  #search = byId("search", HTMLInputElement);
  #isMineOnly = false;
  #filter;
  /** Where the drawn page began, until the list has been scrolled there. */
  #startingPlace = (Number(new URLSearchParams(location.search).get("page")) - 1) * LOTS_ON_A_PAGE;
  #hasUnreadLots = true;
  #isGrid = false;
  /** What `found` was made from. @type {unknown[]} */
  #sources = [];
  /** Each lot's text, as written and as searched. @type {WeakMap<Lot, {written: string, folded: string}>} */
  #words = new WeakMap();
  /** @type {Map<Lot, Row>} */
  #rows = new Map();

  /** @param {import("./visit.js").Visit} visit @param {() => void} redraw @param {() => void} chose Hears new `choices` */
  constructor(visit, redraw, chose) {
    this.#visit = visit;
    const refine = () => {
      this.#scroller.scrollTop = 0;
      this.#startingPlace = 0;
      this.#readChoices();
      redraw();
    };
    /** @param {boolean} isMineOnly */
    const choose = (isMineOnly) => {
      this.#isMineOnly = isMineOnly;
      byId("all-lots").ariaPressed = String(!isMineOnly);
      byId("my-lots").ariaPressed = String(isMineOnly);
      refine();
    };
    byId("all-lots").onclick = () => choose(false);
    byId("my-lots").onclick = () => choose(true);
    this.#search.value = new URLSearchParams(location.search).get("q") ?? "";
    this.#search.oninput = refine;
    // Safari limits how often an address may change, so it is not changed at every key.
    this.#search.onchange = chose;
    this.#filter = new Filter(visit, () => {
      refine();
      chose();
    });
    this.#readChoices();
    for (const scroller of [this.#scroller, window]) scroller.addEventListener("scroll", redraw, { passive: true });
    addEventListener("resize", redraw);
  }

  get lotsInView() {
    return [...this.#rows.keys()].map(({ lot }) => lot);
  }

  /** It measures, so it is cheapest before anything else is drawn. @param {Lot | undefined} chosen @param {boolean} isGrid */
  draw(chosen, isGrid) {
    if (isGrid !== this.#isGrid) {
      this.#isGrid = isGrid;
      this.#rows.clear();
      this.#list.replaceChildren();
    }
    const { columns, rowPixels, top, bottom } = this.#measure();
    this.#filter.draw();
    this.#find();
    const spareRows = Math.ceil(SPARE_LOTS / columns);
    const rowCount = Math.ceil(this.found.length / columns);
    const firstRow = Math.max(0, Math.min(rowCount, Math.floor(top / rowPixels)) - spareRows);
    const first = firstRow * columns;
    const lots = this.found.slice(first, (Math.max(0, Math.ceil(bottom / rowPixels)) + spareRows) * columns);
    this.#list.style.height = `${rowCount * rowPixels}px`;
    this.#list.style.paddingTop = `${firstRow * rowPixels}px`;
    if (isGrid && chosen && this.#startingPlace > 0 && this.#visit.isListed) {
      scrollBy(0, Math.floor(this.#startingPlace / columns) * rowPixels - top - byId("top").offsetHeight);
      this.#startingPlace = 0;
    }

    for (const [lot, row] of this.#rows) {
      if (lots.includes(lot)) continue;
      row.item.remove();
      this.#rows.delete(lot);
    }
    for (const [place, lot] of lots.entries()) {
      const row = this.#rows.get(lot) ?? new Row(lot, this.#visit, isGrid ? WIDTHS.card : WIDTHS.row);
      this.#rows.set(lot, row);
      // A row that stays is not moved, or it would lose the keyboard's focus.
      const there = this.#list.children[place] ?? null;
      if (there !== row.item) this.#list.insertBefore(row.item, there);
      mark(row.item, "aria-posinset", String(first + place + 1));
      mark(row.item, "aria-setsize", String(this.found.length));
      row.draw(lot === chosen);
    }
    const count = this.found.length;
    const { isListed } = this.#visit;
    const isSearching = this.#filter.isWaiting || (this.#search.value.trim() !== "" && this.#hasUnreadLots);
    if (isSearching) show("found", phrase("searching"));
    else show("found", isListed ? phrase("lot-count", { count, figure: count.toLocaleString("en") }) : "");
    const none = this.#isMineOnly ? phrase("grid-none-of-mine") : phrase("search-no-match");
    show("none-found", isListed && !isSearching && !count ? none : "");
  }

  /** The style sheet decides the layout. `top` and `bottom` bound the view, in pixels from the first row. */
  #measure() {
    const { gridAutoRows, gridTemplateColumns } = getComputedStyle(this.#list);
    const view = this.#isGrid ? { top: 0, bottom: innerHeight } : this.#scroller.getBoundingClientRect();
    const start = this.#list.getBoundingClientRect().top;
    const columns = this.#isGrid ? gridTemplateColumns.split(" ").length : 1;
    return { columns, rowPixels: Number.parseFloat(gridAutoRows), top: view.top - start, bottom: view.bottom - start };
  }

  #readChoices() {
    const q = this.#search.value.trim();
    this.choices = { ...(q && { q }), ...this.#filter.choices };
  }

  #find() {
    const { catalogue, standings, watched, edition, readings } = this.#visit;
    const typed = this.#search.value.trim();
    const passing = this.#filter.lots;
    const mine = this.#isMineOnly && `${standings.size} ${watched.size}`;
    const sources = [catalogue, typed, typed && readings, mine, passing];
    if (sources.every((source, place) => source === this.#sources[place])) return;
    this.#sources = sources;
    if (typed) edition.need(edition.lots);
    this.#hasUnreadLots = catalogue.some(({ title }) => title === "");
    const query = fold(typed);
    const wanted = query.split(/\s+/).filter(Boolean);
    const all = passing ? this.#inOrder(passing) : catalogue;
    const lots = this.#isMineOnly ? all.filter(({ lot }) => standings.has(lot) || watched.has(lot)) : all;
    const found = lots.filter((lot) => wanted.every((word) => this.#wordsOf(lot).includes(word)));
    const numbered = this.#visit.lot(query.replace(/^lot\s+/, "").toUpperCase());
    this.found = numbered && found.includes(numbered) ? [numbered, ...found.filter((lot) => lot !== numbered)] : found;
  }

  /** The server's search leaves out withdrawn lots, which a mere order puts last. @param {string[]} numbers */
  #inOrder(numbers) {
    const lots = numbers.flatMap((number) => this.#visit.lot(number) ?? []);
    return this.#filter.isNarrowing ? lots : [...new Set([...lots, ...this.#visit.catalogue])];
  }

  /** @param {Lot} lot */
  #wordsOf(lot) {
    const written = [phrase("lot-number", { lot: lot.lot }), lot.title, lot.artist, lot.description, lot.category].join(
      " ",
    );
    const known = this.#words.get(lot);
    const words = known?.written === written ? known : { written, folded: fold(written) };
    this.#words.set(lot, words);
    return words.folded;
  }
}

class Row {
  #lot;
  #visit;
  #width;
  #link;
  #reading = -1;
  /** @type {string | undefined} */
  #photograph;
  #mount = make("span", { className: "mount" });
  #title = make("span", { className: "title" });
  #estimate = make("span", { className: "quiet" });
  #clock = make("span", { className: "clock" });
  #price = make("span", { className: "figure" });
  #status = make("span");

  /** @param {Lot} lot @param {import("./visit.js").Visit} visit @param {string} width Its picture's */
  constructor(lot, visit, width) {
    this.#width = width;
    this.#lot = lot;
    this.#visit = visit;
    this.#link = make(
      "a",
      { href: lotLink(visit.terms.id, lot.lot) },
      this.#mount,
      make(
        "span",
        { className: "eyebrow ends" },
        make("span", {}, phrase("lot-number", { lot: lot.lot })),
        this.#clock,
      ),
      this.#title,
      this.#estimate,
      make("span", { className: "ends" }, this.#price, this.#status),
    );
    this.#link.dataset.lot = lot.lot;
    this.item = make("li", {}, this.#link);
  }

  /** @param {boolean} isChosen */
  draw(isChosen) {
    const [lot, { currency, readings, sale, saleroom }] = [this.#lot, this.#visit];
    if (this.#reading !== readings) {
      this.#reading = readings;
      const [estimate, [photograph]] = [currency.estimate(lot), photographsOf(lot)];
      if (photograph !== this.#photograph)
        this.#mount.replaceChildren(photograph ? picture(photograph, this.#width) : "");
      this.#photograph = photograph;
      show(this.#title, lot.title);
      show(this.#estimate, estimate && phrase("lot-estimate", { estimate }));
    }
    const { label, figure, isOutcome } = priceOf(lot, currency);
    const status = this.#visit.status(lot) ?? "";
    const isOnRostrum = sale.current === lot.lot && lot.state === "open";
    show(this.#clock, isOnRostrum ? phrase("now-selling") : countdownOf(lot, saleroom).figure);
    show(this.#price, lot.seq < 0 ? "" : isOutcome ? figure : `${label} ${figure}`);
    show(this.#status, STATUSES[status] ?? "");
    mark(this.#status, "data-status", status);
    mark(this.#link, "aria-current", String(isChosen));
  }
}

/** So that "sevres" finds "Sèvres". @param {string} text */
function fold(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}

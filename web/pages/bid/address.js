// The address bar, which names what is in view so that it can be reloaded, shared and gone back to.

import { lotLink, namedInPath } from "../shared/sign-in.js";

/** Kept in the history for an address that names no lot, and yet shows one. */
const AT_THE_BIDDING = { isBidding: true };

export class Address {
  /** The lot that it names. Without one the page shows the grid, or follows the rostrum. @type {string | null} */
  lot = null;
  isGrid = false;

  #visit;
  #moved;

  /**
   * @param {import("./visit.js").Visit} visit @param {boolean} cameToBid By a sign-in link
   * @param {(isGoingBack: boolean) => void} moved Hears that the person has chosen where to go
   */
  constructor(visit, cameToBid, moved) {
    this.#visit = visit;
    this.#moved = moved;
    if (cameToBid) history.replaceState(AT_THE_BIDDING, "");
    this.#read();
    // A lot is always turned to at its top.
    history.scrollRestoration = "manual";
    addEventListener("popstate", () => this.#arrive(true));
    document.addEventListener("click", (event) => this.#follow(event));
  }

  /** Whether it asks for the grid, whatever the sale is doing. */
  get namesGrid() {
    const query = new URLSearchParams(location.search);
    return query.get("view") === "grid" || query.has("page");
  }

  /** @param {Record<string, string>} choices The search, the filters and the order */
  gridLink(choices) {
    return `${lotLink(this.#visit.terms.id)}?${new URLSearchParams({ view: "grid", ...choices })}`;
  }

  /** @param {Record<string, string>} choices */
  keepChoices(choices) {
    if (this.isGrid) history.replaceState(null, "", this.gridLink(choices));
  }

  /** Leaves nothing to go back to. */
  followRostrum() {
    history.replaceState(AT_THE_BIDDING, "", lotLink(this.#visit.terms.id));
    this.#read();
  }

  /** A link within the sale loads no page. @param {MouseEvent} event */
  #follow(event) {
    // The path is the one at the click, and so holds a link that has since been removed.
    const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
    const wantsAnotherTab = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
    if (!link || wantsAnotherTab || link.closest("#drawn")) return;
    const sale = lotLink(this.#visit.terms.id);
    if (!`${link.pathname}/`.startsWith(`${sale}/`)) return;
    event.preventDefault();
    const address = link.pathname + link.search;
    const isElsewhere = address !== location.pathname + location.search || this.isGrid;
    if (isElsewhere) history.pushState(address === sale ? AT_THE_BIDDING : null, "", address);
    this.#arrive(false);
  }

  /** @param {boolean} isGoingBack */
  #arrive(isGoingBack) {
    this.#read();
    this.#moved(isGoingBack);
  }

  #read() {
    this.lot = namedInPath().lot;
    const isAtTheBidding = this.#visit.isCalling || Boolean(history.state?.isBidding);
    this.isGrid = !this.lot && (this.namesGrid || !isAtTheBidding);
    // A phone's share button takes this in place of the address.
    const canonical = document.querySelector("link[rel=canonical]");
    if (canonical instanceof HTMLLinkElement) canonical.href = new URL(location.pathname, canonical.href).href;
  }
}

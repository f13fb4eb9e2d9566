// The links to the lots before and after the one in view, in the order that the person has chosen.

import { byId, hide, mark, show } from "../shared/dom.js";
import { lotLink } from "../shared/sign-in.js";

/** @import { Lot } from "../client.js" */

export class Neighbours {
  #sale;
  /** What was last drawn. Finding a lot's place takes too long to do in every frame. @type {[Lot?, Lot[]?]} */
  #drawn = [];

  /** @param {string} sale */
  constructor(sale) {
    this.#sale = sale;
  }

  /** @param {Lot} lot @param {Lot[]} found What the person's search has left @param {Lot[]} all */
  draw(lot, found, all) {
    if (lot === this.#drawn[0] && found === this.#drawn[1]) return;
    this.#drawn = [lot, found];
    const lots = found.includes(lot) ? found : all;
    const place = lots.indexOf(lot);
    const [number, count] = [place + 1, lots.length].map((figure) => figure.toLocaleString("en"));
    show("lot-place", place < 0 ? "" : phrase("lot-place", { number, count }));
    this.#link("previous-lot", lots[place - 1]);
    this.#link("next-lot", place < 0 ? undefined : lots[place + 1]);
  }

  /** @param {string} id @param {Lot | undefined} lot */
  #link(id, lot) {
    if (!lot && document.activeElement === byId(id)) byId("lot-title").focus({ preventScroll: true });
    hide(id, !lot);
    if (lot) mark(byId(id), "href", lotLink(this.#sale, lot.lot));
  }
}

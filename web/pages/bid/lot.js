// The lot in view: its pictures, its figures and how the person stands.

import { byId, hide, make, mark, show } from "../shared/dom.js";
import { askTheHouse } from "../shared/enquiry.js";
import { countdownOf, isBiddable, leaderOf, priceOf } from "../shared/lot-display.js";
import { firstPhotographs, Mount, photographsOf, picture, WIDTHS } from "../shared/pictures.js";
import { chargesOf, dateOf, factsOf } from "./particulars.js";
import { Viewer } from "./viewer.js";

/** @import { Lot } from "../client.js" */

/** A screen reader queues every change, so it is given fewer than the screen. */
const SPEAK_EVERY_MS = 1500;

export class LotView {
  #visit;
  #viewer = new Viewer();
  #mount = new Mount(byId("picture"), WIDTHS.lot);
  #pictured = "";
  #listedFacts = "";
  #spokenAt = -Infinity;

  /** @param {import("./visit.js").Visit} visit */
  constructor(visit) {
    this.#visit = visit;
  }

  /** @param {Lot} lot */
  draw(lot) {
    const { currency, saleroom, sale } = this.#visit;
    const estimate = currency.estimate(lot);
    const isOnRostrum = sale.current === lot.lot && lot.state === "open";
    const number = phrase("lot-number", { lot: lot.lot });
    show("lot-number", isOnRostrum ? `${number} · ${phrase("now-selling")}` : number);
    show("lot-title", lot.title);
    const notes = [estimate && phrase("lot-estimate", { estimate }), lot.royalty && phrase("royalty-applies")];
    show("estimate", notes.filter(Boolean).join(" · "));
    show("description", lot.description ?? "");
    show("lot-date", dateOf(lot, this.#visit));
    show("charges", chargesOf(lot, this.#visit));
    this.#drawFacts(lot);
    this.#offerConditionReport(lot);
    this.#drawPictures(lot);
    this.#mount.prepare(firstPhotographs(this.#visit.upNext.map((number) => this.#visit.lot(number))));

    const price = priceOf(lot, currency);
    show("price-label", price.label);
    show("price", price.figure);
    const countdown = countdownOf(lot, saleroom);
    show("countdown-label", countdown.label);
    show("countdown", countdown.figure);
    byId("countdown").classList.toggle("urgent", Boolean(countdown.isUrgent));
    const isConfidential = this.#visit.isConfidential(lot);
    show("bidding", isConfidential ? phrase("bids-confidential") : bidding(lot));
    // "Reserve not met" would seem to speak of the maximum that they have left.
    const hasHiddenReserve = isConfidential && !lot.reserve_met;
    show(
      "reserve",
      hasHiddenReserve ? phrase("reserve-hidden") : reserve(lot, this.#visit.reservesReached.has(lot.lot)),
    );

    const status = this.#visit.status(lot);
    // An old phrase("standing-leading") must not be trusted while the line is down.
    const isStale = saleroom.connection.state !== "connected" && isBiddable(lot);
    const lastKnown = status ? phrase("standing-last-known", { status }) : "";
    show("standing", isStale ? lastKnown : this.#standing(lot, status));
    mark(byId("standing"), "data-status", isStale ? "" : (status ?? ""));
    const spoken = phrase("spoken-price", { lot: lot.lot, label: price.label, figure: price.figure });
    this.#speak(countdown.isUrgent ? `${spoken} ${warning(countdown)}` : spoken);
  }

  /** @param {Lot} lot @param {string | undefined} status */
  #standing(lot, status) {
    const top = this.#visit.standings.get(lot.lot)?.top ?? 0;
    const amount = this.#visit.currency.format(top);
    switch (status) {
      case "entered":
        return top ? phrase("standing-entered-at", { amount }) : phrase("standing-entered");
      case "leading":
        return top > (lot.price ?? 0) ? phrase("standing-leading-with", { amount }) : phrase("standing-leading");
      case "outbid":
        return lot.leader === null ? phrase("standing-void") : phrase("standing-outbid");
      case "won":
        return phrase("standing-won");
      case "lost":
        return lot.state === "sold" ? phrase("standing-lost") : phrase("standing-unsold");
      default:
        return { upcoming: phrase("standing-upcoming"), open: phrase("open-for-bids") }[lot.state] ?? "";
    }
  }

  /** @param {Lot} lot */
  #offerConditionReport(lot) {
    const { terms, sale } = this.#visit;
    const kind = "condition_report";
    const heading = () => phrase("lot-heading", { lot: lot.lot, title: lot.title });
    hide("ask-condition", !isBiddable(lot) || sale.state === "draft");
    show("ask-condition", phrase("enquiry-ask", { kind }));
    byId("ask-condition").onclick = () => askTheHouse({ kind, sale: terms.id, lot: lot.lot }, heading());
  }

  /** @param {Lot} lot */
  #drawFacts(lot) {
    const facts = factsOf(lot);
    if (this.#listedFacts === facts.join()) return;
    this.#listedFacts = facts.join();
    byId("facts").replaceChildren(...facts.flatMap(([name, fact]) => [make("dt", {}, name), make("dd", {}, fact)]));
  }

  /** @param {Lot} lot */
  #drawPictures(lot) {
    const photographs = photographsOf(lot);
    const pictured = [lot.lot, lot.title, photographs].join();
    if (this.#pictured === pictured) return;
    this.#pictured = pictured;
    /** @param {number} chosen */
    const choose = (chosen) => {
      this.#mount.show(photographs[chosen], lot.title);
      byId("picture").onclick = () =>
        this.#viewer.open(phrase("lot-heading", { lot: lot.lot, title: lot.title }), photographs, chosen);
      for (const [place, view] of views.entries()) view.ariaPressed = String(place === chosen);
    };
    const views = photographs.map((address, place) =>
      make(
        "button",
        { ariaLabel: phrase("photograph-number", { number: place + 1 }), onclick: () => choose(place) },
        picture(address, WIDTHS.stamp),
      ),
    );
    byId("views").replaceChildren(...(views.length > 1 ? views : []));
    choose(0);
  }

  /** The page is redrawn on a timer too, so the last words are always said. @param {string} words */
  #speak(words) {
    if (byId("spoken").textContent === words || performance.now() - this.#spokenAt < SPEAK_EVERY_MS) return;
    this.#spokenAt = performance.now();
    show("spoken", words);
  }
}

/** @param {Lot} lot */
function bidding(lot) {
  if (lot.state === "sold" || lot.state === "awaiting_paddle") return phrase("sold-to", { leader: leaderOf(lot) });
  if (!isBiddable(lot)) return "";
  if (lot.leader === null) return phrase("bids-none");
  return phrase("bids-so-far", { count: lot.bids, figure: lot.bids.toLocaleString("en"), leader: leaderOf(lot) });
}

/** Once a lot has a bid, the public cannot tell a reserve that is met from none.
 * @param {Lot} lot @param {boolean} wasReached */
function reserve(lot, wasReached) {
  if (!isBiddable(lot)) return "";
  if (!lot.reserve_met) return phrase("reserve-not-met");
  if (lot.price === null) return phrase("reserve-none");
  return wasReached ? phrase("reserve-met") : "";
}

/** @param {ReturnType<typeof countdownOf>} countdown */
function warning({ isWarned }) {
  return isWarned ? phrase("spoken-fair-warning") : phrase("spoken-closing");
}

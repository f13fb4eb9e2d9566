// What stands above the grid of lots. `web/templates/sale.html` draws the same.

import { dateInZone } from "../shared/dates.js";
import { byId, hide, show } from "../shared/dom.js";
import { chargesOf } from "./particulars.js";

/** @import { Visit } from "./visit.js" */

/** @type {Record<string, string>} */
const STATES = { running: phrase("sale-bidding-now"), paused: phrase("sale-paused"), ended: phrase("sale-ended") };

/** @param {Visit} visit */
export function drawSaleHeading(visit) {
  const { terms, sale } = visit;
  show("sale-state", `${phrase("sale-kind", { format: terms.format })} · ${stateOf(visit)}`);
  show("sale-name", terms.title);
  const time = terms.format === "timed" ? terms.first_closes_at : terms.starts_at;
  show("sale-date", time ? `${dateLabel(visit)} ${dateInZone(time, terms.time_zone)}` : "");
  show("sale-place", terms.format === "clerked" ? terms.house.address.trim().replace(/,?\s*\n\s*/g, ", ") : "");
  show("sale-charges", chargesOf({}, visit));
  hide("join", !visit.isCalling || !sale.current);
  if (sale.current) show("join", phrase("grid-join", { lot: sale.current }));
  // The lot's own notice is out of view, and may hold the answer to a bid.
  show("sale-notice", byId("notice").textContent ?? "");
}

/** @param {Visit} visit */
function stateOf({ terms, sale }) {
  if (terms.rehearsal) return phrase("sale-rehearsal");
  return STATES[sale.state] ?? phrase("open-for-bids");
}

/** @param {Visit} visit */
function dateLabel({ terms, sale }) {
  if (terms.format === "timed") return sale.state === "ended" ? phrase("date-closed-from") : phrase("date-closes-from");
  return ["draft", "open"].includes(sale.state) ? phrase("date-starts") : phrase("date-of-sale");
}

// What a buyer should know of a lot before bidding. `api/src/site/cards.rs` draws the same messages.

import { dateInZone } from "../shared/dates.js";
import { isBiddable } from "../shared/lot-display.js";

/** @import { Lot } from "../client.js" */
/** @import { Visit } from "./visit.js" */

/** When the lot closes or, in a sale that goes lot by lot, when that starts. @param {Lot} lot @param {Visit} visit */
export function dateOf(lot, { terms, sale, saleroom }) {
  const time = terms.format === "timed" ? lot.closes_at : terms.starts_at;
  if (!time) return "";
  const dated = (/** @type {string} */ label) => `${label} ${dateInZone(time, terms.time_zone)}`;
  if (terms.format !== "timed") {
    return dated(["draft", "open"].includes(sale.state) ? phrase("date-sale-starts") : phrase("date-of-sale"));
  }
  if (isBiddable(lot)) return dated(phrase("date-closes"));
  // One that was withdrawn or knocked down early never came to its time.
  return time <= saleroom.now() ? dated(phrase("date-closed")) : "";
}

/** What is paid beside the hammer price. @param {Pick<Lot, "tax_scheme">} lot @param {Visit} visit */
export function chargesOf(lot, visit) {
  const { premium, tax } = visit.terms;
  const tiers = premium.map(({ from, percent }) =>
    from
      ? phrase("premium-tier-above", { percent, amount: visit.currency.format(from) })
      : phrase("premium-tier", { percent }),
  );
  const hasPremium = premium.some(({ percent }) => Number(percent) > 0);
  const words = hasPremium
    ? phrase("premium-charged", { tiers: tiers.reduce((earlier, later) => phrase("premium-then", { earlier, later })) })
    : phrase("premium-none");
  switch (lot.tax_scheme ?? tax.scheme) {
    case "premium":
      return `${words} ${phrase("tax-on-premium", { tax: visit.taxName, percent: tax.percent })}`;
    case "standard":
      return `${words} ${phrase("tax-on-hammer-and-premium", { tax: visit.taxName, percent: tax.percent })}`;
    case "margin":
      return `${words} ${phrase("tax-in-margin", { tax: visit.taxName, percent: tax.percent })}`;
    default:
      return words;
  }
}

/** Those that it has, each with its name. @param {Lot} lot */
export function factsOf({ artist, category, dimensions, quantity, condition }) {
  const facts = [
    [phrase("fact-artist"), artist],
    [phrase("fact-category"), category],
    [phrase("fact-dimensions"), dimensions],
    [phrase("fact-quantity"), quantity],
    [phrase("fact-condition"), condition],
  ];
  return facts.flatMap(([name, fact]) => (fact ? [[String(name), String(fact)]] : []));
}

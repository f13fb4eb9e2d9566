import { type Fact, formatTime } from "../../../ui";
import type { Sale } from "../sale";
import { premiumOf, sellersChargesOf, taxOf } from "./rates";

/** The terms that staff most need to have right. */
export function termsFacts(sale: Sale): Fact[] {
  const byWhom = sale.starts_by_itself === false ? "when the clerk starts it" : "by itself";
  const start = sale.starts_at
    ? `${formatTime(sale.starts_at, sale.time_zone)}, ${byWhom}`
    : "When the clerk starts it";
  return [
    ["Buyer’s premium", premiumOf(sale)],
    ["Tax", taxOf(sale)],
    ["Resale royalty", sale.royalty && "On marked lots"],
    ["Sellers pay", sellersChargesOf(sale)],
    ["Invoices", sale.invoicing === "per_buyer" ? "One for each buyer, at the end" : "One for each lot, as it sells"],
    ["Starts", sale.format !== "timed" && start],
    ["Bids left beforehand", sale.book && (sale.book === "open" ? "Shown at once" : "Confidential until the call")],
    ["Fair warning", sale.fair_warning_closes && "Closes the lot after the countdown"],
  ];
}

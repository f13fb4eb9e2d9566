// A sale's rates in words.

import type { Commission, Terms, Tier } from "../../../api/schema";
import { currencyOf } from "../../../ui";

/** A sale's, or the house's usual ones, which may lack any. */
export type SomeTerms = Partial<Terms>;

export interface Commissioned {
  commission?: Commission | null;
  commission_percent?: string | null;
}

export const TAX_SCHEMES = [
  { value: "none", label: "None" },
  { value: "premium", label: "On the premium" },
  { value: "standard", label: "On hammer and premium" },
  { value: "margin", label: "Margin scheme" },
];
const TAXED = { premium: "on the premium", standard: "on hammer and premium", margin: "under the margin scheme" };

export function premiumOf({ premium = [], currency = "GBP" }: SomeTerms) {
  return tiersInWords(premium, currency, "above") || "None";
}

export function taxOf({ tax }: SomeTerms) {
  return tax && tax.scheme !== "none" ? `${tax.percent}% ${TAXED[tax.scheme]}` : "None";
}

/** Empty if none is set. */
export function commissionOf({ commission, commission_percent }: Commissioned, currency: string) {
  if (!commission) return commission_percent ? `${commission_percent}%` : "";
  const tiers = tiersInWords(commission.tiers, currency, commission.whole ? "on all of a price from" : "above");
  return commission.minimum ? `${tiers}, at least ${currencyOf(currency).format(commission.minimum)}` : tiers;
}

export function sellersChargesOf(terms: SomeTerms) {
  const { currency = "GBP", commission, commission_percent } = terms;
  const { lot_fee, unsold_fee, insurance_percent, tax_percent } = terms.seller_charges ?? {};
  const money = currencyOf(currency);
  const charges = [
    commission
      ? `Commission of ${commissionOf(terms, currency)}`
      : Number(commission_percent) && `${commission_percent}% commission`,
    lot_fee && `${money.format(lot_fee)} for each lot`,
    typeof unsold_fee === "number" && `${money.format(unsold_fee)} for an unsold lot`,
    Number(insurance_percent) && `${insurance_percent}% insurance`,
  ].filter(Boolean);
  if (!charges.length) return "Nothing";
  return charges.join(commission ? "; " : ", ") + (Number(tax_percent) ? `, plus ${tax_percent}% tax` : "");
}

function tiersInWords(tiers: Tier[], currency: string, beyond: string) {
  const inWords = ({ from, percent }: Tier) =>
    from ? `${percent}% ${beyond} ${currencyOf(currency).format(from)}` : `${percent}%`;
  return tiers.map(inWords).join(", then ");
}

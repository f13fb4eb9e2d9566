// From a sale's terms to the values of their form, and back.

import { readAmount } from "../../../../pages/shared/staff-words.js";
import type { Band, Book, Increments, Terms } from "../../../api/schema";
import { currencyOf } from "../../../ui";
import type { Sale } from "../sale";
import { readCommission, typedCommission } from "./commission";
import type { SomeTerms } from "./rates";

/** What the house's usual terms leave to each sale. */
const OF_ONE_SALE = ["title", "house", "rehearsal", "video_url", "starts_at", "first_closes_at"];

export type TypedTerms = ReturnType<typeof typedTerms>;
type IncrementsKind = "saleroom" | "marketplace" | "bands" | "ladder";

export function typedTerms(terms: SomeTerms) {
  const { currency = "GBP", format = "clerked", increments = "saleroom", house, seller_charges } = terms;
  const usualBook = format === "clerked" ? "confidential" : "open";
  return {
    title: terms.title ?? "",
    format,
    currency,
    rehearsal: terms.rehearsal ?? false,
    time_zone: terms.time_zone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
    starts_at: terms.starts_at ?? null,
    first_closes_at: terms.first_closes_at ?? null,
    stagger: seconds(terms.stagger_ms ?? 30_000),
    countdown: seconds(terms.countdown_ms ?? 10_000),
    between_lots: seconds(terms.between_lots_ms ?? 3000),
    premium: terms.premium ?? [],
    tax_scheme: terms.tax?.scheme ?? "none",
    tax_percent: terms.tax?.percent ?? "0",
    invoicing: terms.invoicing ?? "per_lot",
    royalty: (terms.royalty ?? "") as "uk" | "",
    commission: typedCommission(terms),
    lot_fee: seller_charges?.lot_fee ?? null,
    unsold_fee: seller_charges?.unsold_fee ?? null,
    insurance_percent: seller_charges?.insurance_percent ?? "",
    sellers_tax_percent: seller_charges?.tax_percent ?? "",
    start_percent: terms.start_percent ?? "",
    ...typedIncrements(increments, currency),
    self_outbid: terms.self_outbid ?? false,
    starts_by_itself: terms.starts_by_itself ?? false,
    fair_warning_closes: terms.fair_warning_closes ?? false,
    // Left as usual, the book follows a change of format.
    book: (terms.book === usualBook ? "" : (terms.book ?? "")) as Book | "",
    video_url: terms.video_url ?? "",
    house_name: house?.name ?? "",
    house_address: house?.address ?? "",
    house_tax_id: house?.tax_id ?? "",
    house_payment_terms: house?.payment_terms ?? "",
  };
}

/** A term that is cleared is sent as null, since a new sale takes what it omits from the usual terms. */
export function readTerms(typed: TypedTerms, before: SomeTerms): Terms {
  const { format } = typed;
  const isTimed = format === "timed";
  const { commission, commission_percent } = readCommission(typed.commission);
  const charges = {
    lot_fee: typed.lot_fee || undefined,
    unsold_fee: typed.unsold_fee ?? undefined,
    insurance_percent: typed.insurance_percent || undefined,
    tax_percent: typed.sellers_tax_percent || undefined,
  };
  return {
    ...before,
    title: typed.title.trim(),
    format,
    currency: typed.currency,
    rehearsal: typed.rehearsal,
    time_zone: typed.time_zone,
    starts_at: isTimed ? null : typed.starts_at,
    first_closes_at: isTimed ? typed.first_closes_at : null,
    stagger_ms: milliseconds(typed.stagger),
    countdown_ms: milliseconds(typed.countdown),
    between_lots_ms: milliseconds(typed.between_lots),
    premium: typed.premium,
    tax: { scheme: typed.tax_scheme, percent: typed.tax_percent || "0" },
    invoicing: typed.invoicing,
    royalty: typed.royalty || null,
    commission,
    commission_percent: commission_percent ?? "0",
    seller_charges: Object.values(charges).some((charge) => charge !== undefined) ? charges : null,
    start_percent: typed.start_percent || undefined,
    increments: readIncrements(typed),
    self_outbid: typed.self_outbid,
    starts_by_itself: format === "clerked" ? typed.starts_by_itself : null,
    fair_warning_closes: format === "clerked" ? typed.fair_warning_closes : null,
    book: (!isTimed && typed.book) || null,
    video_url: typed.video_url.trim() || null,
    house: {
      name: typed.house_name.trim(),
      address: typed.house_address.trim(),
      tax_id: typed.house_tax_id.trim(),
      payment_terms: typed.house_payment_terms.trim(),
    },
  };
}

/** A sale's terms with what was typed. Those that opening has fixed stay exactly as they are stored. */
export function amendedTerms(sale: Sale, typed: TypedTerms): Terms {
  const { id, seq, state, current, announcement, payouts, statements, warnings, ...stored } = sale;
  const read = readTerms(typed, stored);
  if (state === "draft") return read;
  const changeable = Object.entries(read).filter(([name]) => mayChange(sale, name));
  return { ...stored, ...Object.fromEntries(changeable) };
}

export function mayChange({ state, format, royalty, tax }: Sale, term: string) {
  if (state === "draft") return true;
  if (term === "starts_at" || term === "starts_by_itself") return state === "open" && format !== "timed";
  // A rate that no lot uses yet may be added.
  if (term === "royalty") return !royalty;
  if (term === "tax") return (tax?.scheme ?? "none") === "none" && !Number(tax?.percent);
  return /^(title|time_zone|video_url|house|commission(_percent)?|seller_charges|start_percent)$/.test(term);
}

export function usualPartOf(terms: Terms): SomeTerms {
  return Object.fromEntries(Object.entries(terms).filter(([name]) => !OF_ONE_SALE.includes(name)));
}

function typedIncrements(increments: Increments, currency: string) {
  const blank = { bands: [{ from: 0, step: 0 }] as Band[], rungs: "" };
  if (typeof increments === "string") return { ...blank, increments: increments as IncrementsKind };
  if (Array.isArray(increments)) return { ...blank, increments: "bands" as const, bands: increments };
  const rungs = increments.rungs.map((rung) => currencyOf(currency).typed(rung).replace(/\.0+$/, ""));
  return { ...blank, increments: "ladder" as const, rungs: rungs.join(" ") };
}

function readIncrements({ increments, bands, rungs, currency }: TypedTerms): Increments {
  if (increments === "bands") return bands;
  if (increments !== "ladder") return increments;
  // A comma inside an amount marks its thousands.
  const amounts = rungs.split(/,?\s+/).filter(Boolean);
  return { rungs: amounts.map((text) => readAmount(currencyOf(currency), text)) };
}

function seconds(ms: number): number | null {
  return ms / 1000;
}

function milliseconds(typed: number | null) {
  return Math.round((typed ?? 0) * 1000);
}

// From a lot to the values of its form, and from what was changed there to a request.

import { get, post } from "../../../api";
import type { EntryPatch, TaxScheme } from "../../../api/schema";
import type { PickedClient } from "../../../ui";
import { type GalleryEdits, NO_PHOTOGRAPH_EDITS, savePhotographs } from "../photographs/gallery-edits";
import { type Lot, lotPath, type Sale, salePath } from "../sale";
import { readCommission, typedCommission } from "../terms/commission";
import { sellerCodeOf } from "./sellers";

export type TypedLot = ReturnType<typeof typedLot>;
export type LotChanges = Omit<EntryPatch, "lot">;

export function typedLot(lot: Partial<Lot>, seller: PickedClient | null) {
  return {
    title: lot.title ?? "",
    description: lot.description ?? "",
    artist: lot.artist ?? "",
    category: lot.category ?? "",
    dimensions: lot.dimensions ?? "",
    quantity: lot.quantity ?? null,
    condition: lot.condition ?? "",
    estimate_low: lot.estimate_low ?? null,
    estimate_high: lot.estimate_high ?? null,
    start: lot.start ?? null,
    reserve: lot.reserve || null,
    discretion_percent: lot.discretion_percent ?? "",
    tax_scheme: (lot.tax_scheme ?? "") as TaxScheme | "",
    royalty: lot.royalty ?? false,
    closes_at: lot.closes_at ?? null,
    seller,
    commission: typedCommission(lot),
    photographs: NO_PHOTOGRAPH_EDITS,
  };
}

/** Only what was changed is sent, so that a colleague's change to another field stays. An emptied field is cleared. */
export async function readChanges({
  seller,
  commission,
  photographs,
  ...plain
}: Partial<TypedLot>): Promise<LotChanges> {
  const cleaned = Object.entries(plain).map(([name, value]) => [
    name,
    typeof value === "string" ? value.trim() || null : value,
  ]);
  return {
    ...Object.fromEntries(cleaned),
    ...(commission && readCommission(commission)),
    ...(seller !== undefined && { seller: await sellerCodeOf(seller) }),
  };
}

export function saveLotPhotographs(sale: Sale, lot: string, edits: GalleryEdits) {
  return savePhotographs(edits, {
    uploadPath: `${lotPath(sale, lot)}/photographs`,
    read: async () => (await get<Lot>(lotPath(sale, lot))).images,
    write: (images) => post(`${salePath(sale)}/lots`, [{ lot, images }]),
  });
}

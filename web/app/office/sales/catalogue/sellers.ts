// A lot names its seller by a code, and staff choose a client.

import { useRef } from "react";
import { get, post, segment } from "../../../api";
import type { ClientReply, Imported } from "../../../api/schema";
import type { PickedClient } from "../../../ui";
import { dryRun } from "../import/dry-run";
import { forStaff, refuseForStaff } from "../import/wording";
import { type Sale, type Sellers, salePath } from "../sale";

export function pickedSeller(code: string | null | undefined, sellers: Sellers): PickedClient | null {
  if (!code) return null;
  const seller = sellers.get(code);
  return { id: seller?.client ?? code, name: seller?.name ?? code };
}

/** A client who has not sold before gets their id as their code. */
export async function sellerCodeOf(picked: PickedClient | null) {
  if (!picked) return null;
  const { id, seller_code } = await get<ClientReply>(`/clients/${segment(picked.id)}`);
  if (!seller_code) await post("/clients", [{ id, seller_code: id }]).catch(refuseForStaff);
  return seller_code ?? id;
}

/** Gives a check that stops a form once if the lots' new seller brings warnings, as when they have bid on one. */
export function useSellerCheck(sale: Sale) {
  const shown = useRef("");
  return async (lots: string[], seller: string | null) => {
    const patches = lots.map((lot) => ({ lot, seller }));
    const { warnings } = await dryRun<Imported>(`${salePath(sale)}/lots?dry_run=true`, patches).catch(refuseForStaff);
    const text = warnings.map(forStaff).join(" ");
    if (!text || text === shown.current) return;
    shown.current = text;
    throw new Error(`${text} Nothing is saved yet. Save again to go ahead.`);
  };
}

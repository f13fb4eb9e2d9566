// A sale and its lots as the API gives them, and the readings that its stages share.

import { useMemo } from "react";
import { segment, useList, useQuery } from "../../api";
import type { ListedBidder, LotFields, LotReply, SaleReply, SettlementReply } from "../../api/schema";

export type Sale = SaleReply;
/** A draft's lot has no bidding yet. */
export type Lot = LotReply & Partial<LotFields>;
export type Bidder = ListedBidder;

export interface OfSale {
  sale: Sale;
}

export function salePath({ id }: { id: string }) {
  return `/sales/${segment(id)}`;
}

export function lotPath(sale: Sale, lot: string) {
  return `${salePath(sale)}/lots/${segment(lot)}`;
}

/** Where anyone can see it. */
export function publicAddress(sale: Sale, lot?: string) {
  return location.origin + (lot ? lotPath(sale, lot) : salePath(sale));
}

/** When it starts or, if it is timed, first closes. */
export function dateOf(sale: Sale) {
  return sale.format === "timed" ? sale.first_closes_at : sale.starts_at;
}

export function isClosed({ state }: { state: string }) {
  return ["sold", "passed", "withdrawn"].includes(state);
}

export function hammerTotal(lots: Lot[]) {
  return lots.reduce((sum, lot) => sum + (lot.state === "sold" ? (lot.price ?? 0) : 0), 0);
}

export function isApplicant({ status, blocked, retired }: Bidder) {
  return status === "applicant" && !blocked && !retired;
}

/** In running order. */
export function useLots(sale: Sale) {
  return useList<Lot>(`${salePath(sale)}/lots`, { poll: true });
}

export function useBidders(sale: Sale, poll = true) {
  return useList<Bidder>(`${salePath(sale)}/bidders`, { poll });
}

export function useBiddersByPaddle(sale: Sale) {
  const { data } = useBidders(sale, sale.state !== "draft" && sale.state !== "ended");
  return useMemo(() => new Map(data?.map((bidder) => [bidder.paddle, bidder])), [data]);
}

/** A lot carries only its seller's code. */
export function useSellersByCode(sale: Sale) {
  const { data } = useQuery<SettlementReply>(`${salePath(sale)}/settlement`);
  return useMemo(() => new Map(data?.sellers.map((seller) => [seller.seller, seller])), [data]);
}

export type Sellers = ReturnType<typeof useSellersByCode>;

/** As "Ann Ashby (ASHBY)". */
export function sellerInWords(code: string, sellers: Sellers) {
  const name = sellers.get(code)?.name;
  return name && name !== code ? `${name} (${code})` : code;
}

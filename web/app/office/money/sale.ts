import { segment, useList, useQuery } from "../../api";
import type { SaleReply } from "../../api/schema";

/** For an action that goes through every buyer or seller of a sale. */
export const WHOLE_SALE = { patienceMs: 120_000 };

const LOTS_NAMED = 4;

export function salePath(sale: string) {
  return `/sales/${segment(sale)}`;
}

export function useSale(sale: string) {
  return useQuery<SaleReply>(salePath(sale));
}

/** Until the titles have been read, a sale goes by its id. */
export function useSaleTitles() {
  const { data: sales } = useList<SaleReply>("/sales");
  return (id: string) => sales?.find((sale) => sale.id === id)?.title ?? id;
}

export function saleOptions(sales: SaleReply[]) {
  return sales.map(({ id, title, rehearsal }) => ({ value: id, label: rehearsal ? `${title} (rehearsal)` : title }));
}

/** As "Lots 4, 9", or "12 lots". */
export function lotsInWords(lots: string[]) {
  if (lots.length > LOTS_NAMED) return `${lots.length} lots`;
  return lots.length ? `${lots.length > 1 ? "Lots" : "Lot"} ${lots.join(", ")}` : "";
}

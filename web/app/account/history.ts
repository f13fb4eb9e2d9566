// The parts of a client's account that come a page at a time.

import type { Sale } from "../../pages/client.js";
import { get, useList, useRead } from "../api";
import type { AccountReply, OwnAccount, OwnInvoice, OwnLot } from "../api/schema";
import { withQuery } from "../ui/router";

const PAGE_ROWS = 1000;

export interface WholeHistory {
  bids: OwnLot[];
  invoices: OwnInvoice[];
}

/** Most histories fit in `me`, which is their first page. */
export function useWholeHistory(me: OwnAccount) {
  const whole = useRead<WholeHistory>(me.next ? `history ${me.id}` : null, async () => {
    const pages = await everyPage<OwnAccount>("/me");
    return { bids: pages.flatMap(({ bids }) => bids), invoices: pages.flatMap(({ invoices }) => invoices) };
  });
  return me.next ? whole : { ...whole, data: me };
}

/** The latest first. */
export function useEntries(me: OwnAccount) {
  return useRead(`entries ${me.id}`, async () => {
    const pages = await everyPage<AccountReply>("/me/account");
    return pages.flatMap(({ entries }) => entries).reverse();
  });
}

async function everyPage<Page extends { next?: string | null }>(path: string) {
  const pages: Page[] = [];
  do {
    pages.push(await get<Page>(withQuery(path, { limit: PAGE_ROWS, after: pages.at(-1)?.next })));
  } while (pages.at(-1)?.next);
  return pages;
}

/** A sale in which they have no paddle, as when they only watch a lot or sell one, is looked up among all. */
export function useSaleTitles(me: OwnAccount) {
  const sales = useSales().data ?? [];
  const titles = new Map([
    ...sales.map(({ id, title }) => [id, title] as const),
    ...me.sales.map(({ sale, title }) => [sale, title] as const),
  ]);
  return (sale: string) => titles.get(sale) ?? sale;
}

export function useSales() {
  return useList<Sale>("/sales");
}

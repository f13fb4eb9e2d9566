// Items as the API gives them, and what is printed for them.

import { api, get, put, saveFile, segment, useQuery } from "../../api";
import type { ItemReply, ItemState, StockPaper, StockSummary } from "../../api/schema";
import type { PhotographOwner } from "../sales/photographs/gallery-edits";

export type Item = ItemReply;

export const STOCK = "/office/stock";
export const INTAKE = `${STOCK}/new`;
export const PORTERS = `${STOCK}/porters`;

export const STATES: Record<ItemState, string> = {
  in_stock: "In stock",
  in_sale: "In a sale",
  sold: "Sold",
  collected: "Collected",
  returned: "Returned",
};

export function itemPath(item: string) {
  return `/items/${segment(item)}`;
}

export function numbersOf(items: Item[]) {
  return items.map(({ item }) => item);
}

export function isInBuilding({ state }: Item) {
  return state !== "collected" && state !== "returned";
}

export function useStockSummary() {
  return useQuery<StockSummary>("/stock");
}

export function useLocations() {
  return useStockSummary().data?.locations.map(({ name }) => name) ?? [];
}

export function photographsOf(item: string): PhotographOwner {
  return {
    uploadPath: `${itemPath(item)}/photographs`,
    read: async () => (await get<Item>(itemPath(item))).images ?? [],
    write: (images) => put(itemPath(item), { images }),
  };
}

export async function printPaper(paper: StockPaper) {
  const reply = await api.request("POST", "/items/papers", paper);
  saveFile(await reply.blob(), `${paper.paper.replace("_", "-")}-${paper.sale ?? paper.items?.[0]}.pdf`);
}

// Putting a draft's lots in order.

import { post } from "../../../api";
import { refuseForStaff } from "../import/wording";
import { type Lot, type Sale, salePath } from "../sale";

const COLLATOR = new Intl.Collator("en", { numeric: true, sensitivity: "base" });

interface Order {
  label: string;
  key: (lot: Lot) => string | number | null | undefined;
}

export const ORDERS: Record<string, Order> = {
  category: { label: "Category", key: ({ category }) => category },
  seller: { label: "Seller’s code", key: ({ seller }) => seller },
  artist: { label: "Artist or maker", key: ({ artist }) => artist },
  title: { label: "Title", key: ({ title }) => title },
  cheapest: { label: "Estimate, the lowest first", key: worthOf },
  dearest: { label: "Estimate, the highest first", key: (lot) => -worthOf(lot) },
  number: { label: "Lot number", key: ({ lot }) => lot },
};

function worthOf({ estimate_low, start }: Lot) {
  return estimate_low ?? start;
}

/** Lots that are alike keep their order, and those that lack the value come last. */
export function sortLots(lots: Lot[], orders: string[]) {
  const keys = orders.flatMap((name) => ORDERS[name]?.key ?? []);
  return [...lots].sort((one, other) => keys.reduce((order, key) => order || compare(key(one), key(other)), 0));
}

function compare(one: ReturnType<Order["key"]>, other: ReturnType<Order["key"]>) {
  if (typeof one === "number" && typeof other === "number") return one - other;
  if (!one || !other) return Number(!one) - Number(!other);
  return COLLATOR.compare(String(one), String(other));
}

/** Puts these lots behind the first of them, in this order. */
export async function runInOrder(sale: Sale, numbers: string[]) {
  const patches = numbers.slice(1).map((lot, before) => ({ lot, after: numbers[before] }));
  if (patches.length) await post(`${salePath(sale)}/lots`, patches).catch(refuseForStaff);
}

/** As a lot that came from stock has, until the lots are numbered. */
export function isProvisional({ lot }: Lot) {
  return /^P\d+$/.test(lot);
}

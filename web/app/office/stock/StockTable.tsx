import type { ReactNode } from "react";
import { useList } from "../../api";
import type { SaleReply } from "../../api/schema";
import { Card, type Filter, ServerTable, type TableQuery, withQuery } from "../../ui";
import { saleOptions } from "../money/sale";
import { useOutcome } from "../money/useOutcome";
import { type Item, STATES, useStockSummary } from "./items";
import { itemTable } from "./itemTable";

/** Among the states, though the API asks for it by itself. */
const UNSOLD = "unsold";

const STATE: Filter<Item> = {
  name: "state",
  label: "State",
  options: [
    ...Object.entries(STATES).map(([value, label]) => ({ value, label })),
    { value: UNSOLD, label: "In stock, unsold" },
  ],
};

const ORDER: Filter<Item> = {
  name: "order",
  label: "Order",
  options: [
    { value: "", label: "Newest first" },
    { value: "oldest", label: "Oldest first" },
    { value: "title", label: "By title" },
    { value: "location", label: "By location" },
    { value: "estimate", label: "Highest estimate first" },
  ],
};

/** All the house's items, or one seller's, as the server searches and pages them. */
export function StockTable({ seller, empty }: { seller?: string; empty: ReactNode }) {
  const [outcome, tell] = useOutcome();
  const { locations = [], categories = [] } = useStockSummary().data ?? {};
  const sales = useList<SaleReply>("/sales").data?.filter(({ rehearsal }) => !rehearsal) ?? [];
  const named = (names: string[]) => names.map((name) => ({ value: name, label: name }));
  const filters = [
    STATE,
    { name: "location", label: "Location", options: named(locations.map(({ name }) => name)) },
    { name: "category", label: "Category", options: named(categories) },
    { name: "sale", label: "Sale", options: saleOptions(sales) },
    ORDER,
  ];
  const path = ({ search, filters: { state, order, ...others } }: TableQuery) => {
    const unsold = state === UNSOLD;
    return withQuery("/items", { q: search, seller, state: !unsold && state, unsold, sort: order, ...others });
  };
  return (
    <>
      {outcome}
      <Card flush>
        <ServerTable<Item>
          {...itemTable({ tell, showsSeller: !seller })}
          path={path}
          searchable
          filters={filters.filter(({ options }) => options.length)}
          empty={empty}
        />
      </Card>
    </>
  );
}

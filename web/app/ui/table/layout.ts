// How a view describes a table.

import type { ReactNode } from "react";

export type SortValue = string | number | null | undefined;

export interface Column<Row> {
  heading: string;
  cell: (row: Row) => ReactNode;
  /** For a `DataTable`. Text is compared as people would: 2 before 10, and 10 before 10A. */
  sort?: (row: Row) => SortValue;
  /** For a `ServerTable`: what the API calls this order. */
  sortName?: string;
  align?: "right";
  hideOnPhone?: boolean;
  /** Its heading is for screen readers alone. */
  unlabelled?: boolean;
}

export interface Filter<Row> {
  /** Its field in the address. */
  name: string;
  label: string;
  /** An option whose value is empty takes the place of "All". `test` is for a `DataTable`. */
  options: { value: string; label: string; test?: (row: Row) => boolean }[];
}

export interface TableLayout<Row> {
  id?: string;
  label: string;
  noun: string;
  /** Where it is not the noun and an s. */
  plural?: string;
  rowKey: (row: Row) => string | number;
  /** What a screen reader calls a row's tick box. By default the noun and the key. */
  rowName?: (row: Row) => string;
  columns: (Column<Row> | false | undefined)[];
  filters?: Filter<Row>[];
  /** The buttons for the rows that are ticked. Without it, no row can be. */
  bulk?: ((rows: Row[], clear: () => void) => ReactNode) | false;
  /** Where a click on the row leads. A cell needs a link too, for the keyboard. */
  rowLink?: (row: Row) => string | undefined;
  tools?: ReactNode;
  empty?: ReactNode;
  pageSize?: number;
  /** Of its fields in the address, for a second table in one view. */
  prefix?: string;
}

export function columnsOf<Row>(layout: TableLayout<Row>) {
  return layout.columns.filter((column): column is Column<Row> => Boolean(column));
}

/** How the address names the order by this column, if it has one. */
export function sortNameOf<Row>({ heading, sort, sortName }: Column<Row>) {
  return sortName ?? (sort && heading.toLowerCase().replace(/\W+/g, "-"));
}

export function pluralOf({ noun, plural }: { noun: string; plural?: string }) {
  return plural ?? `${noun}s`;
}

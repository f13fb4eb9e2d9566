// Which rows of a table are wanted. It is kept in the address, so that Back, a reload and a shared link all keep it.

import { type QueryValues, setParams, useSearchParams } from "../router";
import type { TableLayout } from "./layout";

export const USUAL_PAGE_SIZE = 25;
export const LARGEST_PAGE_SIZE = 500;

export interface TableQuery {
  search: string;
  /** By name, and empty for a filter that is not set. */
  filters: Record<string, string>;
  sort: string;
  descending: boolean;
}

export interface TableView extends TableQuery {
  /** From 1. */
  page: number;
  pageSize: number;
  /** For a `ServerTable`: the cursor of each page so far but the first. */
  cursors: string[];
  isNarrowed: boolean;
  /** Goes back to the first page, unless `values` names another. */
  change: (values: QueryValues, options?: { replace?: boolean }) => void;
}

export function useTableView<Row>({ prefix, filters = [], pageSize }: TableLayout<Row>): TableView {
  const params = useSearchParams();
  const fieldName = (name: string) => (prefix ? `${prefix}-${name}` : name);
  const field = (name: string) => params.get(fieldName(name)) ?? "";
  const count = (name: string) => Math.max(0, Math.floor(Number(field(name)))) || undefined;
  const chosen = Object.fromEntries(filters.map(({ name }) => [name, field(name)]));
  return {
    search: field("q"),
    filters: chosen,
    sort: field("sort").replace(/^-/, ""),
    descending: field("sort").startsWith("-"),
    page: count("page") ?? 1,
    pageSize: Math.min(count("rows") ?? pageSize ?? USUAL_PAGE_SIZE, LARGEST_PAGE_SIZE),
    cursors: field("after").split(" ").filter(Boolean).map(decodeCursor),
    isNarrowed: Boolean(field("q").trim()) || Object.values(chosen).some(Boolean),
    change: (values, options) => {
      const fields = Object.entries({ page: undefined, after: undefined, ...values });
      setParams(Object.fromEntries(fields.map(([name, value]) => [fieldName(name), value])), options);
    },
  };
}

/** As the `after` field holds them, with spaces between. */
export function joinCursors(cursors: string[]) {
  return cursors.map((cursor) => cursor.replaceAll("%", "%25").replaceAll(" ", "%20")).join(" ");
}

function decodeCursor(text: string) {
  return text.replaceAll("%20", " ").replaceAll("%25", "%");
}

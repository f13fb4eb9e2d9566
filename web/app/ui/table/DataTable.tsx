import { type FormEvent, useState } from "react";
import { Failure, Loading } from "../status";
import { columnsOf, pluralOf, type SortValue, sortNameOf, type TableLayout } from "./layout";
import { Pager, rangeInWords } from "./Pager";
import { BulkBar, Rows } from "./Rows";
import { useSelection } from "./selection";
import { Toolbar } from "./Toolbar";
import { type TableView, USUAL_PAGE_SIZE, useTableView } from "./view";

const COLLATOR = new Intl.Collator("en", { numeric: true, sensitivity: "base" });
const NO_ROWS: never[] = [];

export interface DataTableProps<Row> extends TableLayout<Row> {
  /** Undefined while they load. */
  rows: Row[] | undefined;
  error?: unknown;
  /** What a search looks in. Without it there is none. */
  search?: (row: Row) => unknown[];
  /** For a long numbered list, in which a number can then be gone to. */
  numberOf?: (row: Row) => string;
}

/** A table of rows that the page has all of. It searches, filters and sorts them, and shows a screenful. */
export function DataTable<Row>(props: DataTableProps<Row>) {
  const { id, noun, rows, error, search, numberOf } = props;
  const view = useTableView(props);
  const all: Row[] = rows ?? NO_ROWS;
  const selection = useSelection(all, true, props.rowKey);
  const [sought, setSought] = useState<string>();
  if (!rows) return <div className="data-table">{error ? <Failure error={error} /> : <Loading />}</div>;

  const ordered = sorted(all, props, view);
  const found = narrowed(ordered, props, view);
  const pageCount = Math.max(1, Math.ceil(found.length / view.pageSize));
  const page = Math.min(view.page, pageCount);
  const skipped = (page - 1) * view.pageSize;
  const shown = found.slice(skipped, skipped + view.pageSize);
  const total = found.length.toLocaleString("en");

  const goTo = (number: string) => {
    const isIt = (row: Row) => numberOf?.(row).toUpperCase() === number;
    if (!all.some(isIt)) return false;
    const isHidden = !found.some(isIt);
    const widened = isHidden ? ["q", ...Object.keys(view.filters)].map((name) => [name, ""]) : [];
    const place = (isHidden ? ordered : found).findIndex(isIt);
    view.change({ ...Object.fromEntries(widened), page: Math.floor(place / view.pageSize) + 1 });
    setSought(number);
    return true;
  };
  const selectAll = { label: `Select all ${total}`, run: () => selection.set(found, true) };
  return (
    <div id={id} className="data-table">
      {(all.length > 0 || props.tools) && (
        <Toolbar layout={props} view={view} isSearchable={Boolean(search)}>
          {numberOf && all.length > view.pageSize && <GoTo noun={noun} goTo={goTo} />}
        </Toolbar>
      )}
      <Rows
        layout={props}
        view={view}
        rows={shown}
        selection={selection}
        isSought={(row) => sought !== undefined && numberOf?.(row).toUpperCase() === sought}
      />
      <BulkBar layout={props} selection={selection} selectAll={found.every(selection.has) ? undefined : selectAll} />
      {found.length > Math.min(view.pageSize, USUAL_PAGE_SIZE) && (
        <Pager
          view={view}
          range={`${rangeInWords(skipped, shown.length)} of ${total} ${pluralOf(props)}`}
          pages={{ current: page, count: pageCount }}
          onPrevious={page > 1 ? () => view.change({ page: page > 2 && page - 1 }) : undefined}
          onNext={page < pageCount ? () => view.change({ page: page + 1 }) : undefined}
        />
      )}
    </div>
  );
}

function GoTo({ noun, goTo }: { noun: string; goTo: (number: string) => boolean }) {
  const submit = (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    event.stopPropagation();
    const input = event.currentTarget.elements[0] as HTMLInputElement;
    if (goTo(input.value.trim().toUpperCase())) return;
    input.setCustomValidity(`There is no such ${noun}.`);
    input.reportValidity();
  };
  return (
    <form className="go-to" onSubmit={submit}>
      <input
        name="go-to"
        autoComplete="off"
        enterKeyHint="go"
        aria-label={`Go to ${noun}`}
        placeholder={`Go to ${noun}`}
        onChange={({ target }) => target.setCustomValidity("")}
      />
    </form>
  );
}

function narrowed<Row>(rows: Row[], { search, filters = [] }: DataTableProps<Row>, view: TableView) {
  const tests = filters.flatMap(
    ({ name, options }) => options.find(({ value }) => value === view.filters[name])?.test ?? [],
  );
  const words = folded(view.search).split(/\s+/).filter(Boolean);
  if (search && words.length) {
    tests.push((row) => {
      const text = folded(search(row).join(" "));
      return words.every((word) => text.includes(word));
    });
  }
  return rows.filter((row) => tests.every((test) => test(row)));
}

/** Rows with no value come last, in either direction. */
function sorted<Row>(rows: Row[], layout: TableLayout<Row>, { sort, descending }: TableView) {
  const sortValue = columnsOf(layout).find((column) => sortNameOf(column) === sort)?.sort;
  if (!sortValue) return rows;
  const isMissing = (value: SortValue) => value === null || value === undefined || value === "";
  const compare = (one: SortValue, other: SortValue) => {
    if (isMissing(one) || isMissing(other)) return Number(isMissing(one)) - Number(isMissing(other));
    const areNumbers = typeof one === "number" && typeof other === "number";
    const order = areNumbers ? one - other : COLLATOR.compare(String(one), String(other));
    return descending ? -order : order;
  };
  return rows
    .map((row) => ({ row, value: sortValue(row) }))
    .sort((one, other) => compare(one.value, other.value))
    .map(({ row }) => row);
}

/** So that "sevres" finds Sèvres. */
export function folded(text: string) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}

// One screenful of a table, with its ticks and the buttons for them.

import { type MouseEvent, useRef } from "react";
import { Button } from "../Button";
import { classes } from "../classes";
import { Icon } from "../Icon";
import { navigate } from "../router";
import { Empty } from "../status";
import { type Column, columnsOf, pluralOf, sortNameOf, type TableLayout } from "./layout";
import type { Selection } from "./selection";
import type { TableView } from "./view";

interface RowsProps<Row> {
  layout: TableLayout<Row>;
  view: TableView;
  rows: Row[];
  selection: Selection<Row>;
  /** The row that was gone to by its number. */
  isSought?: (row: Row) => boolean;
}

export function Rows<Row>({ layout, view, rows, selection, isSought }: RowsProps<Row>) {
  const { label, noun, rowKey, rowName, rowLink, bulk } = layout;
  const columns = columnsOf(layout);
  const lastTicked = useRef<string | number>();
  if (!rows.length) return <NoRows layout={layout} view={view} />;

  /** With Shift, every row since the last tick. */
  const tick = (place: number, isTicked: boolean, isRange: boolean) => {
    const last = rows.findIndex((row) => rowKey(row) === lastTicked.current);
    const start = isRange && last >= 0 ? last : place;
    selection.set(rows.slice(Math.min(start, place), Math.max(start, place) + 1), isTicked);
    lastTicked.current = rowKey(rows[place]);
  };
  const follow = (event: MouseEvent, row: Row) => {
    const target = event.target as Element;
    // A dialog that a cell has drawn is outside the row, but React passes its clicks through it.
    const isOnRow = event.currentTarget.contains(target) && !target.closest("a, button, input, select, label, .popup");
    const link = rowLink?.(row);
    if (link && isOnRow && !String(getSelection())) navigate(link);
  };
  return (
    <div className="table-frame">
      <table aria-label={label}>
        <thead>
          <tr>
            {bulk && (
              <th className="tick">
                <span className="unseen">Selected</span>
                <Tick
                  name={`Select these ${pluralOf(layout)}`}
                  isTicked={rows.every(selection.has)}
                  onChange={(isTicked) => selection.set(rows, isTicked)}
                />
              </th>
            )}
            {columns.map((column) => (
              <Heading key={column.heading} column={column} view={view} />
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, place) => (
            <tr
              key={rowKey(row)}
              ref={isSought?.(row) ? bringIntoView : undefined}
              className={classes(rowLink && "linked", selection.has(row) && "ticked", isSought?.(row) && "sought")}
              onClick={(event) => follow(event, row)}
            >
              {bulk && (
                <td className="tick">
                  <Tick
                    name={`Select ${rowName?.(row) ?? `${noun} ${rowKey(row)}`}`}
                    isTicked={selection.has(row)}
                    onChange={(isTicked, isRange) => tick(place, isTicked, isRange)}
                  />
                </td>
              )}
              {columns.map((column) => (
                <td
                  key={column.heading}
                  className={cellClass(column)}
                  data-heading={column.unlabelled ? undefined : column.heading}
                >
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

interface BulkBarProps<Row> {
  layout: TableLayout<Row>;
  selection: Selection<Row>;
  /** Ticks every row that the search and the filters find, on every page. */
  selectAll?: { label: string; run: () => unknown };
}

export function BulkBar<Row>({ layout, selection, selectAll }: BulkBarProps<Row>) {
  if (!layout.bulk || !selection.rows.length) return null;
  return (
    <div className="bulk-bar">
      <strong role="status">{selection.rows.length.toLocaleString("en")} selected</strong>
      {selectAll && (
        <Button kind="plain" onClick={selectAll.run}>
          {selectAll.label}
        </Button>
      )}
      <Button kind="plain" onClick={selection.clear}>
        Select none
      </Button>
      <div className="row">{layout.bulk(selection.rows, selection.clear)}</div>
    </div>
  );
}

function Heading<Row>({ column, view }: { column: Column<Row>; view: TableView }) {
  const name = sortNameOf(column);
  const isSorted = name === view.sort;
  const direction = view.descending ? "descending" : "ascending";
  // A third press goes back to the list's own order.
  const nextSort = isSorted ? !view.descending && `-${name}` : name;
  return (
    <th
      scope="col"
      className={classes(cellClass(column), name && "sortable")}
      aria-sort={isSorted ? direction : undefined}
    >
      {name ? (
        <button type="button" onClick={() => view.change({ sort: nextSort })}>
          {column.heading}
          <Icon name={isSorted && view.descending ? "down" : "up"} />
        </button>
      ) : (
        <span className={column.unlabelled ? "unseen" : undefined}>{column.heading}</span>
      )}
    </th>
  );
}

interface TickProps {
  name: string;
  isTicked: boolean;
  onChange: (isTicked: boolean, isRange: boolean) => void;
}

function Tick({ name, isTicked, onChange }: TickProps) {
  return (
    <label>
      <input
        type="checkbox"
        aria-label={name}
        checked={isTicked}
        onChange={({ target, nativeEvent }) => onChange(target.checked, (nativeEvent as PointerEvent).shiftKey)}
      />
    </label>
  );
}

function NoRows<Row>({ layout, view }: { layout: TableLayout<Row>; view: TableView }) {
  const { empty = `There are no ${pluralOf(layout)} yet.` } = layout;
  if (!view.isNarrowed)
    return typeof empty === "string" ? <p className="table-none quiet">{empty}</p> : <div>{empty}</div>;
  const unfiltered = Object.fromEntries(Object.keys(view.filters).map((name) => [name, ""]));
  const showAll = <Button onClick={() => view.change({ q: "", ...unfiltered })}>Clear the search and filters</Button>;
  return <Empty title={`No ${layout.noun} matches`} action={showAll} />;
}

function cellClass<Row>({ align, hideOnPhone }: Column<Row>) {
  return classes(align === "right" && "amount", hideOnPhone && "not-on-phone");
}

function bringIntoView(row: HTMLElement | null) {
  row?.scrollIntoView({ block: "center" });
  row?.querySelector<HTMLElement>("a, button")?.focus({ preventScroll: true });
}

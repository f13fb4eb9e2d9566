// A list in a client's account. It looks as the office's tables do, and has a client's words.

import type { ReactNode } from "react";
import { Button } from "../ui/Button";
import { classes } from "../ui/classes";
import { useParam } from "../ui/router";
import { folded } from "../ui/table/DataTable";

const PAGE_ROWS = 20;

export interface Column<Row> {
  heading: string;
  cell: (row: Row) => ReactNode;
  isAmount?: boolean;
}

interface RecordsProps<Row> {
  label: string;
  /** As the message `table-rows` knows it. It also names the list's fields in the address. */
  noun: string;
  rows: Row[];
  columns: Column<Row>[];
  /** What a search looks in. */
  words: (row: Row) => unknown[];
  none: string;
}

export function Records<Row>({ label, noun, rows, columns, words, none }: RecordsProps<Row>) {
  const [search, setSearch] = useParam(`${noun}-search`);
  const [pageInAddress, setPage] = useParam(`${noun}-page`, "1");
  if (!rows.length) return <p className="table-none quiet">{none}</p>;

  const wanted = folded(search).split(/\s+/).filter(Boolean);
  const found = rows.filter((row) => wanted.every((word) => folded(words(row).join(" ")).includes(word)));
  const pageCount = Math.ceil(found.length / PAGE_ROWS);
  const page = Math.max(1, Math.min(Number.parseInt(pageInAddress, 10) || 1, pageCount));
  const skipped = (page - 1) * PAGE_ROWS;
  const shown = found.slice(skipped, skipped + PAGE_ROWS);
  const [from, to, total] = [skipped + 1, skipped + shown.length, found.length].map((it) => it.toLocaleString("en"));
  const turnTo = (next: number) => next >= 1 && next <= pageCount && setPage(String(next));
  return (
    <div className="data-table">
      {(rows.length > PAGE_ROWS || search) && (
        <div className="table-toolbar">
          <input
            type="search"
            aria-label={phrase("table-search", { noun })}
            placeholder={phrase("table-search", { noun })}
            value={search}
            onChange={({ target }) => {
              if (page > 1) setPage("1");
              setSearch(target.value);
            }}
          />
        </div>
      )}
      {found.length ? (
        <Table label={label} rows={shown} columns={columns} />
      ) : (
        <p className="table-none quiet">{phrase("table-no-match", { noun })}</p>
      )}
      {pageCount > 1 && (
        <div className="pager">
          <span className="quiet" role="status">
            {phrase("table-range", { from, to, total, noun })}
          </span>
          <Button small aria-disabled={page === 1} onClick={() => turnTo(page - 1)}>
            {phrase("previous")}
          </Button>
          <Button small aria-disabled={page === pageCount} onClick={() => turnTo(page + 1)}>
            {phrase("next")}
          </Button>
        </div>
      )}
    </div>
  );
}

export function Table<Row>({ label, rows, columns }: Pick<RecordsProps<Row>, "label" | "rows" | "columns">) {
  return (
    <div className="table-frame">
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ heading, isAmount }) => (
              <th key={heading} scope="col" className={classes(isAmount && "amount")}>
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, place) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a row holds no state, and not every kind has an id
            <tr key={place}>
              {columns.map(({ heading, cell, isAmount }) => (
                <td key={heading} className={classes(isAmount && "amount")} data-heading={heading}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

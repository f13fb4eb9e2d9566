// What every report has: its rows, its totals and its CSV.

import { exact } from "../../../../pages/shared/money.js";
import { download, get, useRead } from "../../../api";
import { Button, type Column, formatDay, Link, Stat, Stats, to, withQuery } from "../../../ui";
import type { OfClient } from "./rows";

const ROWS_IN_A_PAGE = 1000;
/** The server works the whole report out for each page. */
const MOST_PAGES = 5;

/** Dates are as `2027-01-14`, and both are included. */
export type Period = { from: string; to: string };

export interface Report<Row> {
  /** Each with its place, since a row has no id. */
  items: (Row & { place: number })[];
  /** Over every row, for each currency. Only its sums are filled in. */
  totals: Row[];
  isCutShort: boolean;
}

export function useReport<Row>(name: string, period?: Period) {
  const path = withQuery(`/reports/${name}`, { ...period, limit: ROWS_IN_A_PAGE });
  return useRead(`report ${path}`, () => readReport<Row>(path));
}

async function readReport<Row>(path: string): Promise<Report<Row>> {
  const rows: Row[] = [];
  let after: string | null = null;
  for (let pages = 1; ; pages++) {
    const page: { items: Row[]; totals: Row[]; next: string | null } = await get(withQuery(path, { after }));
    rows.push(...page.items);
    after = page.next;
    if (after && pages < MOST_PAGES) continue;
    return { items: rows.map((row, place) => ({ ...row, place })), totals: page.totals, isCutShort: Boolean(after) };
  }
}

export function CutShort({ report }: { report?: Report<unknown> }) {
  if (!report?.isCutShort) return null;
  return (
    <p className="quiet">
      These are the first {report.items.length.toLocaleString("en")} rows. The totals and the CSV cover all.
    </p>
  );
}

export function CsvButton({ name, period }: { name: string; period?: Period }) {
  const file = `${[name, ...Object.values(period ?? {})].join("-")}.csv`;
  const save = () => download(withQuery(`/reports/${name}.csv`, { ...period }), file);
  return (
    <Button id={`export-${name}`} icon="download" onClick={save}>
      Download CSV
    </Button>
  );
}

interface TotalsProps<Row> {
  report?: Report<Row>;
  figures: (total: Row) => [label: string, amount: number][];
}

export function Totals<Row extends { currency: string }>({ report, figures }: TotalsProps<Row>) {
  if (!report?.totals.length) return null;
  return (
    <Stats>
      {report.totals.flatMap((total) =>
        figures(total).map(([label, amount]) => (
          <Stat key={`${label} ${total.currency}`} label={label} value={exact(total.currency, amount)} />
        )),
      )}
    </Stats>
  );
}

/** Nothing is left blank, so that the rest stand out. */
export function sumColumn<Row extends { currency: string }>(heading: string, sum: (row: Row) => number): Column<Row> {
  return { heading, align: "right", sort: sum, cell: (row) => sum(row) !== 0 && exact(row.currency, sum(row)) };
}

export function CounterLink({ row: { client, name } }: { row: OfClient }) {
  return <Link to={to.counter(client)}>{name ?? client}</Link>;
}

/** Of a date such as `2027-01-14`, which belongs to no time zone. */
export function dateInWords(date: string) {
  return formatDay(Date.parse(date), "UTC");
}

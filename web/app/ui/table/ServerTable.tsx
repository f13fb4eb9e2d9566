import { useRef } from "react";
import { get, type ListPage, useQuery } from "../../api";
import { withQuery } from "../router";
import { Failure, Loading } from "../status";
import { pluralOf, type TableLayout } from "./layout";
import { Pager, rangeInWords } from "./Pager";
import { BulkBar, Rows } from "./Rows";
import { useSelection } from "./selection";
import { Toolbar } from "./Toolbar";
import { joinCursors, type TableQuery, USUAL_PAGE_SIZE, useTableView } from "./view";

const MOST_SELECTED_AT_ONCE = 1000;
const NO_ROWS: never[] = [];

export interface ServerTableProps<Row> extends TableLayout<Row> {
  /** Of a list in the API, to which `limit` and `after` are added. */
  path: (query: TableQuery) => string;
  searchable?: boolean;
  poll?: boolean;
}

/** A table of a list that is too long to read whole. The server searches, filters, sorts and pages it. */
export function ServerTable<Row>(props: ServerTableProps<Row>) {
  const { id, path, searchable = false, poll } = props;
  const view = useTableView(props);
  const { cursors, pageSize } = view;
  const listPath = path({ ...view, search: view.search.trim() });
  const { data, error } = useQuery<ListPage<Row> & { total?: number }>(
    withQuery(listPath, { limit: pageSize, after: cursors.at(-1) }),
    { poll },
  );
  // The last rows stay while the next load, so that the table does not jump at each letter of a search.
  const lastPage = useRef(data);
  if (data || error) lastPage.current = data;
  const page = lastPage.current;
  const rows: Row[] = page?.items ?? NO_ROWS;
  const selection = useSelection(rows, false, props.rowKey);

  const selectAll = async () => {
    const { items, next } = await get<ListPage<Row>>(withQuery(listPath, { limit: MOST_SELECTED_AT_ONCE }));
    if (next) throw new Error(`That is over ${MOST_SELECTED_AT_ONCE} ${pluralOf(props)}. Search or filter them first.`);
    selection.set(items, true);
  };
  const turnTo = (next: string[]) => view.change({ after: joinCursors(next) });
  const next = data?.next;
  const hasOtherPages = Boolean(page?.next) || cursors.length > 0;
  const total = page?.total === undefined ? "" : ` of ${page.total.toLocaleString("en")} ${pluralOf(props)}`;
  return (
    <div id={id} className="data-table">
      <Toolbar layout={props} view={view} isSearchable={searchable} />
      {!page && (error ? <Failure error={error} /> : <Loading />)}
      {page && <Rows layout={props} view={view} rows={rows} selection={selection} />}
      <BulkBar
        layout={props}
        selection={selection}
        selectAll={hasOtherPages ? { label: "Select all that match", run: selectAll } : undefined}
      />
      {(hasOtherPages || rows.length > USUAL_PAGE_SIZE) && (
        <Pager
          view={view}
          range={rows.length ? rangeInWords(cursors.length * pageSize, rows.length) + total : ""}
          onPrevious={cursors.length ? () => turnTo(cursors.slice(0, -1)) : undefined}
          onNext={next ? () => turnTo([...cursors, next]) : undefined}
        />
      )}
    </div>
  );
}

import type { MouseEvent } from "react";
import { Icon } from "../Icon";
import { LARGEST_PAGE_SIZE, type TableView, USUAL_PAGE_SIZE } from "./view";

const PAGE_SIZES = [USUAL_PAGE_SIZE, 50, 100, LARGEST_PAGE_SIZE];

interface PagerProps {
  view: TableView;
  /** Which rows are shown, in words. */
  range: string;
  /** Absent at either end. */
  onPrevious?: () => void;
  onNext?: () => void;
  /** If they can be counted, any page can be turned to. */
  pages?: { current: number; count: number };
}

export function Pager({ view, range, onPrevious, onNext, pages }: PagerProps) {
  const sizes = [...new Set([...PAGE_SIZES, view.pageSize])].sort((one, other) => one - other);
  const turnBy = (turn?: () => void) => (event: MouseEvent) => {
    if (!turn) return;
    turn();
    const table = event.currentTarget.closest(".data-table");
    if (table && table.getBoundingClientRect().top < 0) table.scrollIntoView();
  };
  /** The first row that is shown stays in view. */
  const resize = (rows: number) =>
    view.change({ rows, page: pages && Math.floor(((pages.current - 1) * view.pageSize) / rows) + 1 });
  return (
    <div className="pager">
      <span className="quiet" role="status">
        {range}
      </span>
      <select
        name="page-rows"
        aria-label="Rows on a page"
        value={view.pageSize}
        onChange={({ target }) => resize(Number(target.value))}
      >
        {sizes.map((size) => (
          <option key={size} value={size}>
            {size} a page
          </option>
        ))}
      </select>
      {pages && pages.count > 2 && (
        <select aria-label="Page" value={pages.current} onChange={({ target }) => view.change({ page: target.value })}>
          {Array.from({ length: pages.count }, (_, place) => place + 1).map((page) => (
            <option key={page} value={page}>
              Page {page}
            </option>
          ))}
        </select>
      )}
      <button type="button" className="button small" aria-disabled={!onPrevious} onClick={turnBy(onPrevious)}>
        <Icon name="left" />
        Previous
      </button>
      <button type="button" className="button small" aria-disabled={!onNext} onClick={turnBy(onNext)}>
        Next
        <Icon name="right" />
      </button>
    </div>
  );
}

/** As 26–50. */
export function rangeInWords(skipped: number, shown: number) {
  return `${(skipped + 1).toLocaleString("en")}–${(skipped + shown).toLocaleString("en")}`;
}

import { type ReactNode, useEffect, useRef, useState } from "react";
import { Icon } from "../Icon";
import { pluralOf, type TableLayout } from "./layout";
import type { TableView } from "./view";

/** Safari lets a page change its address only so often. */
const TYPING_PAUSE_MS = 150;

interface ToolbarProps<Row> {
  layout: TableLayout<Row>;
  view: TableView;
  isSearchable: boolean;
  children?: ReactNode;
}

export function Toolbar<Row>({ layout, view, isSearchable, children }: ToolbarProps<Row>) {
  const { filters = [], tools } = layout;
  if (!isSearchable && !filters.length && !tools && !children) return null;
  return (
    <div className="table-toolbar">
      {isSearchable && <SearchBox label={`Search ${pluralOf(layout)}`} view={view} />}
      {filters.map(({ name, label, options }) => (
        <select
          key={name}
          name={name}
          aria-label={label}
          className={view.filters[name] ? "chosen" : undefined}
          value={view.filters[name]}
          onChange={({ target }) => view.change({ [name]: target.value })}
        >
          {options.every(({ value }) => value) && <option value="">{label}: all</option>}
          {options.map((option) => (
            <option key={option.value} value={option.value}>
              {option.label}
            </option>
          ))}
        </select>
      ))}
      {children}
      {tools && <div className="table-tools row">{tools}</div>}
    </div>
  );
}

function SearchBox({ label, view }: { label: string; view: TableView }) {
  /** Until the address has it. */
  const [typed, setTyped] = useState<string>();
  const change = useRef(view.change);
  change.current = view.change;
  useEffect(() => {
    if (typed === undefined) return;
    const timer = setTimeout(() => {
      change.current({ q: typed }, { replace: true });
      setTyped(undefined);
    }, TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  return (
    <div className="search-box">
      <Icon name="search" />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={typed ?? view.search}
        onChange={({ target }) => setTyped(target.value)}
      />
    </div>
  );
}

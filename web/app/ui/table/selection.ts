import { useMemo, useState } from "react";

type Key = string | number;

export interface Selection<Row> {
  rows: Row[];
  has: (row: Row) => boolean;
  set: (rows: Row[], isTicked: boolean) => void;
  clear: () => void;
}

/**
 * Ticks last from one page or search to the next. `known` gives ticked rows their newest contents.
 * If it `isComplete`, a row that is no longer in it has gone, and is no longer ticked.
 */
export function useSelection<Row>(known: Row[], isComplete: boolean, rowKey: (row: Row) => Key): Selection<Row> {
  const [ticked, setTicked] = useState(new Map<Key, Row>());
  // biome-ignore lint/correctness/useExhaustiveDependencies: `rowKey` is a new function at each drawing
  const rows = useMemo(() => {
    if (!ticked.size) return [];
    if (isComplete) return known.filter((row) => ticked.has(rowKey(row)));
    const newest = new Map(known.map((row) => [rowKey(row), row]));
    return [...ticked].map(([key, row]) => newest.get(key) ?? row);
  }, [known, isComplete, ticked]);
  return {
    rows,
    has: (row) => ticked.has(rowKey(row)),
    set: (changed, isTicked) => {
      const next = new Map(ticked);
      for (const row of changed) {
        if (isTicked) next.set(rowKey(row), row);
        else next.delete(rowKey(row));
      }
      setTicked(next);
    },
    clear: () => setTicked(new Map()),
  };
}

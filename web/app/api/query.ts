// Hooks that read from the API, and draw again when the answer changes.

import { useCallback, useMemo, useSyncExternalStore } from "react";
import { readingOf, type Snapshot } from "./cache";
import { get, list } from "./requests";

export interface Query<Data> extends Snapshot<Data> {
  refresh: () => Promise<void>;
}

export interface QueryOptions {
  /** Reads again every few seconds while the page is in view. */
  poll?: boolean;
}

const NOTHING = {};

/** `key` must name all that `read` depends on. With `null`, nothing is read. */
export function useRead<Data>(key: string | null, read: () => Promise<Data>, options: QueryOptions = {}): Query<Data> {
  const polls = options.poll ?? false;
  const reading = key === null ? undefined : readingOf(key, read);
  const subscribe = useCallback(
    (onChange: () => void) => reading?.watch({ onChange, polls }) ?? (() => {}),
    [reading, polls],
  );
  const snapshot = useSyncExternalStore<Snapshot<Data>>(subscribe, () => reading?.snapshot ?? NOTHING);
  return useMemo(() => ({ ...snapshot, refresh: async () => reading?.refresh() }), [snapshot, reading]);
}

export function useQuery<Reply>(path: string | null, options?: QueryOptions) {
  return useRead(path && `GET ${path}`, () => get<Reply>(path ?? ""), options);
}

/** Every page of a list. */
export function useList<Item>(path: string | null, options?: QueryOptions) {
  return useRead(path && `LIST ${path}`, () => list<Item>(path ?? ""), options);
}

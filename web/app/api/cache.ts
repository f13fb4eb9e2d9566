// What the page has read, by key. A reading is shared by all who show it, and is read again after any write.

import { ApiError } from "../../pages/client.js";

const POLL_MS = 2000;
/** A long list is read less often, as the same gateways are taking bids. */
const REST_PER_ITEM_MS = 4;
/** So that a run of writes is followed by one reading. */
const AFTER_WRITE_MS = 300;
/** Of the readings that nothing shows. They let Back draw at once. */
const MOST_IDLE_READINGS = 40;

export interface Snapshot<Data> {
  data?: Data;
  error?: unknown;
}

interface Watcher {
  onChange: () => void;
  polls: boolean;
}

export class Reading<Data> {
  snapshot: Snapshot<Data> = {};
  read: () => Promise<Data>;
  #key: string;
  #watchers = new Set<Watcher>();
  #latest?: Promise<void>;
  #round = 0;
  #timer = 0;

  constructor(key: string, read: () => Promise<Data>) {
    this.#key = key;
    this.read = read;
  }

  get isWatched() {
    return this.#watchers.size > 0;
  }

  get isPolled() {
    return [...this.#watchers].some(({ polls }) => polls);
  }

  watch(watcher: Watcher) {
    const needsReading = !this.isWatched || (watcher.polls && !this.isPolled);
    this.#watchers.add(watcher);
    // It may have been forgotten as idle since it was drawn.
    readings.set(this.#key, this);
    if (needsReading) this.refresh();
    return () => {
      this.#watchers.delete(watcher);
      if (this.isWatched) return;
      clearTimeout(this.#timer);
      this.snapshot = { data: this.snapshot.data };
      announceStaleness();
    };
  }

  /** Never rejects: a failure goes into the snapshot, beside the last data. */
  refresh = (): Promise<void> => {
    this.#latest = this.#readAndShow(++this.#round);
    return this.#latest;
  };

  async #readAndShow(round: number): Promise<void> {
    clearTimeout(this.#timer);
    const snapshot = await this.read().then<Snapshot<Data>, Snapshot<Data>>(
      (data) => ({ data: isSame(data, this.snapshot.data) ? this.snapshot.data : data }),
      (error) => ({ data: isRefusal(error) ? undefined : this.snapshot.data, error }),
    );
    if (round !== this.#round) return this.#latest;
    if (snapshot.data !== this.snapshot.data || snapshot.error !== this.snapshot.error) {
      this.snapshot = snapshot;
      for (const { onChange } of this.#watchers) onChange();
      announceStaleness();
    }
    const mayRecover = snapshot.error !== undefined && !isRefusal(snapshot.error);
    if (this.isPolled || (mayRecover && this.isWatched)) {
      const restMs = POLL_MS + [snapshot.data].flat(2).length * REST_PER_ITEM_MS;
      this.#timer = setTimeout(() => document.hidden || this.refresh(), restMs);
    }
  }
}

const readings = new Map<string, Reading<unknown>>();
const stalenessListeners = new Set<() => void>();
let afterWriteTimer = 0;
let hasUnreadWrites = false;
let refreshing: Promise<unknown> = Promise.resolve();

document.addEventListener("visibilitychange", () => document.hidden || refreshWatched());

export function readingOf<Data>(key: string, read: () => Promise<Data>) {
  const reading = (readings.get(key) as Reading<Data> | undefined) ?? new Reading(key, read);
  reading.read = read;
  // A map keeps its order, so the longest unused come first.
  readings.delete(key);
  readings.set(key, reading);
  if (!reading.isWatched) forgetIdleReadings(MOST_IDLE_READINGS);
  return reading;
}

function forgetIdleReadings(kept: number) {
  const idle = [...readings].filter(([, reading]) => !reading.isWatched);
  for (const [key] of idle.slice(0, Math.max(0, idle.length - kept))) readings.delete(key);
}

export function noteWrite() {
  hasUnreadWrites = true;
  // The next view must not open on what was read before the write.
  forgetIdleReadings(0);
  clearTimeout(afterWriteTimer);
  afterWriteTimer = setTimeout(showWrites, AFTER_WRITE_MS);
}

/** Resolves when the page shows the effect of every write so far. */
export async function showWrites() {
  if (hasUnreadWrites) {
    hasUnreadWrites = false;
    clearTimeout(afterWriteTimer);
    refreshing = refreshWatched();
  }
  await refreshing;
}

/** Why something on the page could not be read again, if so. */
export function stalenessCause() {
  const isStale = ({ isWatched, snapshot }: Reading<unknown>) => isWatched && snapshot.error && snapshot.data;
  return [...readings.values()].find(isStale)?.snapshot.error;
}

export function onStalenessChange(listener: () => void) {
  stalenessListeners.add(listener);
  return () => stalenessListeners.delete(listener);
}

/** The server has answered, and would answer the same again. */
export function isRefusal(error: unknown) {
  return error instanceof ApiError && error.status < 500 && error.status !== 429;
}

function refreshWatched() {
  return Promise.all([...readings.values()].filter(({ isWatched }) => isWatched).map(({ refresh }) => refresh()));
}

function announceStaleness() {
  for (const listener of stalenessListeners) listener();
}

function isSame(one: unknown, other: unknown) {
  const isPlain = Array.isArray(one) || (one instanceof Object && one.constructor === Object);
  return isPlain && JSON.stringify(one, spellOutCollections) === JSON.stringify(other, spellOutCollections);
}

function spellOutCollections(_key: string, value: unknown) {
  return value instanceof Map || value instanceof Set ? [...value] : value;
}

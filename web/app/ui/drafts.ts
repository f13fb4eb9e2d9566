// Typed work that is not saved yet, kept in the browser over Esc, navigation, a reload or a crash.

import { recall, remember } from "../../pages/shared/storage.js";
import type { ActionIds } from "../api";

const KEPT_MS = 7 * 86_400_000;

export interface Draft<Values> {
  edits: Partial<Values>;
  /** Of what has been sent, so that sending it again after a reload counts once. */
  ids: ActionIds;
}

type Drafts = Record<string, Draft<unknown> & { at: number }>;

let storageKey = "gavel:drafts";
/** For a browser whose storage is blocked or full. */
let unstored: Drafts | undefined;

addEventListener("beforeunload", (event) => {
  if (Object.keys(unstored ?? {}).length) event.preventDefault();
});

/** Two people who share a browser do not see each other's drafts. */
export function keepDraftsFor(person: string) {
  storageKey = `gavel:drafts:${person}`;
  writeAll(readAll());
}

export function readDraft<Values>(name: string): Draft<Values> | undefined {
  return readAll()[name];
}

export function writeDraft<Values>(name: string, draft: Draft<Values>) {
  const { [name]: _earlier, ...others } = readAll();
  const isEmpty = !Object.keys(draft.edits).length && !Object.keys(draft.ids).length;
  writeAll(isEmpty ? others : { ...others, [name]: { ...draft, at: Date.now() } });
}

export function countDrafts() {
  return Object.values(readAll()).filter(({ edits }) => Object.keys(edits).length).length;
}

export function discardDrafts() {
  writeAll({});
}

function readAll(): Drafts {
  const drafts: Drafts = unstored ?? JSON.parse(recall("localStorage", storageKey) ?? "{}");
  return Object.fromEntries(Object.entries(drafts).filter(([, { at }]) => Date.now() - at < KEPT_MS));
}

function writeAll(drafts: Drafts) {
  const text = Object.keys(drafts).length ? JSON.stringify(drafts) : undefined;
  unstored = remember("localStorage", storageKey, text) ? undefined : drafts;
}

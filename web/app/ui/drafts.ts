// Typed work that is not saved yet, kept in the browser over Esc, navigation, a reload or a crash.

import { recall, remember } from "../../pages/shared/storage.js";
import type { ActionIds } from "../api";
import { modalElements } from "./toasts";

const KEPT_MS = 7 * 86_400_000;

export interface Draft<Values> {
  edits: Partial<Values>;
  /** Of what has been sent, so that sending it again after a reload counts once. */
  ids: ActionIds;
}

/** When and where it was typed. */
interface Origin {
  at: number;
  address: string;
  title: string;
}

type Drafts = Record<string, Draft<unknown> & Origin>;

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

/** Ids are not kept alone: with nothing restored to show for it, one would swallow a new action that looks the same. */
export function writeDraft<Values>(name: string, draft: Draft<Values>) {
  if (!Object.keys(draft.edits).length) return discardDraft(name);
  const drafts = readAll();
  const { address, title } = drafts[name] ?? here();
  writeAll({ ...drafts, [name]: { ...draft, at: Date.now(), address, title } });
}

export function listDrafts() {
  return Object.entries(readAll()).map(([name, { at, address, title }]) => ({ name, at, address, title }));
}

export function discardDraft(name: string) {
  const { [name]: _discarded, ...others } = readAll();
  writeAll(others);
}

export function discardDrafts() {
  writeAll({});
}

function here() {
  const dialogTitle = modalElements.get().at(-1)?.querySelector("h2")?.textContent;
  return {
    address: location.pathname + location.search,
    title: [document.title, dialogTitle].filter(Boolean).join(": "),
  };
}

function readAll(): Drafts {
  const drafts: Drafts = unstored ?? JSON.parse(recall("localStorage", storageKey) ?? "{}");
  return Object.fromEntries(Object.entries(drafts).filter(([, { at }]) => Date.now() - at < KEPT_MS));
}

function writeAll(drafts: Drafts) {
  const text = Object.keys(drafts).length ? JSON.stringify(drafts) : undefined;
  unstored = remember("localStorage", storageKey, text) ? undefined : drafts;
}

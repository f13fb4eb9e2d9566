// Changes to something's photographs while it is being edited. Nothing is sent until its form is saved.

import { explain, post } from "../../../api";
import type { Stored } from "../../../api/schema";

/** A photograph is named by its address, or by a `blob:` address until it is sent. */
export interface GalleryEdits {
  order: string[];
  removed: string[];
}

export const NO_PHOTOGRAPH_EDITS: GalleryEdits = { order: [], removed: [] };

/** A form's draft holds only text, so the files wait here, for as long as the page lives. */
const chosenFiles = new Map<string, { file: File; storedAt?: string }>();

/** Gives the name by which edits know the file. */
export function holdFile(file: File) {
  const name = URL.createObjectURL(file);
  chosenFiles.set(name, { file });
  return name;
}

export function isUnsent(name: string) {
  return name.startsWith("blob:");
}

/** The photographs as they will be. Those that a colleague has added meanwhile come last. */
export function applyEdits({ order, removed }: GalleryEdits, stored: string[]) {
  const current = (name: string) => chosenFiles.get(name)?.storedAt ?? name;
  const exists = (name: string) => chosenFiles.has(name) || stored.includes(name);
  const gone = new Set(removed.map(current));
  return [...new Set([...order.filter(exists).map(current), ...stored])].filter((name) => !gone.has(name));
}

/** A reload keeps a draft's text, but not the files that were chosen for it. */
export function countLostFiles({ order }: GalleryEdits) {
  return order.filter((name) => isUnsent(name) && !chosenFiles.has(name)).length;
}

export interface PhotographOwner {
  /** Takes a file, and adds it to the others. */
  uploadPath: string;
  read: () => Promise<string[]>;
  write: (addresses: string[]) => Promise<unknown>;
}

/** After a failure it can be called again, and sends only what is left. */
export async function savePhotographs(edits: GalleryEdits, owner: PhotographOwner) {
  if (!edits.order.length && !edits.removed.length) return;
  for (const chosen of edits.order.flatMap((name) => chosenFiles.get(name) ?? [])) {
    try {
      chosen.storedAt ??= (await post<Stored>(owner.uploadPath, chosen.file)).url;
    } catch (error) {
      throw new Error(`The rest is saved, but not ${chosen.file.name}. ${explain(error)}`);
    }
  }
  await owner.write(applyEdits(edits, await owner.read()));
  for (const name of edits.order.filter(isUnsent)) URL.revokeObjectURL(name);
}

// Sends many photographs, each to whatever its file is named for.

import { explain, post } from "../../../api";
import { withQuery } from "../../../ui";
import { faultOfPhotograph } from "./photograph-files";

/** Without HTTP/2 a browser makes six requests at once, and the page needs some for itself. */
const OWNERS_AT_ONCE = location.protocol === "https:" ? 8 : 4;
/** A folder that is chosen whole brings these with it. */
const SYSTEM_FILE = /^(?:\.|thumbs\.db$|desktop\.ini$)/i;

/** The route that takes the file, and its place among the photographs there, or 0 if its name gives none. */
export interface Destination {
  path: string;
  place: number;
}

export type Named = Destination & { file: File };

export async function sortFiles(files: File[], destinationOf: (name: string) => Destination | undefined) {
  const named: Named[] = [];
  const unnamed: File[] = [];
  /** Nothing is sent while there are any, as a lot's other pictures would take the place of one that cannot be read. */
  const unfit: string[] = [];
  const leftOut: string[] = [];
  for (const file of files.filter(({ name }) => !SYSTEM_FILE.test(name))) {
    const destination = destinationOf(file.name);
    const fault = await faultOfPhotograph(file);
    if (fault) (destination ? unfit : leftOut).push(fault);
    else if (destination) named.push({ file, ...destination });
    else unnamed.push(file);
  }
  return { named, unnamed, unfit, leftOut };
}

/** Gives the reason for each that was not stored. */
export async function upload(named: Named[], onProgress: (sent: number) => void) {
  const faults: string[] = [];
  const paths = [...new Set(named.map(({ path }) => path))];
  let sent = 0;
  const sendAllOf = async (path: string) => {
    // They go in order, since a place past the last is no place yet.
    const own = named.filter((other) => other.path === path).sort((one, other) => one.place - other.place);
    let least = 0;
    for (const { file, place } of own) {
      // 7.jpg and 7_1.jpg must not replace each other.
      least = Math.max(place, least + 1);
      await post(withQuery(path, { place: least }), file).catch((error) =>
        faults.push(`${file.name}: ${explain(error)}`),
      );
      onProgress(++sent);
    }
  };
  const work = async () => {
    for (let path = paths.shift(); path; path = paths.shift()) await sendAllOf(path);
  };
  await Promise.all(Array.from({ length: OWNERS_AT_ONCE }, work));
  return faults;
}

// Keeps a part of the page up to date by asking again.

import { explain, show } from "./dom.js";
import { capitalised } from "./staff-words.js";

const EVERY_MS = 2000;
/** A long list or a busy cluster is asked less often. */
const REST_PER_MS_OF_READING = 10;
const LONGEST_REST_MS = 20_000;

/** Why each reading that is failing does so. @type {Map<unknown, string>} */
const failures = new Map();

/**
 * @template Reading
 * @param {() => Promise<Reading>} read
 * @param {(reading: Reading) => void} draw
 * @param {() => void} [drawFailure]
 * @returns {() => Promise<void>} Reads again at once
 */
export function follow(read, draw, drawFailure) {
  let timer = 0;
  let newest = 0;
  const refresh = async () => {
    clearTimeout(timer);
    const [round, began] = [++newest, performance.now()];
    try {
      const reading = await read();
      if (round !== newest) return;
      draw(reading);
      failures.delete(read);
    } catch (error) {
      if (round !== newest) return;
      failures.set(read, capitalised(explain(error)));
      drawFailure?.();
    }
    const [failure] = failures.values();
    show("connection", failure ? `This page is out of date. ${failure}` : "");
    const rest = failures.has(read) ? 0 : (performance.now() - began) * REST_PER_MS_OF_READING;
    timer = setTimeout(refresh, Math.min(Math.max(EVERY_MS, rest), LONGEST_REST_MS));
  };
  refresh();
  return refresh;
}

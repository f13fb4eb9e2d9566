// Keeps a part of the page up to date by asking again.

import { explain, show } from "../shared/dom.js";
import { capitalised } from "../shared/staff-words.js";

const EVERY_MS = 2000;
/** A long list is read less often, as the same gateways are taking bids. */
const REST_PER_ITEM_MS = 4;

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
    const round = ++newest;
    let restMs = EVERY_MS;
    try {
      const reading = await read();
      if (round !== newest) return;
      draw(reading);
      failures.delete(read);
      restMs += [reading].flat(2).length * REST_PER_ITEM_MS;
    } catch (error) {
      if (round !== newest) return;
      failures.set(read, capitalised(explain(error)));
      drawFailure?.();
    }
    const [failure] = failures.values();
    show("connection", failure ? `This page is out of date. ${failure}` : "");
    timer = setTimeout(refreshIfSeen, restMs);
  };
  const refreshIfSeen = () => document.hidden || refresh();
  document.addEventListener("visibilitychange", refreshIfSeen);
  refresh();
  return refresh;
}

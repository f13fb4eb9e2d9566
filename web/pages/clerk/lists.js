// Draws the two lists beside the lot: its bids, and the lots around it.

import { byId, make } from "../shared/dom.js";
import { inWords } from "../shared/staff-words.js";

/**
 * @typedef {import("../shared/money.js").Currency} Currency
 * @typedef {import("./book.js").Attempt} Attempt
 */

const BIDS_SHOWN = 50;

// What is on show, by its contents. Drawing it again unchanged would take the focus from its buttons.
/** @type {Map<string, HTMLElement>} */
let bidRows = new Map();
let drawnOrder = "";

/** @param {Attempt[]} attempts @param {boolean} mayVoid @param {Currency} currency @param {Intl.DateTimeFormat} clock */
export function drawBids(attempts, mayVoid, currency, clock) {
  const newest = attempts.slice(-BIDS_SHOWN).reverse();
  const before = bidRows;
  bidRows = new Map(
    newest.map((bid) => {
      const contents = JSON.stringify([bid, mayVoid]);
      return [contents, before.get(contents) ?? bidRow(bid, mayVoid, currency, clock)];
    }),
  );
  for (const [contents, row] of before) if (!bidRows.has(contents)) row.remove();
  const list = byId("bids");
  [...bidRows.values()].forEach((row, place) => {
    if (list.children[place] !== row) list.insertBefore(row, list.children[place] ?? null);
  });
}

/** @param {Attempt} bid @param {boolean} mayVoid @param {Currency} currency @param {Intl.DateTimeFormat} clock */
function bidRow(bid, mayVoid, currency, clock) {
  const fault = bid.void ? "void" : bid.lapsed ? "lapsed" : bid.reason;
  const amount = currency.format(bid.amount);
  const source = [inWords(bid.channel), bid.paddle].filter(Boolean).join(" ");
  const notes = [clock.format(bid.at), bid.max && "maximum", fault ?? (bid.result === "outbid" && "outbid")];
  const row = make(
    "li",
    { className: fault ? "struck" : bid.channel },
    make("span", { className: "source" }, source),
    make("span", { className: "amount" }, amount),
    make("small", { className: "quiet" }, notes.filter(Boolean).join(" · ").replaceAll("_", " ")),
  );
  if (mayVoid && !fault) {
    const ariaLabel = `Void ${amount}, ${source}`;
    row.append(make("button", { className: "plain", value: String(bid.attempt), ariaLabel }, "Void"));
  }
  return row;
}

/** @param {import("../client.js").Lot[]} lots @param {string} shown @param {Currency} currency */
export function drawOrder(lots, shown, currency) {
  const lines = lots.map(({ lot, title, state, price, ...entry }) => {
    const result = state === "sold" ? `Sold ${currency.format(price ?? 0)}` : inWords(state);
    return { lot, title, note: state === "upcoming" ? currency.estimate(entry) : result };
  });
  const contents = JSON.stringify([lines, shown]);
  if (contents === drawnOrder) return;
  drawnOrder = contents;
  const rows = lines.map(({ lot, title, note }) => {
    const parts = [
      make("b", {}, lot),
      make("span", { className: "name" }, title),
      make("small", { className: "quiet" }, note),
    ];
    return make("li", {}, make("button", { value: lot, ariaCurrent: String(lot === shown) }, ...parts));
  });
  byId("order").replaceChildren(...rows);
}

/** @param {string} list @param {(button: HTMLButtonElement) => void} listener */
export function onChoice(list, listener) {
  byId(list).addEventListener("click", ({ target }) => {
    const button = target instanceof Element && target.closest("button");
    if (button) listener(button);
  });
}

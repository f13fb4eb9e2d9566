// How the clerk's and the office's pages put the server's codes into words.

/** `awaiting_paddle` becomes "Awaiting paddle". @param {string} code */
export function inWords(code) {
  return capitalised(code.replaceAll("_", " "));
}

/** @param {string} text */
export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number | null} paddle */
export function holder(paddle) {
  return paddle ? `paddle ${paddle}` : "the room";
}

/** Throws, with the mend, if `text` is no amount. @param {import("./money.js").Currency} currency @param {string} text */
export function readAmount(currency, text) {
  const amount = currency.parse(text);
  if (amount === undefined) throw new Error(`“${text}” is not an amount. Type it as 1250 or 1,250.`);
  return amount;
}

/** @param {string} text */
export function readPaddle(text) {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new Error(`“${text}” is not a paddle number.`);
  return Number(text);
}

// The keyboard. A letter presses the button that names it, even from the two fields that take only figures.

import { byId } from "./dom.js";

/** @type {Record<string, string>} */
const FIELD_OF_KEY = { a: "amount", g: "go", m: "announce-text" };

/** @param {() => void} onEscape */
export function listenForKeys(onEscape) {
  const [paddle, amount] = [byId("paddle", HTMLInputElement), byId("amount", HTMLInputElement)];

  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const field = event.target instanceof HTMLInputElement ? event.target : undefined;
    const key = event.key.toLowerCase();
    if (key === "escape") {
      field?.blur();
      return onEscape();
    }
    if (field && field !== paddle && field !== amount) return;
    if (!field && /^\d$/.test(key)) return paddle.focus();

    const isBid = key === "enter" && field === amount;
    if (!isBid && !/^[a-z]$/.test(key)) return;
    event.preventDefault();
    // A key that is held down must not run up the price.
    if (event.repeat) return;
    if (FIELD_OF_KEY[key]) return byId(FIELD_OF_KEY[key]).focus();
    const button = document.querySelector(`[aria-keyshortcuts="${isBid ? "b" : key}"]`);
    if (button instanceof HTMLElement) button.click();
  });
}

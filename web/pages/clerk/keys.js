// The keyboard. A letter presses the button that names it, even from the two fields that take only figures.

import { byId } from "../shared/dom.js";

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
    // A button keeps the focus after a click, and a held Enter would press it over and over.
    if (key === "enter" && event.repeat) return event.preventDefault();
    if (field && field !== paddle && field !== amount) return;
    if (!field && /^\d$/.test(key)) return paddle.focus();

    const shortcut = key === "enter" && field === amount ? "b" : key;
    const button = document.querySelector(`[aria-keyshortcuts="${CSS.escape(shortcut)}"]`);
    // Any other letter is typed, so that "12k" is refused rather than bid as 12.
    if (!button && !FIELD_OF_KEY[key]) return;
    event.preventDefault();
    // A key that is held down must not run up the price.
    if (event.repeat) return;
    if (button instanceof HTMLElement) button.click();
    else byId(FIELD_OF_KEY[key]).focus();
  });
}

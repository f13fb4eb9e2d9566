// The two fields of a price filter.

/**
 * As `GET /v1/lots` takes it. `undefined` if a field is not an amount, which that field then says.
 * @param {import("./money.js").Currency} currency @param {HTMLInputElement} least @param {HTMLInputElement} most
 */
export function readPriceRange(currency, least, most) {
  /** @type {Record<string, string>} */
  const range = {};
  for (const [name, field] of Object.entries({ min_price: least, max_price: most })) {
    const amount = currency.parse(field.value);
    const isUnreadable = amount === undefined && field.value.trim() !== "";
    field.setCustomValidity(isUnreadable ? phrase("amount-unreadable") : "");
    if (amount !== undefined) range[name] = String(amount);
  }
  return least.validity.valid && most.validity.valid ? range : undefined;
}

/**
 * Fills the fields from what `readPriceRange` gave, as it has come back in an address.
 * @param {import("./money.js").Currency} currency @param {HTMLInputElement} least @param {HTMLInputElement} most
 * @param {Record<string, string>} range
 */
export function showPriceRange(currency, least, most, range) {
  const typed = (amount = "") => (/^\d+$/.test(amount) ? currency.typed(Number(amount)) : "");
  least.value = typed(range.min_price);
  most.value = typed(range.max_price);
}

// What a hammer price would cost. The arithmetic is the invoice's: millionths, rounded once, half up.

const MILLION = 1_000_000n;

/**
 * @param {number} hammer
 * @param {import("../client.js").Terms} terms
 * @param {string} [scheme] The lot's own, if it has one
 */
export function costOf(hammer, { premium: tiers, tax: { scheme: usual, percent } }, scheme = usual) {
  const parts = tiers.map((tier, place) => {
    const ceiling = Math.min(hammer, tiers[place + 1]?.from ?? hammer);
    return millionths(Math.max(0, ceiling - tier.from), tier.percent);
  });
  const bare = rounded(parts.reduce((sum, part) => sum + part, 0n));
  const taxed = { premium: bare, margin: bare, standard: hammer + bare }[scheme] ?? 0;
  const levy = rounded(millionths(taxed, percent));
  // The margin scheme may not show its tax.
  const [premium, tax] = scheme === "margin" ? [bare + levy, 0] : [bare, levy];
  return { premium, tax, total: hammer + premium + tax };
}

/** @param {number} amount @param {string} percent */
function millionths(amount, percent) {
  const [whole, fraction = ""] = percent.split(".");
  return BigInt(amount) * BigInt(whole + fraction.padEnd(4, "0"));
}

/** @param {bigint} exact */
function rounded(exact) {
  return Number((exact + MILLION / 2n) / MILLION);
}

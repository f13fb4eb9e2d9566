// What a page must work out from lots' numbers. The server's code and this are both tested on tests/vectors/lot-numbers.json.

/** The lowest whole number above every lot's. @param {{lot: string}[]} lots */
export function nextNumber(lots) {
  // Sixteen digits are more than a Number holds.
  const numbers = lots.map(({ lot }) => BigInt(/^\d+/.exec(lot)?.[0] ?? 0));
  return String(numbers.reduce((highest, number) => (number > highest ? number : highest), 0n) + 1n);
}

/** Finds the lot that a file is named for. */
export class PhotographNames {
  #numbers;
  /** Empty where two lots would be alike. @type {Map<string, string>} */
  #withoutZeros = new Map();

  /** @param {string[]} numbers */
  constructor(numbers) {
    this.#numbers = new Set(numbers);
    for (const lot of this.#numbers) {
      const bare = lot.replace(/^0+/, "");
      this.#withoutZeros.set(bare, this.#withoutZeros.has(bare) ? "" : lot);
    }
  }

  /**
   * The place is 0 if the name gives none. A lot of that very name comes first, so `1.1.jpg` is lot 1.1's if there is one.
   * @param {string} name @returns {{lot: string, place: number} | undefined}
   */
  ofFile(name) {
    const whole = name
      .replace(/\.[^.]*$/, "")
      .trim()
      .toUpperCase();
    const stem = (this.#find(whole) ? whole : whole.replace(/^LOT/, "")).replace(/^[ _-]+/, "");
    const exact = this.#find(stem);
    if (exact) return { lot: exact, place: 0 };
    const [, number, place] = /^(.*)[-_.( ](\d+)\)*$/.exec(stem) ?? [];
    const lot = place && this.#find(number.replace(/[ _-]+$/, ""));
    return lot ? { lot, place: Number(place) } : undefined;
  }

  /** Names are often padded with zeros, so that they sort. @param {string} text */
  #find(text) {
    return this.#numbers.has(text) ? text : this.#withoutZeros.get(text.replace(/^0+/, ""));
  }
}

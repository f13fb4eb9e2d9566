// Lots as staff name them: `5, 7A, 10 to 20`, where a range goes by the running order.

/** Its place in the running order. Throws if there is no such lot. */
export function placeOfLot(text: string, numbers: string[]) {
  const place = numbers.indexOf(text.trim().toUpperCase());
  if (place < 0) throw new Error(`The sale has no lot “${text.trim()}”.`);
  return place;
}

export function readRanges(text: string, numbers: string[]) {
  const ranges = text.split(",").filter((part) => part.trim());
  const named = ranges.flatMap((range) => {
    const [first, last = first, ...rest] = range.split(/\s+to\s+/i).map((end) => placeOfLot(end, numbers));
    if (last < first || rest.length) {
      throw new Error(`Write “${range.trim()}” as the earlier lot, “to”, and the later.`);
    }
    return numbers.slice(first, last + 1);
  });
  if (!named.length) throw new Error("Name a lot.");
  return [...new Set(named)];
}

/** Short enough for an address, even if thousands are chosen. */
export function writeRanges(chosen: string[], numbers: string[]) {
  const isChosen = new Set(chosen);
  const ranges: { first: string; last: string }[] = [];
  for (const [place, number] of numbers.entries()) {
    if (!isChosen.has(number)) continue;
    if (isChosen.has(numbers[place - 1])) ranges[ranges.length - 1].last = number;
    else ranges.push({ first: number, last: number });
  }
  return ranges.map(({ first, last }) => (first === last ? first : `${first} to ${last}`)).join(", ");
}

export function numbersOf(lots: { lot: string }[]) {
  return lots.map(({ lot }) => lot);
}

/** The rows that an address's ranges name, in their own order. With no ranges, all of them. */
export function chooseByRanges<Row>(text: string, rows: Row[], numberOf: (row: Row) => string) {
  if (!text.trim()) return { chosen: rows };
  try {
    const named = new Set(readRanges(text, rows.map(numberOf)));
    return { chosen: rows.filter((row) => named.has(numberOf(row))) };
  } catch (error) {
    return { chosen: [], error };
  }
}

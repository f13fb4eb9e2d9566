// Gives the test vectors back, with the page's own answer in place of each expected one.
globalThis.answerVectors = async ({ next_numbers, lots, photographs }) => {
  const { nextNumber, PhotographNames } = await import("/pages/shared/lot-numbers.js");
  const names = new PhotographNames(lots);
  const placeOf = (name) => {
    const found = names.ofFile(name);
    return found ? [found.lot, found.place] : null;
  };
  return {
    next_numbers: next_numbers.map(({ lots }) => ({ lots, next: nextNumber(lots.map((lot) => ({ lot }))) })),
    lots,
    photographs: Object.fromEntries(Object.keys(photographs).map((name) => [name, placeOf(name)])),
  };
};

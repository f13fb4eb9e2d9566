// Sets the page's wall clock wrong, by every way that a script can read it.
globalThis.setClockWrong = (errorMs) => {
  const now = Date.now;
  const wrongNow = () => now() + errorMs;
  globalThis.Date = new Proxy(Date, {
    construct: (TrueDate, values) => new TrueDate(...(values.length ? values : [wrongNow()])),
  });
  Date.now = wrongNow;
  Object.defineProperty(performance, "timeOrigin", { value: performance.timeOrigin + errorMs });
};

// The first consignment reaches the server, and its answer never reaches the page.
(() => {
  const trueFetch = fetch;
  let isLost = false;
  globalThis.fetch = async (address, options) => {
    const answer = await trueFetch(address, options);
    if (isLost || !String(address).endsWith("/consignments")) return answer;
    isLost = true;
    throw new TypeError("The answer was lost.");
  };
})();

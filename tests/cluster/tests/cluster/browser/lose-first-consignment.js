// The first consignment that the server takes in is never answered.
(() => {
  const trueFetch = fetch;
  let isLost = false;
  globalThis.fetch = async (address, options) => {
    const answer = await trueFetch(address, options);
    if (isLost || !answer.ok || !String(address).endsWith("/consignments")) return answer;
    isLost = true;
    throw new TypeError("The answer was lost.");
  };
})();

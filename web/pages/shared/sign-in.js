// A sign-in link is /PAGE#sale=ID&token=TOKEN. No server sees a fragment.

/**
 * Moves the link's token from the address bar to storage, so that the address is safe to share and a reload stays
 * signed in. Each page keeps its own token for each sale. Other fields of the fragment stay.
 * @returns {{sale: string, token: string | undefined}} `sale` is empty if the link names none
 */
export function signIn() {
  const link = new URLSearchParams(location.hash.slice(1));
  const sale = link.get("sale") ?? "";
  const token = link.get("token");
  if (token) {
    keepToken(sale, token);
    link.delete("token");
    history.replaceState(null, "", link.size ? `#${link}` : location.pathname);
  }
  // A second link opened in the same tab changes only the fragment.
  addEventListener("hashchange", () => {
    const next = new URLSearchParams(location.hash.slice(1));
    if (next.has("token") || (next.get("sale") ?? "") !== sale) location.reload();
  });
  const newest = localStorage.getItem(key(sale));
  if (!newest) return { sale, token: undefined };
  // Someone else's link, opened in another tab, must not change whose paddle this one holds after a reload.
  const own = sessionStorage.getItem(key(sale)) ?? newest;
  sessionStorage.setItem(key(sale), own);
  return { sale, token: own };
}

/** @param {string} sale @param {string} token */
export function keepToken(sale, token) {
  localStorage.setItem(key(sale), token);
  sessionStorage.setItem(key(sale), token);
}

/** @param {string} sale */
export function signOut(sale) {
  localStorage.removeItem(key(sale));
  sessionStorage.removeItem(key(sale));
  location.reload();
}

/** @param {string} page Such as `bid` @param {string} sale @param {string} [token] */
export function signInLink(page, sale, token) {
  return `${location.origin}/${page}#${new URLSearchParams(token ? { sale, token } : { sale })}`;
}

/** The bidder's page, at one lot or following the rostrum. @param {string} sale @param {string} [lot] */
export function lotLink(sale, lot) {
  return `/bid#${new URLSearchParams(lot ? { sale, lot } : { sale })}`;
}

/** @param {string} sale */
function key(sale) {
  return `gavel:${location.pathname}:${sale}`;
}

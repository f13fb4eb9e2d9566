// The address is the state of the page: its path names the view, and its query the filters, sort and page.

import { type AnchorHTMLAttributes, type MouseEvent, useEffect } from "react";
import { Store, useStore } from "./store";

export type Params = Record<string, string>;
export type QueryValues = Record<string, string | number | boolean | null | undefined>;

const address = new Store(currentAddress());
let hasChangedView = false;

addEventListener("popstate", followAddress);

function currentAddress() {
  return location.pathname + location.search;
}

function followAddress() {
  hasChangedView ||= pathOf(address.get()) !== location.pathname;
  address.set(currentAddress());
}

export function pathOf(link: string) {
  return link.split(/[?#]/)[0];
}

/** False while the page shows the view that it was loaded with. */
export function hasNavigated() {
  return hasChangedView;
}

export function navigate(to: string, { replace = false } = {}) {
  const isAnotherView = pathOf(to) !== location.pathname;
  if (replace || to === currentAddress()) history.replaceState(null, "", to);
  else history.pushState(null, "", to);
  followAddress();
  if (isAnotherView) scrollTo(0, 0);
}

export function usePath() {
  return pathOf(useStore(address));
}

export function useSearchParams() {
  return new URLSearchParams(useStore(address).split("?").slice(1).join("?"));
}

/** Sets some fields of the query, and takes away those that are empty. */
export function setParams(values: QueryValues, options?: { replace?: boolean }) {
  navigate(withQuery(currentAddress(), values), options);
}

/** One field of the query. Setting it adds no step for Back, so it suits typed text. */
export function useParam(name: string, fallback = ""): [string, (value: string) => void] {
  const value = useSearchParams().get(name) ?? fallback;
  return [value, (next) => setParams({ [name]: next === fallback ? undefined : next }, { replace: true })];
}

/** Values that are empty or `false` are left out. */
export function withQuery(link: string, values: QueryValues) {
  const path = pathOf(link);
  const query = new URLSearchParams(link.slice(path.length));
  for (const [name, value] of Object.entries(values)) {
    if (value || value === 0) query.set(name, String(value));
    else query.delete(name);
  }
  return String(query) ? `${path}?${query}` : path;
}

/** Matches a pattern such as `/office/sales/:sale/:stage?`. An absent optional part is empty. */
export function matchPath(pattern: string, path: string): Params | undefined {
  const wanted = pattern.split("/");
  const found = path.replace(/\/$/, "").split("/");
  if (found.length > wanted.length) return undefined;
  const params: Params = {};
  for (const [place, part] of wanted.entries()) {
    const text = decoded(found[place] ?? "");
    if (!part.startsWith(":")) {
      if (part !== text) return undefined;
    } else if (text || part.endsWith("?")) {
      params[part.replace(/[:?]/g, "")] = text;
    } else {
      return undefined;
    }
  }
  return params;
}

/** Of these links, the one that leads nearest to the path. */
export function nearestLink(links: string[], path: string) {
  const leading = links.filter((link) => `${path}/`.startsWith(`${pathOf(link)}/`));
  return leading.sort((one, other) => pathOf(other).length - pathOf(one).length)[0] as string | undefined;
}

function decoded(part: string) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

export type LinkProps = { to: string } & Omit<AnchorHTMLAttributes<HTMLAnchorElement>, "href">;

/** A link to another page, such as the clerk's, is left to the browser. */
export function Link({ to, onClick, ...attributes }: LinkProps) {
  const follow = (event: MouseEvent<HTMLAnchorElement>) => {
    onClick?.(event);
    const wantsAnotherTab = event.metaKey || event.ctrlKey || event.shiftKey || event.altKey || attributes.target;
    const isInThisPage = pathOf(to).split("/")[1] === location.pathname.split("/")[1];
    if (event.defaultPrevented || wantsAnotherTab || !isInThisPage) return;
    event.preventDefault();
    navigate(to);
  };
  return <a href={to} onClick={follow} {...attributes} />;
}

export function Redirect({ to }: { to: string }) {
  useEffect(() => navigate(to, { replace: true }), [to]);
  return null;
}

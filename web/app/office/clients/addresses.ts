import { segment } from "../../api";
import { to } from "../../ui";

export type ClientTab = "history" | "account" | "selling" | "items" | "changes";

/** In the API. */
export function clientPath(id: string) {
  return `/clients/${segment(id)}`;
}

export function clientTab(id: string, tab: ClientTab) {
  return `${to.client(id)}/${tab}`;
}

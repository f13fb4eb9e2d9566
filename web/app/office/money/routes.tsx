import type { NavEntry, Route } from "../../ui";

export const routes: Route[] = [];
export const nav: NavEntry[] = [];

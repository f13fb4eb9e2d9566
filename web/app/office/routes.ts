// Every area's views, and its entries in the sidebar.

import type { NavEntry, Route } from "../ui";
import * as clients from "./clients/routes";
import * as money from "./money/routes";
import * as sales from "./sales/routes";
import * as stock from "./stock/routes";

const AREAS = [sales, stock, clients, money];

export const routes: Route[] = AREAS.flatMap((area) => area.routes);
export const nav: NavEntry[] = AREAS.flatMap((area) => area.nav);

// Every area's views, and its entries in the sidebar.

import type { NavEntry, Route } from "../ui";
import * as clients from "./clients/routes";
import * as enquiries from "./enquiries/routes";
import * as home from "./home/routes";
import * as mail from "./mail/routes";
import * as money from "./money/routes";
import * as sales from "./sales/routes";
import * as settings from "./settings/routes";
import * as stock from "./stock/routes";

const AREAS = [home, sales, stock, clients, money, enquiries, mail, settings];

export const routes: Route[] = AREAS.flatMap((area) => area.routes);
export const nav: NavEntry[] = AREAS.flatMap((area) => area.nav);

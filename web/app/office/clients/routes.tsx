import type { NavEntry, Route } from "../../ui";
import { ClientList } from "./ClientList";
import { ClientPage } from "./ClientPage";

export const routes: Route[] = [
  { path: "/office/clients", view: ClientList },
  { path: "/office/clients/:client/:tab?", view: ClientPage },
];

export const nav: NavEntry[] = [{ label: "Clients", to: "/office/clients", icon: "people" }];

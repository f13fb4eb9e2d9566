import type { NavEntry, Route } from "../../ui";
import { Mail } from "./Mail";

export const routes: Route[] = [{ path: "/office/mail", view: Mail, needs: "change" }];
export const nav: NavEntry[] = [{ label: "Mail", to: "/office/mail", icon: "mail", needs: "change" }];

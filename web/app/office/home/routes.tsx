import type { NavEntry, Route } from "../../ui";
import { Home } from "./Home";

export const routes: Route[] = [{ path: "/office", view: Home, needs: "sales" }];
export const nav: NavEntry[] = [{ label: "Today", to: "/office", icon: "home" }];

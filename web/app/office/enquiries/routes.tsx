import type { NavEntry, Route } from "../../ui";
import { Enquiries } from "./Enquiries";

export const routes: Route[] = [{ path: "/office/enquiries/:state?", view: Enquiries, needs: "change" }];
export const nav: NavEntry[] = [{ label: "Enquiries", to: "/office/enquiries", icon: "chat", needs: "change" }];

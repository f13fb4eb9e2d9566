import type { NavEntry, Route } from "../../ui";
import { LotPage } from "./catalogue/LotPage";
import { NewSale } from "./NewSale";
import { PrintPage } from "./print/PrintPage";
import { SaleList } from "./SaleList";
import { SalePage } from "./SalePage";
import "./sales.css";

export const routes: Route[] = [
  { path: "/office/sales", view: SaleList, needs: "sales" },
  { path: "/office/new-sale", view: NewSale, needs: "change" },
  { path: "/office/sales/:sale/lots/:lot", view: LotPage },
  { path: "/office/sales/:sale/print/:paper", view: PrintPage, needs: "change" },
  { path: "/office/sales/:sale/:stage?", view: SalePage },
];

export const nav: NavEntry[] = [{ label: "Sales", to: "/office/sales", icon: "gavel", needs: "sales" }];

import type { NavEntry, Route } from "../../ui";
import { ConsignmentPage } from "./ConsignmentPage";
import { IntakePage } from "./IntakePage";
import { ItemPage } from "./ItemPage";
import { INTAKE, PORTERS, STOCK } from "./items";
import { PortersPage } from "./PortersPage";
import { StockPage } from "./StockPage";
import "./stock.css";

export const routes: Route[] = [
  { path: STOCK, view: StockPage, needs: "change" },
  { path: INTAKE, view: IntakePage, needs: "change" },
  { path: PORTERS, view: PortersPage, needs: "change" },
  { path: `${STOCK}/:item`, view: ItemPage, needs: "change" },
  { path: "/office/consignments/:consignment", view: ConsignmentPage, needs: "change" },
];

export const nav: NavEntry[] = [
  {
    label: "Stock",
    to: STOCK,
    icon: "box",
    needs: "change",
    children: [
      { label: "Take goods in", to: INTAKE },
      { label: "Porters’ lists", to: PORTERS },
    ],
  },
];

// What each area of the office tells the shell, and the addresses by which the areas link to each other.

import type { ComponentType } from "react";
import { type Ability, segment } from "../api";
import type { IconName } from "./Icon";
import { type Params, withQuery } from "./router";

export interface ViewProps {
  params: Params;
}

export interface Route {
  /** Such as `/office/sales/:sale/:stage?`. */
  path: string;
  view: ComponentType<ViewProps>;
  /** By default `read`. */
  needs?: Ability;
}

export interface NavLink {
  label: string;
  to: string;
  needs?: Ability;
}

export interface NavEntry extends NavLink {
  icon: IconName;
  /** Shown while the view is one of them. */
  children?: NavLink[];
}

export const to = {
  sale: (sale: string, stage?: string) => `/office/sales/${segment(sale)}${stage ? `/${stage}` : ""}`,
  lot: (sale: string, lot: string): string => to.sale(sale, `lots/${segment(lot)}`),
  sellers: (sale: string): string => to.sale(sale, "sellers"),
  client: (client: string) => `/office/clients/${segment(client)}`,
  /** With `rehearsal`, their account in that sale. */
  counter: (client: string, rehearsal?: string) => withQuery("/office/money/counter", { client, rehearsal }),
  /** The counter of whoever holds the paddle. */
  paddle: (sale: string, paddle: number) => withQuery("/office/money/counter", { sale, paddle }),
  invoice: (number: string) => `/office/money/invoices/${segment(number)}`,
  item: (item: string) => `/office/stock/${segment(item)}`,
  consignment: (consignment: string) => `/office/consignments/${segment(consignment)}`,
};

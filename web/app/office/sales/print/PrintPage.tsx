// The papers of a sale.

import type { ComponentType } from "react";
import { Redirect, to, type ViewProps } from "../../../ui";
import type { Sale } from "../sale";
import { WithSale } from "../WithSale";
import { AuctioneersBook } from "./AuctioneersBook";
import { BidderList } from "./BidderList";
import { PrintedCatalogue } from "./PrintedCatalogue";
import type { PaperProps } from "./paper";
import { TelephoneSheet } from "./TelephoneSheet";

interface Paper {
  name: string;
  title: string;
  note: string;
  view: ComponentType<PaperProps>;
}

const PAPERS: Paper[] = [
  { name: "catalogue", title: "Printed catalogue", note: "With photographs, for the public", view: PrintedCatalogue },
  { name: "bidders", title: "List of bidders", note: "Paddles and names, for the desk", view: BidderList },
  { name: "telephones", title: "Telephone bookings", note: "Who is to be rung for each lot", view: TelephoneSheet },
  { name: "book", title: "Auctioneer’s book", note: "With reserves and absentee bids", view: AuctioneersBook },
];

export function papersOf(sale: Sale) {
  return PAPERS.filter(({ name }) => name !== "telephones" || sale.format !== "timed");
}

export function PrintPage({ params }: ViewProps) {
  const paper = PAPERS.find(({ name }) => name === params.paper);
  if (!paper) return <Redirect to={to.sale(params.sale, "day")} />;
  return <WithSale id={params.sale}>{(sale) => <paper.view sale={sale} title={paper.title} />}</WithSale>;
}

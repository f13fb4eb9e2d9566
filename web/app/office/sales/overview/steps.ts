// What is done in a sale, and what is left to do, from its present state.

import { counted } from "../../../../pages/shared/staff-words.js";
import type { SellerReply } from "../../../api/schema";
import { currencyOf, formatTime, to, withQuery } from "../../../ui";
import { isProvisional } from "../catalogue/running-order";
import { type Bidder, dateOf, isApplicant, type Lot, type Sale } from "../sale";

export interface Step {
  title: string;
  note: string;
  to: string;
  /** Absent where Gavel cannot know, as for printing. */
  isDone?: boolean;
}

export interface Standing {
  sale: Sale;
  lots: Lot[];
  bidders: Bidder[];
  sellers: SellerReply[];
  outstanding: number;
  /** Sold lots whose invoices are still being made. */
  uninvoiced: number;
}

export function stepsOf(standing: Standing): Step[] {
  const { state } = standing.sale;
  const steps = state === "draft" ? ofDraft(standing) : state === "ended" ? afterwards(standing) : onOffer(standing);
  return steps.filter((step) => step !== false);
}

function ofDraft({ sale, lots }: Standing): (Step | false)[] {
  const date = dateOf(sale);
  const catalogue = to.sale(sale.id, "catalogue");
  const unowned = lots.filter(({ seller }) => !seller).length;
  const unpictured = lots.filter(({ images }) => !images.length).length;
  const unnumbered = lots.filter(isProvisional).length;
  return [
    {
      title: "Set the date and the terms",
      note: date ? formatTime(date, sale.time_zone) : "The sale has no date yet.",
      to: to.sale(sale.id, "terms"),
      isDone: Boolean(date),
    },
    {
      title: "Build the catalogue",
      note: lots.length ? `It has ${counted(lots.length, "lot")}.` : "Add lots from stock, a spreadsheet or the form.",
      to: catalogue,
      isDone: lots.length > 0,
    },
    unowned > 0 && {
      title: "Give each lot its seller",
      note: `No seller yet: ${counted(unowned, "lot")}.`,
      to: withQuery(catalogue, { lacks: "seller" }),
      isDone: false,
    },
    unnumbered > 0 && {
      title: "Sort and number the lots",
      note: `A provisional number: ${counted(unnumbered, "lot")}.`,
      to: catalogue,
      isDone: false,
    },
    {
      title: "Add the photographs",
      note: unpictured ? `No photograph yet: ${counted(unpictured, "lot")}.` : "Name each file for its lot.",
      to: to.sale(sale.id, "photographs"),
      isDone: lots.length > 0 && !unpictured,
    },
    {
      title: "Check it, and open it",
      note: "Opening publishes the catalogue, and fixes what buyers pay.",
      to: to.sale(sale.id, "day"),
      isDone: false,
    },
  ];
}

function onOffer({ sale, bidders }: Standing): (Step | false)[] {
  const applicants = bidders.filter(isApplicant).length;
  const day = to.sale(sale.id, "day");
  const isCalled = sale.format !== "timed";
  const isToCome = sale.state === "open";
  return [
    sale.state === "paused" && {
      title: "Resume the sale",
      note: "It takes no bids while it is paused.",
      to: day,
      isDone: false,
    },
    {
      title: applicants ? "Approve the applicants" : "Register the bidders",
      note: applicants
        ? `Waiting: ${counted(applicants, "applicant")}.`
        : `Registered: ${counted(bidders.length, "bidder")}.`,
      to: to.sale(sale.id, "bidders"),
      isDone: bidders.length > 0 && !applicants,
    },
    {
      title: isCalled ? "Take absentee bids and telephone bookings" : "Take absentee bids",
      note: "Gavel bids for each absentee only as much as it must.",
      to: to.sale(sale.id, "absentee"),
    },
    isCalled &&
      isToCome && {
        title: "Print the papers",
        note: "Print the auctioneer’s book last, since bids keep coming.",
        to: day,
      },
    isCalled &&
      isToCome && { title: "Set up the rostrum", note: "Make the clerk’s link, and open the room’s.", to: day },
    !isToCome && {
      title: "Follow the results",
      note: "Each lot’s price and buyer, as it closes.",
      to: to.sale(sale.id, "results"),
    },
  ];
}

function afterwards({ sale, lots, sellers, outstanding, uninvoiced }: Standing): (Step | false)[] {
  const unsold = lots.filter(({ state }) => state === "passed").length;
  const waiting = sellers.filter(({ lots, settled_lots, to_pay }) => settled_lots < lots || to_pay > 0).length;
  const owed = outstanding
    ? `Buyers owe the house ${currencyOf(sale.currency).exact(outstanding)}.`
    : "No invoice is unpaid.";
  return [
    {
      title: "Take the buyers’ money",
      note: uninvoiced ? `The invoices for ${counted(uninvoiced, "lot")} are being made.` : owed,
      to: to.sale(sale.id, "invoices"),
      isDone: !outstanding && !uninvoiced,
    },
    { title: "Hand over the lots", note: "Those that are paid for can go.", to: to.sale(sale.id, "collection") },
    unsold > 0 && {
      title: "Deal with what did not sell",
      note: `${counted(unsold, "lot")} can be sold after the sale, or offered again.`,
      to: withQuery(to.sale(sale.id, "results"), { result: "passed" }),
    },
    sellers.length > 0 && {
      title: "Pay the sellers",
      note: waiting ? `Still to settle or pay: ${counted(waiting, "seller")}.` : "Every seller is settled and paid.",
      to: to.sellers(sale.id),
      isDone: !waiting,
    },
  ];
}

// One client's written bids: their lots and amounts, each shown as it will count.

import type { KeyboardEvent } from "react";
import { countedAs } from "../../../../pages/shared/increments.js";
import { ApiError, post } from "../../../api";
import type { Entered } from "../../../api/schema";
import {
  CheckboxField,
  currencyOf,
  FormDialog,
  MoneyField,
  openDialog,
  TextField,
  useForm,
  withQuery,
} from "../../../ui";
import { BidderPicker, type PickedBidder, paddleOf } from "../bidders/BidderPicker";
import { faultsOf } from "../import/FaultList";
import { forStaff } from "../import/wording";
import { isClosed, type Lot, type OfSale, type Sale, salePath, useLots } from "../sale";
import { EnteredDialog } from "./EnteredBids";

interface Line {
  lot: string;
  amount: number | null;
}

const BLANK: Line = { lot: "", amount: null };

export function AbsenteeDialog({ sale }: OfSale) {
  const { data: all } = useLots(sale);
  const lots = new Map(all?.map((lot) => [lot.lot, lot]));
  const form = useForm({
    draft: `absentee:${sale.id}`,
    initial: { bidder: null as PickedBidder | null, lines: [] as Line[], confirm: true },
    onSubmit: async ({ bidder, lines, confirm }, send) => {
      const bids = lines.filter(isFilled).map((line) => ({ lot: numberOf(line), amount: line.amount }));
      if (!bids.length) throw new Error("Type a lot and its maximum.");
      const repeated = bids.find(({ lot }, place) => bids.findIndex((other) => other.lot === lot) < place);
      if (repeated) throw new Error(`Lot ${repeated.lot} is there twice.`);
      const paddle = await paddleOf(sale, bidder);
      const mailedTo = confirm ? bidder?.email : undefined;
      const path = withQuery(`${salePath(sale)}/absentee-bids`, { id: send.id("bids"), confirm: Boolean(mailedTo) });
      const entered = await post<Entered>(
        path,
        bids.map((bid) => ({ ...bid, paddle })),
      ).catch((error) => {
        throw error instanceof ApiError ? new Error(faultsByLot(error, bids)) : error;
      });
      openDialog(<EnteredDialog sale={sale} bids={entered.bids} mailedTo={mailedTo} />);
    },
  });
  const { bidder, lines } = form.values;
  const shown = [...lines, BLANK];
  const change = (place: number, line: Line) => {
    const changed = shown.map((old, at) => (at === place ? line : old));
    // The line being typed in stays even if it is emptied, or the focus would go with it.
    while (changed.length > place + 1 && !isFilled(changed[changed.length - 1])) changed.pop();
    form.set({ lines: changed });
  };
  return (
    <FormDialog form={form} title="Take absentee bids" submit="Enter the bids" wide>
      <BidderPicker sale={sale} label="Bidder" {...form.field("bidder")} required />
      <ol className="bid-lines" onKeyDown={moveOnByEnter}>
        {shown.map((line, place) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a line is known only by its place
          <li key={place}>
            <TextField
              label={place ? `Lot, line ${place + 1}` : "Lot"}
              value={line.lot}
              onChange={(lot) => change(place, { ...line, lot })}
              required={isFilled(line)}
              maxLength={16}
            />
            <MoneyField
              label={place ? `Maximum, line ${place + 1}` : "Maximum"}
              currency={sale.currency}
              value={line.amount}
              onChange={(amount) => change(place, { ...line, amount })}
              required={isFilled(line)}
            />
            <div className="bid-line-note" role="status">
              {all && numberOf(line) && <Note sale={sale} line={line} lot={lots.get(numberOf(line))} />}
            </div>
          </li>
        ))}
      </ol>
      {bidder?.email && <CheckboxField label={`Mail a confirmation to ${bidder.email}`} {...form.field("confirm")} />}
      {bidder && !bidder.email && <p className="quiet">They have no email, so no confirmation is mailed.</p>}
    </FormDialog>
  );
}

function Note({ sale, line, lot }: OfSale & { line: Line; lot?: Lot }) {
  if (!lot) return <span className="bad">The sale has no lot {numberOf(line)}.</span>;
  const doubt = doubtOf(sale, lot, line.amount);
  const estimate = currencyOf(sale.currency).estimate(lot);
  return (
    <>
      <span>{lot.title}</span>
      {doubt ? (
        <small className="bad">{doubt}</small>
      ) : (
        <small className="quiet">{estimate && `Estimate ${estimate}`}</small>
      )}
    </>
  );
}

function doubtOf(sale: Sale, lot: Lot, amount: number | null) {
  if (isClosed(lot)) return "This lot has closed.";
  if (amount === null) return undefined;
  const money = currencyOf(sale.currency);
  const ask = lot.ask ?? lot.start;
  if (amount < Math.min(lot.start, ask)) return `Too low: it starts at ${money.format(lot.start)}.`;
  if (amount < ask) return `Too low: the next bid is ${money.format(ask)}.`;
  const counted = countedAs(amount, ask, sale.increments ?? "saleroom", money.decimals);
  return counted === amount ? undefined : `Between two steps, so it counts as ${money.format(counted)}.`;
}

function isFilled({ lot, amount }: Line) {
  return lot.trim() !== "" || amount !== null;
}

function numberOf({ lot }: Line) {
  return lot.trim().toUpperCase();
}

/** The server names a bid by its place in the request. */
function faultsByLot(error: ApiError, bids: { lot: string }[]) {
  const named = faultsOf(error).map((fault) =>
    forStaff(fault.replace(/^\[(\d+)\]: (?:amount: )?/, (_, place) => `Lot ${bids[place]?.lot}: `)),
  );
  return `No bid was entered. ${named.join(". ")}.`;
}

/** Bids are binding, so Enter goes on to the next field, as in a ledger, and does not send them. */
function moveOnByEnter(event: KeyboardEvent<HTMLElement>) {
  if (event.key !== "Enter") return;
  event.preventDefault();
  const inputs = [...event.currentTarget.querySelectorAll("input")];
  inputs[inputs.indexOf(event.target as HTMLInputElement) + 1]?.focus();
}

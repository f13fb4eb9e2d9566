// The bids that are left before a lot is called, and who is to be rung.

import { counted, inWords } from "../../../../pages/shared/staff-words.js";
import { act, list, type Query, useList } from "../../../api";
import type { AttemptReply, Booking, BookLine, Maximum } from "../../../api/schema";
import {
  Button,
  ButtonLink,
  Card,
  confirm,
  currencyOf,
  DataTable,
  forEachRow,
  Link,
  Money,
  openDialog,
  TwoLines,
  to,
} from "../../../ui";
import { stillCounts } from "../results/LotBids";
import { lotPath, type OfSale, type Sale, salePath } from "../sale";
import { AbsenteeDialog } from "./AbsenteeDialog";
import { AbsenteeImport } from "./EnteredBids";
import { TelephoneDialog } from "./TelephoneDialog";

type OnLot<Entry> = Entry & { line: BookLine };
type BookProps = OfSale & { book: Query<BookLine[]> };

export function AbsenteeStage({ sale }: OfSale) {
  const book = useList<BookLine>(`${salePath(sale)}/book`);
  return (
    <>
      <AbsenteeBids sale={sale} book={book} />
      {sale.format !== "timed" && <Telephones sale={sale} book={book} />}
    </>
  );
}

function AbsenteeBids({ sale, book }: BookProps) {
  const bids = book.data?.flatMap((line) => line.absentee.map((bid) => ({ ...bid, line })));
  const takesBids = sale.state !== "draft" && sale.state !== "ended";
  const tools = takesBids && (
    <>
      <Button icon="upload" onClick={() => openDialog(<AbsenteeImport sale={sale} />)}>
        Import a spreadsheet
      </Button>
      <Button icon="plus" onClick={() => openDialog(<AbsenteeDialog sale={sale} />)}>
        Take absentee bids
      </Button>
    </>
  );
  const voider = (ticked: OnLot<Maximum>[], clear: () => void) => {
    const standing = ticked.filter(({ line }) => !line.closed_as);
    return (
      <Button small kind="danger" disabled={!standing.length} onClick={() => askToVoid(sale, standing, clear)}>
        Void
      </Button>
    );
  };
  return (
    <Card
      title="Absentee bids"
      note="Each bidder’s maximum. Gavel bids for them only as much as it must."
      actions={tools}
      flush
    >
      <DataTable
        id="absentee-bids"
        label="Absentee bids"
        noun="bid"
        pageSize={10}
        rows={bids}
        error={book.error}
        rowKey={keyOf}
        rowName={nameOf}
        empty={sale.state === "draft" ? "Bids can be left once the sale is open." : "No bid has been left."}
        search={wordsOf}
        filters={[
          {
            name: "left",
            label: "Left",
            options: [
              { value: "staff", label: "With staff", test: ({ channel }) => channel !== "online" },
              { value: "online", label: "Online", test: ({ channel }) => channel === "online" },
            ],
          },
        ]}
        bulk={voider}
        columns={[
          { heading: "Lot", sort: ({ line }) => line.lot, cell: ({ line }) => <LotOf sale={sale} line={line} /> },
          {
            heading: "Bidder",
            sort: ({ name }) => name,
            cell: ({ name, paddle, channel }) => (
              <TwoLines main={name} note={`Paddle ${paddle}${channel === "online" ? " · online" : ""}`} />
            ),
          },
          {
            heading: "Reserve",
            align: "right",
            cell: ({ line }) => <Money amount={line.reserve || null} currency={sale.currency} whole />,
          },
          {
            heading: "Maximum",
            align: "right",
            sort: ({ amount }) => amount,
            cell: ({ amount, paddle, line }) => (
              <TwoLines
                main={<b>{currencyOf(sale.currency).format(amount)}</b>}
                note={
                  line.absentee[0].paddle !== paddle &&
                  (line.absentee[0].amount === amount ? "Equal, but later" : "Not the highest")
                }
              />
            ),
          },
        ]}
      />
    </Card>
  );
}

function askToVoid(sale: Sale, bids: OnLot<Maximum>[], onVoided: () => void) {
  // Their earlier and lower maximums go too, or one of those would take its place.
  const voidAll = async ({ line, paddle }: OnLot<Maximum>) => {
    const path = lotPath(sale, line.lot);
    const attempts = await list<AttemptReply>(`${path}/bids`);
    for (const { attempt } of attempts
      .filter((bid) => bid.paddle === paddle && bid.max && stillCounts(bid))
      .reverse()) {
      await act(path, { action: "void_bid", attempt });
    }
  };
  confirm({
    title: `Void ${counted(bids.length, "bid")}`,
    body: "Each bidder’s maximums on that lot will not count, and its price is worked out again. This cannot be undone.",
    label: "Void",
    danger: true,
    work: () => forEachRow(bids, voidAll, { done: "Voided", noun: "bid", nameOf }).then(onVoided),
  });
}

function Telephones({ sale, book }: BookProps) {
  const bookings = book.data?.flatMap((line) => line.telephone.map((booking) => ({ ...booking, line })));
  const cancel = (rows: OnLot<Booking>[]) =>
    forEachRow(rows, ({ line, paddle }) => act(salePath(sale), { action: "cancel_telephone", lot: line.lot, paddle }), {
      done: "Cancelled",
      noun: "booking",
      nameOf,
    });
  const changeCover = ({ line, name, paddle, phone, cover }: OnLot<Booking>) => {
    const booking = { bidder: { id: String(paddle), name, paddle, phone }, lots: line.lot, cover: cover ?? null };
    openDialog(<TelephoneDialog sale={sale} booking={booking} />);
  };
  const tools = (
    <>
      <ButtonLink icon="print" to={to.sale(sale.id, "print/telephones")}>
        Print the bookings
      </ButtonLink>
      {sale.state !== "ended" && (
        <Button icon="plus" onClick={() => openDialog(<TelephoneDialog sale={sale} />)}>
          Book a telephone
        </Button>
      )}
    </>
  );
  return (
    <Card title="Telephone bookings" note="Who is to be rung for each lot, at their own number." actions={tools} flush>
      <DataTable
        id="telephones"
        label="Telephone bookings"
        noun="booking"
        prefix="phone"
        pageSize={10}
        rows={bookings}
        error={book.error}
        rowKey={keyOf}
        rowName={nameOf}
        empty="Nobody is booked."
        search={wordsOf}
        bulk={(ticked) => (
          <Button small kind="danger" onClick={() => cancel(ticked)}>
            Cancel the bookings
          </Button>
        )}
        columns={[
          { heading: "Lot", sort: ({ line }) => line.lot, cell: ({ line }) => <LotOf sale={sale} line={line} /> },
          {
            heading: "Bidder",
            sort: ({ name }) => name,
            cell: ({ name, paddle, approved }) => (
              <TwoLines main={name} note={`Paddle ${paddle}${approved ? "" : " · not approved to bid"}`} />
            ),
          },
          { heading: "Telephone", cell: ({ phone }) => phone || <span className="bad">No number</span> },
          {
            heading: "Cover bid",
            align: "right",
            sort: ({ cover }) => cover,
            cell: ({ cover }) => <Money amount={cover} currency={sale.currency} whole />,
          },
          {
            heading: "Actions",
            unlabelled: true,
            align: "right",
            cell: (booking) => (
              <div className="row-actions">
                {!booking.line.closed_as && (
                  <Button small aria-label={`Cover bid of ${nameOf(booking)}`} onClick={() => changeCover(booking)}>
                    Cover bid
                  </Button>
                )}
                <Button small aria-label={`Cancel ${nameOf(booking)}`} onClick={() => cancel([booking])}>
                  Cancel
                </Button>
              </div>
            ),
          },
        ]}
      />
    </Card>
  );
}

function LotOf({ sale, line: { lot, title, closed_as } }: OfSale & { line: BookLine }) {
  return (
    <TwoLines
      main={<Link to={to.lot(sale.id, lot)}>{title}</Link>}
      note={`Lot ${lot}${closed_as ? ` · ${inWords(closed_as)}` : ""}`}
    />
  );
}

type Held = OnLot<{ name: string; paddle: number }>;

function keyOf({ line, paddle }: Held) {
  return `${line.lot} ${paddle}`;
}

function nameOf({ line, name }: Held) {
  return `${name} for lot ${line.lot}`;
}

function wordsOf({ line, name, paddle }: Held) {
  return [line.lot, line.title, name, paddle];
}

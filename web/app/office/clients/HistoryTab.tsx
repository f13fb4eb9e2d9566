// The sales that a client has joined, and what they bid for, watched and were billed.

import { exact } from "../../../pages/shared/money.js";
import { inWords } from "../../../pages/shared/staff-words.js";
import { get, useRead } from "../../api";
import type { ClientReply, OwnInvoice, OwnLot, SaleTakenPartIn } from "../../api/schema";
import {
  Badge,
  Card,
  currencyOf,
  DataTable,
  formatDay,
  Link,
  type Tone,
  TwoLines,
  to,
  When,
  withQuery,
} from "../../ui";
import { lotsInWords } from "../money/sale";
import { clientPath } from "./addresses";

const ROWS_SHOWN = 10;
const LARGEST_PAGE = 1000;

const TONES: Record<string, Tone> = {
  approved: "good",
  applicant: "warning",
  suspended: "bad",
  rejected: "bad",
  leading: "good",
  won: "good",
  outbid: "warning",
  paid: "good",
};

type TitleOf = (sale: string) => string;

export function HistoryTab({ client }: { client: ClientReply }) {
  const { data: history, error } = useRead(`history ${client.id}`, () => readHistory(client.id));
  const titleOf = (id: string) => client.sales.find(({ sale }) => sale === id)?.title ?? id;
  return (
    <>
      <Card id="paddles" title="Paddles" flush>
        <Paddles sales={client.sales} />
      </Card>
      <Card id="own-bids" title="Bids" flush>
        <Lots noun="bid" lots={history?.bids} error={error} titleOf={titleOf} />
      </Card>
      <Card id="own-invoices" title="Invoices" flush>
        <Invoices invoices={history?.invoices} error={error} titleOf={titleOf} />
      </Card>
      {client.watched.length > 0 && (
        <Card id="watched" title="Watched lots" flush>
          <Lots noun="watched lot" lots={client.watched} titleOf={titleOf} />
        </Card>
      )}
    </>
  );
}

/** Bids and invoices share the pages. */
async function readHistory(client: string) {
  const bids: OwnLot[] = [];
  const invoices: OwnInvoice[] = [];
  let after: string | null | undefined;
  do {
    const page = await get<ClientReply>(withQuery(clientPath(client), { limit: LARGEST_PAGE, after }));
    bids.push(...page.bids);
    invoices.push(...page.invoices);
    after = page.next;
  } while (after);
  return { bids, invoices };
}

function State({ code }: { code: string }) {
  return <Badge tone={TONES[code]}>{inWords(code)}</Badge>;
}

function Paddles({ sales }: { sales: SaleTakenPartIn[] }) {
  return (
    <DataTable
      label="Paddles"
      noun="sale"
      prefix="paddles"
      pageSize={ROWS_SHOWN}
      rows={sales}
      rowKey={({ sale, paddle }) => `${sale} ${paddle}`}
      search={sales.length > ROWS_SHOWN ? ({ title, paddle }) => [title, paddle] : undefined}
      empty="They have joined no sale yet."
      columns={[
        {
          heading: "Sale",
          cell: ({ sale, title, state }) => (
            <TwoLines main={<Link to={to.sale(sale)}>{title}</Link>} note={inWords(state)} />
          ),
        },
        { heading: "Paddle", cell: ({ paddle }) => paddle },
        { heading: "Standing", cell: ({ status, retired }) => <State code={retired ? "retired" : status} /> },
        {
          heading: "Conditions of sale",
          cell: ({ conditions }) =>
            conditions?.version ? `Accepted conditions ${conditions.version}, ${formatDay(conditions.at)}` : "",
        },
      ]}
    />
  );
}

function Lots({ noun, lots, error, titleOf }: { noun: string; lots?: OwnLot[]; error?: unknown; titleOf: TitleOf }) {
  const words = ({ lot, title, sale, status }: OwnLot) => [lot, title, titleOf(sale), status];
  return (
    <DataTable
      label={inWords(`${noun}s`)}
      noun={noun}
      prefix={noun.split(" ")[0]}
      pageSize={ROWS_SHOWN}
      rows={lots?.map((lot, place) => ({ ...lot, place }))}
      error={error}
      rowKey={({ place }) => place}
      search={lots && lots.length > ROWS_SHOWN ? words : undefined}
      columns={[
        {
          heading: "Lot",
          cell: ({ sale, lot, title }) => (
            <TwoLines main={<Link to={to.lot(sale, lot)}>{`${lot}. ${title}`}</Link>} note={titleOf(sale)} />
          ),
        },
        {
          heading: "Standing",
          sort: ({ status, state }) => status ?? state,
          cell: ({ status, state, closes_at }) => (
            <TwoLines
              main={<State code={status ?? state} />}
              note={
                state === "open" &&
                closes_at && (
                  <>
                    Closes <When time={closes_at} withTime />
                  </>
                )
              }
            />
          ),
        },
        { heading: "Price", align: "right", sort: ({ price }) => price, cell: (lot) => <Price lot={lot} /> },
      ]}
    />
  );
}

function Price({ lot: { currency, price, top, status } }: { lot: OwnLot }) {
  const money = currencyOf(currency);
  const isStanding = status === "leading" || status === "entered";
  return (
    <TwoLines main={price ? money.format(price) : ""} note={isStanding && top && `Maximum ${money.format(top)}`} />
  );
}

function Invoices({ invoices, error, titleOf }: { invoices?: OwnInvoice[]; error: unknown; titleOf: TitleOf }) {
  return (
    <DataTable
      label="Invoices"
      noun="invoice"
      prefix="invoices"
      pageSize={ROWS_SHOWN}
      rows={invoices}
      error={error}
      rowKey={({ number }) => number}
      search={invoices && invoices.length > ROWS_SHOWN ? ({ number, sale }) => [number, titleOf(sale)] : undefined}
      columns={[
        {
          heading: "Number",
          sort: ({ issued_at }) => issued_at,
          cell: ({ number, issued_at }) => (
            <TwoLines main={<Link to={to.invoice(number)}>{number}</Link>} note={<When time={issued_at} />} />
          ),
        },
        { heading: "Sale", cell: ({ sale, lots }) => <TwoLines main={titleOf(sale)} note={lotsInWords(lots)} /> },
        { heading: "Status", cell: (invoice) => <InvoiceStanding invoice={invoice} /> },
        {
          heading: "Total",
          align: "right",
          sort: ({ total }) => total,
          cell: ({ currency, total }) => exact(currency, total),
        },
      ]}
    />
  );
}

function InvoiceStanding({ invoice: { kind, status, currency, total, outstanding } }: { invoice: OwnInvoice }) {
  if (kind !== "invoice") return <Badge tone="info">Credit note</Badge>;
  if (!outstanding) return <State code={status} />;
  return <Badge tone="warning">{outstanding < total ? `${exact(currency, outstanding)} left to pay` : "Unpaid"}</Badge>;
}

// Which buyers of a sale have yet to take their lots away.

import { counted } from "../../../pages/shared/staff-words.js";
import { list, useRead, useSession } from "../../api";
import type { InvoiceReply, SaleReply } from "../../api/schema";
import { Badge, Button, Card, DataTable, Empty, type Filter, Money, Stat, Stats, TwoLines } from "../../ui";
import { accountIn, readCounter } from "./account";
import { BuyerLink } from "./BuyerLink";
import { askToHandOver, lotsHere } from "./counter/HandOverDialog";
import { invoicesByLot } from "./invoices/papers";
import { PaidBadge } from "./PaidBadge";
import { askToRemindClients } from "./reminders";
import type { UncollectedRow } from "./reports/rows";
import { lotsInWords, salePath } from "./sale";
import { useOutcome } from "./useOutcome";

interface Buyer {
  /** Their latest, which names them. */
  invoice: InvoiceReply;
  lots: string[];
  here: string[];
  owed: number;
}

const PROGRESS: Filter<Buyer> = {
  name: "progress",
  label: "Buyers",
  options: [
    { value: "ready", label: "Paid, to collect", test: ({ here, owed }) => here.length > 0 && !owed },
    { value: "unpaid", label: "Unpaid", test: ({ owed }) => owed > 0 },
    { value: "collected", label: "All collected", test: ({ here }) => !here.length },
  ],
};

export function Collection({ sale }: { sale: SaleReply }) {
  const { can } = useSession();
  const { data: buyers, error } = useRead(`collection ${sale.id}`, () => readBuyers(sale));
  const [outcome, tell] = useOutcome();
  const reminders = (chosen: Buyer[], clear: () => void) => {
    const debtors = chosen.flatMap(({ invoice: { client }, owed }) => (client && owed ? [client] : []));
    return (
      <Button icon="mail" disabled={!debtors.length} onClick={() => askToRemindClients(debtors, clear)}>
        Send reminders
      </Button>
    );
  };
  return (
    <>
      {buyers && buyers.length > 0 && <Totals buyers={buyers} />}
      {outcome}
      <Card flush>
        <DataTable
          id="collection"
          label="Buyers and their lots"
          noun="buyer"
          rows={buyers}
          error={error}
          rowKey={({ invoice }) => invoice.paddle}
          rowName={({ invoice }) => invoice.buyer}
          search={({ invoice, lots }) => [invoice.buyer, invoice.paddle, `lot ${lots.join(" ")}`]}
          filters={[PROGRESS]}
          bulk={can("change") && !sale.rehearsal && reminders}
          empty={<Empty title="Nothing to collect yet">A lot can be handed over once it is invoiced.</Empty>}
          columns={[
            {
              heading: "Buyer",
              sort: ({ invoice }) => invoice.buyer,
              cell: ({ invoice }) => (
                <TwoLines main={<BuyerLink sale={sale} invoice={invoice} />} note={`Paddle ${invoice.paddle}`} />
              ),
            },
            { heading: "Bought", sort: ({ lots }) => lots.length, cell: ({ lots }) => lotsInWords(lots) },
            { heading: "Payment", sort: ({ owed }) => owed, cell: ({ owed }) => <PaidBadge isPaid={!owed} /> },
            {
              heading: "Still here",
              sort: ({ here }) => here.length,
              cell: ({ here }) => lotsInWords(here) || <Badge>All collected</Badge>,
            },
            {
              heading: "They owe",
              align: "right",
              cell: ({ owed }) => owed > 0 && <Money amount={owed} currency={sale.currency} />,
            },
            can("change") && {
              heading: "Actions",
              unlabelled: true,
              align: "right",
              cell: ({ invoice: { client }, here }) =>
                client &&
                here.length > 0 && (
                  <Button small onClick={() => askToHandOver(accountIn(sale, client), sale.id, tell)}>
                    Hand over
                  </Button>
                ),
            },
          ]}
        />
      </Card>
    </>
  );
}

function Totals({ buyers }: { buyers: Buyer[] }) {
  const bought = buyers.flatMap(({ lots }) => lots).length;
  const here = buyers.flatMap((buyer) => buyer.here).length;
  const toCome = buyers.filter((buyer) => buyer.here.length);
  return (
    <Stats>
      <Stat label="Collected" value={counted(bought - here, "lot")} note={`Of ${bought} invoiced`} />
      <Stat id="still-here" label="Still here" value={counted(here, "lot")} />
      <Stat
        label="Yet to come"
        value={counted(toCome.length, "buyer")}
        note={`${toCome.filter(({ owed }) => !owed).length} paid in full`}
      />
    </Stats>
  );
}

/** Those who have lots here come first. */
async function readBuyers(sale: SaleReply): Promise<Buyer[]> {
  const invoices = await list<InvoiceReply>(`${salePath(sale.id)}/invoices`);
  const uncollected = new Set(await readUncollected(sale, invoices));
  const buyers = new Map<number, Buyer>();
  for (const [lot, invoice] of invoicesByLot(invoices)) {
    const buyer = buyers.get(invoice.paddle) ?? { invoice, lots: [], here: [], owed: 0 };
    buyer.lots.push(lot);
    if (uncollected.has(lot)) buyer.here.push(lot);
    buyers.set(invoice.paddle, buyer);
  }
  for (const invoice of invoices) {
    const buyer = buyers.get(invoice.paddle);
    if (buyer) Object.assign(buyer, { invoice, owed: buyer.owed + invoice.outstanding });
  }
  return [...buyers.values()].sort((one, other) => Number(!one.here.length) - Number(!other.here.length));
}

async function readUncollected(sale: SaleReply, invoices: InvoiceReply[]) {
  if (!sale.rehearsal) {
    const rows = await list<UncollectedRow>("/reports/uncollected");
    return rows.filter((row) => row.sale === sale.id).map(({ lot }) => lot);
  }
  // A rehearsal is in no report.
  const clients = new Set(invoices.flatMap(({ client }) => client ?? []));
  const buyers = await Promise.all([...clients].map((client) => readCounter(accountIn(sale, client))));
  return buyers.flatMap((buyer) => lotsHere(buyer, sale.id).map(({ lot }) => lot));
}

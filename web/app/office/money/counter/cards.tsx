// What a buyer at the counter has yet to pay, to be billed for and to collect.

import { exact } from "../../../../pages/shared/money.js";
import { useSession } from "../../../api";
import type { CounterSale, Purchase } from "../../../api/schema";
import { Balance, Button, Card, DataTable, Link, openDialog, Row, TwoLines, to, When } from "../../../ui";
import { downloadReleaseNote, saleTitle } from "../account";
import { DocumentButton } from "../documents";
import { PaidBadge } from "../PaidBadge";
import { keyOf } from "./ChargeDialog";
import { PaymentDialog } from "./PaymentDialog";
import { askToBill, askToDropCharges, askToLiftHold, askToUncollect } from "./questions";
import type { Visit } from "./visit";

const ROWS_SHOWN = 10;

export function OldBalances({ visit }: { visit: Visit }) {
  const { can } = useSession();
  return (
    <Card
      id="held"
      title="Old balances"
      note="From sales before Gavel kept accounts. Money may have moved that it never saw, so a manager confirms or clears each."
      flush
    >
      <DataTable
        label="Old balances"
        noun="old balance"
        prefix="held"
        rows={visit.buyer.held}
        rowKey={({ sale, currency }) => `${sale} ${currency}`}
        columns={[
          { heading: "Sale", cell: ({ sale }) => saleTitle(visit.buyer, sale) },
          { heading: "Balance", cell: (old) => <Balance balances={[old]} /> },
          can("manage") && {
            heading: "Actions",
            unlabelled: true,
            align: "right",
            cell: (old) => (
              <Row>
                <Button small onClick={() => askToLiftHold(visit, old, true)}>
                  Confirm
                </Button>
                <Button small onClick={() => askToLiftHold(visit, old, false)}>
                  Clear
                </Button>
              </Row>
            ),
          },
        ]}
      />
    </Card>
  );
}

export function UnpaidInvoices({ visit }: { visit: Visit }) {
  const { can } = useSession();
  const { buyer } = visit;
  const debts = buyer.unpaid.map((debt, place) => ({ ...debt, key: debt.document ?? place }));
  const titleOf = (sale?: string | null) => sale && saleTitle(buyer, sale);
  return (
    <Card id="unpaid" title="To pay" note="The oldest first." flush>
      <DataTable
        label="Unpaid invoices"
        noun="invoice"
        prefix="unpaid"
        pageSize={ROWS_SHOWN}
        rows={debts}
        rowKey={({ key }) => key}
        search={debts.length > ROWS_SHOWN ? ({ document, sale }) => [document, titleOf(sale)] : undefined}
        columns={[
          {
            heading: "Invoice",
            cell: ({ document, sale }) => {
              const unnumbered = sale ? "Being printed" : "On account";
              return (
                <TwoLines main={document ? <DocumentButton number={document} /> : unnumbered} note={titleOf(sale)} />
              );
            },
          },
          {
            heading: "Since",
            cell: ({ since, held }) => <TwoLines main={<When time={since} />} note={held && "Old balance"} />,
          },
          {
            heading: "Left to pay",
            align: "right",
            cell: ({ currency, amount, outstanding }) => (
              <TwoLines
                main={exact(currency, outstanding)}
                note={outstanding < amount && `of ${exact(currency, amount)}`}
              />
            ),
          },
          can("change") && {
            heading: "Actions",
            unlabelled: true,
            align: "right",
            cell: ({ document, sale }) =>
              document &&
              sale && (
                <Button
                  small
                  aria-label={`Pay this: ${document}`}
                  onClick={() => openDialog(<PaymentDialog visit={visit} invoice={document} />)}
                >
                  Pay this
                </Button>
              ),
          },
        ]}
      />
    </Card>
  );
}

export function hasUnbilled({ unbilled_lots, unbilled_charges }: CounterSale) {
  return unbilled_lots.length + unbilled_charges.length > 0;
}

export function Unbilled({ visit }: { visit: Visit }) {
  const { can } = useSession();
  return (
    <Card id="unbilled" title="Not yet billed" note="These go on their next invoice in that sale." flush>
      <DataTable
        label="Not yet billed"
        noun="sale"
        prefix="unbilled"
        rows={visit.buyer.sales.filter(hasUnbilled)}
        rowKey={keyOf}
        columns={[
          { heading: "Sale", cell: ({ title, paddle }) => <TwoLines main={title} note={`Paddle ${paddle}`} /> },
          { heading: "Waiting", cell: (place) => <span className="lines">{unbilledLines(place).join("\n")}</span> },
          can("change") && {
            heading: "Actions",
            unlabelled: true,
            align: "right",
            cell: (place) => (
              <Row>
                <Button small onClick={() => askToBill(visit, place)}>
                  Bill now
                </Button>
                {place.unbilled_charges.length > 0 && (
                  <Button small onClick={() => askToDropCharges(visit, place)}>
                    Drop the charges
                  </Button>
                )}
              </Row>
            ),
          },
        ]}
      />
    </Card>
  );
}

function unbilledLines({ unbilled_lots: lots, unbilled_charges: charges, currency }: CounterSale) {
  const lines = charges.map(({ description, amount, tax }) => {
    const sum = exact(currency, Math.abs(amount + tax));
    return `${description}: ${sum}${amount < 0 ? " off" : ""}${tax ? ", with tax" : ""}`;
  });
  return lots.length ? [`${lots.length > 1 ? "Lots" : "Lot"} ${lots.join(", ")}`, ...lines] : lines;
}

export function Purchases({ visit }: { visit: Visit }) {
  const { can } = useSession();
  const { account, buyer } = visit;
  const lots = [...buyer.lots.filter((lot) => !lot.collected_at), ...buyer.lots.filter((lot) => lot.collected_at)];
  const printNote = ({ sale, collected_at }: Purchase) => {
    const together = lots.filter((other) => other.sale === sale && other.collected_at === collected_at);
    return downloadReleaseNote(
      account,
      sale,
      together.map(({ lot }) => lot),
    );
  };
  const words = ({ lot, title, sale, invoice }: Purchase) => [`lot ${lot}`, title, saleTitle(buyer, sale), invoice];
  return (
    <Card id="purchases" title="Lots" note="Those that are here, and those collected in the last 30 days." flush>
      <DataTable
        label="Lots bought"
        noun="lot"
        prefix="lots"
        pageSize={ROWS_SHOWN}
        rows={lots}
        rowKey={({ sale, lot }) => `${sale} ${lot}`}
        search={lots.length > ROWS_SHOWN ? words : undefined}
        empty="No invoiced lot is waiting."
        columns={[
          {
            heading: "Lot",
            sort: ({ lot }) => lot,
            cell: ({ sale, lot, title }) => (
              <TwoLines main={<Link to={to.lot(sale, lot)}>{`${lot}. ${title}`}</Link>} note={saleTitle(buyer, sale)} />
            ),
          },
          {
            heading: "Payment",
            cell: ({ paid, invoice }) => <TwoLines main={<PaidBadge isPaid={paid} />} note={invoice} />,
          },
          {
            heading: "Collected",
            cell: ({ collected_at }) => (collected_at ? <When time={collected_at} /> : "Not yet"),
          },
          {
            heading: "Actions",
            unlabelled: true,
            align: "right",
            cell: (purchase) =>
              purchase.collected_at && (
                <Row>
                  <Button small onClick={() => printNote(purchase)}>
                    Release note
                  </Button>
                  {can("change") && (
                    <Button
                      small
                      aria-label={`Undo the collection of lot ${purchase.lot}`}
                      onClick={() => askToUncollect(visit, purchase)}
                    >
                      Undo
                    </Button>
                  )}
                </Row>
              ),
          },
        ]}
      />
    </Card>
  );
}

import { exact } from "../../pages/shared/money.js";
import type { OwnAccount, OwnInvoice } from "../api/schema";
import { Card, TwoLines } from "../ui/layout";
import { Badge } from "../ui/status";
import { formatDay } from "../ui/times";
import { Awaited } from "./Awaited";
import { DocumentButton } from "./DocumentButton";
import { useSaleTitles, useWholeHistory } from "./history";
import { type Column, Records } from "./Records";
import { effectInWords, stateInWords } from "./wording";

export function Invoices({ me }: { me: OwnAccount }) {
  const history = useWholeHistory(me);
  const titleOf = useSaleTitles(me);
  return (
    <Card id="own-invoices" title={phrase("history-invoices")} flush>
      <Awaited query={history}>
        {({ invoices }) => (
          <Records
            label={phrase("history-invoices")}
            noun="invoice"
            rows={invoices}
            columns={invoiceColumns(titleOf)}
            words={({ number, sale }) => [number, titleOf(sale)]}
            none={phrase("account-no-invoices")}
          />
        )}
      </Awaited>
    </Card>
  );
}

export function invoiceColumns(titleOf: (sale: string) => string): Column<OwnInvoice>[] {
  return [
    {
      heading: phrase("heading-number"),
      cell: ({ number, issued_at }) => (
        <TwoLines main={<DocumentButton number={number} />} note={formatDay(issued_at)} />
      ),
    },
    {
      heading: phrase("heading-sale"),
      cell: ({ sale, lots }) => (
        <TwoLines
          main={titleOf(sale)}
          note={lots.length > 0 && phrase("invoice-lots", { count: lots.length, lots: lots.join(", ") })}
        />
      ),
    },
    { heading: phrase("heading-total"), isAmount: true, cell: (invoice) => <Total invoice={invoice} /> },
  ];
}

function Total({ invoice: { kind, status, currency, total, outstanding } }: { invoice: OwnInvoice }) {
  if (kind !== "invoice") {
    return <TwoLines main={effectInWords(kind, currency, -total)} note={phrase("history-credit-note")} />;
  }
  const owed =
    outstanding < total
      ? phrase("invoice-part-to-pay", { amount: exact(currency, outstanding) })
      : phrase("invoice-to-pay");
  const standing = outstanding ? (
    <Badge tone="warning">{owed}</Badge>
  ) : (
    <Badge tone={status === "paid" ? "good" : "neutral"}>{stateInWords(status)}</Badge>
  );
  return <TwoLines main={exact(currency, total)} note={standing} />;
}

import { counted } from "../../../../pages/shared/staff-words.js";
import { useSession } from "../../../api";
import type { InvoiceReply, SaleReply } from "../../../api/schema";
import {
  Button,
  Card,
  confirm,
  DataTable,
  Empty,
  type Filter,
  forEachRow,
  Link,
  Money,
  Stat,
  Stats,
  TwoLines,
  to,
} from "../../../ui";
import { BuyerLink } from "../BuyerLink";
import { PrintDocumentsButton } from "../documents";
import { askToRemindClients } from "../reminders";
import { lotsInWords } from "../sale";
import { PaperActions, resendMail } from "./PaperActions";
import { isTroubled, type Paper, stands, usePapers } from "./papers";
import { MailStatus, PaperStatus } from "./status";

const STATUS: Filter<Paper> = {
  name: "status",
  label: "Status",
  options: [
    { value: "unpaid", label: "Unpaid", test: ({ invoice }) => Boolean(invoice?.outstanding) },
    {
      value: "paid",
      label: "Paid",
      test: ({ invoice }) => Boolean(invoice && stands(invoice) && !invoice.outstanding),
    },
    { value: "credited", label: "Credited", test: ({ invoice }) => Boolean(invoice && !stands(invoice)) },
    { value: "failed", label: "Failed", test: isTroubled },
  ],
};

export function Invoices({ sale }: { sale: SaleReply }) {
  const { data: papers, error } = usePapers(sale.id);
  return (
    <>
      {papers && papers.length > 0 && <Totals sale={sale} invoices={invoicesOf(papers)} />}
      <Card flush>
        <DataTable
          id="invoices"
          label="Invoices"
          noun="invoice"
          rows={papers}
          error={error}
          rowKey={({ index }) => index}
          rowName={({ number, paddle }) => number ?? `the invoice of paddle ${paddle}`}
          rowLink={({ invoice }) => invoice && to.invoice(invoice.number)}
          search={({ number, paddle, lots, invoice }) => [number, paddle, invoice?.buyer, `lot ${lots.join(" ")}`]}
          filters={[STATUS]}
          bulk={(chosen, clear) => <BulkActions sale={sale} invoices={invoicesOf(chosen)} onDone={clear} />}
          empty={
            <Empty title="No invoices yet">
              {sale.invoicing === "per_buyer"
                ? "Each buyer is invoiced when the sale ends."
                : "Each lot is invoiced as it sells."}
            </Empty>
          }
          columns={[
            { heading: "Number", sort: ({ number }) => number, cell: (paper) => <PaperNumber paper={paper} /> },
            {
              heading: "Buyer",
              sort: ({ invoice }) => invoice?.buyer,
              cell: ({ invoice, paddle, lots }) => (
                <TwoLines
                  main={invoice && <BuyerLink sale={sale} invoice={invoice} />}
                  note={[`Paddle ${paddle}`, lotsInWords(lots)].filter(Boolean).join(" · ")}
                />
              ),
            },
            { heading: "Mail", cell: (paper) => <MailStatus paper={paper} /> },
            {
              heading: "Status",
              sort: ({ invoice }) => invoice?.outstanding,
              cell: (paper) => <PaperStatus paper={paper} zone={sale.time_zone} />,
            },
            {
              heading: "Total",
              align: "right",
              sort: ({ invoice }) => invoice?.total,
              cell: ({ invoice }) => <Money amount={invoice?.total} currency={sale.currency} />,
            },
            {
              heading: "Actions",
              unlabelled: true,
              align: "right",
              cell: (paper) => <PaperActions sale={sale} paper={paper} compact />,
            },
          ]}
        />
      </Card>
    </>
  );
}

function invoicesOf(papers: Paper[]) {
  return papers.flatMap(({ invoice }) => invoice ?? []);
}

function Totals({ sale: { currency }, invoices }: { sale: SaleReply; invoices: InvoiceReply[] }) {
  const billed = invoices.reduce((sum, { kind, total }) => sum + (kind === "invoice" ? total : -total), 0);
  const unpaid = invoices.filter(({ outstanding }) => outstanding > 0);
  const owed = unpaid.reduce((sum, { outstanding }) => sum + outstanding, 0);
  return (
    <Stats>
      <Stat label="Invoiced" value={<Money amount={billed} currency={currency} />} note="Less credit notes" />
      <Stat label="Paid" value={<Money amount={billed - owed} currency={currency} />} />
      <Stat
        id="outstanding"
        label="Buyers still owe"
        value={<Money amount={owed} currency={currency} />}
        note={`On ${counted(unpaid.length, "invoice")}`}
      />
    </Stats>
  );
}

function PaperNumber({ paper: { number, invoice, missing_glyphs } }: { paper: Paper }) {
  const main = invoice ? <Link to={to.invoice(invoice.number)}>{number}</Link> : (number ?? "Not yet numbered");
  return (
    <TwoLines
      main={<span className="unbroken">{main}</span>}
      note={missing_glyphs && `No font has ${missing_glyphs}`}
    />
  );
}

function BulkActions({ sale, invoices, onDone }: { sale: SaleReply; invoices: InvoiceReply[]; onDone: () => void }) {
  const { can } = useSession();
  const numbers = invoices.map(({ number }) => number);
  const debtors = invoices.flatMap(({ client, outstanding }) => (client && outstanding ? [client] : []));
  const askToMail = () =>
    confirm({
      title: `Mail ${counted(numbers.length, "document")} again`,
      body: "Each goes to its buyer’s present address.",
      label: "Mail them",
      work: async () => {
        const telling = { done: "Resent", noun: "document", nameOf: String };
        await forEachRow(numbers, (number) => resendMail(sale.id, number), telling);
        onDone();
      },
    });
  return (
    <>
      <PrintDocumentsButton numbers={numbers} label="Print" />
      {can("change") && (
        <Button icon="mail" disabled={!numbers.length} onClick={askToMail}>
          Mail again
        </Button>
      )}
      {can("change") && !sale.rehearsal && debtors.length > 0 && (
        <Button onClick={() => askToRemindClients(debtors, onDone)}>Send reminders</Button>
      )}
    </>
  );
}

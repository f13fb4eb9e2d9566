import { downloadDocument, get, type ListPage, useRead, useSession } from "../../../api";
import type { InvoiceReply, SaleReply } from "../../../api/schema";
import {
  Button,
  Card,
  Columns,
  Facts,
  Failure,
  Link,
  Loading,
  Money,
  Page,
  Row,
  to,
  type ViewProps,
  When,
  withQuery,
} from "../../../ui";
import { BuyerLink } from "../BuyerLink";
import { salePath } from "../sale";
import { PaperActions } from "./PaperActions";
import { usePapers } from "./papers";
import { MailStatus, PaperStatus } from "./status";

export function InvoicePage({ params: { number } }: ViewProps) {
  const { data: sale, error } = useRead(`sale of ${number}`, () => saleOfDocument(number));
  return sale ? <PaperOfSale sale={sale} number={number} /> : <Unread number={number} error={error} />;
}

async function saleOfDocument(number: string) {
  const { items } = await get<ListPage<{ number?: string; sale?: string }>>(withQuery("/search", { q: number }));
  const sale = items.find((found) => found.number === number)?.sale;
  if (!sale) throw new Error(`There is no document ${number}.`);
  return get<SaleReply>(salePath(sale));
}

function Unread({ number, error }: { number: string; error: unknown }) {
  return <Page title={number}>{error ? <Failure error={error} /> : <Loading />}</Page>;
}

function PaperOfSale({ sale, number }: { sale: SaleReply; number: string }) {
  const { data: papers, error } = usePapers(sale.id);
  if (!papers) return <Unread number={number} error={error} />;
  const paper = papers.find((paper) => paper.number === number);
  const printer = (
    <Button icon="print" onClick={() => downloadDocument(number)}>
      Print
    </Button>
  );
  if (!paper) {
    const back = { to: to.sellers(sale.id), label: `Sellers of ${sale.title}` };
    return <Page title={number} subtitle="A seller’s statement" back={back} actions={printer} />;
  }
  const { invoice } = paper;
  const lots = paper.lots.map((lot) => (
    <Link key={lot} to={to.lot(sale.id, lot)}>
      Lot {lot}
    </Link>
  ));
  return (
    <Page
      title={number}
      back={{ to: to.sale(sale.id, "invoices"), label: `Invoices of ${sale.title}` }}
      actions={
        <>
          {invoice && printer}
          <PaperActions sale={sale} paper={paper} />
        </>
      }
    >
      <Columns>
        <Card title={paper.kind === "invoice" ? "Invoice" : "Credit note"}>
          <Facts
            facts={[
              ["Status", <PaperStatus key="status" paper={paper} zone={sale.time_zone} />],
              invoice && ["Buyer", <BuyerLink key="buyer" sale={sale} invoice={invoice} />],
              ["Paddle", paper.paddle],
              lots.length > 0 && ["Lots", <Row key="lots">{lots}</Row>],
              invoice && ["Issued", <When key="issued" time={invoice.issued_at} zone={sale.time_zone} withTime />],
              ["Mail", <MailStatus key="mail" paper={paper} />],
            ]}
          />
        </Card>
        {invoice && <Sums invoice={invoice} />}
      </Columns>
    </Page>
  );
}

function Sums({ invoice }: { invoice: InvoiceReply }) {
  const { house } = useSession();
  const { hammer, premium, royalty, charges, tax, total, outstanding, currency, kind } = invoice;
  const parts: [string, number][] = [
    ["Hammer price", hammer],
    ["Premium", premium],
    ["Royalty", royalty],
    ["Charges and discounts", charges],
    [house.tax_name || "Tax", tax],
  ];
  const line = (label: string, amount: number, className?: string) => (
    <div key={label} className={className}>
      <dt>{label}</dt>
      <dd>
        <Money amount={amount} currency={currency} />
      </dd>
    </div>
  );
  return (
    <Card title="Sums">
      <dl className="sums">
        {parts.filter(([, amount]) => amount).map(([label, amount]) => line(label, amount))}
        {line(kind === "invoice" ? "Total" : "Credited to the buyer", total, "total")}
        {kind === "invoice" && line("The buyer still owes", outstanding)}
      </dl>
    </Card>
  );
}

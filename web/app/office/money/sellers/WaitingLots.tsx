import { exact } from "../../../../pages/shared/money.js";
import { useList } from "../../../api";
import type { InvoiceReply, SaleReply, SellerReply } from "../../../api/schema";
import { Card, DataTable, Link, TwoLines, to } from "../../../ui";
import { BuyerLink } from "../BuyerLink";
import { invoicesByLot } from "../invoices/papers";
import { salePath } from "../sale";

interface SoldLot {
  lot: string;
  title: string;
  leader: number;
}

export function WaitingLots({ sale, sellers }: { sale: SaleReply; sellers: SellerReply[] }) {
  const lots = useList<SoldLot>(`${salePath(sale.id)}/lots`);
  const invoices = useList<InvoiceReply>(`${salePath(sale.id)}/invoices`);
  const sellerOf = new Map(sellers.flatMap(({ name, waiting }) => waiting.map((lot) => [lot, name])));
  const billed = invoices.data && invoicesByLot(invoices.data);
  const rows =
    billed &&
    lots.data
      ?.filter(({ lot }) => sellerOf.has(lot))
      .map(({ lot, title, leader }) => ({ lot, title, leader, seller: sellerOf.get(lot), invoice: billed.get(lot) }));
  return (
    <Card id="waiting-lots" title="Waiting" note="Sold lots whose buyers have not paid in full." flush>
      <DataTable
        label="Lots that wait for their buyers"
        noun="lot"
        prefix="waiting"
        pageSize={10}
        rows={rows}
        error={lots.error ?? invoices.error}
        rowKey={({ lot }) => lot}
        search={({ lot, title, seller, leader, invoice }) => [`lot ${lot}`, title, seller, leader, invoice?.buyer]}
        columns={[
          {
            heading: "Lot",
            sort: ({ lot }) => lot,
            cell: ({ lot, title }) => <Link to={to.lot(sale.id, lot)}>{`${lot}. ${title}`}</Link>,
          },
          { heading: "Seller", sort: ({ seller }) => seller, cell: ({ seller }) => seller },
          {
            heading: "Buyer",
            sort: ({ invoice }) => invoice?.buyer,
            cell: ({ leader, invoice }) =>
              invoice ? (
                <TwoLines main={<BuyerLink sale={sale} invoice={invoice} />} note={`Paddle ${leader}`} />
              ) : (
                <Link to={to.paddle(sale.id, leader)}>Paddle {leader}</Link>
              ),
          },
          {
            heading: "Unpaid on its invoice",
            align: "right",
            sort: ({ invoice }) => invoice?.outstanding,
            cell: ({ invoice }) =>
              invoice ? (
                <TwoLines main={exact(sale.currency, invoice.outstanding)} note={invoice.number} />
              ) : (
                "Not yet billed"
              ),
          },
        ]}
      />
    </Card>
  );
}

import type { InvoiceReply, SaleReply } from "../../api/schema";
import { Link, to } from "../../ui";

/** The buyer's name, which leads to the counter. */
export function BuyerLink({ sale, invoice: { client, paddle, buyer } }: { sale: SaleReply; invoice: InvoiceReply }) {
  const counter = client ? to.counter(client, sale.rehearsal ? sale.id : undefined) : to.paddle(sale.id, paddle);
  return (
    <Link to={counter} title="Go to the counter">
      {buyer}
    </Link>
  );
}

// The stages of a sale that follow the hammer. Each is drawn under the sale's tabs.

import { Loaded } from "../../ui";
import { Collection } from "./Collection";
import { Invoices } from "./invoices/Invoices";
import { useSale } from "./sale";
import { Sellers } from "./sellers/Sellers";

export function InvoicesStage({ sale }: { sale: string }) {
  return <Loaded query={useSale(sale)}>{(sale) => <Invoices sale={sale} />}</Loaded>;
}

export function CollectionStage({ sale }: { sale: string }) {
  return <Loaded query={useSale(sale)}>{(sale) => <Collection sale={sale} />}</Loaded>;
}

export function SellersStage({ sale }: { sale: string }) {
  return <Loaded query={useSale(sale)}>{(sale) => <Sellers sale={sale} />}</Loaded>;
}

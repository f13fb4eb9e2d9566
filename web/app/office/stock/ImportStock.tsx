import { useState } from "react";
import { counted } from "../../../pages/shared/staff-words.js";
import { useSession } from "../../api";
import type { StockImported } from "../../api/schema";
import {
  Card,
  ClientPicker,
  currencyOf,
  DataTable,
  Money,
  navigate,
  type PickedClient,
  TwoLines,
  to,
  toast,
} from "../../ui";
import { ImportDialog } from "../sales/import/ImportDialog";

export function ImportStock() {
  const { currency } = useSession();
  const [seller, setSeller] = useState<PickedClient | null>(null);
  const finish = ({ consignments }: StockImported) => {
    const count = consignments.reduce((sum, { items }) => sum + items, 0);
    toast(`Imported ${counted(count, "item")}, in ${counted(consignments.length, "consignment")}.`);
    const [{ consignment }] = consignments;
    if (consignments.length === 1 && consignment) navigate(to.consignment(consignment));
  };
  return (
    <ImportDialog<StockImported>
      title="Import stock"
      route="/items"
      sheet="items"
      hint="CSV or Excel, with a title for each item"
      query={{ seller: seller?.id, currency }}
      options={() => (
        <ClientPicker
          label="Seller"
          value={seller}
          onChange={setSeller}
          hint="For rows that name none. A Seller column must hold clients’ ids or sellers’ codes."
        />
      )}
      preview={(reply) => <Planned reply={reply} currency={currency} />}
      onImported={finish}
    />
  );
}

function Planned({ reply: { items, consignments }, currency }: { reply: StockImported; currency: string }) {
  const nameOf = (id: string) => consignments.find(({ seller }) => seller === id)?.seller_name ?? id;
  const title = `${counted(items?.length ?? 0, "item")}, in ${counted(consignments.length, "consignment")}`;
  return (
    <Card title={title} flush>
      <DataTable
        label="Items to import"
        noun="item"
        prefix="import"
        pageSize={10}
        rows={items ?? []}
        rowKey={({ row }) => row}
        search={({ title, seller, location }) => [title, nameOf(seller), location]}
        columns={[
          { heading: "Item", cell: ({ title, row }) => <TwoLines main={title} note={`Row ${row}`} /> },
          { heading: "Seller", cell: ({ seller }) => nameOf(seller) },
          { heading: "Location", cell: ({ location }) => location },
          { heading: "Estimate", align: "right", cell: (item) => currencyOf(currency).estimate(item) },
          {
            heading: "Reserve",
            align: "right",
            cell: ({ reserve }) => <Money amount={reserve} currency={currency} whole />,
          },
        ]}
      />
    </Card>
  );
}

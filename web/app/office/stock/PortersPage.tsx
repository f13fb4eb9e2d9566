// Lists by location, for those who fetch and carry.

import { useState } from "react";
import { list, useList } from "../../api";
import type { SaleReply, StockLocation } from "../../api/schema";
import { Button, Card, Columns, DataTable, Link, Page, Row, SelectField, withQuery } from "../../ui";
import { saleOptions } from "../money/sale";
import { type Item, numbersOf, printPaper, STOCK, useStockSummary } from "./items";

export function PortersPage() {
  const { data: summary, error } = useStockSummary();
  const itemsAt = ({ name }: StockLocation) => withQuery(STOCK, { location: name });
  return (
    <Page title="Porters’ lists" subtitle="Each list goes location by location, with a box to tick for every item.">
      <Columns>
        <Card id="locations" title="Locations" note="With the items that are in the building." flush>
          <DataTable
            label="Locations"
            noun="location"
            rows={summary?.locations}
            error={error}
            rowKey={({ name }) => name}
            rowLink={itemsAt}
            search={({ name }) => [name]}
            bulk={(chosen) => (
              <Button icon="print" onClick={() => printLocations(chosen)}>
                Print one list of these
              </Button>
            )}
            empty="No item has a location yet."
            columns={[
              {
                heading: "Location",
                sort: ({ name }) => name,
                cell: (location) => <Link to={itemsAt(location)}>{location.name}</Link>,
              },
              { heading: "Items", align: "right", sort: ({ items }) => items, cell: ({ items }) => items },
              {
                heading: "Actions",
                unlabelled: true,
                align: "right",
                cell: (location) => (
                  <Button
                    small
                    icon="print"
                    aria-label={`Print ${location.name}`}
                    onClick={() => printLocations([location])}
                  >
                    Print
                  </Button>
                ),
              },
            ]}
          />
        </Card>
        <ForSale />
      </Columns>
    </Page>
  );
}

async function printLocations(locations: StockLocation[]) {
  const items: Item[] = [];
  for (const { name } of locations) {
    items.push(...(await list<Item>(withQuery("/items", { location: name, sort: "oldest" }))));
  }
  await printPaper({ paper: "picking_list", items: numbersOf(items) });
}

function ForSale() {
  const sales = useList<SaleReply>("/sales").data?.filter(({ rehearsal }) => !rehearsal) ?? [];
  const [sale, setSale] = useState("");
  return (
    <Card title="For a sale" note="Where each of its items is, with its lot number.">
      <SelectField label="Sale" value={sale} onChange={setSale} options={saleOptions(sales)} placeholder="Choose…" />
      <Row>
        <Button icon="print" disabled={!sale} onClick={() => printPaper({ paper: "picking_list", sale })}>
          Print its list
        </Button>
        <Button icon="print" disabled={!sale} onClick={() => printPaper({ paper: "labels", sale })}>
          Print its labels
        </Button>
      </Row>
    </Card>
  );
}

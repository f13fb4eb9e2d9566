import { useState } from "react";
import { counted } from "../../../../pages/shared/staff-words.js";
import type { Entry, Imported } from "../../../api/schema";
import { CheckboxField, currencyOf, DataTable, Money, SelectField, TwoLines, toast } from "../../../ui";
import { ImportDialog } from "../import/ImportDialog";
import { labelOf } from "../import/wording";
import { type OfSale, salePath, sellerInWords, useSellersByCode } from "../sale";
import { UnknownSellers } from "./UnknownSellers";

const START_SHARES = [10, 20, 25, 30, 40, 50, 60, 70, 75, 80, 90, 100].map((share) => ({
  value: String(share),
  label: `${share}% of the low estimate`,
}));

export function CatalogueImport({ sale }: OfSale) {
  const [byNumber, setByNumber] = useState(true);
  const [startPercent, setStartPercent] = useState("");
  const options = (faults: string[]) => (
    <>
      {(startPercent || faults.some((fault) => fault.includes("--start-percent"))) && (
        <SelectField
          label="Start lots that have no start at"
          name="start_percent"
          placeholder="Choose…"
          options={START_SHARES}
          value={startPercent}
          onChange={setStartPercent}
        />
      )}
      <CheckboxField
        label="Put late lots in their place, as 5A after 5"
        name="by_number"
        value={byNumber}
        onChange={setByNumber}
      />
    </>
  );
  return (
    <ImportDialog<Imported>
      title="Import the catalogue"
      hint="CSV or Excel, with a lot number, a title and a start for each lot"
      route={`${salePath(sale)}/lots`}
      sheet="lots"
      query={{ by_number: byNumber, start_percent: startPercent }}
      options={options}
      // What was chosen for one file must not change the next unseen.
      onFile={() => setStartPercent("")}
      preview={(reply) => <Preview sale={sale} reply={reply} />}
      onImported={({ added, amended }) =>
        toast(`Imported: ${counted(added.length, "lot")} added, ${amended.length} amended.`)
      }
    />
  );
}

function Preview({ sale, reply }: OfSale & { reply: Imported }) {
  const { currency } = sale;
  const sellers = useSellersByCode(sale);
  const { added, amended, unchanged, reordered } = reply;
  const lots = reply.lots ?? [];
  const changes = reply.changes as Record<string, string[]>;
  const changeOf = ({ lot }: Entry) =>
    Array.isArray(changes[lot]) ? `changes ${changes[lot].map(labelOf).join(", ").toLowerCase()}` : "new";
  return (
    <>
      <h3>
        {counted(added.length, "new lot")}, {amended.length} amended, {unchanged} unchanged.
        {reordered && " The running order changes."}
      </h3>
      <UnknownSellers codes={lots.flatMap(({ seller }) => (seller && !sellers.has(seller) ? seller : []))} />
      {lots.length > 0 && (
        <DataTable
          label="Changes"
          noun="change"
          prefix="import"
          pageSize={10}
          rows={lots}
          rowKey={({ lot }) => lot}
          search={(lot) => [lot.lot, lot.title, changeOf(lot)]}
          columns={[
            { heading: "Lot", cell: (lot) => <TwoLines main={lot.title} note={`Lot ${lot.lot} · ${changeOf(lot)}`} /> },
            { heading: "Seller", cell: ({ seller }) => seller && sellerInWords(seller, sellers) },
            { heading: "Estimate", align: "right", cell: (lot) => currencyOf(currency).estimate(lot) },
            {
              heading: "Start",
              align: "right",
              cell: ({ start }) => <Money amount={start} currency={currency} whole />,
            },
            {
              heading: "Reserve",
              align: "right",
              cell: ({ reserve }) => <Money amount={reserve} currency={currency} whole />,
            },
          ]}
        />
      )}
    </>
  );
}

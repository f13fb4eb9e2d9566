import { counted, inWords } from "../../../../pages/shared/staff-words.js";
import { DataTable, TwoLines, toast } from "../../../ui";
import { ImportDialog, type ImportReply } from "../import/ImportDialog";
import { type OfSale, salePath } from "../sale";

/** The route's reply to a spreadsheet, where JSON gets a plain list. */
interface ImportedBidders extends ImportReply {
  bidders: { id: string; name?: string; paddle: number; change: string }[];
}

export function BiddersImport({ sale }: OfSale) {
  return (
    <ImportDialog<ImportedBidders>
      title="Import bidders"
      hint="CSV or Excel, with a name for each"
      route={`${salePath(sale)}/bidders?tokens=false`}
      sheet="bidders"
      onImported={({ bidders }) => toast(`Imported ${counted(bidders.length, "bidder")}.`)}
      preview={({ bidders }) => (
        <>
          <h3>{counted(bidders.length, "bidder")} to add or amend.</h3>
          <DataTable
            label="Changes"
            noun="change"
            prefix="import"
            pageSize={10}
            rows={bidders.map((bidder, row) => ({ ...bidder, row }))}
            rowKey={({ row }) => row}
            search={({ id, name, paddle, change }) => [id, name, paddle, change]}
            columns={[
              { heading: "Bidder", cell: ({ id, name }) => <TwoLines main={name ?? id} note={name && id} /> },
              { heading: "Paddle", cell: ({ paddle }) => paddle },
              { heading: "Change", cell: ({ change }) => inWords(change) },
            ]}
          />
        </>
      )}
    />
  );
}

// Absentee bids as the server has checked or entered them.

import { counted, inWords } from "../../../../pages/shared/staff-words.js";
import type { Bid, Entered } from "../../../api/schema";
import { Badge, currencyOf, DataTable, Dialog, openDialog, TwoLines } from "../../../ui";
import { ImportDialog } from "../import/ImportDialog";
import { type OfSale, salePath, useBiddersByPaddle, useLots } from "../sale";

const STANDING = ["entered", "leading"];

type BidsProps = OfSale & { bids: Bid[] };

export function AbsenteeImport({ sale }: OfSale) {
  return (
    <ImportDialog<Entered>
      title="Import absentee bids"
      hint="CSV or Excel, with a lot, a paddle and an amount for each"
      route={`${salePath(sale)}/absentee-bids`}
      sheet="absentee_bids"
      onImported={({ bids }) => openDialog(<EnteredDialog sale={sale} bids={bids} />)}
      preview={({ bids }) => (
        <>
          <h3>{counted(bids.length, "bid")} to enter.</h3>
          <Bids sale={sale} bids={bids} />
        </>
      )}
    />
  );
}

export function EnteredDialog({ sale, bids, mailedTo }: BidsProps & { mailedTo?: string | null }) {
  return (
    <Dialog title="How the absentee bids stand" wide>
      <Bids sale={sale} bids={bids} />
      {mailedTo && <p>A confirmation of those that were entered goes to {mailedTo}.</p>}
    </Dialog>
  );
}

function Bids({ sale, bids }: BidsProps) {
  const bidders = useBiddersByPaddle(sale);
  const titles = new Map(useLots(sale).data?.map(({ lot, title }) => [lot, title]));
  const money = currencyOf(sale.currency);
  return (
    <DataTable
      id="entered-bids"
      label="Absentee bids"
      noun="bid"
      prefix="entered"
      pageSize={10}
      rows={bids.map((bid, row) => ({ ...bid, row }))}
      rowKey={({ row }) => row}
      search={
        bids.length > 10 ? ({ lot, paddle, result }) => [lot, paddle, bidders.get(paddle)?.name, result] : undefined
      }
      columns={[
        { heading: "Lot", cell: ({ lot }) => <TwoLines main={titles.get(lot)} note={`Lot ${lot}`} /> },
        {
          heading: "Bidder",
          cell: ({ paddle }) => <TwoLines main={bidders.get(paddle)?.name} note={`Paddle ${paddle}`} />,
        },
        {
          heading: "Maximum",
          align: "right",
          cell: ({ amount, amount_sent }) => (
            <TwoLines main={money.format(amount)} note={amount_sent && `Written as ${money.format(amount_sent)}`} />
          ),
        },
        bids.some(({ result }) => result) && {
          heading: "Result",
          cell: ({ result }) =>
            result && <Badge tone={STANDING.includes(result) ? "good" : "warning"}>{inWords(result)}</Badge>,
        },
      ]}
    />
  );
}

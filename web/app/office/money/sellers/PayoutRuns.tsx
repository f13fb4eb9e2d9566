import { counted } from "../../../../pages/shared/staff-words.js";
import { download, useSession } from "../../../api";
import type { Run, SaleReply } from "../../../api/schema";
import { Button, Card, DataTable, Money, When, withQuery } from "../../../ui";
import { salePath } from "../sale";

export function PayoutRuns({ sale, runs }: { sale: SaleReply; runs: Run[] }) {
  const { can } = useSession();
  const saveFile = ({ id, at }: Run) => {
    const stamp = new Date(at).toISOString().slice(0, 19).replace(/\D/g, "");
    return download(withQuery(`${salePath(sale.id)}/payouts.csv`, { id }), `${sale.id}-payouts-${stamp}.csv`);
  };
  return (
    <Card id="payouts" title="Payouts" note="Give each file to the bank only once." flush>
      <DataTable
        label="Payout runs"
        noun="payout"
        prefix="payouts"
        pageSize={5}
        rows={runs}
        rowKey={({ id }) => id}
        columns={[
          { heading: "Recorded", cell: ({ at }) => <When time={at} withTime /> },
          { heading: "To", cell: ({ sellers }) => counted(sellers, "seller") },
          { heading: "Total", align: "right", cell: ({ total }) => <Money amount={total} currency={sale.currency} /> },
          can("manage") && {
            heading: "File",
            unlabelled: true,
            align: "right",
            cell: (run) => (
              <Button small icon="download" onClick={() => saveFile(run)}>
                For the bank, CSV
              </Button>
            ),
          },
        ]}
      />
    </Card>
  );
}

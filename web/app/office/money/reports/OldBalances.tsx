import { useSession } from "../../../api";
import { Balance, Button, Card, confirm, DataTable, Row, toast } from "../../../ui";
import { salePath, WHOLE_SALE } from "../sale";
import { CounterLink, CsvButton, CutShort, useReport } from "./report";
import type { HeldRow } from "./rows";

const REMEDIES = [
  {
    label: "Confirm all",
    action: "confirm_balances",
    effect: "Every buyer’s old balance in this sale is right, and will count with the rest of their account.",
  },
  {
    label: "Clear all",
    action: "clear_balances",
    effect: "Every buyer’s old balance in this sale was settled outside Gavel, and will be brought to nothing.",
  },
];

/** Most houses have none, and then see nothing of them. */
export function OldBalances() {
  const { can } = useSession();
  const { data: report, error } = useReport<HeldRow>("held");
  if (!error && !report?.items.length) return null;
  return (
    <Card
      id="held"
      title="Old balances"
      note="From sales before Gavel kept accounts. A manager confirms or clears each at the counter, or a whole sale’s here."
      actions={<CsvButton name="held" />}
      flush
    >
      <DataTable
        label="Old balances"
        noun="old balance"
        prefix="held"
        rows={report?.items}
        error={error}
        rowKey={({ client, sale, currency }) => `${client} ${sale} ${currency}`}
        search={({ name, title }) => [name, title]}
        columns={[
          { heading: "Client", sort: ({ name }) => name, cell: (row) => <CounterLink row={row} /> },
          { heading: "Sale", sort: ({ title }) => title, cell: ({ sale, title }) => title ?? sale },
          { heading: "Balance", sort: ({ balance }) => balance, cell: (row) => <Balance balances={[row]} /> },
          can("manage") && {
            heading: "The whole sale",
            align: "right",
            cell: (row) => (
              <Row>
                {REMEDIES.map((remedy) => (
                  <Button key={remedy.action} small onClick={() => askAboutSale(row, remedy)}>
                    {remedy.label}
                  </Button>
                ))}
              </Row>
            ),
          },
        ]}
      />
      <CutShort report={report} />
    </Card>
  );
}

function askAboutSale({ sale, title }: HeldRow, { label, action, effect }: (typeof REMEDIES)[number]) {
  confirm({
    title: title ?? sale,
    body: `${effect} It cannot be undone.`,
    label,
    work: async (send) => {
      await send(salePath(sale), { action }, WHOLE_SALE);
      toast("That sale has no old balance left.");
    },
  });
}

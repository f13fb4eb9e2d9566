import { Card, DataTable, Empty, type Filter, Page, to } from "../../../ui";
import { CounterLink, CsvButton, CutShort, sumColumn, Totals, useReport } from "./report";
import type { RefundRow } from "./rows";

const CAUSE: Filter<RefundRow> = {
  name: "as",
  label: "Clients",
  options: [
    { value: "seller", label: "Sellers", test: ({ from_statements }) => from_statements > 0 },
    { value: "buyer", label: "Buyers in credit", test: ({ due, from_statements }) => due > from_statements },
  ],
};

export function RefundsPage() {
  const { data: report, error } = useReport<RefundRow>("refunds");
  return (
    <Page
      title="The house owes"
      subtitle="Pay sellers from their sale’s Sellers tab. Refund a buyer at the counter."
      actions={<CsvButton name="refunds" />}
    >
      <Totals
        report={report}
        figures={({ due, from_statements }) => [
          ["The house owes", due],
          ["Of which to sellers", from_statements],
        ]}
      />
      <Card id="refunds" flush>
        <DataTable
          label="Clients whom the house owes"
          noun="client"
          rows={report?.items}
          error={error}
          rowKey={({ client, currency }) => `${client} ${currency}`}
          rowLink={({ client }) => to.counter(client)}
          search={({ name, client }) => [name, client]}
          filters={[CAUSE]}
          empty={<Empty title="The house owes nobody" />}
          columns={[
            { heading: "Client", sort: ({ name }) => name, cell: (row) => <CounterLink row={row} /> },
            sumColumn<RefundRow>("As a seller", (row) => row.from_statements),
            report?.items.some(({ held }) => held) && sumColumn<RefundRow>("Old balance", (row) => row.held),
            sumColumn<RefundRow>("The house owes them", (row) => row.due),
          ]}
        />
        <CutShort report={report} />
      </Card>
    </Page>
  );
}

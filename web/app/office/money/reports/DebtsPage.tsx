import { exact } from "../../../../pages/shared/money.js";
import { useSession } from "../../../api";
import { Button, Card, DataTable, Empty, type Filter, openDialog, Page, TwoLines, to } from "../../../ui";
import { askToRemindClients, RemindAllDialog } from "../reminders";
import { OldBalances } from "./OldBalances";
import { CounterLink, CsvButton, CutShort, dateInWords, sumColumn, Totals, useReport } from "./report";
import type { DebtorRow } from "./rows";

const AGE: Filter<DebtorRow> = {
  name: "age",
  label: "Age",
  options: [7, 30, 60, 90].map((days) => ({
    value: String(days),
    label: `Over ${days} days`,
    test: (debtor) => debtor.days > days,
  })),
};

export function DebtsPage() {
  const { can } = useSession();
  const { data: report, error } = useReport<DebtorRow>("debtors");
  const reminders = (debtors: DebtorRow[], clear: () => void) => {
    const clients = debtors.map(({ client }) => client);
    return (
      <Button icon="mail" onClick={() => askToRemindClients(clients, clear)}>
        Remind these
      </Button>
    );
  };
  return (
    <Page
      title="Debts"
      subtitle="Clients who owe the house, the oldest debt first."
      actions={
        <>
          <CsvButton name="debtors" />
          {can("change") && Boolean(report?.items.length) && (
            <Button id="remind-all" kind="primary" icon="mail" onClick={() => openDialog(<RemindAllDialog />)}>
              Send reminders
            </Button>
          )}
        </>
      }
    >
      <Totals
        report={report}
        figures={(total) => [
          ["Owed to the house", total.owed],
          ["Over 30 days", total.to_60_days + total.to_90_days + total.over_90_days],
          ["Over 90 days", total.over_90_days],
        ]}
      />
      <Card id="debtors" flush>
        <DataTable
          label="Debtors"
          noun="debtor"
          rows={report?.items}
          error={error}
          rowKey={({ client, currency }) => `${client} ${currency}`}
          rowName={({ name, client }) => name ?? client}
          rowLink={({ client }) => to.counter(client)}
          search={({ name, client, email }) => [name, client, email]}
          filters={[AGE]}
          bulk={can("change") && reminders}
          empty={<Empty title="Nobody owes anything" />}
          columns={[
            { heading: "Client", sort: ({ name }) => name, cell: (row) => <Debtor row={row} /> },
            sumColumn<DebtorRow>("To 30 days", (row) => row.to_30_days),
            sumColumn<DebtorRow>("31–60", (row) => row.to_60_days),
            sumColumn<DebtorRow>("61–90", (row) => row.to_90_days),
            sumColumn<DebtorRow>("Over 90", (row) => row.over_90_days),
            {
              heading: "They owe",
              align: "right",
              sort: ({ owed }) => owed,
              cell: ({ currency, owed, held }) => (
                <TwoLines
                  main={<b>{exact(currency, owed)}</b>}
                  note={held > 0 && `${exact(currency, held)} is an old balance`}
                />
              ),
            },
          ]}
        />
        <CutShort report={report} />
      </Card>
      <OldBalances />
    </Page>
  );
}

function Debtor({ row }: { row: DebtorRow }) {
  const notes = [!row.email && "No email", row.reminded && `Reminded ${dateInWords(row.reminded)}`];
  return <TwoLines main={<CounterLink row={row} />} note={notes.filter(Boolean).join(" · ")} />;
}

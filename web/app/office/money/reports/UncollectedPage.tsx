import { counted } from "../../../../pages/shared/staff-words.js";
import { useSession } from "../../../api";
import { Button, Card, DataTable, Empty, type Filter, Link, Page, TwoLines, to } from "../../../ui";
import { askToHandOver } from "../counter/HandOverDialog";
import { PaidBadge } from "../PaidBadge";
import { useSaleTitles } from "../sale";
import { useOutcome } from "../useOutcome";
import { CounterLink, CsvButton, CutShort, useReport } from "./report";
import type { UncollectedRow } from "./rows";

const PAYMENT: Filter<UncollectedRow> = {
  name: "payment",
  label: "Payment",
  options: [
    { value: "paid", label: "Paid", test: ({ paid }) => paid },
    { value: "unpaid", label: "Unpaid", test: ({ paid }) => !paid },
  ],
};

export function UncollectedPage() {
  const { can } = useSession();
  const { data: report, error } = useReport<UncollectedRow>("uncollected");
  const titleOf = useSaleTitles();
  const [outcome, tell] = useOutcome();
  const sales = [...new Set(report?.items.map(({ sale }) => sale))].map((value) => ({
    value,
    label: titleOf(value),
    test: ({ sale }: UncollectedRow) => sale === value,
  }));
  return (
    <Page
      title="Uncollected"
      subtitle="Invoiced lots that are still here, the oldest first."
      actions={<CsvButton name="uncollected" />}
    >
      {outcome}
      <Card id="uncollected" flush>
        <DataTable
          label="Uncollected lots"
          noun="lot"
          rows={report?.items}
          error={error}
          rowKey={({ sale, lot, client }) => `${sale} ${lot} ${client}`}
          search={({ lot, title, name, invoice }) => [`lot ${lot}`, title, name, invoice]}
          filters={[{ name: "sale", label: "Sale", options: sales }, PAYMENT]}
          empty={<Empty title="No lot waits to be collected" />}
          columns={[
            {
              heading: "Lot",
              sort: ({ lot }) => lot,
              cell: ({ sale, lot, title }) => (
                <TwoLines main={<Link to={to.lot(sale, lot)}>{`${lot}. ${title ?? ""}`}</Link>} note={titleOf(sale)} />
              ),
            },
            { heading: "Buyer", sort: ({ name }) => name, cell: (row) => <CounterLink row={row} /> },
            {
              heading: "Payment",
              cell: ({ paid, invoice }) => <TwoLines main={<PaidBadge isPaid={paid} />} note={invoice} />,
            },
            { heading: "Waiting", align: "right", sort: ({ days }) => days, cell: ({ days }) => counted(days, "day") },
            can("change") && {
              heading: "Actions",
              unlabelled: true,
              align: "right",
              cell: ({ client, sale }) => (
                <Button small onClick={() => askToHandOver({ client }, sale, tell)}>
                  Hand over
                </Button>
              ),
            },
          ]}
        />
        <CutShort report={report} />
      </Card>
    </Page>
  );
}

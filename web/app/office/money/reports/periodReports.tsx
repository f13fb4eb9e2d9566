// The reports that cover a period.

import { exact } from "../../../../pages/shared/money.js";
import { capitalised, inWords } from "../../../../pages/shared/staff-words.js";
import { Card, DataTable, Link, TwoLines, to } from "../../../ui";
import { useSaleTitles } from "../sale";
import { CounterLink, CutShort, dateInWords, type Period, sumColumn, Totals, useReport } from "./report";
import type { MoneyRow, RoyaltyRow, TakingsRow, TaxRow } from "./rows";
import { TakingsCharts } from "./TakingsCharts";

const TAXED: Record<string, string> = {
  premium: "Premium",
  standard: "Hammer and premium",
  margin: "Margin scheme",
  charges: "Charges to buyers",
  seller_charges: "Charges to sellers",
  exempt: "Exempt",
};

export function Takings({ period }: { period: Period }) {
  const { data: report, error } = useReport<TakingsRow>("takings", period);
  return (
    <>
      <Totals
        report={report}
        figures={({ hammer, income, tax, royalty }) => [
          ["Hammer", hammer],
          ["Income", income],
          ["Tax", tax],
          ["Royalties", royalty],
        ]}
      />
      <TakingsCharts rows={report?.items ?? []} />
      <Card
        id="takings"
        title="By sale"
        note="As invoiced and settled. Income is premium, charges, commission, fees and insurance."
        flush
      >
        <DataTable
          label="Takings"
          noun="sale"
          rows={report?.items}
          error={error}
          rowKey={({ place }) => place}
          search={({ sale, title }) => [sale, title]}
          empty="Nothing was invoiced or settled in this period."
          columns={[
            {
              heading: "Sale",
              sort: ({ date }) => date,
              cell: ({ sale, title, date }) => (
                <TwoLines main={<Link to={to.sale(sale)}>{title ?? sale}</Link>} note={dateInWords(date)} />
              ),
            },
            sumColumn<TakingsRow>("Hammer", (row) => row.hammer),
            sumColumn<TakingsRow>("Premium", (row) => row.premium),
            sumColumn<TakingsRow>("Charges", (row) => row.charges),
            sumColumn<TakingsRow>("Commission", (row) => row.commission),
            sumColumn<TakingsRow>("Fees", (row) => row.lot_fees),
            sumColumn<TakingsRow>("Insurance", (row) => row.insurance),
            sumColumn<TakingsRow>("Income", (row) => row.income),
          ]}
        />
        <CutShort report={report} />
      </Card>
    </>
  );
}

export function Payments({ period }: { period: Period }) {
  return <MoneyMoved name="payments" period={period} title="Money received" party="From" />;
}

export function Payouts({ period }: { period: Period }) {
  return <MoneyMoved name="payouts" period={period} title="Money paid to sellers, and refunds" party="To" />;
}

function MoneyMoved({ name, period, title, party }: { name: string; period: Period; title: string; party: string }) {
  const { data: report, error } = useReport<MoneyRow>(name, period);
  const methods = [...new Set(report?.totals.map(({ method }) => method))];
  const options = methods.map((value) => ({
    value,
    label: capitalised(value),
    test: ({ method }: MoneyRow) => method === value,
  }));
  return (
    <>
      <Totals report={report} figures={({ method, amount }) => [[capitalised(method), amount]]} />
      <Card id={name} title={title} note="A reversal takes an entry back, so it is subtracted." flush>
        <DataTable
          label={title}
          noun="entry"
          plural="entries"
          rows={report?.items}
          error={error}
          rowKey={({ place }) => place}
          search={(row) => [row.name, row.client, row.document, row.reference, exact(row.currency, row.amount)]}
          filters={[{ name: "method", label: "Method", options }]}
          empty="There was none in this period."
          columns={[
            { heading: party, sort: ({ name }) => name, cell: (row) => <CounterLink row={row} /> },
            {
              heading: "Date",
              sort: ({ date }) => date,
              cell: ({ date, kind }) => <TwoLines main={dateInWords(date)} note={kind === "reversal" && "Reversal"} />,
            },
            {
              heading: "Method",
              sort: ({ method }) => method,
              cell: ({ method, document, reference }) => (
                <TwoLines main={capitalised(method)} note={[document, reference].filter(Boolean).join(" · ")} />
              ),
            },
            sumColumn<MoneyRow>("Amount", (row) => row.amount),
          ]}
        />
        <CutShort report={report} />
      </Card>
    </>
  );
}

export function Tax({ period }: { period: Period }) {
  const { data: report, error } = useReport<TaxRow>("tax", period);
  return (
    <>
      <Totals report={report} figures={({ tax }) => [["Tax", tax]]} />
      <Card id="tax" title="By scheme and rate" note="As invoiced and settled." flush>
        <DataTable
          label="Tax"
          noun="rate"
          rows={report?.items}
          error={error}
          rowKey={({ place }) => place}
          empty="No tax was charged in this period."
          columns={[
            {
              heading: "On",
              cell: ({ scheme, charged_to }) => (
                <TwoLines main={TAXED[scheme] ?? inWords(scheme)} note={`Paid by ${charged_to}`} />
              ),
            },
            { heading: "Rate", align: "right", cell: ({ percent }) => `${percent}%` },
            { heading: "Net", align: "right", cell: ({ currency, net }) => exact(currency, net) },
            { heading: "Tax", align: "right", cell: ({ currency, tax }) => exact(currency, tax) },
          ]}
        />
      </Card>
    </>
  );
}

export function Royalties({ period }: { period: Period }) {
  const { data: report, error } = useReport<RoyaltyRow>("royalties", period);
  const titleOf = useSaleTitles();
  return (
    <>
      <Totals report={report} figures={({ royalty }) => [["Royalties", royalty]]} />
      <Card id="royalties" title="By lot" note="Billed to buyers, and owed to artists." flush>
        <DataTable
          label="Royalties"
          noun="lot"
          rows={report?.items}
          error={error}
          rowKey={({ place }) => place}
          search={({ lot, title, sale, document }) => [`lot ${lot}`, title, titleOf(sale), document]}
          empty="No royalty was billed in this period."
          columns={[
            {
              heading: "Lot",
              cell: ({ sale, lot, title }) => (
                <TwoLines main={<Link to={to.lot(sale, lot)}>{`${lot}. ${title ?? ""}`}</Link>} note={titleOf(sale)} />
              ),
            },
            {
              heading: "Billed",
              sort: ({ date }) => date,
              cell: ({ date, document }) => <TwoLines main={dateInWords(date)} note={document} />,
            },
            sumColumn<RoyaltyRow>("Royalty", (row) => row.royalty),
          ]}
        />
        <CutShort report={report} />
      </Card>
    </>
  );
}

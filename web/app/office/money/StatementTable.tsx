import { exact } from "../../../pages/shared/money.js";
import type { OwnStatement } from "../../api/schema";
import { DataTable, Link, TwoLines, to, When } from "../../ui";
import { DocumentButton } from "./documents";
import { useSaleTitles } from "./sale";

export function StatementTable({ statements }: { statements: OwnStatement[] }) {
  const titleOf = useSaleTitles();
  return (
    <DataTable
      label="Statements"
      noun="statement"
      prefix="statements"
      pageSize={10}
      rows={statements}
      rowKey={({ number, sale, issued_at }) => number ?? `${sale} ${issued_at}`}
      columns={[
        {
          heading: "Statement",
          sort: ({ number }) => number,
          cell: ({ number }) => (number ? <DocumentButton number={number} /> : "Being printed"),
        },
        { heading: "Issued", sort: ({ issued_at }) => issued_at, cell: ({ issued_at }) => <When time={issued_at} /> },
        { heading: "Sale", cell: ({ sale }) => <Link to={to.sellers(sale)}>{titleOf(sale)}</Link> },
        {
          heading: "Amount",
          align: "right",
          cell: ({ currency, due }) => <SellersSum currency={currency} due={due} />,
        },
      ]}
    />
  );
}

/** What a statement comes to. Fees on unsold lots can leave the seller in debt. */
export function SellersSum({ currency, due }: { currency: string; due: number }) {
  return <TwoLines main={exact(currency, Math.abs(due))} note={due < 0 ? "charged to them" : "credited to them"} />;
}

// The accountant's view: the reports and the journal for a period, across sales.

import type { ComponentType } from "react";
import { download, useSession } from "../../../api";
import {
  DateField,
  Menu,
  Notice,
  Page,
  SelectField,
  setParams,
  Tabs,
  useSearchParams,
  type ViewProps,
  withQuery,
} from "../../../ui";
import { today } from "../paymentFields";
import { Payments, Payouts, Royalties, Takings, Tax } from "./periodReports";
import { CsvButton, type Period } from "./report";

const REPORTS: { name: string; label: string; View: ComponentType<{ period: Period }> }[] = [
  { name: "takings", label: "Takings", View: Takings },
  { name: "payments", label: "Payments", View: Payments },
  { name: "payouts", label: "Payouts", View: Payouts },
  { name: "tax", label: "Tax", View: Tax },
  { name: "royalties", label: "Royalties", View: Royalties },
];

export function AccountsPage({ params }: ViewProps) {
  const { timeZone } = useSession();
  const query = useSearchParams();
  const usual = usualPeriods(today(timeZone));
  const period = { from: query.get("from") || usual["This year"].from, to: query.get("to") || usual["This year"].to };
  const { name, View } = REPORTS.find((report) => report.name === params.report) ?? REPORTS[0];
  const tabs = REPORTS.map((report, place) => ({
    label: report.label,
    to: withQuery(`/office/money/accounts${place ? `/${report.name}` : ""}`, period),
  }));
  const saveJournal = (ending: string) =>
    download(withQuery(`/journal.${ending}`, period), `journal-${period.from}-${period.to}.${ending}`);
  return (
    <Page
      title="Accounts"
      subtitle="Both days of the period are included. Rehearsals are left out."
      tabs={<Tabs label="Reports" tabs={tabs} />}
      actions={
        <>
          <CsvButton name={name} period={period} />
          <Menu
            label="Journal"
            items={[
              { label: "Journal, CSV", onSelect: () => saveJournal("csv") },
              { label: "Journal for hledger", onSelect: () => saveJournal("ledger") },
            ]}
          />
        </>
      }
    >
      <PeriodFields period={period} usual={usual} />
      {period.from > period.to ? (
        <Notice tone="bad">The period ends before it begins.</Notice>
      ) : (
        <View period={period} />
      )}
    </Page>
  );
}

function PeriodFields({ period, usual }: { period: Period; usual: Record<string, Period> }) {
  const names = Object.keys(usual);
  const current = names.find((name) => usual[name].from === period.from && usual[name].to === period.to);
  const setEnd = (end: keyof Period) => (date: string) => {
    // A date that is half typed is empty.
    if (date) setParams({ ...period, [end]: date, page: undefined }, { replace: true });
  };
  return (
    <div className="period">
      <SelectField
        label="Period"
        value={current ?? ""}
        onChange={(name) => setParams({ ...usual[name], page: undefined })}
        options={names.map((name) => ({ value: name, label: name }))}
        placeholder={current ? undefined : "These dates"}
      />
      <DateField label="From" name="from" value={period.from} onChange={setEnd("from")} max="9999-12-31" />
      <DateField label="To" name="to" value={period.to} onChange={setEnd("to")} max="9999-12-31" />
    </div>
  );
}

function usualPeriods(today: string): Record<string, Period> {
  const year = Number(today.slice(0, 4));
  const month = Number(today.slice(5, 7)) - 1;
  const date = (month: number, day: number) => new Date(Date.UTC(year, month, day)).toISOString().slice(0, 10);
  /** `first` counts from 0 in this year, and is negative in the year before. */
  const months = (first: number, count: number) => ({ from: date(first, 1), to: date(first + count, 0) });
  return {
    Today: { from: today, to: today },
    "This month": months(month, 1),
    "Last month": months(month - 1, 1),
    "Last quarter": months(month - (month % 3) - 3, 3),
    "This year": months(0, 12),
    "Last year": months(-12, 12),
  };
}

// Takes in a bank statement, and shows what each line seems to pay.

import { useMemo, useState } from "react";
import { counted } from "../../../../pages/shared/staff-words.js";
import { useSession } from "../../../api";
import type { Matches } from "../../../api/schema";
import { Button, Card, Fields, FileDrop, Notice, Page, Row, SelectField, TextField, withQuery } from "../../../ui";
import { dryRun, useAnswer } from "../../sales/import/dry-run";
import { FaultList, faultsOf } from "../../sales/import/FaultList";
import { SheetChoices } from "../../sales/import/SheetChoices";
import { SHEET_TYPES, useSheet } from "../../sales/import/useSheet";
import { BankLines } from "./BankLines";

interface Options {
  currency: string;
  dates: string;
  received: string;
}

const DATE_ORDERS = [
  { value: "dmy", label: "Day first" },
  { value: "mdy", label: "Month first" },
];

export function BankPage() {
  const { currency } = useSession();
  const sheet = useSheet("bank_statement");
  const [options, setOptions] = useState<Options>({ currency, dates: "", received: "" });
  const file = sheet.reading?.file;
  const path = withQuery("/bank/matches", { ...options, ...Object.fromEntries(sheet.reading?.query ?? []) });
  const check = useMemo(() => file && (() => dryRun<Matches>(path, file)), [file, path]);
  const answer = useAnswer(check);
  // The lines of an earlier reading must not stay to be ticked.
  const matches = answer.isCurrent ? answer.reply : undefined;
  const faults = answer.isCurrent && answer.error ? faultsOf(answer.error) : [];
  return (
    <Page title="The bank" subtitle="Nothing is entered until you say so, and no line is ever entered twice.">
      <FileDrop
        id="bank-file"
        label={sheet.name ?? "Drop in a bank statement"}
        hint={file ? "Drop in another to replace it" : "CSV or Excel, as the bank exports it"}
        accept={SHEET_TYPES}
        onFiles={([chosen]) => sheet.take(chosen)}
      />
      {file && !answer.isCurrent && <Notice tone="neutral">Checking…</Notice>}
      {faults.length > 0 && <Refusal faults={faults} onDates={(dates) => setOptions({ ...options, dates })} />}
      {matches && <FaultList id="bank-faults" warnings={matches.warnings} />}
      {matches && <BankLines matches={matches} />}
      {file && (
        <Card title="How the file is read">
          <OptionFields options={options} onChange={setOptions} />
          <SheetChoices sheet={sheet} faults={faults} />
        </Card>
      )}
    </Page>
  );
}

function Refusal({ faults, onDates }: { faults: string[]; onDates: (order: string) => void }) {
  const [, example] = /("[^"]*") could be .* --dates/.exec(faults.join("\n")) ?? [];
  if (!example) {
    return (
      <>
        <Notice tone="bad">{counted(faults.length, "fault")}, so nothing was matched.</Notice>
        <FaultList id="bank-faults" faults={faults} />
      </>
    );
  }
  return (
    <Notice tone="warning">
      <p>In a date such as {example}, does this bank put the day or the month first?</p>
      <Row>
        {DATE_ORDERS.map(({ value, label }) => (
          <Button key={value} onClick={() => onDates(value)}>
            {label}
          </Button>
        ))}
      </Row>
    </Notice>
  );
}

/** Typed text counts once the field is left, since each change reads the file again and drops the ticks. */
function OptionFields({ options, onChange }: { options: Options; onChange: (options: Options) => void }) {
  const [currency, setCurrency] = useState(options.currency);
  const [received, setReceived] = useState(options.received);
  const apply = () => onChange({ ...options, currency: currency.trim().toUpperCase(), received: received.trim() });
  return (
    <form
      onSubmit={(event) => event.preventDefault()}
      onBlur={apply}
      onKeyDown={({ key }) => key === "Enter" && apply()}
    >
      <Fields>
        <TextField
          label="The account’s currency"
          name="currency"
          value={currency}
          onChange={setCurrency}
          maxLength={3}
        />
        <SelectField
          label="Dates such as 03/04"
          value={options.dates}
          onChange={(dates) => onChange({ ...options, dates })}
          options={DATE_ORDERS}
          placeholder="As the file shows"
        />
        <TextField
          label="Words for money received"
          name="received"
          value={received}
          onChange={setReceived}
          placeholder="Only if asked, as CR; Booked"
        />
      </Fields>
    </form>
  );
}

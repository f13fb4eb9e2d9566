import { inWords } from "../../pages/shared/staff-words.js";
import type { EntryReply, OwnAccount } from "../api/schema";
import { Card, TwoLines } from "../ui/layout";
import { formatDay } from "../ui/times";
import { Awaited } from "./Awaited";
import { BalanceCard } from "./BalanceCard";
import { useEntries } from "./history";
import { type Column, Records } from "./Records";
import { effectInWords } from "./wording";

const COLUMNS: Column<EntryReply>[] = [
  { heading: phrase("heading-what"), cell: (entry) => <TwoLines main={kindOf(entry)} note={particularsOf(entry)} /> },
  { heading: phrase("heading-when"), cell: ({ at }) => formatDay(at) },
  {
    heading: phrase("heading-amount"),
    isAmount: true,
    cell: ({ kind, currency, amount, reversed }) => {
      const effect = effectInWords(kind, currency, amount);
      return reversed ? <TwoLines main={<s>{effect}</s>} note={phrase("entry-reversed")} /> : effect;
    },
  },
];

export function Payments({ me }: { me: OwnAccount }) {
  const entries = useEntries(me);
  return (
    <>
      <BalanceCard me={me} />
      <Card id="own-account" title={phrase("account-payments")} note={phrase("account-payments-note")} flush>
        <Awaited query={entries}>
          {(rows) => (
            <Records
              label={phrase("account-payments")}
              noun="line"
              rows={rows}
              columns={COLUMNS}
              words={(entry) => [kindOf(entry), particularsOf(entry), formatDay(entry.at)]}
              none={phrase("entries-none")}
            />
          )}
        </Awaited>
      </Card>
    </>
  );
}

function kindOf({ kind }: EntryReply) {
  return phrase("entry-kind", { kind }) || inWords(kind);
}

function particularsOf({ document, method, reference }: EntryReply) {
  return [document, method, reference].filter(Boolean).join(" · ");
}

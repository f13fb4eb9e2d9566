// The lines of a client's account. Words say which way each sum went, so none has a minus sign.

import { exact } from "../../../pages/shared/money.js";
import type { Balance, EntryKind, EntryReply } from "../../api/schema";
import { Button, DataTable, describeBalances, formatDay, Row, TwoLines, When } from "../../ui";
import type { Account } from "./account";
import { ReceiptButton } from "./counter/receipts";
import { DocumentButton } from "./documents";

const ROWS_SHOWN = 10;

const KINDS: Record<EntryKind, string> = {
  invoice: "Invoice",
  credit_note: "Credit note",
  payment: "Payment",
  refund: "Paid out",
  reversal: "Reversal",
  statement: "Seller’s statement",
  transfer: "Moved between joined accounts",
  adjustment: "Old balance cleared",
};

interface EntryTableProps {
  account: Account;
  /** The latest first. */
  entries: EntryReply[];
  /** After the latest. */
  balances: Balance[];
  onReverse?: (entry: EntryReply) => void;
}

export function EntryTable({ account, entries, balances, onReverse }: EntryTableProps) {
  const isLong = entries.length > ROWS_SHOWN;
  const kinds = Object.entries(KINDS).filter(([kind]) => entries.some((entry) => entry.kind === kind));
  const options = kinds.map(([value, label]) => ({ value, label, test: ({ kind }: EntryReply) => kind === value }));
  const words = ({ kind, document, method, reference, at }: EntryReply) => [
    KINDS[kind],
    document,
    method,
    reference,
    formatDay(at),
  ];
  return (
    <DataTable
      label="Account"
      noun="line"
      prefix="entries"
      pageSize={ROWS_SHOWN}
      rows={withBalances(entries, balances)}
      rowKey={({ entry }) => entry}
      search={isLong ? words : undefined}
      filters={isLong ? [{ name: "kind", label: "Kind", options }] : []}
      empty="Nothing has been billed or paid yet."
      columns={[
        { heading: "What", cell: (entry) => <Description entry={entry} /> },
        { heading: "When", cell: ({ at, by_name }) => <TwoLines main={<When time={at} />} note={by_name} /> },
        { heading: "Amount", align: "right", cell: (entry) => <Sum entry={entry} /> },
        {
          heading: "Balance after",
          align: "right",
          hideOnPhone: true,
          cell: ({ currency, balance }) => <span className="quiet">{describeBalances([{ currency, balance }])}</span>,
        },
        {
          heading: "Actions",
          unlabelled: true,
          align: "right",
          cell: (entry) =>
            isMoney(entry) &&
            !entry.reversed && (
              <Row>
                <ReceiptButton account={account} entry={entry} />
                {onReverse && (
                  <Button small onClick={() => onReverse(entry)}>
                    Reverse
                  </Button>
                )}
              </Row>
            ),
        },
      ]}
    />
  );
}

function Description({ entry }: { entry: EntryReply }) {
  const { kind, document, method, reference } = entry;
  const isDocument = document && ["invoice", "credit_note", "statement"].includes(kind);
  const main = (
    <>
      {KINDS[kind]} {isDocument && <DocumentButton number={document} />}
    </>
  );
  return <TwoLines main={main} note={[!isDocument && document, method, reference].filter(Boolean).join(" · ")} />;
}

function Sum({ entry }: { entry: EntryReply }) {
  const sum = exact(entry.currency, Math.abs(entry.amount));
  return entry.reversed ? (
    <TwoLines main={<s>{sum}</s>} note="Reversed" />
  ) : (
    <TwoLines main={sum} note={wayOf(entry)} />
  );
}

function wayOf(entry: EntryReply) {
  const isInTheirFavour = entry.amount < 0;
  if (isMoney(entry)) return isInTheirFavour ? "received from them" : "paid to them";
  return isInTheirFavour ? "credited to them" : "charged to them";
}

function isMoney({ kind }: EntryReply) {
  return kind === "payment" || kind === "refund";
}

/** It works back from the present balances, since the earliest entries may be missing. */
function withBalances(entries: EntryReply[], balances: Balance[]) {
  const running = new Map(balances.map(({ currency, balance }) => [currency, balance]));
  return entries.map((entry) => {
    const balance = running.get(entry.currency) ?? 0;
    running.set(entry.currency, balance - entry.amount);
    return { ...entry, balance };
  });
}

import type { EntryReply } from "../../../api/schema";
import { Button, showWarnings } from "../../../ui";
import { type Account, downloadReceipt } from "../account";
import type { Visit } from "./visit";

export function ReceiptButton({ id, account, entry }: { id?: string; account: Account; entry: EntryReply }) {
  return (
    <Button id={id} small onClick={() => downloadReceipt(account, entry)}>
      {entry.kind === "payment" ? "Receipt" : "Remittance advice"}
    </Button>
  );
}

/** `entries` are those in the reply to a payment or a refund. */
export function tellOfMoney({ account, buyer, tell }: Visit, done: string, [entry]: EntryReply[]) {
  // A form that was put aside without an answer keeps its id, so what looks like a second payment may be the first.
  const isRepeat = buyer.entries.some((earlier) => earlier.entry === entry?.entry);
  const words = isRepeat ? "This was already in their account." : done;
  tell(words, entry && <ReceiptButton id="receipt" account={account} entry={entry} />);
  if (isRepeat) showWarnings(words, ["Nothing more was entered. If the money has moved twice, enter it again."]);
}

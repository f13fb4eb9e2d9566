// Taking lots out of a sale: removed from a draft, and withdrawn once it is open.

import { act } from "../../../api";
import { Button, confirm, FormDialog, forEachRow, TextField, toast, useCloseDialog, useForm } from "../../../ui";
import { numbersOf, readRanges } from "../ranges";
import { type Lot, lotPath, type OfSale, type Sale, salePath } from "../sale";
import { LotsNamed, subjectOf } from "./LotsNamed";

/** An action's body is small. */
const REMOVED_AT_ONCE = 1000;

export function askToRemove(sale: Sale, lots: Lot[], onRemoved?: () => void) {
  const remaining = numbersOf(lots);
  confirm({
    title: `Remove ${subjectOf(lots)}`,
    label: "Remove",
    danger: true,
    body: (
      <>
        <LotsNamed lots={lots} />
        <p>
          A lot that came from stock goes back there. Any other loses its text and photographs. This cannot be undone.
        </p>
      </>
    ),
    work: async () => {
      while (remaining.length) {
        await act(salePath(sale), { action: "remove", lots: remaining.slice(0, REMOVED_AT_ONCE) });
        remaining.splice(0, REMOVED_AT_ONCE);
      }
      onRemoved?.();
      toast(`Removed ${subjectOf(lots)}.`);
    },
  });
}

export function RemoveByNumberDialog({ sale, lots }: OfSale & { lots: Lot[] }) {
  const close = useCloseDialog();
  const form = useForm({
    draft: `remove-lots:${sale.id}`,
    initial: { lots: "" },
    onSubmit: (typed) => {
      const named = new Set(readRanges(typed.lots, numbersOf(lots)));
      askToRemove(
        sale,
        lots.filter(({ lot }) => named.has(lot)),
      );
    },
  });
  const removeAll = () => {
    close();
    askToRemove(sale, lots);
  };
  return (
    <FormDialog
      form={form}
      title="Remove lots"
      submit="Review"
      extra={<Button onClick={removeAll}>Remove every lot</Button>}
    >
      <TextField label="Lots" placeholder="5, 7A, 10 to 20" {...form.field("lots")} required />
    </FormDialog>
  );
}

/** A lot that has had a bid since it was shown is refused, so that staff see the bid first. */
export function askToWithdraw(sale: Sale, lots: Lot[], onWithdrawn?: () => void) {
  const bidOn = lots.filter(({ bids, entered }) => bids || entered?.length);
  confirm({
    title: `Withdraw ${subjectOf(lots)}`,
    label: "Withdraw",
    danger: true,
    body: (
      <>
        <LotsNamed lots={lots} />
        <p>
          A withdrawn lot takes no more bids, and cannot be offered in this sale again.
          {bidOn.length > 0 && ` There are bids on ${subjectOf(bidOn)}.`}
        </p>
      </>
    ),
    work: async (send) => {
      const withdraw = ({ lot, seq }: Lot) => send<Lot>(lotPath(sale, lot), { action: "withdraw", if_seq: seq });
      if (lots.length === 1) toast(`Lot ${lots[0].lot} is withdrawn.`, (await withdraw(lots[0])).warnings);
      else await forEachRow(lots, withdraw, { done: "Withdrew", noun: "lot", nameOf: ({ lot }) => `Lot ${lot}` });
      onWithdrawn?.();
    },
  });
}

// After a restore: records what the bank has paid already, and then lets the sale pay out.

import { exact } from "../../../../pages/shared/money.js";
import { get } from "../../../api";
import type { RecoveryReply, SaleReply, SellerReply } from "../../../api/schema";
import { CheckboxField, FormDialog, MoneyField, openDialog, toast, useForm } from "../../../ui";
import { accountPath } from "../account";

export async function askToCheckAgainstBank(sale: SaleReply, owed: SellerReply[]) {
  const { to_do } = await get<RecoveryReply>("/recovery");
  if (to_do.some(({ task }) => task === "payments")) {
    throw new Error("First enter again the payments that the restore lost, and press Done beside that task.");
  }
  openDialog(<BankCheckDialog sale={sale} owed={owed} />);
}

function BankCheckDialog({ sale, owed }: { sale: SaleReply; owed: SellerReply[] }) {
  const { currency } = sale;
  const form = useForm({
    draft: `bank-check:${sale.id}`,
    initial: { paid: {} as Record<string, number | null>, checked: false },
    onSubmit: async ({ paid, checked }, send) => {
      // Otherwise a stray Enter would say that nobody has been paid.
      if (!checked) throw new Error("Look for each seller in the bank’s statement, and then tick the box.");
      for (const { seller, client } of owed) {
        const refund = { action: "refund", currency, amount: paid[seller], method: "bank transfer", sale: sale.id };
        if (client && refund.amount) await send(accountPath({ client }), refund);
      }
      await send("/recovery", { action: "confirm_payouts", sale: sale.id });
      toast("The sale is checked, and can pay out.");
    },
  });
  const { paid } = form.values;
  return (
    <FormDialog form={form} title="Check against the bank" submit="Allow payouts">
      <p>
        The house’s data has been restored, so Gavel may have forgotten payouts. Look for each of these sellers in the
        bank’s statement, and enter what they have been paid from this sale that Gavel does not show.
      </p>
      {owed.map(({ seller, name, to_pay }, place) => (
        <MoneyField
          key={seller}
          name={`paid-${place}`}
          label={`${name}, who is due ${exact(currency, to_pay)}`}
          currency={currency}
          placeholder="Nothing"
          value={paid[seller] ?? null}
          onChange={(amount) => form.set({ paid: { ...paid, [seller]: amount } })}
        />
      ))}
      <CheckboxField label="I have looked for each of them in the bank’s statement" {...form.field("checked")} />
    </FormDialog>
  );
}

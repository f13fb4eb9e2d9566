import { exact } from "../../../../pages/shared/money.js";
import { counted } from "../../../../pages/shared/staff-words.js";
import type { SaleReply, SellerReply, Settled, SettlementReply } from "../../../api/schema";
import { CheckboxField, FormDialog, openDialog, toast, useForm, Warnings } from "../../../ui";
import { salePath, WHOLE_SALE } from "../sale";
import { askToCheckAgainstBank } from "./BankCheckDialog";
import { awaitsStatement, totalToPay } from "./settlement";

export async function askToPayOut(sale: SaleReply, { sellers, after_restore }: SettlementReply) {
  const owed = sellers.filter(({ to_pay }) => to_pay > 0);
  if (!owed.length) throw new Error("No seller has a statement that is unpaid. Settle first.");
  if (!after_restore) return openDialog(<PayoutDialog sale={sale} owed={owed} />);
  if (sellers.some(awaitsStatement)) {
    throw new Error("Settle first, so that the check against the bank covers all that the sellers are due.");
  }
  await askToCheckAgainstBank(sale, owed);
}

function PayoutDialog({ sale, owed }: { sale: SaleReply; owed: SellerReply[] }) {
  const payable = owed.filter(({ payout_waits }) => !payout_waits);
  const leftOut = owed.filter(({ payout_waits }) => payout_waits);
  const form = useForm({
    draft: null,
    initial: { hold: [] as string[] },
    onSubmit: async ({ hold }, send) => {
      if (hold.length && hold.length === payable.length) throw new Error("Tick at least one seller to pay.");
      const run = { action: "pay_out", hold: hold.length ? hold : undefined };
      const { payouts, warnings } = await send<Settled>(salePath(sale.id), run, WHOLE_SALE);
      const isAsShown = warnings.length === leftOut.length + hold.length;
      toast(`${counted(payouts, "payout")} recorded.`, isAsShown ? [] : warnings);
    },
  });
  const { hold } = form.values;
  const paid = payable.filter(({ client }) => !client || !hold.includes(client));
  const setPaid = (client: string, isPaid: boolean) =>
    form.set({ hold: isPaid ? hold.filter((held) => held !== client) : [...hold, client] });
  return (
    <FormDialog form={form} title={`Pay the sellers of ${sale.title}`} submit="Record payouts">
      {/* With the focus on a tick, a stray Enter would send the form. */}
      <p className="focus-rest" role="status" tabIndex={-1} data-autofocus>
        This records <strong>{totalToPay(paid, sale.currency)}</strong> as paid to {counted(paid.length, "seller")} by
        bank transfer. It sends no money: give the bank the file that then appears under Payouts.
      </p>
      {payable.length > 0 && (
        <fieldset className="tick-list">
          <legend>Untick a seller to hold them back for a later run</legend>
          {payable.map((seller) => (
            <CheckboxField
              key={seller.seller}
              label={`${seller.name}, ${exact(sale.currency, seller.to_pay)}`}
              value={paid.includes(seller)}
              disabled={!seller.client}
              onChange={(isPaid) => seller.client && setPaid(seller.client, isPaid)}
            />
          ))}
        </fieldset>
      )}
      <Warnings warnings={leftOut.map(({ name, payout_waits }) => `${name} is left out, because ${payout_waits}.`)} />
    </FormDialog>
  );
}

import { exact } from "../../../../pages/shared/money.js";
import type { AccountReply } from "../../../api/schema";
import { Fields, FormDialog, Notice, SelectField, useForm } from "../../../ui";
import { accountPath } from "../account";
import { AmountField, MethodField } from "../paymentFields";
import { tellOfMoney } from "./receipts";
import type { Visit } from "./visit";

export function RefundDialog({ visit }: { visit: Visit }) {
  const { account, buyer } = visit;
  const owedIn = (currency: string) => buyer.refundable.find((owed) => owed.currency === currency)?.balance ?? null;
  const [{ currency: first }] = buyer.refundable;
  const form = useForm({
    draft: `refund:${accountPath(account)}`,
    initial: { currency: first, amount: owedIn(first), method: "" },
    onSubmit: async (refund, send) => {
      const { entries } = await send<AccountReply>(accountPath(account), { action: "refund", ...refund });
      tellOfMoney(visit, `Paid out ${exact(refund.currency, refund.amount ?? 0)}, ${refund.method}.`, entries);
    },
  });
  return (
    <FormDialog form={form} title={`A refund to ${buyer.name}`} submit="Enter the refund">
      <p>This records money that you pay out. It sends none.</p>
      {buyer.held.length > 0 && (
        <Notice tone="warning">They have an old balance, which may have been paid out already.</Notice>
      )}
      <Fields>
        <SelectField
          label="The house owes them"
          {...form.field("currency")}
          onChange={(currency) => form.set({ currency, amount: owedIn(currency) })}
          options={buyer.refundable.map(({ currency, balance }) => ({
            value: currency,
            label: exact(currency, balance),
          }))}
          wide
        />
        <AmountField {...form.field("amount")} currency={form.values.currency} />
        <MethodField {...form.field("method")} />
      </Fields>
    </FormDialog>
  );
}

import { exact } from "../../../../pages/shared/money.js";
import { useSession } from "../../../api";
import type { AccountReply, Counter } from "../../../api/schema";
import { Fields, FormDialog, SelectField, showWarnings, TextField, useForm } from "../../../ui";
import { accountPath } from "../account";
import { IdentityWarnings, unseenWarnings } from "../IdentityWarnings";
import { AmountField, MethodField, PaymentDateField, paidAt, today } from "../paymentFields";
import { tellOfMoney } from "./receipts";
import type { Visit } from "./visit";

/** What a payment can go towards. */
interface Purpose {
  value: string;
  label: string;
  currency: string;
  owed: number;
  invoice?: string;
}

export function PaymentDialog({ visit, invoice }: { visit: Visit; invoice?: string }) {
  const { account, buyer } = visit;
  const session = useSession();
  const purposes = purposesOf(buyer, session.currency);
  const suggested = purposes.find((purpose) => purpose.invoice === invoice) ?? purposes[0];
  const purposeOf = (value: string) => purposes.find((purpose) => purpose.value === value);
  const form = useForm({
    draft: `payment:${accountPath(account)}:${invoice ?? ""}`,
    initial: {
      purpose: suggested.value,
      amount: suggested.owed || null,
      method: "",
      reference: "",
      day: today(session.timeZone),
    },
    onSubmit: async ({ purpose, amount, method, reference, day }, send) => {
      const towards = purposeOf(purpose);
      if (!towards) throw new Error("Choose what the payment goes towards.");
      const { entries, warnings } = await send<AccountReply>(accountPath(account), {
        action: "pay",
        currency: towards.currency,
        invoice: towards.invoice,
        amount,
        method,
        reference: reference.trim() || undefined,
        paid_at: paidAt(day, session.timeZone),
      });
      const done = `Received ${exact(towards.currency, amount ?? 0)}, ${method}.`;
      tellOfMoney(visit, done, entries);
      const unseen = unseenWarnings(buyer, warnings);
      if (unseen.length) showWarnings(done, unseen);
    },
  });
  const { amount, method } = form.values;
  const chosen = purposeOf(form.values.purpose);
  const { currency } = chosen ?? suggested;
  return (
    <FormDialog form={form} title={`A payment from ${buyer.name}`} submit="Enter the payment">
      <IdentityWarnings buyer={buyer} payment={{ currency, amount, method }} />
      <Fields>
        <SelectField
          label="Towards"
          {...form.field("purpose")}
          onChange={(purpose) => form.set({ purpose, amount: purposeOf(purpose)?.owed || null })}
          options={purposes}
          placeholder={chosen ? undefined : "Choose…"}
          required
          wide
        />
        <AmountField {...form.field("amount")} currency={currency} />
        <MethodField {...form.field("method")} />
        <TextField label="Reference" {...form.field("reference")} placeholder="If there is one" maxLength={200} />
        <PaymentDateField {...form.field("day")} zone={session.timeZone} />
      </Fields>
      <p className="remainder" role="status">
        {chosen && remainderOf(chosen, amount)}
      </p>
    </FormDialog>
  );
}

function purposesOf({ unpaid, sales, balances }: Counter, usualCurrency: string): Purpose[] {
  const currencies = new Set([...[...unpaid, ...sales, ...balances].map(({ currency }) => currency), usualCurrency]);
  const wholeAccounts = [...currencies].map((currency) => {
    const debts = unpaid.filter((debt) => debt.currency === currency && !debt.held);
    const owed = debts.reduce((sum, debt) => sum + debt.outstanding, 0);
    const label = owed ? `All ${exact(currency, owed)}, oldest first` : `A deposit in ${currency}`;
    return { value: currency, label, currency, owed };
  });
  const invoices = unpaid.flatMap(({ document: invoice, sale, currency, outstanding: owed }) =>
    invoice && sale ? [{ value: invoice, label: `${invoice}: ${exact(currency, owed)}`, currency, owed, invoice }] : [],
  );
  return [...wholeAccounts, ...invoices];
}

function remainderOf({ currency, owed }: Purpose, amount: number | null) {
  const left = owed - (amount ?? owed);
  if (left > 0) return `That leaves ${exact(currency, left)} to pay.`;
  if (left < 0 && owed) return `That is ${exact(currency, -left)} too much, which stays on their account.`;
  return "";
}

import { exact } from "../../../../pages/shared/money.js";
import { act, downloadDocument, useSession } from "../../../api";
import type { AccountReply, Counter, InvoiceReply, SaleReply } from "../../../api/schema";
import { Button, confirm, Fields, FormDialog, Menu, openDialog, Row, to, toast, useForm } from "../../../ui";
import { type Account, accountIn, accountPath, readCounter } from "../account";
import { askToDefault } from "../counter/DefaulterDialog";
import { IdentityWarnings, unseenWarnings } from "../IdentityWarnings";
import { MethodField, PaymentDateField, paidAt, today } from "../paymentFields";
import { salePath } from "../sale";
import { type Paper, stands } from "./papers";

/** `compact` suits the end of a row. */
export function PaperActions({ sale, paper, compact }: { sale: SaleReply; paper: Paper; compact?: boolean }) {
  const { can } = useSession();
  const { invoice, stage } = paper;
  if (stage === "set_aside" && can("change")) {
    const retry = async () => {
      await act(salePath(sale.id), { action: "retry_invoice", number: paper.number });
      toast(`Printing ${paper.number} again.`);
    };
    return (
      <Button small={compact} onClick={retry}>
        Try again
      </Button>
    );
  }
  if (!invoice) return null;

  const { number, client, outstanding, total } = invoice;
  const account = client && stands(invoice) ? accountIn(sale, client) : undefined;
  const markPaid = async (account: Account) => {
    const buyer = await readCounter(account);
    openDialog(<MarkPaidDialog sale={sale} invoice={invoice} account={account} buyer={buyer} />);
  };
  const resend = async () => {
    await resendMail(sale.id, number);
    toast(`${number} will be mailed again.`);
  };
  const ofManager = can("manage") && account;
  return (
    <Row>
      {can("change") && account && outstanding > 0 && (
        <Button
          className="pay"
          small={compact}
          kind={compact ? undefined : "primary"}
          onClick={() => markPaid(account)}
        >
          Mark paid
        </Button>
      )}
      <Menu
        label={compact ? `More for ${number}` : "More"}
        compact={compact}
        items={[
          { label: "Download the PDF", onSelect: () => downloadDocument(number) },
          can("change") && { label: "Resend", onSelect: resend },
          can("change") && stands(invoice) && { label: "Reissue", onSelect: () => askToReissue(sale.id, number) },
          ofManager &&
            outstanding < total && {
              label: "Reverse at the counter",
              to: to.counter(account.client, account.rehearsal),
            },
          ofManager &&
            outstanding > 0 && {
              label: "Treat as a defaulter",
              danger: true,
              onSelect: () => askToDefault(account, sale.id),
            },
        ]}
      />
    </Row>
  );
}

export function resendMail(sale: string, number: string) {
  return act(salePath(sale), { action: "resend_mail", number });
}

function askToReissue(sale: string, number: string) {
  confirm({
    title: `Reissue ${number}`,
    body: "Its lots are credited and billed again, with the buyer’s present details.",
    label: "Reissue",
    work: async (send) => {
      await send(salePath(sale), { action: "reissue", number });
      toast(`${number} is being reissued.`);
    },
  });
}

interface MarkPaidProps {
  sale: SaleReply;
  invoice: InvoiceReply;
  account: Account;
  buyer: Counter;
}

function MarkPaidDialog({ sale, invoice: { number, currency, outstanding }, account, buyer }: MarkPaidProps) {
  const { timeZone } = useSession();
  const zone = sale.time_zone ?? timeZone;
  const form = useForm({
    draft: null,
    initial: { method: "", day: today(zone) },
    onSubmit: async ({ method, day }, send) => {
      const payment = { action: "pay", invoice: number, method, paid_at: paidAt(day, zone) };
      const { entries, warnings } = await send<AccountReply>(accountPath(account), payment);
      // A colleague may have taken a part meanwhile.
      const received = -entries[0].amount;
      const surprises =
        received === outstanding ? [] : [`That is not the ${exact(currency, outstanding)} that you saw.`];
      toast(`${number} is paid, with ${exact(currency, received)}.`, [
        ...surprises,
        ...unseenWarnings(buyer, warnings),
      ]);
    },
  });
  return (
    <FormDialog form={form} title={`${number} is paid in full`} submit="Record the payment">
      <p>
        This enters a payment of {exact(currency, outstanding)} from {buyer.name}. To take a part, choose the buyer’s
        name in the list.
      </p>
      <IdentityWarnings buyer={buyer} payment={{ currency, amount: outstanding, method: form.values.method }} />
      <Fields>
        <MethodField {...form.field("method")} />
        <PaymentDateField {...form.field("day")} zone={zone} />
      </Fields>
    </FormDialog>
  );
}

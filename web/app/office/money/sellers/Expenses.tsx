// Costs that the house passes on to a seller, such as carriage or restoration.

import { exact } from "../../../../pages/shared/money.js";
import { useSession } from "../../../api";
import type { SaleReply, SellerReply } from "../../../api/schema";
import {
  Badge,
  Button,
  Card,
  confirm,
  DataTable,
  Fields,
  FormDialog,
  MoneyField,
  PercentField,
  TextField,
  TwoLines,
  toast,
  useForm,
} from "../../../ui";
import { accountPath } from "../account";

type Expense = SellerReply["expenses"][number] & { client: string; name: string };

export function Expenses({ sale, sellers }: { sale: SaleReply; sellers: SellerReply[] }) {
  const { can, house } = useSession();
  const expenses = sellers.flatMap(({ client, name, expenses }) =>
    client ? expenses.map((expense): Expense => ({ ...expense, client, name })) : [],
  );
  if (!expenses.length) return null;
  return (
    <Card id="expenses" title="Expenses" note="Each is charged to its seller on their next statement." flush>
      <DataTable
        label="Expenses"
        noun="expense"
        prefix="expenses"
        pageSize={10}
        rows={expenses}
        rowKey={({ client, expense }) => `${client} ${expense}`}
        columns={[
          { heading: "What for", sort: ({ description }) => description, cell: ({ description }) => description },
          { heading: "Seller", sort: ({ name }) => name, cell: ({ name }) => name },
          {
            heading: "Status",
            cell: ({ settled }) => (settled ? <Badge tone="good">On a statement</Badge> : <Badge>To settle</Badge>),
          },
          {
            heading: "Amount",
            align: "right",
            cell: ({ amount, tax_percent }) => (
              <TwoLines
                main={exact(sale.currency, amount)}
                note={Number(tax_percent) > 0 && `plus ${tax_percent}% ${house.tax_name || "tax"}`}
              />
            ),
          },
          can("change") && {
            heading: "Actions",
            unlabelled: true,
            align: "right",
            cell: (expense) => (
              <Button small onClick={() => askToCancel(expense, sale.currency)}>
                Take it off
              </Button>
            ),
          },
        ]}
      />
    </Card>
  );
}

export function ExpenseDialog({ sale, client, name }: { sale: SaleReply; client: string; name: string }) {
  const { house } = useSession();
  const form = useForm({
    draft: `expense:${sale.id}:${client}`,
    initial: { description: "", amount: null as number | null, tax_percent: sale.seller_charges?.tax_percent ?? "" },
    onSubmit: async ({ description, amount, tax_percent }, send) => {
      await send(accountPath({ client }), {
        action: "expense",
        sale: sale.id,
        description: description.trim(),
        amount,
        tax_percent: tax_percent || "0",
      });
      toast(`The expense will be on the next statement of ${name}.`);
    },
  });
  return (
    <FormDialog form={form} title={`An expense for ${name}`} submit="Add the expense">
      <p>It is taken from what they get for {sale.title}.</p>
      <Fields>
        <TextField
          label="What for"
          {...form.field("description")}
          placeholder="Carriage"
          maxLength={300}
          required
          wide
        />
        <MoneyField label="Amount before tax" {...form.field("amount")} currency={sale.currency} required />
        <PercentField label={house.tax_name || "Tax"} {...form.field("tax_percent")} />
      </Fields>
    </FormDialog>
  );
}

function askToCancel({ client, name, expense, description, amount, settled }: Expense, currency: string) {
  const effect = settled ? "is given back on their next statement" : "will not be charged";
  confirm({
    title: `Take an expense off ${name}`,
    body: `${description}, ${exact(currency, amount)}, ${effect}.`,
    label: "Take it off",
    work: async (send) => {
      await send(accountPath({ client }), { action: "cancel_expense", expense });
      toast("The expense is taken off.");
    },
  });
}

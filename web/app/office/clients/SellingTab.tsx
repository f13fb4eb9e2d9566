// A client's terms as a seller, and where they are paid.

import { exact } from "../../../pages/shared/money.js";
import { useSession } from "../../api";
import type { ClientReply } from "../../api/schema";
import { Card, Columns, Facts, Fields, Form, MoneyField, PercentField, TextField, useForm } from "../../ui";
import { CommissionFields, readCommission, typedCommission } from "../sales/terms/commission";
import { commissionOf } from "../sales/terms/rates";
import { amendClient } from "./amend";
import { BankDetails } from "./BankDetails";

const AS_THE_SALE = "The sale’s";

export function SellingTab({ client }: { client: ClientReply }) {
  const { can } = useSession();
  return (
    <Columns>
      <Card id="as-seller" title="Terms" note="Their own rates replace each sale’s, for lots that are not yet settled.">
        {can("change") ? <RatesForm client={client} /> : <RateFacts client={client} />}
      </Card>
      <BankDetails client={client} />
    </Columns>
  );
}

function RatesForm({ client }: { client: ClientReply }) {
  const { currency } = useSession();
  const form = useForm({
    draft: `seller:${client.id}`,
    initial: {
      commission: typedCommission(client),
      insurance_percent: client.insurance_percent ?? "",
      lot_fee: client.lot_fee ?? null,
      seller_code: client.seller_code ?? "",
    },
    onSubmit: ({ commission, insurance_percent, lot_fee, seller_code }): Promise<void> => {
      const rates = { ...readCommission(commission), insurance_percent: insurance_percent || null, lot_fee };
      const code = "seller_code" in form.edits ? { seller_code: seller_code.trim() || null } : {};
      return amendClient({ id: client.id, ...rates, ...code }, "Saved.");
    },
  });
  return (
    <Form form={form} submit="Save" submitId="save-rates">
      <Fields>
        <CommissionFields
          label="Commission"
          currency={currency}
          hint="Leave it empty to use each sale’s."
          {...form.field("commission")}
        />
        <PercentField label="Insurance" {...form.field("insurance_percent")} placeholder={AS_THE_SALE} />
        <MoneyField label="Fee for each lot" {...form.field("lot_fee")} currency={currency} placeholder={AS_THE_SALE} />
        <TextField label="Seller’s code" {...form.field("seller_code")} hint="How a spreadsheet of lots names them" />
      </Fields>
    </Form>
  );
}

function RateFacts({ client }: { client: ClientReply }) {
  const { currency } = useSession();
  const { insurance_percent, lot_fee, seller_code } = client;
  return (
    <Facts
      facts={[
        ["Commission", commissionOf(client, currency) || AS_THE_SALE],
        ["Insurance", insurance_percent ? `${insurance_percent}%` : AS_THE_SALE],
        ["Fee for each lot", typeof lot_fee === "number" ? exact(currency, lot_fee) : AS_THE_SALE],
        ["Seller’s code", seller_code],
      ]}
    />
  );
}

import { exact } from "../../../../pages/shared/money.js";
import { explain, useSession } from "../../../api";
import type { CounterSale } from "../../../api/schema";
import {
  CheckboxField,
  Fields,
  FormDialog,
  MoneyField,
  PercentField,
  SelectField,
  showWarnings,
  TextField,
  useForm,
} from "../../../ui";
import { accountPath } from "../account";
import { salePath } from "../sale";
import type { Visit } from "./visit";

const KINDS = [
  { value: "charge", label: "A charge" },
  { value: "discount", label: "A discount" },
];

export function ChargeDialog({ visit: { account, buyer, tell } }: { visit: Visit }) {
  const { house } = useSession();
  const places = buyer.sales.filter(({ archived }) => !archived);
  const placeOf = (key: string) => places.find((place) => keyOf(place) === key);
  const form = useForm({
    draft: `charge:${accountPath(account)}`,
    initial: {
      place: keyOf(places[0]),
      kind: "charge",
      description: "",
      amount: null as number | null,
      tax_percent: "",
      bill: true,
    },
    onSubmit: async ({ kind, description, amount, tax_percent, bill, ...typed }, send) => {
      const place = placeOf(typed.place);
      if (!place) throw new Error("Choose the sale.");
      const { sale, paddle, currency } = place;
      const sum = amount ?? 0;
      await send(salePath(sale), {
        action: "charge",
        paddle,
        description: description.trim(),
        amount: kind === "discount" ? -sum : sum,
        tax_percent: tax_percent || undefined,
      });
      const added = `A ${kind} of ${exact(currency, sum)} is added`;
      // The charge stands even if billing fails, so the dialog must close and not invite a second one.
      const fault = bill && (await send(salePath(sale), { action: "invoice", paddle }).then(() => "", explain));
      tell(bill && !fault ? `${added} and billed.` : `${added}. It waits under “Not yet billed”.`);
      if (fault) showWarnings(`${added}, but not billed.`, [fault]);
    },
  });
  const { currency } = placeOf(form.values.place) ?? places[0];
  return (
    <FormDialog form={form} title={`A charge or discount for ${buyer.name}`} submit="Add it">
      <Fields>
        <SelectField
          label="Sale"
          {...form.field("place")}
          options={places.map((place) => ({ value: keyOf(place), label: `${place.title}, paddle ${place.paddle}` }))}
          wide
        />
        <SelectField label="Kind" {...form.field("kind")} options={KINDS} />
        <TextField
          label="What for"
          {...form.field("description")}
          placeholder="Shipping"
          maxLength={300}
          required
          autoFocus
        />
        <MoneyField label="Amount before tax" {...form.field("amount")} currency={currency} required />
        {!buyer.tax_exempt && (
          <PercentField label={house.tax_name || "Tax"} {...form.field("tax_percent")} placeholder="None" />
        )}
        <CheckboxField label="Bill it now, with anything else that waits in that sale" {...form.field("bill")} />
      </Fields>
    </FormDialog>
  );
}

export function keyOf({ sale, paddle }: CounterSale) {
  return `${sale} ${paddle}`;
}

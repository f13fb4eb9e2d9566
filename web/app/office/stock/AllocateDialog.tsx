// Making items the lots of a sale.

import { useList } from "../../api";
import type { ItemsChanged, SaleReply } from "../../api/schema";
import {
  ButtonLink,
  CheckboxField,
  Fields,
  FormDialog,
  Link,
  Notice,
  NumberField,
  SelectField,
  showWarnings,
  to,
  useForm,
  useSearchParams,
} from "../../ui";
import { saleOptions, WHOLE_SALE } from "../money/sale";
import type { TellOutcome } from "../money/useOutcome";
import { type Choice, ChosenItems, nameOf } from "./choice";
import { numbersOf } from "./items";

/** `?for=SALE` in the address suggests that sale. */
export function AllocateDialog({ choice, tell }: { choice: Choice; tell: TellOutcome }) {
  const { items } = choice;
  // The page behind may have read the list before a colleague made the sale.
  const { data: allSales } = useList<SaleReply>("/sales", { poll: true });
  const sales = allSales?.filter(({ state, rehearsal }) => state !== "ended" && !rehearsal);
  const wanted = useSearchParams().get("for");
  const suggested = sales?.find(({ id }) => id === wanted || sales.length === 1);
  const form = useForm({
    draft: null,
    initial: { sale: suggested?.id ?? "", lower: null as number | null, as_one_lot: false },
    onSubmit: async ({ sale, lower, as_one_lot }, send) => {
      const estimate_percent = lower ? String(100 - lower) : undefined;
      const allocation = { action: "allocate", items: numbersOf(items), sale, as_one_lot, estimate_percent };
      const reply = await send<ItemsChanged>("/items", allocation, WHOLE_SALE);
      const done = `Put ${nameOf(choice)} into ${reply.items[0].sale_title ?? sale}.`;
      tell(
        done,
        <ButtonLink small to={to.sale(sale, "catalogue")}>
          See its catalogue
        </ButtonLink>,
      );
      if (reply.warnings.length) showWarnings(done, reply.warnings);
    },
  });
  const chosen = sales?.find(({ id }) => id === form.values.sale);
  const mayShareLot = items.length > 1 && items.every(({ seller }) => seller === items[0].seller);
  return (
    <FormDialog form={form} title={`Put ${nameOf(choice)} into a sale`} submit="Put into the sale">
      {sales?.length === 0 && (
        <Notice tone="warning">
          No sale can take stock now. <Link to="/office/new-sale">Create a sale</Link> first.
        </Notice>
      )}
      <Fields>
        <SelectField
          label="Sale"
          {...form.field("sale")}
          options={saleOptions(sales ?? [])}
          placeholder="Choose…"
          hint={
            chosen &&
            (chosen.state === "draft"
              ? "A draft: number its lots last."
              : "It is open, so the lots are public at once.")
          }
          required
          wide
        />
        {items.some(({ times_unsold }) => times_unsold > 0) && (
          <NumberField
            label="Lower the estimates and reserves by, %"
            {...form.field("lower")}
            min={1}
            max={99}
            placeholder="Keep them"
            hint="For goods that did not sell. It applies to every item below."
            wide
          />
        )}
        {mayShareLot && <CheckboxField label="Offer them together, as one lot" {...form.field("as_one_lot")} />}
      </Fields>
      <ChosenItems choice={choice} />
    </FormDialog>
  );
}

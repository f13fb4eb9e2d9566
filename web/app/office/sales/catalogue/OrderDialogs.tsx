// Moving lots in the running order, sorting it, and numbering a draft by it.

import { counted } from "../../../../pages/shared/staff-words.js";
import { act } from "../../../api";
import {
  Button,
  Fields,
  FormDialog,
  NumberField,
  Row,
  SelectField,
  TextField,
  toast,
  useCloseDialog,
  useForm,
} from "../../../ui";
import { refuseForStaff } from "../import/wording";
import { numbersOf, placeOfLot } from "../ranges";
import { type Lot, type OfSale, salePath, useLots } from "../sale";
import { LotsNamed, subjectOf } from "./LotsNamed";
import { ORDERS, runInOrder, sortLots } from "./running-order";

const ORDER_OPTIONS = Object.entries(ORDERS).map(([value, { label }]) => ({ value, label }));

/** Several lots move together, and keep their order among themselves. */
export function MoveDialog({ sale, lots }: OfSale & { lots: Lot[] }) {
  const close = useCloseDialog();
  const all = numbersOf(useLots(sale).data ?? []);
  const chosen = new Set(numbersOf(lots));
  const moved = all.filter((lot) => chosen.has(lot));
  const others = all.filter((lot) => !chosen.has(lot));
  const lotsAhead = all.indexOf(moved[0]);
  const subject = subjectOf(lots);

  const moveAfter = async (after: string | undefined) => {
    await act(salePath(sale), { action: "move", lot: moved[0], after });
    await runInOrder(sale, moved);
    const where = after ? `after lot ${after}` : "first";
    toast(lots.length === 1 ? `Lot ${moved[0]} now runs ${where}.` : `The ${subject} now run ${where}.`);
  };
  const form = useForm({
    draft: null,
    initial: { after: "" },
    onSubmit: ({ after }) => {
      const lot = all[placeOfLot(after, all)];
      if (chosen.has(lot)) throw new Error(`Lot ${lot} is being moved. Name a lot that stays.`);
      return moveAfter(lot);
    },
  });
  const shortcut = (label: string, ahead: number) => (
    <Button small onClick={() => moveAfter(others[ahead - 1]).then(close)}>
      {label}
    </Button>
  );
  const canRise = lotsAhead > 0;
  const canFall = lotsAhead >= 0 && lotsAhead < others.length;
  const keepsItsClose = sale.format === "timed" && sale.state !== "draft";
  return (
    <FormDialog form={form} title={`Move ${subject}`} submit="Move">
      <p>A lot keeps its number{keepsItsClose && ", and its closing time, which you can edit"}.</p>
      <TextField label="Put after lot" {...form.field("after")} required />
      <Row>
        {canRise && shortcut("First", 0)}
        {canRise && shortcut("One earlier", lotsAhead - 1)}
        {canFall && shortcut("One later", lotsAhead + 1)}
        {canFall && shortcut("Last", others.length)}
      </Row>
    </FormDialog>
  );
}

export function SortDialog({ sale, lots }: OfSale & { lots: Lot[] }) {
  const form = useForm({
    draft: null,
    initial: { first: "category", second: "" },
    onSubmit: async () => {
      await runInOrder(sale, numbersOf(sorted));
      toast("The running order is sorted.");
    },
  });
  const sorted: Lot[] = sortLots(lots, [form.values.first, form.values.second]);
  return (
    <FormDialog form={form} title="Sort the running order" submit="Sort the lots">
      <Fields>
        <SelectField label="Sort by" options={ORDER_OPTIONS} {...form.field("first")} />
        <SelectField
          label="Then by"
          options={ORDER_OPTIONS}
          placeholder="The present order"
          {...form.field("second")}
        />
      </Fields>
      <p>The lots keep their numbers until you number them. The sale will begin:</p>
      <LotsNamed lots={sorted} />
    </FormDialog>
  );
}

export function NumberDialog({ sale, lots }: OfSale & { lots: Lot[] }) {
  const form = useForm({
    draft: null,
    initial: { from: 1 as number | null },
    onSubmit: async ({ from }, send) => {
      await send(salePath(sale), { action: "number_lots", from }).catch(refuseForStaff);
      toast(`Numbered ${counted(lots.length, "lot")}.`);
    },
  });
  const from = form.values.from ?? 1;
  return (
    <FormDialog form={form} title="Number the lots" submit="Number the lots">
      <p>
        Every lot gets a new number, in the running order, and keeps its photographs. Labels, files and spreadsheets
        that have the old numbers will no longer match.
      </p>
      <NumberField label="First number" min={1} step={1} {...form.field("from")} required />
      <LotsNamed lots={lots} numberOf={({ lot }, place) => `${lot} → ${from + place}`} />
    </FormDialog>
  );
}

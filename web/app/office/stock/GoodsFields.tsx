// The fields that describe goods. They are a lot's, less its number, its seller and its time.

import {
  CheckboxField,
  FieldGroup,
  Fields,
  MoneyField,
  NumberField,
  PercentField,
  SelectField,
  TextArea,
  TextField,
} from "../../ui";
import { CategoryField } from "../sales/catalogue/CategoryField";
import { readChanges, type TypedLot, typedLot } from "../sales/catalogue/typed-lot";
import { CommissionFields } from "../sales/terms/commission";
import { TAX_SCHEMES } from "../sales/terms/rates";
import type { Item } from "./items";

export type TypedGoods = Omit<TypedLot, "seller" | "closes_at">;

export function typedGoods({ state: _state, lot: _lot, start, ...goods }: Partial<Item>): TypedGoods {
  const { seller: _seller, closes_at: _closes, ...typed } = typedLot({ ...goods, start: start ?? undefined }, null);
  return typed;
}

/** As the API takes them: only what differs from `before`. */
export function changedGoods(before: TypedGoods, after: TypedGoods) {
  const names = Object.keys(before) as (keyof TypedGoods)[];
  const changed = names.filter((name) => JSON.stringify(before[name]) !== JSON.stringify(after[name]));
  return readChanges(Object.fromEntries(changed.map((name) => [name, after[name]])));
}

interface GoodsFieldsProps {
  goods: TypedGoods;
  onChange: (changes: Partial<TypedGoods>) => void;
  currency: string;
}

function binder({ goods, onChange }: GoodsFieldsProps) {
  return <Name extends keyof TypedGoods>(name: Name) => ({
    name,
    value: goods[name],
    onChange: (value: TypedGoods[Name]) => onChange({ [name]: value }),
  });
}

export function EstimateFields(props: GoodsFieldsProps) {
  const field = binder(props);
  return (
    <div className="estimate-fields">
      <MoneyField label="Low estimate" currency={props.currency} {...field("estimate_low")} />
      <MoneyField label="High estimate" currency={props.currency} {...field("estimate_high")} />
      <MoneyField label="Reserve" currency={props.currency} {...field("reserve")} placeholder="None" />
    </div>
  );
}

export function DetailFields(props: GoodsFieldsProps) {
  const { currency } = props;
  const field = binder(props);
  return (
    <div className="stack">
      <Fields>
        <TextArea label="Description" {...field("description")} />
        <CategoryField {...field("category")} />
        <TextField label="Artist or maker" {...field("artist")} />
        <TextField label="Dimensions" {...field("dimensions")} />
        <NumberField label="Quantity" {...field("quantity")} placeholder="1" min={1} step={1} />
        <TextArea label="Condition report" rows={2} {...field("condition")} />
      </Fields>
      <FieldGroup legend="In the sale">
        <MoneyField label="Start" currency={currency} {...field("start")} placeholder="From the low estimate" />
        <SelectField label="Tax" {...field("tax_scheme")} options={TAX_SCHEMES} placeholder="As the sale" />
        <CheckboxField label="Its buyer pays the artist’s resale royalty" {...field("royalty")} />
      </FieldGroup>
      <FieldGroup legend="Agreed with its seller">
        <CommissionFields
          label="Commission"
          hint="If this is empty, the seller’s own rate applies, or else the sale’s."
          currency={currency}
          {...field("commission")}
        />
        <PercentField
          label="Discretion"
          hint="How far below the reserve the auctioneer may sell."
          placeholder="None"
          {...field("discretion_percent")}
        />
      </FieldGroup>
    </div>
  );
}

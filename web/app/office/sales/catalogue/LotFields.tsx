import type { ReactNode } from "react";
import {
  CheckboxField,
  ClientPicker,
  DateTimeField,
  FieldGroup,
  Fields,
  type FormState,
  MoneyField,
  NumberField,
  PercentField,
  SelectField,
  TextArea,
  TextField,
} from "../../../ui";
import { GalleryField } from "../photographs/Gallery";
import { isClosed, type Lot, type OfSale, useLots } from "../sale";
import { CommissionFields } from "../terms/commission";
import { TAX_SCHEMES } from "../terms/rates";
import { CategoryField } from "./CategoryField";
import type { TypedLot } from "./typed-lot";

interface LotFieldsProps extends OfSale {
  form: Pick<FormState<TypedLot>, "values" | "field">;
  /** Absent for a new lot. */
  lot?: Lot;
  /** Before the title: a new lot's number. */
  children?: ReactNode;
}

export function LotFields({ sale, form, lot, children }: LotFieldsProps) {
  const { currency } = sale;
  const lots = useLots(sale).data ?? [];
  const known = (name: "category" | "artist") => [...new Set(lots.flatMap((other) => other[name] ?? []))].sort();
  const hasClosed = lot && isClosed(lot);
  return (
    <div className="lot-fields stack">
      <Fields>
        {children}
        <TextField label="Title" {...form.field("title")} required maxLength={500} wide autoFocus />
        <TextArea label="Description" {...form.field("description")} />
        <ClientPicker label="Seller" {...form.field("seller")} />
        <CategoryField {...form.field("category")} known={known("category")} />
      </Fields>
      <div className="form-fields quarters">
        <MoneyField label="Low estimate" currency={currency} {...form.field("estimate_low")} />
        <MoneyField label="High estimate" currency={currency} {...form.field("estimate_high")} />
        <MoneyField label="Start" currency={currency} {...form.field("start")} required disabled={hasClosed} />
        <MoneyField
          label="Reserve"
          currency={currency}
          placeholder="None"
          {...form.field("reserve")}
          disabled={hasClosed}
        />
      </div>
      <GalleryField stored={lot?.images ?? []} {...form.field("photographs")} />
      <FieldGroup legend="Particulars">
        <TextField label="Artist or maker" suggestions={known("artist")} {...form.field("artist")} />
        <TextField label="Dimensions" {...form.field("dimensions")} />
        <TextArea label="Condition report" rows={2} {...form.field("condition")} />
        <NumberField
          label="Quantity"
          hint="Every amount is for the whole lot."
          placeholder="1"
          min={1}
          step={1}
          {...form.field("quantity")}
        />
        {sale.format === "timed" && (
          <DateTimeField
            label={lot?.closes_at ? "Closes at" : "Closes at, if not in its turn"}
            zone={sale.time_zone}
            {...form.field("closes_at")}
            // Only a draft's lot can go back to closing in its turn.
            required={sale.state !== "draft" && Boolean(lot?.closes_at)}
            disabled={hasClosed}
          />
        )}
      </FieldGroup>
      <FieldGroup legend="What its buyer pays">
        <SelectField label="Tax" placeholder="As the sale" options={TAX_SCHEMES} {...form.field("tax_scheme")} />
        <CheckboxField label="Its buyer pays the artist’s resale royalty" {...form.field("royalty")} />
      </FieldGroup>
      <FieldGroup legend="Agreed with its seller">
        <CommissionFields
          label="Commission"
          hint="If this is empty, the seller’s own rate applies, or else the sale’s."
          currency={currency}
          {...form.field("commission")}
        />
        <PercentField
          label="Discretion"
          hint="How far below the reserve the auctioneer may sell."
          placeholder="None"
          {...form.field("discretion_percent")}
        />
      </FieldGroup>
    </div>
  );
}

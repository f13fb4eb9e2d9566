// The groups of fields that a new sale, a sale's terms and the house's usual terms share.

import type { ReactNode } from "react";
import {
  CheckboxField,
  DateTimeField,
  Fields,
  type FormState,
  MoneyField,
  NumberField,
  PercentField,
  SelectField,
  StepsField,
  TextArea,
  TextField,
  TiersField,
} from "../../../ui";
import { Section } from "../../settings/Section";
import { CommissionFields } from "./commission";
import { TAX_SCHEMES } from "./rates";
import type { TypedTerms } from "./typed-terms";

const FORMATS = [
  { value: "clerked", label: "Clerked: an auctioneer calls the lots" },
  { value: "live", label: "Live: a countdown calls the lots" },
  { value: "timed", label: "Timed: all lots are open at once" },
];
const INVOICING = [
  { value: "per_lot", label: "One for each lot, as it sells" },
  { value: "per_buyer", label: "One for each buyer, at the end" },
];
const INCREMENTS = [
  { value: "saleroom", label: "Saleroom" },
  { value: "marketplace", label: "Marketplace" },
  { value: "bands", label: "The house’s own steps" },
  { value: "ladder", label: "The house’s own ladder" },
];
const INCREMENTS_EXPLAINED = {
  saleroom: "By 5 to 100, by 10 to 200, by 20 to 300, then 320, 350, 380, 400 and so on.",
  marketplace: "Small steps: 1 from 25, 2.50 from 100, 10 from 500 and so on.",
  bands: "The next bid is the price plus the step of its band.",
  ladder: "Bids go from rung to rung. A maximum between two falls to the lower.",
};
const BOOKS = [
  { value: "", label: "As usual: confidential in a clerked sale, shown in a live one" },
  { value: "confidential", label: "Confidential until the lot is called" },
  { value: "open", label: "Shown at once, which can reveal the reserve" },
];
const SMALLEST_SECONDS = 0.001;

export interface TermsFieldsProps {
  form: Pick<FormState<TypedTerms>, "values" | "field">;
  /** Whether the term of this name can no longer change. */
  isFixed?: (term: string) => boolean;
}

const NONE_FIXED = () => false;

export function TermsSection({ title, note, children }: { title: string; note: string; children: ReactNode }) {
  return (
    <Section title={title} note={note}>
      <Fields>{children}</Fields>
    </Section>
  );
}

/** With `children`, such as a new sale's name in links, after the title. */
export function SaleFields({ form, isFixed = NONE_FIXED, children }: TermsFieldsProps & { children?: ReactNode }) {
  const { format, time_zone } = form.values;
  const date = format === "timed" ? "first_closes_at" : "starts_at";
  return (
    <TermsSection title="The sale" note="A live sale starts by itself at its time. A clerked one waits for its clerk.">
      <TextField label="Title" {...form.field("title")} required maxLength={300} wide={!children} />
      {children}
      <FormatFields form={form} isFixed={isFixed} />
      <DateTimeField
        key={date}
        label={format === "timed" ? "First lot closes" : "Starts at"}
        {...form.field(date)}
        zone={time_zone}
        disabled={isFixed(date)}
      />
      <CheckboxField
        label="A rehearsal"
        hint="Its invoices are marked as tests, no email reaches anyone, and it stays out of the accounts."
        {...form.field("rehearsal")}
        disabled={isFixed("rehearsal")}
      />
    </TermsSection>
  );
}

export function FormatFields({ form, isFixed = NONE_FIXED }: TermsFieldsProps) {
  const { currency, time_zone } = form.values;
  return (
    <>
      <SelectField label="Format" options={FORMATS} {...form.field("format")} disabled={isFixed("format")} />
      <SelectField
        label="Currency"
        options={currencyOptions(currency)}
        {...form.field("currency")}
        disabled={isFixed("currency")}
      />
      <SelectField label="Time zone" options={zoneOptions(time_zone)} {...form.field("time_zone")} />
    </>
  );
}

export function BuyersFields({ form, isFixed = NONE_FIXED }: TermsFieldsProps) {
  return (
    <TermsSection
      title="What buyers pay"
      note="Opening a sale fixes these. Each tier’s rate applies to its own part of the price."
    >
      <TiersField
        label="Buyer’s premium"
        currency={form.values.currency}
        {...form.field("premium")}
        disabled={isFixed("premium")}
      />
      <SelectField label="Tax" options={TAX_SCHEMES} {...form.field("tax_scheme")} disabled={isFixed("tax_scheme")} />
      <PercentField label="Tax rate" {...form.field("tax_percent")} required disabled={isFixed("tax")} />
      <SelectField label="Invoices" options={INVOICING} {...form.field("invoicing")} disabled={isFixed("invoicing")} />
      <SelectField
        label="Artist’s resale royalty"
        placeholder="None"
        options={[{ value: "uk", label: "UK scale, on marked lots" }]}
        {...form.field("royalty")}
        disabled={isFixed("royalty")}
      />
    </TermsSection>
  );
}

export function SellersFields({ form }: TermsFieldsProps) {
  const { currency } = form.values;
  return (
    <TermsSection title="What sellers pay" note="A seller’s or a lot’s own rate takes the place of these.">
      <CommissionFields label="Sellers’ commission" currency={currency} {...form.field("commission")} />
      <PercentField label="Insurance" placeholder="None" {...form.field("insurance_percent")} />
      <MoneyField label="Fee for each lot" currency={currency} placeholder="None" {...form.field("lot_fee")} />
      <MoneyField
        label="Fee for an unsold lot"
        currency={currency}
        placeholder="The same"
        {...form.field("unsold_fee")}
      />
      <PercentField label="Tax on what sellers pay" placeholder="None" {...form.field("sellers_tax_percent")} />
    </TermsSection>
  );
}

export function BiddingFields({ form, isFixed = NONE_FIXED }: TermsFieldsProps) {
  const { format, currency, increments } = form.values;
  const hasFixedIncrements = isFixed("increments");
  return (
    <TermsSection title="Bidding" note="The steps by which bids rise, and the clocks.">
      <SelectField
        label="Increments"
        options={INCREMENTS}
        hint={INCREMENTS_EXPLAINED[increments]}
        {...form.field("increments")}
        disabled={hasFixedIncrements}
      />
      <PercentField
        label="Starting price of stock"
        hint="As a share of its low estimate, for an item that has no start."
        placeholder="60"
        {...form.field("start_percent")}
      />
      {increments === "bands" && (
        <StepsField label="Step" currency={currency} {...form.field("bands")} disabled={hasFixedIncrements} />
      )}
      {increments === "ladder" && (
        <TextArea
          label="Rungs"
          hint="In rising order, with spaces between. Past the last, the last gap repeats."
          placeholder="10 12 15 18 20 25 30"
          {...form.field("rungs")}
          required
          disabled={hasFixedIncrements}
        />
      )}
      <NumberField
        label="Countdown, in seconds"
        hint="The least time that a lot has left after a bid."
        min={0.5}
        step={SMALLEST_SECONDS}
        {...form.field("countdown")}
        required
        disabled={isFixed("countdown_ms")}
      />
      {format !== "clerked" && (
        <NumberField
          key={format}
          label={format === "timed" ? "Seconds between closes" : "Seconds between lots"}
          min={0}
          step={SMALLEST_SECONDS}
          {...form.field(format === "timed" ? "stagger" : "between_lots")}
          required
          disabled={isFixed("stagger_ms")}
        />
      )}
      {format !== "timed" && (
        <SelectField
          label="Bids that are left before a lot is called"
          options={BOOKS}
          {...form.field("book")}
          wide
          disabled={isFixed("book")}
        />
      )}
      <CheckboxField
        label="A leader may raise their own bid"
        {...form.field("self_outbid")}
        disabled={isFixed("self_outbid")}
      />
      {format === "clerked" && (
        <>
          <CheckboxField
            label="The first lot is called at the start, without waiting for the clerk"
            {...form.field("starts_by_itself")}
            disabled={isFixed("starts_by_itself")}
          />
          <CheckboxField
            label="A fair warning starts the countdown, which closes the lot without the hammer"
            {...form.field("fair_warning_closes")}
            disabled={isFixed("fair_warning_closes")}
          />
        </>
      )}
    </TermsSection>
  );
}

export function PublishingFields({ form }: TermsFieldsProps) {
  return (
    <>
      <TermsSection title="Video" note="Bidders can watch the room beside the lot.">
        <TextField
          label="The player’s address"
          hint="At the video service that Settings names."
          type="url"
          placeholder="https://player.vimeo.com/video/123"
          {...form.field("video_url")}
          wide
        />
      </TermsSection>
      <TermsSection title="The house" note="As it is printed on this sale’s invoices.">
        <TextField label="Name" {...form.field("house_name")} />
        <TextField label="Tax number" {...form.field("house_tax_id")} />
        <TextArea label="Address" {...form.field("house_address")} />
        <TextArea label="Terms of payment" {...form.field("house_payment_terms")} rows={2} />
      </TermsSection>
    </>
  );
}

const CURRENCY_NAMES = new Intl.DisplayNames("en", { type: "currency" });

/** A browser's lists may lack what is already chosen. */
function currencyOptions(chosen: string) {
  const codes = [...new Set([chosen, ...Intl.supportedValuesOf("currency")])].sort();
  return codes.map((code) => ({ value: code, label: `${code}, ${CURRENCY_NAMES.of(code)}` }));
}

function zoneOptions(chosen: string) {
  const zones = [...new Set([chosen, "UTC", ...Intl.supportedValuesOf("timeZone")])].sort();
  return zones.map((zone) => ({ value: zone, label: zone.replaceAll("_", " ") }));
}

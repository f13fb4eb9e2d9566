// What a manager sets once for the whole house. It is one form, so one Save keeps all of it.

import { type House, useQuery } from "../../api";
import { CheckboxField, Fields, Form, Loaded, NumberField, TextArea, TextField, useForm } from "../../ui";
import { IdentityThresholds } from "./IdentityThresholds";
import { Section } from "./Section";
import { saveSettings } from "./saveSettings";

export function HouseSettings() {
  const house = useQuery<House>("/house", { poll: true });
  return <Loaded query={house}>{(settings) => <HouseForm house={settings} />}</Loaded>;
}

function HouseForm({ house }: { house: House }) {
  const form = useForm({ draft: "settings", initial: house, onSubmit: (): Promise<void> => saveSettings(form.edits) });
  return (
    <Form form={form} submit="Save">
      <Section title="The house" note="Each new sale takes these for its invoices.">
        <Fields>
          <TextField label="Name" {...form.field("name")} wide />
          <TextArea label="Address" {...form.field("address")} />
          <TextField label="Tax number" {...form.field("tax_id")} />
          <TextField label="Word for tax" placeholder="VAT" {...form.field("tax_name")} />
          <TextArea label="Terms of payment" rows={2} {...form.field("payment_terms")} />
        </Fields>
      </Section>
      <Section title="For bidders" note="They accept the conditions before they bid. Each change is a new version.">
        <Fields>
          <TextArea label="Conditions of sale" rows={8} {...form.field("conditions")} />
          <TextArea label="Privacy notice" rows={4} {...form.field("privacy_notice")} />
          <TextArea label="Viewing" rows={2} {...form.field("viewing")} />
          <TextArea label="Collection" rows={2} {...form.field("collection")} />
          <CheckboxField
            label="Approve at once a client whom the office has added, or approved before"
            {...form.field("approve_known_clients")}
          />
        </Fields>
      </Section>
      <Section title="For sellers" note="The conditions are printed on each receipt for goods.">
        <Fields>
          <TextArea label="Conditions for sellers" rows={6} {...form.field("seller_conditions")} />
          <NumberField
            label="Days from a sale until sellers are paid"
            hint="Their account then shows when to expect it."
            placeholder="Not stated"
            min={0}
            value={form.values.seller_payment_days || null}
            onChange={(days) => form.set({ seller_payment_days: days ?? 0 })}
          />
        </Fields>
      </Section>
      <Section
        title="Identity checks"
        note="Above these amounts, staff are warned at payment and hand-over if the client’s identity has not been checked."
      >
        <IdentityThresholds {...form.field("identity_thresholds")} />
      </Section>
      <Section title="Video" note="A sale may show a player from this service, and from no other.">
        <TextField
          label="Video service"
          type="url"
          placeholder="https://player.vimeo.com"
          {...form.field("video_service")}
        />
      </Section>
    </Form>
  );
}

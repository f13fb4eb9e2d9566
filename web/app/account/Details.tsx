import type { FormEvent } from "react";
import { download, explain, put } from "../api";
import type { OwnAccount } from "../api/schema";
import { Button } from "../ui/Button";
import { Fields } from "../ui/Field";
import { CheckboxField, TextArea, TextField } from "../ui/fields";
import { Card, Columns, Row } from "../ui/layout";
import { Notice } from "../ui/status";
import { toast } from "../ui/toasts";
import { useForm } from "../ui/useForm";

export function Details({ me }: { me: OwnAccount }) {
  return (
    <Columns>
      <Card id="details" title={phrase("details")}>
        <DetailsForm me={me} />
      </Card>
      <Card title={phrase("account-data")} note={phrase("account-data-note")}>
        <Button id="export" icon="download" onClick={() => download("/me/export", "my-data.json")}>
          {phrase("details-export")}
        </Button>
      </Card>
    </Columns>
  );
}

function DetailsForm({ me }: { me: OwnAccount }) {
  const form = useForm({
    draft: `account:${me.id}`,
    initial: {
      name: me.name,
      email: me.email ?? "",
      phone: me.phone ?? "",
      address: me.address ?? "",
      country: me.country ?? "",
      tax_id: me.tax_id ?? "",
      notices: me.notices,
    },
    onSubmit: async () => {
      const email = form.edits.email?.trim() || undefined;
      await put("/me", { ...form.edits, email });
      const isNewEmail = email && email.toLowerCase() !== me.email?.toLowerCase();
      toast(isNewEmail ? phrase("details-saved-new-email", { email }) : phrase("details-saved"));
    },
  });
  const submit = (event: FormEvent) => {
    event.preventDefault();
    form.submit();
  };
  return (
    <form className="form" onSubmit={submit}>
      <Fields>
        <TextField label={phrase("field-name")} {...form.field("name")} autoComplete="name" required />
        <TextField label={phrase("field-email")} {...form.field("email")} autoComplete="email" inputMode="email" />
        <TextField label={phrase("field-telephone")} {...form.field("phone")} autoComplete="tel" type="tel" />
        <TextField label={phrase("field-tax-number")} {...form.field("tax_id")} />
        <TextArea label={phrase("field-address")} {...form.field("address")} />
        <TextField label={phrase("field-country")} {...form.field("country")} autoComplete="country-name" />
        <CheckboxField label={phrase("details-notices")} hint={phrase("details-note")} {...form.field("notices")} />
      </Fields>
      {form.failure !== undefined && <Notice tone="bad">{explain(form.failure)}</Notice>}
      <Row>
        <Button id="save-details" type="submit" kind="primary" aria-busy={form.isSubmitting}>
          {phrase("details-save")}
        </Button>
        {form.isDirty && (
          <>
            <Button onClick={form.discard}>{phrase("account-details-discard")}</Button>
            <span className="quiet">{phrase("account-details-unsaved")}</span>
          </>
        )}
      </Row>
    </form>
  );
}

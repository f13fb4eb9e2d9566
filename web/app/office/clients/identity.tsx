// The record that staff have seen proof of who a client is.

import { useSession } from "../../api";
import type { ClientReply, IdentityDocument, IdentityReply } from "../../api/schema";
import {
  Badge,
  Button,
  Card,
  confirm,
  DateField,
  Facts,
  Fields,
  FormDialog,
  formatDay,
  fromWallClock,
  openDialog,
  Row,
  SelectField,
  toast,
  useForm,
} from "../../ui";
import { today } from "../money/paymentFields";
import { clientPath } from "./addresses";

const DOCUMENTS: Record<IdentityDocument, string> = {
  passport: "Passport",
  driving_licence: "Driving licence",
  identity_card: "Identity card",
  company_records: "Company records",
  other: "Another document",
};

export function IdentityBadge({ identity }: { identity?: IdentityReply | null }) {
  if (!identity) return null;
  return identity.valid ? <Badge tone="good">Identity checked</Badge> : <Badge tone="warning">Proof expired</Badge>;
}

export function IdentityCard({ client }: { client: ClientReply }) {
  const { can, timeZone } = useSession();
  const { identity } = client;
  return (
    <Card id="identity" title="Identity">
      {identity ? (
        <Facts
          facts={[
            ["Proof", DOCUMENTS[identity.document]],
            ["Checked", `${formatDay(identity.checked_at, timeZone)}, by ${identity.by_name}`],
            identity.expires_at && [identity.valid ? "Expires" : "Expired", formatDay(identity.expires_at, timeZone)],
          ]}
        />
      ) : (
        <p className="quiet">Nobody has recorded a check.</p>
      )}
      {can("change") && (
        <Row>
          <Button onClick={() => openDialog(<IdentityDialog client={client} />)}>Record an identity check</Button>
          {identity && (
            <Button kind="plain" onClick={() => askToClear(client)}>
              Remove
            </Button>
          )}
        </Row>
      )}
    </Card>
  );
}

export function IdentityDialog({ client: { id, name } }: { client: { id: string; name: string } }) {
  const { timeZone } = useSession();
  const form = useForm({
    draft: `identity:${id}`,
    initial: { document: "", expires: "" },
    onSubmit: async ({ document, expires }, send) => {
      // A document is good for the whole of its last day.
      const expires_at = expires ? fromWallClock(`${expires}T23:59`, timeZone) : undefined;
      await send(clientPath(id), { action: "check_identity", document, expires_at });
      toast("The identity check is recorded.");
    },
  });
  return (
    <FormDialog form={form} title={`The identity of ${name}`} submit="Record the check">
      <p>This records that you have seen their proof today. Gavel keeps no copy of it, and not its number.</p>
      <Fields>
        <SelectField
          label="Proof"
          {...form.field("document")}
          options={Object.entries(DOCUMENTS).map(([value, label]) => ({ value, label }))}
          placeholder="Choose…"
          required
        />
        <DateField label="Expires" {...form.field("expires")} min={today(timeZone)} hint="If it has a date" />
      </Fields>
    </FormDialog>
  );
}

function askToClear({ id, name }: ClientReply) {
  confirm({
    title: "Remove the identity check",
    body: `${name} will count as unchecked again.`,
    label: "Remove it",
    work: async (send) => {
      await send(clientPath(id), { action: "clear_identity" });
      toast("The identity check is removed.");
    },
  });
}

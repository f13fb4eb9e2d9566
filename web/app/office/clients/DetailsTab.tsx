import { useQuery, useSession } from "../../api";
import type { ClientReply } from "../../api/schema";
import {
  Balance,
  Button,
  Card,
  CheckboxField,
  Columns,
  Empty,
  Facts,
  Fields,
  Form,
  formatDay,
  Link,
  Notice,
  Stack,
  TextArea,
  TextField,
  to,
  useForm,
} from "../../ui";
import { clientPath } from "./addresses";
import { amendClient } from "./amend";
import { IdentityCard } from "./identity";
import { askToMerge } from "./merging";

export function DetailsTab({ client }: { client: ClientReply }) {
  const { can } = useSession();
  if (client.erased) {
    return (
      <Card>
        <Empty title="This client’s details are erased">Their invoices and their account remain.</Empty>
      </Card>
    );
  }
  return (
    <Columns>
      <Card id="details" title="Details">
        {can("change") ? <DetailsForm client={client} /> : <DetailFacts client={client} />}
      </Card>
      <Stack>
        <Standing client={client} />
        <IdentityCard client={client} />
      </Stack>
    </Columns>
  );
}

function DetailsForm({ client }: { client: ClientReply }) {
  const { id, name, email, phone, address, country, tax_id, note, tax_exempt } = client;
  const form = useForm({
    draft: `client:${id}`,
    initial: {
      name,
      email: email ?? "",
      phone: phone ?? "",
      address: address ?? "",
      country: country ?? "",
      tax_id: tax_id ?? "",
      note: note ?? "",
      tax_exempt,
    },
    // Only what was edited is sent, so that a colleague's change to another field stands.
    onSubmit: (): Promise<void> => {
      const edits = Object.entries(form.edits).map(([field, value]) => {
        return [field, typeof value === "string" ? value.trim() || null : value];
      });
      return amendClient({ id, ...Object.fromEntries(edits) }, "Saved.");
    },
  });
  return (
    <Form form={form} submit="Save" submitId="save-client">
      <Fields>
        <TextField label="Name" {...form.field("name")} required wide />
        <TextField label="Email" {...form.field("email")} inputMode="email" hint="Up to four, with commas between" />
        <TextField label="Telephone" {...form.field("phone")} type="tel" />
        <TextArea label="Address" {...form.field("address")} />
        <TextField label="Country" {...form.field("country")} />
        <TextField label="Tax number" {...form.field("tax_id")} />
        <TextArea label="Private note" {...form.field("note")} hint="The client never sees it." />
        <CheckboxField
          label="Exempt from tax on new invoices"
          {...form.field("tax_exempt")}
          hint="Reissue an earlier one to apply it there."
        />
      </Fields>
    </Form>
  );
}

function DetailFacts({ client }: { client: ClientReply }) {
  return (
    <Facts
      facts={[
        ["Name", client.name],
        ["Email", client.email],
        ["Telephone", client.phone],
        ["Address", client.address],
        ["Country", client.country],
        ["Tax number", client.tax_id],
        ["Tax", client.tax_exempt && "Exempt on new invoices"],
        ["Private note", client.note],
      ]}
    />
  );
}

function Standing({ client }: { client: ClientReply }) {
  const { timeZone } = useSession();
  const { balances, has_signed_in, invited_at, created_at, sales, likely_duplicates } = client;
  const invited = invited_at ? `Invited ${formatDay(invited_at, timeZone)}` : "Has never signed in";
  return (
    <Card id="standing" title="Standing">
      {likely_duplicates.map((other) => (
        <LikelyDuplicate key={other} client={client} other={other} />
      ))}
      <Facts
        facts={[
          ["Account", <Balance key="balance" balances={balances} />],
          ["Online", has_signed_in ? "Has signed in" : invited],
          ["Sales joined", new Set(sales.map(({ sale }) => sale)).size],
          created_at && ["Client since", formatDay(created_at, timeZone)],
        ]}
      />
    </Card>
  );
}

function LikelyDuplicate({ client, other }: { client: ClientReply; other: string }) {
  const { can } = useSession();
  const name = useQuery<ClientReply>(clientPath(other)).data?.name;
  return (
    <Notice tone="warning">
      May be the same as <Link to={to.client(other)}>{name ? `${name} (${other})` : other}</Link>.{" "}
      {can("manage") && (
        <Button small onClick={() => askToMerge(client, other)}>
          Join them
        </Button>
      )}
    </Notice>
  );
}

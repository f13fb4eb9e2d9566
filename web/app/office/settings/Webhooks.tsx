// The other systems that are told what happens.

import { capitalised } from "../../../pages/shared/staff-words.js";
import { act, list, put, segment, useList, useQuery } from "../../api";
import type { EventKind, Webhook } from "../../api/schema";
import {
  Button,
  Card,
  CheckboxField,
  confirm,
  DataTable,
  Dialog,
  Empty,
  FieldGroup,
  FormDialog,
  Loaded,
  openDialog,
  Row,
  TextField,
  TwoLines,
  toast,
  useForm,
  When,
} from "../../ui";

const EVENT_LABELS: Record<EventKind, string> = {
  "lot.sold": "A lot is sold",
  "lot.unsold": "A lot’s sale is taken back",
  "invoice.issued": "An invoice is issued",
  "credit_note.issued": "A credit note is issued",
  "payment.received": "A payment is received",
  "payment.refunded": "Money is paid out",
  "payment.reversed": "A payment or a payout is reversed",
  "client.created": "A client is new",
};
const EVENTS = Object.keys(EVENT_LABELS) as EventKind[];

export function Webhooks() {
  const webhooks = useList<Webhook>("/webhooks", { poll: true });
  const add = (
    <Button id="add-webhook" kind="primary" icon="plus" onClick={() => openDialog(<WebhookDialog />)}>
      Add a webhook
    </Button>
  );
  return (
    <Card
      id="webhooks"
      title="Webhooks"
      note="Other systems are told what happens, at these addresses."
      actions={add}
      flush
    >
      <DataTable
        label="Webhooks"
        noun="webhook"
        rows={webhooks.data}
        error={webhooks.error}
        rowKey={({ name }) => name}
        empty={<Empty title="No webhooks yet" />}
        columns={[
          {
            heading: "Receiver",
            cell: (webhook) => (
              <TwoLines
                main={
                  <Button kind="plain" onClick={() => openDialog(<WebhookDialog webhook={webhook} />)}>
                    {webhook.name}
                  </Button>
                }
                note={webhook.url}
              />
            ),
          },
          { heading: "Deliveries", cell: (webhook) => <Deliveries {...webhook} /> },
          { heading: "Actions", unlabelled: true, align: "right", cell: ({ name }) => <Actions name={name} /> },
        ]}
      />
    </Card>
  );
}

function pathOf(name: string) {
  return `/webhooks/${segment(name)}`;
}

function Deliveries({ waiting, missed, delivered_at, error }: Webhook) {
  const counts = [waiting && `${waiting} waiting`, missed && `${missed} missed while its list was full`];
  const last = delivered_at ? (
    <>
      Last delivered <When time={delivered_at} withTime />
    </>
  ) : (
    "None delivered yet"
  );
  return (
    <TwoLines
      main={error ? <span className="bad">{capitalised(error)}</span> : last}
      note={counts.filter(Boolean).join(" · ")}
    />
  );
}

function Actions({ name }: { name: string }) {
  const test = async () => {
    await act(pathOf(name), { action: "test" });
    toast("A test is on its way.");
  };
  const remove = () =>
    confirm({
      title: `Remove ${name}`,
      body: "The events that wait for it are dropped.",
      label: "Remove",
      danger: true,
      work: (send) => send(pathOf(name), { action: "remove" }),
    });
  return (
    <Row>
      <Button small onClick={test}>
        Test
      </Button>
      <Button small onClick={() => openDialog(<SecretDialog name={name} />)}>
        Secret
      </Button>
      <Button small kind="danger" onClick={remove}>
        Remove
      </Button>
    </Row>
  );
}

function SecretDialog({ name }: { name: string }) {
  const webhook = useQuery<Webhook>(pathOf(name));
  return (
    <Dialog title={`The secret of ${name}`}>
      <p>The receiver checks each event with it. After a change, the old secret signs too, for a day.</p>
      <Loaded query={webhook}>{({ secret }) => <code id="secret">{secret}</code>}</Loaded>
      <Row>
        <Button onClick={() => act(pathOf(name), { action: "rotate" })}>Change the secret</Button>
      </Row>
    </Dialog>
  );
}

/** Without a webhook, it adds one. */
function WebhookDialog({ webhook }: { webhook?: Webhook }) {
  const form = useForm({
    draft: `webhook:${webhook?.name ?? ""}`,
    initial: { name: webhook?.name ?? "", url: webhook?.url ?? "", events: webhook?.events ?? EVENTS },
    onSubmit: async (typed) => {
      const name = typed.name.trim();
      const isTaken = !webhook && (await list<Webhook>("/webhooks")).some((other) => other.name === name);
      if (isTaken) throw new Error(`A webhook has the name ${name} already.`);
      await put(pathOf(name), { url: typed.url, events: typed.events });
      if (!webhook) openDialog(<SecretDialog name={name} />);
    },
  });
  const { events } = form.values;
  const choose = (kind: EventKind, isWanted: boolean) =>
    form.set({ events: EVENTS.filter((event) => (event === kind ? isWanted : events.includes(event))) });
  return (
    <FormDialog form={form} title={webhook?.name ?? "A new webhook"} submit="Save">
      <TextField label="Short name" required readOnly={Boolean(webhook)} {...form.field("name")} />
      <TextField label="Address" type="url" placeholder="https://" required {...form.field("url")} />
      <FieldGroup legend="Tell it when">
        {EVENTS.map((kind) => (
          <CheckboxField
            key={kind}
            label={EVENT_LABELS[kind]}
            value={events.includes(kind)}
            onChange={(isWanted) => choose(kind, isWanted)}
          />
        ))}
      </FieldGroup>
    </FormDialog>
  );
}

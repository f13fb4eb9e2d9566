// Whether the house's mail is arriving.

import { capitalised, counted } from "../../../pages/shared/staff-words.js";
import { freshId, post, segment, useQuery, useSession } from "../../api";
import type { About, ClientReply, MailAction, MailReply } from "../../api/schema";
import {
  Button,
  Card,
  type Column,
  confirm,
  DataTable,
  Empty,
  FormDialog,
  Link,
  Loaded,
  Notice,
  openDialog,
  Page,
  Row,
  Stat,
  Stats,
  TextField,
  TwoLines,
  to,
  toast,
  useForm,
  When,
} from "../../ui";

const LETTER_COLUMNS: Column<About>[] = [
  { heading: "Letter", cell: ({ letter, sale }) => <TwoLines main={capitalised(letter)} note={sale} /> },
  { heading: "To", cell: (letter) => <Reader {...letter} /> },
];

export function Mail() {
  const mail = useQuery<MailReply>("/mail", { poll: true });
  const test = <Button onClick={() => openDialog(<TestDialog />)}>Send a test letter</Button>;
  return (
    <Page title="Mail" subtitle="Letters go in this order, as fast as the mail server allows." actions={test}>
      <Loaded query={mail}>
        {(state) => (
          <>
            {state.why && <Notice tone="warning">No letter can go, since {state.why}.</Notice>}
            <Stats>
              <Stat label="Sign-in links waiting" value={state.waiting.sign_in} />
              <Stat label="Invoices waiting" value={state.waiting.invoices} />
              <Stat label="Notices waiting" value={state.waiting.notices} />
              <Stat label="Others waiting" value={state.waiting.invitations} note="Invitations, reminders, sellers’" />
            </Stats>
            {state.held.length > 0 && <Held {...state} />}
            <Failed {...state} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function perform<Reply>(action: MailAction) {
  return post<Reply>("/mail/actions", { id: freshId(), ...action });
}

function Held({ held, old }: MailReply) {
  const mayChoose = useSession().can("manage");
  const choices = old > 0 && mayChoose && (
    <>
      <Button onClick={() => sendOld()}>Send the old letters</Button>
      <Button kind="danger" onClick={() => discardOld()}>
        Discard them
      </Button>
    </>
  );
  const note = old > 0 && `${counted(old, "letter")} waited three days, and will go only if a manager chooses.`;
  return (
    <Card id="waiting" title="Held" note={note} actions={choices} flush>
      <DataTable
        label="Held letters"
        noun="letter"
        prefix="held"
        rows={held}
        rowKey={({ id }) => id}
        search={({ letter, sale, paddle, client }) => [letter, sale, paddle, client]}
        columns={[
          ...LETTER_COLUMNS,
          { heading: "Written", sort: ({ written_at }) => written_at, cell: (row) => <When time={row.written_at} /> },
          { heading: "Why it waits", cell: ({ why }) => capitalised(why) },
          mayChoose && {
            heading: "Actions",
            unlabelled: true,
            align: "right",
            cell: (letter) =>
              letter.old && (
                <Row>
                  <Button small onClick={() => sendOld([letter.id])}>
                    Send
                  </Button>
                  <Button small onClick={() => discardOld([letter.id])}>
                    Discard
                  </Button>
                </Row>
              ),
          },
        ]}
      />
    </Card>
  );
}

/** Without `letters`, every old one. */
async function sendOld(letters?: string[]) {
  const { chosen } = await perform<{ chosen: number }>({ action: "send_old", letters });
  toast(`${counted(chosen, "letter")} will be sent.`);
}

/** Without `letters`, every old one. */
function discardOld(letters?: string[]) {
  confirm({
    title: letters ? "Discard this letter?" : "Discard every old letter?",
    body: "A letter that is discarded is never sent.",
    label: "Discard",
    danger: true,
    work: async () => {
      const { discarded } = await perform<{ discarded: number }>({ action: "discard_old", letters });
      toast(`${counted(discarded, "letter")} discarded.`);
    },
  });
}

function Failed({ failed, failures }: MailReply) {
  const retry = async () => {
    const { retried } = await perform<{ retried: number }>({ action: "retry" });
    toast(`${counted(retried, "letter")} will be sent again.`);
  };
  return (
    <Card
      id="failed"
      title="Failed"
      note={failed > 0 && `${counted(failed, "letter")}. Mend the address or the cause first.`}
      actions={failed > 0 && <Button onClick={retry}>Retry them all</Button>}
      flush
    >
      <DataTable
        label="Failed letters"
        noun="letter"
        rows={failures.map((failure, place) => ({ ...failure, place }))}
        rowKey={({ place }) => place}
        search={({ letter, sale, paddle, client, error }) => [letter, sale, paddle, client, error]}
        empty={<Empty title="No letter has failed" />}
        columns={[...LETTER_COLUMNS, { heading: "Why", cell: ({ error }) => capitalised(error) }]}
      />
    </Card>
  );
}

function Reader({ sale, paddle, client }: About) {
  const name = useQuery<ClientReply>(client ? `/clients/${segment(client)}` : null).data?.name;
  if (client) return <TwoLines main={<Link to={to.client(client)}>{name ?? client}</Link>} note={name && client} />;
  return sale && paddle ? <Link to={to.paddle(sale, paddle)}>Paddle {paddle}</Link> : null;
}

function TestDialog() {
  const form = useForm({
    draft: null,
    initial: { to: "" },
    onSubmit: async (typed) => {
      const { sent_to } = await perform<{ sent_to: string }>({ action: "test", ...typed });
      if (sent_to === "outbox") throw new Error("No mail server is set up, so the letter is in the outbox.");
      toast("The mail server has taken the letter.");
    },
  });
  return (
    <FormDialog form={form} title="A test letter" submit="Send">
      <TextField label="To" type="email" required {...form.field("to")} />
    </FormDialog>
  );
}

// The registration desk. It looks for a known client first, so that one person does not become two.

import { useRef, useState } from "react";
import { isRefusal } from "../../../api";
import type { ClientReply } from "../../../api/schema";
import {
  Button,
  Dialog,
  Fields,
  FormDialog,
  Link,
  Notice,
  TextArea,
  TextField,
  to,
  useCloseDialog,
  useForm,
  useWork,
} from "../../../ui";
import { ClientFinder } from "../../clients/ClientFinder";
import type { OfSale } from "../sale";
import { GivePaddleDialog, PaddleDialog, PaddleFields } from "./GivePaddleDialog";
import { type Given, heldPaddle, NO_PADDLE_TYPED, readClient, readTypedPaddle, register } from "./paddles";

const TELEPHONE_NUMBER = /^[\d\s+().-]{6,}$/;
const OUTCOME_UNKNOWN =
  "It is not known whether they were registered. Cancel, and search for them before you repeat it.";

type Step =
  | { at: "search" }
  | { at: "known"; client: ClientReply }
  | { at: "new"; sought: string }
  | { at: "given"; given: Given };

export function Desk({ sale }: OfSale) {
  const close = useCloseDialog();
  const [step, setStep] = useState<Step>({ at: "search" });
  const finish = (given: Given) => setStep({ at: "given", given });
  const footer = (
    <>
      <Button onClick={close}>Close</Button>
      <Button kind="primary" data-autofocus onClick={() => setStep({ at: "search" })}>
        Register another
      </Button>
    </>
  );
  if (step.at === "search") return <Search onFound={setStep} />;
  if (step.at === "new") return <Newcomer sale={sale} sought={step.sought} onGiven={finish} />;
  if (step.at === "given") return <PaddleDialog given={step.given} footer={footer} />;

  const { client } = step;
  if (client.blocked) {
    return (
      <Dialog title={`${client.name} is blocked`} footer={footer}>
        <Notice tone="bad">A blocked client cannot bid in any sale, so they get no paddle.</Notice>
        <p>
          They can be unblocked on <Link to={to.client(client.id)}>their page</Link>.
        </p>
      </Dialog>
    );
  }
  const held = heldPaddle(client, sale.id);
  return held ? (
    <PaddleDialog given={held} footer={footer} />
  ) : (
    <GivePaddleDialog client={client} sales={[sale]} onGiven={finish} />
  );
}

function Search({ onFound }: { onFound: (step: Step) => void }) {
  const close = useCloseDialog();
  const sought = useRef("");
  const [, run] = useWork();
  const someoneNew = () => onFound({ at: "new", sought: sought.current.trim() });
  const footer = (
    <>
      <Button onClick={close}>Cancel</Button>
      <Button kind="primary" onClick={someoneNew}>
        Someone new
      </Button>
    </>
  );
  return (
    <Dialog title="Register a bidder" footer={footer}>
      <p className="quiet">Search first: they may already be a client.</p>
      <ClientFinder
        onChoose={({ id }) => run(async () => onFound({ at: "known", client: await readClient(id) }))}
        onNobody={someoneNew}
        onType={(text) => {
          sought.current = text;
        }}
      />
    </Dialog>
  );
}

function Newcomer({ sale, sought, onGiven }: OfSale & { sought: string; onGiven: (given: Given) => void }) {
  const kind = sought.includes("@") ? "email" : TELEPHONE_NUMBER.test(sought) ? "phone" : "name";
  const known = { name: "", email: "", phone: "", address: "" };
  known[kind] = sought;
  const form = useForm({
    draft: `new-bidder:${sale.id}:${sought}`,
    initial: { ...known, ...NO_PADDLE_TYPED },
    onSubmit: async (typed) => {
      const row = {
        name: typed.name.trim(),
        email: typed.email.trim() || undefined,
        phone: typed.phone.trim() || undefined,
        address: typed.address.trim() || undefined,
        ...readTypedPaddle(typed),
      };
      const given = await register(sale.id, row).catch((error) => {
        // Only a name with an email is known again, so a repeat without one would make a second client.
        throw isRefusal(error) || row.email ? error : new Error(OUTCOME_UNKNOWN);
      });
      onGiven(given);
    },
  });
  return (
    <FormDialog form={form} title="A new bidder" submit="Register">
      <Fields>
        <TextField label="Name" {...form.field("name")} required wide />
        <TextField label="Email" inputMode="email" {...form.field("email")} autoFocus={Boolean(known.name)} />
        <TextField label="Telephone" type="tel" {...form.field("phone")} />
        <TextArea label="Address" {...form.field("address")} />
      </Fields>
      <PaddleFields form={form} currency={sale.currency} />
    </FormDialog>
  );
}

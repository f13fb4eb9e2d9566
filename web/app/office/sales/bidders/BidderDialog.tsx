import {
  Button,
  ButtonLink,
  confirm,
  FieldGroup,
  FormDialog,
  Link,
  MoneyField,
  showWarnings,
  TextArea,
  TextField,
  to,
  toast,
  useForm,
} from "../../../ui";
import { type Bidder, type OfSale, type Sale, salePath } from "../sale";
import { History } from "./History";
import { saveBidders } from "./paddles";

export function BidderDialog({ sale, bidder }: OfSale & { bidder: Bidder }) {
  const { id, paddle, client } = bidder;
  const form = useForm({
    draft: `bidder:${sale.id}:${id}`,
    initial: {
      name: bidder.name,
      phone: bidder.phone ?? "",
      address: bidder.address ?? "",
      bid_limit: bidder.bid_limit ?? null,
      credit_limit: bidder.credit_limit ?? null,
    },
    onSubmit: async (): Promise<void> => {
      // Only what was changed is sent, so that a colleague's correction stays.
      const changes = Object.entries(form.edits).map(([name, value]) => [
        name,
        typeof value === "string" ? value.trim() || null : value,
      ]);
      const [{ warnings }] = await saveBidders(sale.id, [{ id, ...Object.fromEntries(changes) }]);
      showWarnings(`Paddle ${paddle} is saved.`, warnings);
    },
  });
  const theirPage = client ? <Link to={to.client(client)}>the client’s page</Link> : "the client’s page";
  const extra = sale.state !== "draft" && (
    <>
      <Button onClick={() => askToInvoice(sale, bidder)}>Invoice now</Button>
      {client && <ButtonLink to={to.paddle(sale.id, paddle)}>The counter</ButtonLink>}
    </>
  );
  return (
    <FormDialog form={form} title={`Paddle ${paddle}: ${bidder.name}`} submit="Save" extra={extra} wide>
      {client && (
        <section id="bidder-history" className="stack">
          <h3>With the house</h3>
          <History sale={sale} client={client} />
        </section>
      )}
      <FieldGroup
        legend="Details"
        note={
          <>
            Correcting these corrects the client. Their email ({bidder.email ?? "none"}) is changed only on {theirPage}.
          </>
        }
      >
        <TextField label="Name" {...form.field("name")} required />
        <TextField label="Telephone" type="tel" {...form.field("phone")} />
        <TextArea label="Address" rows={2} {...form.field("address")} />
        <MoneyField
          label="Limit for one bid"
          currency={sale.currency}
          placeholder="None"
          {...form.field("bid_limit")}
        />
        <MoneyField
          label="Credit limit for the whole sale"
          currency={sale.currency}
          placeholder="None"
          {...form.field("credit_limit")}
        />
      </FieldGroup>
    </FormDialog>
  );
}

function askToInvoice(sale: Sale, { name, paddle }: Bidder) {
  confirm({
    title: name,
    body: "This bills whatever they have won and not yet been billed for.",
    label: "Invoice now",
    work: async (send) => {
      await send(salePath(sale), { action: "invoice", paddle });
      toast(`Paddle ${paddle} is being invoiced.`);
    },
  });
}

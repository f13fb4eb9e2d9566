import { put, useSession } from "../../api";
import type { Bank, ClientReply } from "../../api/schema";
import {
  Button,
  Card,
  confirm,
  Fields,
  FormDialog,
  Notice,
  openDialog,
  Row,
  TextField,
  toast,
  useForm,
} from "../../ui";
import { clientPath } from "./addresses";

export function BankDetails({ client }: { client: ClientReply }) {
  const { can } = useSession();
  const askToRemove = () =>
    confirm({
      title: `Remove the bank details of ${client.name}`,
      body: whoIsTold(client),
      label: "Remove them",
      danger: true,
      work: () => setBank(client, null),
    });
  return (
    <Card title="Bank details">
      <p id="bank">{whereTheyArePaid(client)}</p>
      {can("manage") ? (
        <Row>
          <Button id="set-bank" onClick={() => openDialog(<BankDialog client={client} />)}>
            {client.bank ? "Change" : "Add"} bank details
          </Button>
          {client.bank && (
            <Button kind="plain" onClick={askToRemove}>
              Remove
            </Button>
          )}
        </Row>
      ) : (
        <p className="quiet">A manager can change that.</p>
      )}
    </Card>
  );
}

function whereTheyArePaid({ bank, bank_ending }: ClientReply) {
  if (bank) return `Paid to ${[bank.holder, bank.code, bank.account].filter(Boolean).join(", ")}.`;
  return bank_ending
    ? `Paid into the account that ends ${bank_ending}.`
    : "No bank details, so payouts leave them out.";
}

function whoIsTold({ email }: ClientReply) {
  return email
    ? `Every change is mailed to ${email}, so that they can object.`
    : "They have no email address, so tell them of the change yourself.";
}

async function setBank({ id }: ClientReply, bank: Bank | null) {
  const { warnings } = await put<ClientReply>(`${clientPath(id)}/bank`, { bank });
  toast(bank ? "The bank details are saved." : "The bank details are removed.", warnings);
}

function BankDialog({ client }: { client: ClientReply }) {
  const { name, bank } = client;
  const form = useForm({
    // Only a manager may see an account's number, so the browser keeps no copy.
    draft: null,
    initial: { holder: bank?.holder ?? name, account: bank?.account ?? "", code: bank?.code ?? "" },
    onSubmit: ({ holder, account, code }) =>
      setBank(client, { holder: holder.trim(), account: account.trim(), code: code.trim() }),
  });
  return (
    <FormDialog form={form} title={`Where ${name} is paid`} submit="Save the bank details">
      <Notice>{whoIsTold(client)}</Notice>
      <Fields>
        <TextField label="Name on the account" {...form.field("holder")} required wide />
        <TextField label="Account number or IBAN" {...form.field("account")} required />
        <TextField label="Sort code, routing number or BIC" {...form.field("code")} />
      </Fields>
    </FormDialog>
  );
}

// All the house's clients: finding, adding, importing and inviting them.

import { counted, inWords } from "../../../pages/shared/staff-words.js";
import { useSession } from "../../api";
import type { ClientSummary, ClientsImported } from "../../api/schema";
import {
  AddClientDialog,
  Badge,
  Button,
  Card,
  DataTable,
  Empty,
  Link,
  navigate,
  openDialog,
  Page,
  Row,
  ServerTable,
  type TableQuery,
  TwoLines,
  to,
  toast,
  withQuery,
} from "../../ui";
import { ImportDialog } from "../sales/import/ImportDialog";
import { InviteDialog } from "./InviteDialog";

const SHOWN = {
  name: "only",
  label: "Show",
  options: [
    { value: "", label: "Everyone" },
    { value: "duplicates", label: "Likely duplicates" },
    { value: "blocked", label: "Blocked" },
  ],
};

export function ClientList() {
  const { can } = useSession();
  const add = () => openDialog(<AddClientDialog asksForSellersCode onAdded={({ id }) => navigate(to.client(id))} />);
  const invitations = (clients: ClientSummary[]) => (
    <Button icon="mail" onClick={() => openDialog(<InviteDialog clients={clients.map(({ id }) => id)} />)}>
      Invite
    </Button>
  );
  return (
    <Page
      title="Clients"
      subtitle="Search by any part of a name, address, email, telephone number or id."
      actions={
        can("change") && (
          <>
            <Button icon="upload" onClick={() => openDialog(<ImportClients />)}>
              Import
            </Button>
            <Button id="add-client" kind="primary" icon="plus" onClick={add}>
              Add a client
            </Button>
          </>
        )
      }
    >
      <Card flush>
        <ServerTable<ClientSummary>
          id="clients"
          label="Clients"
          noun="client"
          path={searchPath}
          searchable
          filters={[SHOWN]}
          rowKey={({ id }) => id}
          rowName={({ name }) => name}
          rowLink={({ id }) => to.client(id)}
          bulk={can("change") && invitations}
          empty={<Empty title="No clients yet">Add one, or import a spreadsheet. Bidders become clients too.</Empty>}
          columns={[
            { heading: "Client", cell: (client) => <Name client={client} /> },
            {
              heading: "Contact",
              cell: ({ email, phone }) => (email || phone) && <TwoLines main={email ?? phone} note={email && phone} />,
            },
            { heading: "Address", hideOnPhone: true, cell: ({ address }) => address?.replace(/\s*\n\s*/g, ", ") },
            {
              heading: "Id",
              align: "right",
              cell: ({ id, seller_code: code }) => (
                <TwoLines main={id} note={code && code !== id && `Seller ${code}`} />
              ),
            },
          ]}
        />
      </Card>
    </Page>
  );
}

function searchPath({ search, filters: { only } }: TableQuery) {
  return withQuery("/clients", { q: search, duplicates: only === "duplicates", blocked: only === "blocked" });
}

function Name({ client: { id, name, blocked, likely_duplicate } }: { client: ClientSummary }) {
  return (
    <Row>
      <Link to={to.client(id)}>{name}</Link>
      {blocked && <Badge tone="bad">Blocked</Badge>}
      {likely_duplicate && <Badge tone="warning">Likely duplicate</Badge>}
    </Row>
  );
}

function ImportClients() {
  const offerToInvite = ({ clients }: ClientsImported) => {
    const reachable = clients.filter(({ email }) => email).map(({ id }) => id);
    toast(`Imported ${counted(clients.length, "client")}.`);
    if (reachable.length) openDialog(<InviteDialog clients={reachable} />);
  };
  return (
    <ImportDialog<ClientsImported>
      title="Import clients"
      route="/clients"
      sheet="clients"
      hint="CSV or Excel, with a name for each"
      preview={(reply) => <Planned clients={reply.clients} />}
      onImported={offerToInvite}
    />
  );
}

function Planned({ clients }: Pick<ClientsImported, "clients">) {
  return (
    <Card title={`${counted(clients.length, "client")} in the list`} flush>
      <DataTable
        label="Clients to import"
        noun="client"
        prefix="import"
        pageSize={10}
        rows={clients.map((client, place) => ({ ...client, place }))}
        rowKey={({ place }) => place}
        search={({ id, name, email, change }) => [id, name, email, change]}
        columns={[
          { heading: "Client", cell: ({ name, email }) => <TwoLines main={name} note={email} /> },
          { heading: "Id", cell: ({ id }) => id },
          { heading: "Change", sort: ({ change }) => change, cell: ({ change }) => inWords(change) },
        ]}
      />
    </Card>
  );
}

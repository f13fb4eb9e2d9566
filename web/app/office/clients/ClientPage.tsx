// One client, with a tab for each side of their dealings with the house.

import { useState } from "react";
import { useQuery, useSession } from "../../api";
import type { ClientReply } from "../../api/schema";
import { Badge, Failure, Loading, Notice, Page, Tabs, to, type ViewProps } from "../../ui";
import { Changes } from "../settings/Changes";
import { ClientItems } from "../stock/ClientItems";
import { AccountTab } from "./AccountTab";
import { clientPath, clientTab } from "./addresses";
import { ClientActions } from "./ClientActions";
import { DetailsTab } from "./DetailsTab";
import { HistoryTab } from "./HistoryTab";
import { IdentityBadge } from "./identity";
import { SellingTab } from "./SellingTab";

const BACK = { to: "/office/clients", label: "Clients" };

export function ClientPage({ params }: ViewProps) {
  const { can } = useSession();
  const { data: client, error } = useQuery<ClientReply>(clientPath(params.client));
  /** It stays on the page, since its date may have to go into a letter. */
  const [erasure, setErasure] = useState<string>();
  if (!client) {
    return (
      <Page title="Client" back={BACK}>
        {error ? <Failure error={error} /> : <Loading />}
      </Page>
    );
  }
  const tabs = [
    { label: "Details", to: to.client(params.client) },
    { label: "History", to: clientTab(params.client, "history") },
    { label: "Account", to: clientTab(params.client, "account") },
    !client.erased && { label: "Selling", to: clientTab(params.client, "selling") },
    can("change") && { label: "Items", to: clientTab(params.client, "items") },
    can("manage") && { label: "Changes", to: clientTab(params.client, "changes") },
  ];
  return (
    <Page
      title={client.name}
      back={BACK}
      subtitle={`Client ${[client.id, ...client.aliases].join(", also ")}`}
      badge={
        <>
          {client.blocked && !client.erased && <Badge tone="bad">Blocked</Badge>}
          <IdentityBadge identity={client.identity} />
        </>
      }
      actions={<ClientActions client={client} onErased={setErasure} />}
      tabs={<Tabs label="This client" tabs={tabs} />}
    >
      {erasure && (
        <div id="erased" role="status">
          <Notice>{erasure}</Notice>
        </div>
      )}
      <TabContents tab={params.tab} client={client} />
    </Page>
  );
}

function TabContents({ tab, client }: { tab: string; client: ClientReply }) {
  const { can } = useSession();
  if (tab === "history") return <HistoryTab client={client} />;
  if (tab === "account") return <AccountTab client={client} />;
  if (tab === "selling" && !client.erased) return <SellingTab client={client} />;
  if (tab === "items" && can("change")) return <ClientItems client={client} />;
  if (tab === "changes" && can("manage")) return <Changes client={client.id} />;
  return <DetailsTab client={client} />;
}

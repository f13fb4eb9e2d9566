// Joining two clients who are one person.

import { ApiError, act, explain, get } from "../../api";
import type { ClientReply } from "../../api/schema";
import { confirm, Dialog, navigate, openDialog, showWarnings, to, useCloseDialog, Warnings } from "../../ui";
import { clientPath } from "./addresses";
import { ClientFinder } from "./ClientFinder";

const TITLE = "Join two clients";

export function ChooseSurvivor({ client }: { client: ClientReply }) {
  const close = useCloseDialog();
  return (
    <Dialog title="Join to another client">
      <p>{`Find the client who stays. ${client.name} (${client.id}) becomes part of them.`}</p>
      <ClientFinder onChoose={({ id }) => askToMerge(client, id).then(close)} />
    </Dialog>
  );
}

/** Shows what the server foresees, before anything changes. `into` is the client who stays. */
export async function askToMerge({ id, name }: ClientReply, into: string) {
  const merge = { action: "merge", into };
  const other = await get<ClientReply>(clientPath(into));
  let foreseen: string[];
  try {
    foreseen = (await act<ClientReply>(`${clientPath(id)}?dry_run=true`, merge)).warnings ?? [];
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 409)) throw error;
    return openDialog(
      <Dialog title={TITLE}>
        <p>{`${name} (${id}) cannot be joined to ${other.name} (${other.id}).`}</p>
        <Warnings warnings={[explain(error)]} />
      </Dialog>,
    );
  }
  confirm({
    title: TITLE,
    body: (
      <>
        <p>
          {`${name} (${id}) becomes part of ${other.name} (${other.id}, ${other.email ?? "no email"}), `}
          who keeps their own details and gains the paddles and invoices. It cannot be undone.
        </p>
        <Warnings warnings={foreseen} />
      </>
    ),
    label: "Join them",
    danger: true,
    work: async (send) => {
      const { id: survivor, warnings = [] } = await send<ClientReply>(clientPath(id), merge);
      navigate(to.client(survivor), { replace: true });
      const unforeseen = warnings.filter((warning) => !foreseen.includes(warning));
      showWarnings("They are joined.", unforeseen);
    },
  });
}

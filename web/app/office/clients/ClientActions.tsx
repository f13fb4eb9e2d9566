import { act, list, useSession } from "../../api";
import type { ClientReply, SaleReply } from "../../api/schema";
import { Button, ButtonLink, Menu, openDialog, to, toast } from "../../ui";
import { GivePaddleDialog } from "../sales/bidders/GivePaddleDialog";
import { clientPath } from "./addresses";
import { amendClient } from "./amend";
import { EraseDialog } from "./EraseDialog";
import { InviteDialog } from "./InviteDialog";
import { ChooseSurvivor } from "./merging";

export function ClientActions({ client, onErased }: { client: ClientReply; onErased: (words: string) => void }) {
  const { can } = useSession();
  const { id, name, email, blocked, erased } = client;
  const mayChange = can("change") && !erased;
  const signOut = async () => {
    await act(clientPath(id), { action: "sign_out" });
    toast("They are signed out.");
  };
  const items = [
    email && !blocked && { label: "Invite", onSelect: () => openDialog(<InviteDialog clients={[id]} who={name} />) },
    { label: "Sign out everywhere", onSelect: signOut },
    blocked
      ? { label: "Unblock", onSelect: () => amendClient({ id, blocked: false }, "Unblocked.") }
      : { label: "Block", onSelect: () => amendClient({ id, blocked: true }, "They cannot bid in any sale.") },
    can("manage") && {
      label: "Join to another client",
      onSelect: () => openDialog(<ChooseSurvivor client={client} />),
    },
    can("manage") && {
      label: "Erase",
      danger: true,
      onSelect: () => openDialog(<EraseDialog client={client} onErased={onErased} />),
    },
  ];
  return (
    <>
      <ButtonLink id="counter-link" to={to.counter(id)}>
        Go to the counter
      </ButtonLink>
      {mayChange && !blocked && (
        <Button id="give-paddle" onClick={() => askToGivePaddle(client)}>
          Give a paddle
        </Button>
      )}
      {mayChange && <Menu label="More" items={items} />}
    </>
  );
}

async function askToGivePaddle(client: ClientReply) {
  const unended = (await list<SaleReply>("/sales")).filter(({ state }) => state !== "ended");
  if (!unended.length) throw new Error("There is no sale that has not ended.");
  const lacking = unended.filter(({ id }) => !client.sales.some(({ sale, retired }) => sale === id && !retired));
  if (!lacking.length) throw new Error("They already have a paddle in every sale that has not ended.");
  openDialog(<GivePaddleDialog client={client} sales={lacking} />);
}

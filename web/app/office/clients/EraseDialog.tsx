import type { ClientReply } from "../../api/schema";
import { CheckboxField, FormDialog, Notice, useForm } from "../../ui";
import { clientPath } from "./addresses";

/** `onErased` is told what remains of them. */
export function EraseDialog({ client, onErased }: { client: ClientReply; onErased: (words: string) => void }) {
  const { id, name, blocked } = client;
  const form = useForm({
    draft: null,
    initial: { even_if_blocked: false },
    onSubmit: async ({ even_if_blocked }, send) => {
      if (blocked && !even_if_blocked) throw new Error("Tick the box to erase a blocked client.");
      const { backups_expire_at } = await send<ClientReply>(clientPath(id), { action: "erase", even_if_blocked });
      onErased(whatRemains(backups_expire_at));
    },
  });
  return (
    <FormDialog form={form} title={`Erase ${name}`} submit="Erase" danger>
      <p>Their details go from everything but their invoices. It cannot be undone.</p>
      {blocked && (
        <>
          <Notice tone="warning">
            {name} is blocked. Once they are erased, Gavel will not know them if they register again, and they could
            bid.
          </Notice>
          <CheckboxField label="Erase them even though they are blocked" {...form.field("even_if_blocked")} />
        </>
      )}
    </FormDialog>
  );
}

function whatRemains(backupsExpireAt?: number | null) {
  const backups = backupsExpireAt
    ? `The last backup that holds them is deleted by ${new Date(backupsExpireAt).toLocaleDateString("en-GB", { dateStyle: "long" })}.`
    : "No schedule deletes this house’s backups.";
  return `Their details are erased. ${backups} Delete any backup or export that was made by hand.`;
}

import { counted } from "../../../pages/shared/staff-words.js";
import { post } from "../../api";
import type { Invited } from "../../api/schema";
import { FormDialog, toast, useForm } from "../../ui";

export interface InviteDialogProps {
  clients?: string[];
  /** In place of `clients`: that sale's approved bidders. */
  sale?: string;
  /** As the title names them. */
  who?: string;
}

export function InviteDialog({ clients, sale, who }: InviteDialogProps) {
  const form = useForm({
    draft: null,
    initial: {},
    onSubmit: async (_, send) => {
      const { invited, warnings } = await post<Invited>("/invitations", { id: send.id("invitations"), clients, sale });
      toast(`${counted(invited, "invitation")} will be mailed.`, warnings);
    },
  });
  const everyone = clients ? counted(clients.length, "client") : "the approved bidders";
  return (
    <FormDialog form={form} title={`Invite ${who ?? everyone}`} submit="Invite">
      <p>Each is mailed a link that signs them in. It works for 14 days.</p>
    </FormDialog>
  );
}

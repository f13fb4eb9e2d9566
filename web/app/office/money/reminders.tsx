// Reminders to many debtors at once.

import { counted } from "../../../pages/shared/staff-words.js";
import { post, type Send } from "../../api";
import type { Reminded, Reminders } from "../../api/schema";
import { confirm, FormDialog, NumberField, toast, useForm } from "../../ui";

const EFFECT = "Each is mailed a list of all that they have not paid. An old balance alone brings no reminder.";

export function askToRemindClients(debtors: string[], onDone: () => void) {
  const clients = [...new Set(debtors)];
  confirm({
    title: `Remind ${counted(clients.length, "buyer")}`,
    body: EFFECT,
    label: "Send the reminders",
    work: (send) => remind({ clients }, send).then(onDone),
  });
}

export function RemindAllDialog() {
  const form = useForm({
    draft: null,
    initial: { days: 7 as number | null },
    onSubmit: ({ days }, send) => remind({ days: days ?? 0 }, send),
  });
  return (
    <FormDialog form={form} title="Remind debtors" submit="Send the reminders">
      <p>{EFFECT}</p>
      <NumberField
        label="To those who have owed for at least this many days"
        {...form.field("days")}
        min={0}
        required
      />
    </FormDialog>
  );
}

async function remind(whom: Omit<Reminders, "id">, send: Send) {
  const { reminded, warnings } = await post<Reminded>("/reminders", { id: send.id("reminders"), ...whom });
  toast(`${counted(reminded, "reminder")} will be mailed.`, warnings);
}

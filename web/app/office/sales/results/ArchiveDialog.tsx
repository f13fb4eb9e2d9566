import { api } from "../../../api";
import { FormDialog, Notice, TextField, toast, useForm } from "../../../ui";
import { type OfSale, salePath } from "../sale";

/** Shards let go of a sale's logs only after some seconds. */
const PATIENCE_MS = 120_000;

export function ArchiveDialog({ sale }: OfSale) {
  const form = useForm({
    draft: null,
    initial: { confirm: "" },
    onSubmit: async ({ confirm }) => {
      if (confirm.trim() !== sale.id) throw new Error(`Type ${sale.id} to confirm.`);
      await api.request("POST", `${salePath(sale)}/archive`, { confirm: sale.id }, PATIENCE_MS);
      toast("The sale is archived.");
    },
  });
  return (
    <FormDialog form={form} title={`Archive ${sale.title}`} submit="Archive" danger>
      <p>This moves the sale to a file, which frees memory. It can still be read, paid and settled.</p>
      <Notice tone="warning">It cannot be undone: no result, rate or invoice can be corrected afterwards.</Notice>
      <TextField label={`Type ${sale.id} to confirm`} {...form.field("confirm")} required />
    </FormDialog>
  );
}

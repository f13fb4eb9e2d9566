// A paddle for a known client, at the desk or from their page.

import { type ReactNode, useState } from "react";
import {
  Dialog,
  FormDialog,
  type FormState,
  MoneyField,
  type PickedClient,
  SelectField,
  TextField,
  useForm,
  Warnings,
} from "../../../ui";
import type { Sale } from "../sale";
import { type Given, givePaddle, NO_PADDLE_TYPED, readTypedPaddle, type TypedPaddle } from "./paddles";

export interface GivePaddleDialogProps {
  client: PickedClient;
  /** To choose from. */
  sales: Sale[];
  /** Without it, the dialog goes on to show the paddle itself. */
  onGiven?: (given: Given) => void;
  onClose?: () => void;
}

export function GivePaddleDialog({ onGiven, ...props }: GivePaddleDialogProps) {
  const [given, setGiven] = useState<Given>();
  if (given) return <PaddleDialog given={given} onClose={props.onClose} />;
  return <PaddleForm {...props} onGiven={onGiven ?? setGiven} />;
}

function PaddleForm({ client, sales, onGiven, onClose }: GivePaddleDialogProps) {
  const { id, name, email, phone, address } = client;
  const form = useForm({
    draft: `paddle:${id}`,
    initial: { ...NO_PADDLE_TYPED, sale: "" },
    onSubmit: async (typed): Promise<void> => onGiven?.(await givePaddle(sale.id, id, readTypedPaddle(typed))),
  });
  const sale: Sale = sales.find((other) => other.id === form.values.sale) ?? sales[0];
  const titleOf = ({ title, rehearsal }: Sale) => (rehearsal ? `${title} (rehearsal)` : title);
  return (
    <FormDialog form={form} title={`A paddle for ${name}`} submit="Give the paddle" onClose={onClose}>
      <p className="quiet prose">{[`Client ${id}`, email, phone, address].filter(Boolean).join("\n")}</p>
      {sales.length > 1 ? (
        <SelectField
          label="Sale"
          placeholder="Choose…"
          options={sales.map((other) => ({ value: other.id, label: titleOf(other) }))}
          {...form.field("sale")}
          required
        />
      ) : (
        <p>For {titleOf(sale)}.</p>
      )}
      <PaddleFields form={form} currency={sale.currency} />
    </FormDialog>
  );
}

export function PaddleFields({ form, currency }: { form: Pick<FormState<TypedPaddle>, "field">; currency: string }) {
  return (
    <div className="form-fields thirds">
      <TextField label="Paddle" inputMode="numeric" placeholder="The next free" {...form.field("paddle")} />
      <MoneyField label="Limit for one bid" currency={currency} placeholder="None" {...form.field("bid_limit")} />
      <MoneyField label="Credit limit" currency={currency} placeholder="None" {...form.field("credit_limit")} />
    </div>
  );
}

/** It stays until it is closed, since staff must find that paddle and hand it over. */
export function PaddleDialog({ given, footer, onClose }: { given: Given; footer?: ReactNode; onClose?: () => void }) {
  const { name, client, paddle, warnings = [] } = given;
  return (
    <Dialog title={name} footer={footer} onClose={onClose}>
      <p id="paddle-given">
        <span className="eyebrow">Paddle</span> {paddle}
      </p>
      <p className="quiet">
        {name} is client {client}.
      </p>
      <Warnings warnings={warnings} />
    </Dialog>
  );
}

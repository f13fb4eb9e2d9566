// Choosing one of the house's clients. A new one is only ever added on purpose.

import { ApiError, get, type ListPage, post, segment } from "../api";
import { Combobox } from "./Combobox";
import { showDialog, showWarnings } from "./Dialog";
import { type FieldProps, Fields } from "./Field";
import { FormDialog } from "./Form";
import { TextArea, TextField } from "./fields";
import { withQuery } from "./router";
import { useForm } from "./useForm";

const MOST_FOUND = 10;
/** As in the ids that the server makes: no vowels, and no two that look alike. */
const ID_LETTERS = "23456789BCDFGHJKMNPQRSTVWXZ";
const ID_LENGTH = 6;

export interface PickedClient {
  id: string;
  name: string;
  email?: string | null;
  phone?: string | null;
  address?: string | null;
  blocked?: boolean;
}

export function ClientPicker({ mayAdd = true, ...field }: FieldProps<PickedClient | null> & { mayAdd?: boolean }) {
  return (
    <Combobox
      placeholder="Name, email, telephone or id"
      {...field}
      search={findClients}
      keyOf={({ id }) => id}
      labelOf={({ name }) => name}
      noteOf={({ id, email, phone, address, blocked }) =>
        [blocked && "Blocked", email || phone || address, id].filter(Boolean).join(" · ")
      }
      create={mayAdd ? { label: (name) => `Add “${name}” as a new client`, run: askForClient } : undefined}
    />
  );
}

export async function findClients(text: string): Promise<PickedClient[]> {
  if (!text) return [];
  // A short id is part of many other clients' details, so it is also asked for by itself.
  const [{ items }, named] = await Promise.all([
    get<ListPage<PickedClient>>(withQuery("/clients", { q: text, limit: MOST_FOUND })),
    /\d/.test(text) ? get<PickedClient>(`/clients/${segment(text)}`).catch(() => undefined) : undefined,
  ]);
  const found = named ? [named, ...items.filter(({ id }) => id !== named.id)] : items;
  // A choice may be kept in a draft, so it holds no more than the picker shows.
  return found.map(({ id, name, email, phone, address, blocked }) => ({ id, name, email, phone, address, blocked }));
}

async function askForClient(name: string) {
  let added: PickedClient | undefined;
  const take = (client: PickedClient) => {
    added = client;
  };
  await showDialog(<AddClientDialog name={name} onAdded={take} />);
  return added;
}

interface AddClientProps {
  name?: string;
  asksForSellersCode?: boolean;
  onAdded: (client: PickedClient) => void;
}

export function AddClientDialog({ name = "", asksForSellersCode, onAdded }: AddClientProps) {
  const form = useForm({
    draft: `new-client:${name}`,
    initial: { id: "", name, email: "", phone: "", address: "", seller_code: "" },
    onSubmit: async (typed) => {
      // Kept, so that sending the form again after a lost answer adds nobody twice.
      const id = typed.id || (await freeClientId());
      form.set({ id });
      const { client, warnings } = await addClient({
        ...typed,
        id,
        seller_code: typed.seller_code.trim() || undefined,
      });
      form.discard();
      onAdded(client);
      showWarnings(`${client.name} is added.`, warnings);
    },
  });
  return (
    <FormDialog form={form} title="A new client" submit="Add the client">
      <Fields>
        <TextField label="Name" {...form.field("name")} required maxLength={300} wide />
        <TextField label="Email" type="email" {...form.field("email")} />
        <TextField label="Telephone" type="tel" {...form.field("phone")} />
        <TextArea label="Address" {...form.field("address")} maxLength={1000} />
        {asksForSellersCode && <TextField label="Seller’s code" {...form.field("seller_code")} placeholder="None" />}
      </Fields>
    </FormDialog>
  );
}

export async function addClient(details: Omit<PickedClient, "id"> & { id?: string; seller_code?: string }) {
  const client = {
    ...details,
    id: details.id || (await freeClientId()),
    name: details.name.trim(),
    email: details.email?.trim() || null,
  };
  const { warnings } = await post<{ warnings: string[] }>("/clients", [client]);
  return { client, warnings };
}

/** `POST /clients` needs an id, and would amend a client who had it. */
export async function freeClientId() {
  for (;;) {
    const draws = [...crypto.getRandomValues(new Uint32Array(ID_LENGTH))];
    const id = `C-${draws.map((draw) => ID_LETTERS[draw % ID_LETTERS.length]).join("")}`;
    try {
      await get(`/clients/${segment(id)}`);
    } catch (error) {
      if (error instanceof ApiError && error.status === 404) return id;
      throw error;
    }
  }
}

// Choosing who bids: one of the sale's bidders, or any client, who then gets a paddle.

import { list } from "../../../api";
import {
  AddClientDialog,
  Combobox,
  type FieldProps,
  findClients,
  folded,
  type PickedClient,
  showDialog,
} from "../../../ui";
import { standingOf } from "../badges";
import { type Bidder, type OfSale, type Sale, salePath, useBidders } from "../sale";
import { givePaddle } from "./paddles";

const MOST_BIDDERS_FOUND = 8;

export interface PickedBidder extends PickedClient {
  /** Absent for a client who is not registered in the sale. */
  paddle?: number;
  standing?: string;
}

export function pickedBidder(bidder: Bidder): PickedBidder {
  const { client, id, name, email, phone, paddle } = bidder;
  return { id: client ?? id, name, email, phone, paddle, standing: standingOf(bidder) };
}

/** Registers them if they have none. */
export async function paddleOf(sale: Sale, picked: PickedBidder | null) {
  if (!picked) throw new Error("Choose the bidder.");
  if (picked.blocked) throw new Error(`${picked.name} is blocked, and cannot bid in any sale.`);
  return picked.paddle ?? (await givePaddle(sale.id, picked.id)).paddle;
}

export function BidderPicker({ sale, ...field }: OfSale & FieldProps<PickedBidder | null>) {
  const known = useBidders(sale, false).data;
  const search = async (text: string): Promise<PickedBidder[]> => {
    if (!text) return [];
    const [all, clients] = await Promise.all([known ?? list<Bidder>(`${salePath(sale)}/bidders`), findClients(text)]);
    const live = all.filter(({ retired }) => !retired);
    const foundIds = new Set(clients.map(({ id }) => id));
    const isNamed = ({ client, name }: Bidder) => foundIds.has(client ?? "") || folded(name).includes(folded(text));
    const holders = new Set([...live.filter(({ paddle }) => String(paddle) === text), ...live.filter(isNamed)]);
    const registered = new Set(live.map(({ client }) => client));
    return [
      ...[...holders].slice(0, MOST_BIDDERS_FOUND).map(pickedBidder),
      ...clients.filter(({ id }) => !registered.has(id)),
    ];
  };
  return (
    <Combobox<PickedBidder>
      placeholder="Paddle, name, email or telephone"
      hint={field.value && noteOf(field.value)}
      {...field}
      search={search}
      keyOf={({ id, paddle }) => `${id} ${paddle}`}
      labelOf={({ name }) => name}
      noteOf={noteOf}
      create={{ label: (name) => `Add “${name}” as a new client`, run: askForClient }}
    />
  );
}

function noteOf({ paddle, standing, blocked, email, phone }: PickedBidder) {
  const place = blocked ? "Blocked" : paddle ? `Paddle ${paddle}` : "Gets the next free paddle";
  return [place, standing !== "approved" && standing, email, phone].filter(Boolean).join(" · ");
}

async function askForClient(name: string) {
  let added: PickedClient | undefined;
  const take = (client: PickedClient) => {
    added = client;
  };
  await showDialog(<AddClientDialog name={name} onAdded={take} />);
  return added;
}

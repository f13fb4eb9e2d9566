// Giving a paddle.

import { readPaddle } from "../../../../pages/shared/staff-words.js";
import { get, post, segment } from "../../../api";
import type { ClientReply, Registered, Registration } from "../../../api/schema";
import { refuseForStaff } from "../import/wording";
import { salePath } from "../sale";

export interface Given {
  name: string;
  client: string;
  paddle: number;
  warnings?: string[];
}

export const NO_PADDLE_TYPED = { paddle: "", bid_limit: null as number | null, credit_limit: null as number | null };
export type TypedPaddle = typeof NO_PADDLE_TYPED;

export function readTypedPaddle({ paddle, bid_limit, credit_limit }: TypedPaddle): Registration {
  return {
    paddle: paddle.trim() ? readPaddle(paddle.trim()) : undefined,
    bid_limit: bid_limit ?? undefined,
    credit_limit: credit_limit ?? undefined,
  };
}

export function readClient(id: string) {
  return get<ClientReply>(`/clients/${segment(id)}?limit=1`);
}

/** The paddle that a client already has in a sale. */
export function heldPaddle({ id, name, sales }: ClientReply, sale: string): Given | undefined {
  const place = sales.find((other) => other.sale === sale && !other.retired);
  if (!place) return undefined;
  const standing = place.status === "approved" ? "" : " It is not approved: approve it in the list of bidders.";
  return { name, client: id, paddle: place.paddle, warnings: [`They already have this paddle.${standing}`] };
}

/** Registers or amends bidders. */
export function saveBidders(sale: string, rows: Registration[]) {
  return post<Registered[]>(`${salePath({ id: sale })}/bidders?tokens=false`, rows).catch(refuseForStaff);
}

export async function register(sale: string, row: Registration): Promise<Given> {
  const [{ name, client, id, paddle, warnings }] = await saveBidders(sale, [row]);
  return { name: name ?? id, client: client ?? id, paddle: paddle ?? 0, warnings };
}

/** A colleague may have given them one meanwhile, or an answer may have been lost, so it looks first. */
export async function givePaddle(sale: string, clientId: string, asked: Registration = {}) {
  const client = await readClient(clientId);
  return heldPaddle(client, sale) ?? register(sale, { client: client.id, ...asked });
}

// A client's account: their real one, or the one that they have in a rehearsal.

import { download, get, segment } from "../../api";
import type { Counter, EntryReply, SaleReply } from "../../api/schema";
import { withQuery } from "../../ui";

export interface Account {
  client: string;
  rehearsal?: string;
}

export function accountIn(sale: SaleReply, client: string): Account {
  return { client, rehearsal: sale.rehearsal ? sale.id : undefined };
}

/** Where its actions are sent, or with `part`, where that part of it is read. */
export function accountPath({ client, rehearsal }: Account, part?: string) {
  return withQuery(`/clients/${segment(client)}${part ? `/${part}` : ""}`, { rehearsal });
}

export function readCounter(account: Account) {
  return get<Counter>(accountPath(account, "counter"));
}

export function saleTitle(buyer: Counter, sale: string) {
  return buyer.sales.find((place) => place.sale === sale)?.title ?? sale;
}

/** Of a payment, or the remittance advice of a refund. */
export function downloadReceipt(account: Account, { entry, kind }: EntryReply) {
  const name = `${kind === "payment" ? "receipt" : "remittance"}-${entry.replace(/\W+/g, "-")}.pdf`;
  return download(withQuery(accountPath(account, "receipt"), { entry }), name);
}

export function downloadReleaseNote({ client }: Account, sale: string, lots: string[]) {
  const path = withQuery(accountPath({ client }, "release-note"), { sale, lots: lots.join(",") });
  return download(path, `release-${sale}-${lots[0]}.pdf`);
}

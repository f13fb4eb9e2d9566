// What the house knows of someone who asks to bid.

import { counted } from "../../../../pages/shared/staff-words.js";
import { segment, useQuery } from "../../../api";
import type { ClientReply } from "../../../api/schema";
import { Balance, currencyOf, Facts, formatDay, Link, Loaded, to } from "../../../ui";
import type { OfSale } from "../sale";

type HistoryProps = OfSale & { client: string };

function useHistory({ sale, client }: HistoryProps) {
  const query = useQuery<ClientReply>(`/clients/${segment(client)}`);
  const otherSales = query.data?.sales.filter((other) => other.sale !== sale.id && !other.rehearsal) ?? [];
  return { query, otherSales };
}

/** One line, for a list. */
export function HistoryInBrief(props: HistoryProps) {
  const { query, otherSales } = useHistory(props);
  const client = query.data;
  if (!client) return null;
  const isKnown = otherSales.length > 0;
  const invoices = invoicesOf(client);
  const hasBalance = client.balances.some(({ balance }) => balance);
  return (
    <small className="applicant-history">
      {isKnown ? counted(otherSales.length, "other sale") : "Their first sale here"}
      {invoices.length > 0 && ` · ${client.next ? "at least " : ""}${counted(invoices.length, "invoice")}`}
      {(hasBalance || invoices.length > 0) && (
        <>
          {" · "}
          <Balance balances={client.balances} />
        </>
      )}
      {client.likely_duplicates.length > 0 && " · like another client"}
      {client.note && ` · Note: ${client.note}`}
    </small>
  );
}

export function History(props: HistoryProps) {
  const { query, otherSales } = useHistory(props);
  return (
    <Loaded query={query}>
      {(client) => (
        <Facts
          facts={[
            ["Client since", client.created_at && formatDay(client.created_at, props.sale.time_zone)],
            ["Other sales", otherSales.length ? `${otherSales.length}, the latest ${otherSales[0].title}` : "None"],
            ["Invoiced", invoicedInWords(client)],
            ["Balance", <Balance key="balance" balances={client.balances} />],
            [
              "Identity",
              client.identity?.valid ? "Checked" : client.identity ? "The check has expired" : "Not checked",
            ],
            ["Note", client.note],
            [
              "May also be",
              client.likely_duplicates.length > 0 && (
                <span className="row">
                  {client.likely_duplicates.map((id) => (
                    <NamedClient key={id} id={id} />
                  ))}
                </span>
              ),
            ],
          ]}
        />
      )}
    </Loaded>
  );
}

function NamedClient({ id }: { id: string }) {
  const name = useQuery<ClientReply>(`/clients/${segment(id)}?limit=1`).data?.name;
  return <Link to={to.client(id)}>{name ? `${name} (${id})` : id}</Link>;
}

function invoicesOf({ invoices }: ClientReply) {
  return invoices.filter(({ kind, rehearsal }) => kind === "invoice" && !rehearsal);
}

/** Less credit notes. A long history is counted only as far as its first page. */
function invoicedInWords({ invoices, next }: ClientReply) {
  const totals = new Map<string, number>();
  for (const { kind, currency, total } of invoices.filter(({ rehearsal }) => !rehearsal)) {
    totals.set(currency, (totals.get(currency) ?? 0) + (kind === "invoice" ? total : -total));
  }
  const sums = [...totals].map(([currency, total]) => currencyOf(currency).exact(total)).join(" and ");
  return next ? sums && `${sums} in their latest sales` : sums || "Nothing";
}

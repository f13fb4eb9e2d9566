import { get, type ListPage, useRead } from "../../../api";
import type { ClientSummary } from "../../../api/schema";
import { Notice, withQuery } from "../../../ui";

/** Each takes a request. */
const MOST_CODES_CHECKED = 300;
const MOST_CODES_NAMED = 20;
const CLIENTS_SEARCHED = 200;

/** An import makes a client of any seller's code that nobody has, so a mistyped one is pointed out first. */
export function UnknownSellers({ codes }: { codes: string[] }) {
  const checked = [...new Set(codes)].slice(0, MOST_CODES_CHECKED);
  const { data: unknown } = useRead(`unknown sellers ${JSON.stringify(checked)}`, () => findUnknown(checked));
  if (!unknown?.length) return null;
  const more = unknown.length > MOST_CODES_NAMED ? ` and ${unknown.length - MOST_CODES_NAMED} more` : "";
  return (
    <Notice tone="warning">
      No client has the seller’s code {unknown.slice(0, MOST_CODES_NAMED).join(", ")}
      {more}. Importing makes a new client of each, so first mend any that is mistyped.
    </Notice>
  );
}

async function findUnknown(codes: string[]) {
  const unknown: string[] = [];
  for (const code of codes) {
    const found = await get<ListPage<ClientSummary>>(withQuery("/clients", { q: code, limit: CLIENTS_SEARCHED }));
    // With more pages, its client may be on one of them.
    if (!found.next && !found.items.some(({ seller_code }) => seller_code === code)) unknown.push(code);
  }
  return unknown;
}

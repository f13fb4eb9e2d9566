// The lines of a bank statement, as staff work through them.

import { get, post, segment } from "../../../api";
import type { BankLine, ClientReply, Confirmed, EarlierPayment } from "../../../api/schema";
import type { Tone } from "../../../ui";

const LINES_AT_ONCE = 500;

/** Its status is the server's, or `chosen` or `refused`. */
export type Line = BankLine & { isTicked: boolean };

/** In the order shown: those that need a decision come first. */
export const STATUSES: Record<string, { label: string; tone: Tone }> = {
  refused: { label: "Refused", tone: "bad" },
  suggested: { label: "Suggested", tone: "warning" },
  unmatched: { label: "No match", tone: "neutral" },
  chosen: { label: "Chosen", tone: "info" },
  matched: { label: "Matched", tone: "good" },
  entered: { label: "Entered", tone: "neutral" },
};

export function inWorkingOrder(lines: Line[]) {
  const order = Object.keys(STATUSES);
  return [...lines].sort(
    (one, other) => order.indexOf(one.status) - order.indexOf(other.status) || one.row - other.row,
  );
}

export interface Entering {
  entered: number;
  already_entered: number;
  refused: number;
}

/** The server enters a line only once, so after a lost answer the same lines may be sent again. */
export async function enterLines(ticked: Line[], onAnswered: (lines: Line[]) => void): Promise<Entering> {
  const counts = { entered: 0, already_entered: 0, refused: 0 };
  for (let first = 0; first < ticked.length; first += LINES_AT_ONCE) {
    const sent = ticked.slice(first, first + LINES_AT_ONCE);
    const lines = sent.map(({ line, date, currency, amount, client, invoice }) => {
      return { line, date, currency, amount, client, invoice };
    });
    const outcomes = (await post<Confirmed>("/bank/payments", { lines })).lines;
    const answered: Line[] = [];
    for (const [place, line] of sent.entries()) {
      const { status, error, entry } = outcomes[place];
      counts[status]++;
      const done = { ...line, status: status === "refused" ? status : "entered", why: error, isTicked: false };
      answered.push({ ...done, ...(await otherHolder(line, entry)) });
    }
    onAnswered(answered);
  }
  return counts;
}

/** Someone else may have entered the line meanwhile, and for another client. */
async function otherHolder(line: Line, entry?: string | null) {
  const client = entry?.slice(0, entry.lastIndexOf(":"));
  if (!client || client === line.client) return {};
  const holder = await get<ClientReply>(`/clients/${segment(client)}`).catch(() => undefined);
  return { client, name: holder?.name, invoice: null };
}

/** Records that the line is a payment which was entered by hand. No money moves. */
export async function matchToPayment(line: Line, { entry, client, name }: EarlierPayment): Promise<Line> {
  const lines = [{ line: line.line, date: line.date, currency: line.currency, amount: line.amount, same_as: entry }];
  const [{ status, error }] = (await post<Confirmed>("/bank/payments", { lines })).lines;
  if (status === "refused") throw new Error(error ?? "It was refused.");
  return { ...line, status: "entered", client, name, invoice: null, why: null, isTicked: false };
}

// Sums and states in a client's words. No amount has a minus sign: the words say who owes whom.

import { exact } from "../../pages/shared/money.js";
import { inWords } from "../../pages/shared/staff-words.js";
import type { Balance } from "../api/schema";

export function balancesInWords(balances: Balance[]) {
  const sums = (sign: number) =>
    balances
      .filter(({ balance }) => Math.sign(balance) === sign)
      .map(({ currency, balance }) => exact(currency, Math.abs(balance)))
      .reduce((earlier, later) => (earlier ? phrase("balance-and", { earlier, later }) : later), "");
  const sentences = [
    sums(1) && phrase("balance-owing", { sums: sums(1) }),
    sums(-1) && phrase("balance-owed", { sums: sums(-1) }),
  ];
  return sentences.filter(Boolean).join(" ") || phrase("balance-none");
}

/** What an entry of that kind did to the account. A positive amount is owed to the house. */
export function effectInWords(kind: string, currency: string, owed: number) {
  const amount = exact(currency, Math.abs(owed));
  return owed === 0 ? amount : phrase("entry-effect", { favours: owed < 0 ? "you" : "house", kind, amount });
}

/** Of a bidder, a bid, a lot, a sale or an invoice. */
export function stateInWords(code: string) {
  return phrase("history-state", { code }) || inWords(code);
}

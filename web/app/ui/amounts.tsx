// Amounts of money, and balances in words that say who owes whom.

import { Currency, exact } from "../../pages/shared/money.js";

const currencies = new Map<string, Currency>();

/** A code that is still being typed gives ISO 4217's "no currency". */
export function currencyOf(code: string) {
  const currency = currencies.get(code) ?? new Currency(/^[a-z]{3}$/i.test(code) ? code.toUpperCase() : "XXX");
  currencies.set(code, currency);
  return currency;
}

export interface MoneyProps {
  /** In the minor unit. Without one, a dash is shown. */
  amount: number | null | undefined;
  currency: string;
  /** As it is called in the room: £1,200 and not £1,200.00. */
  whole?: boolean;
}

export function Money({ amount, currency, whole }: MoneyProps) {
  if (amount === null || amount === undefined) return <span className="quiet">—</span>;
  return <span className="money">{whole ? currencyOf(currency).format(amount) : exact(currency, amount)}</span>;
}

export interface CurrencyBalance {
  currency: string;
  /** A positive one is owed to the house. */
  balance: number;
}

/** Never with a minus sign. Without a name, it suits a row that has one already. */
export function describeBalances(balances: CurrencyBalance[], name?: string) {
  const sums = (sign: number) =>
    balances
      .filter(({ balance }) => Math.sign(balance) === sign)
      .map(({ currency, balance }) => exact(currency, Math.abs(balance)))
      .join(" and ");
  const owing = sums(1);
  const owed = sums(-1);
  const sentences = [
    owing && (name ? `${name} owes the house ${owing}` : `Owes the house ${owing}`),
    owed && (name ? `The house owes ${name} ${owed}` : `The house owes them ${owed}`),
  ];
  return sentences.filter(Boolean).join(". ") || "Nothing is owed";
}

export function Balance({ balances, name }: { balances: CurrencyBalance[]; name?: string }) {
  const isInDebt = balances.some(({ balance }) => balance > 0);
  return <span className={isInDebt ? "bad" : undefined}>{describeBalances(balances, name)}</span>;
}

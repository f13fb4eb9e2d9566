// The rows of the server's reports, whose columns the API's description leaves open.

interface InCurrency {
  currency: string;
}

export interface OfClient {
  client: string;
  name: string | null;
}

/** The title is the lot's or, in a row without one, the sale's. */
interface OfSale {
  sale: string;
  title: string | null;
}

export interface TakingsRow extends InCurrency, OfSale {
  date: string;
  hammer: number;
  premium: number;
  charges: number;
  commission: number;
  lot_fees: number;
  insurance: number;
  royalty: number;
  tax: number;
  income: number;
}

/** Of the payments, and of the payouts. */
export interface MoneyRow extends InCurrency, OfClient {
  date: string;
  entry: string;
  kind: string;
  method: string;
  reference: string | null;
  document: string | null;
  amount: number;
}

export interface TaxRow extends InCurrency {
  scheme: string;
  percent: string;
  charged_to: string;
  net: number;
  tax: number;
}

export interface RoyaltyRow extends InCurrency, OfSale {
  date: string;
  lot: string;
  document: string | null;
  royalty: number;
}

export interface DebtorRow extends InCurrency, OfClient {
  email: string | null;
  days: number;
  reminded: string | null;
  owed: number;
  to_30_days: number;
  to_60_days: number;
  to_90_days: number;
  over_90_days: number;
  held: number;
}

export interface RefundRow extends InCurrency, OfClient {
  due: number;
  from_statements: number;
  held: number;
}

export interface HeldRow extends InCurrency, OfClient, OfSale {
  balance: number;
}

export interface UncollectedRow extends OfClient, OfSale {
  lot: string;
  invoice: string | null;
  paid: boolean;
  days: number;
}

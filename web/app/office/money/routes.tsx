import type { NavEntry, Route } from "../../ui";
import { BankPage } from "./bank/BankPage";
import { CounterPage } from "./counter/CounterPage";
import { InvoicePage } from "./invoices/InvoicePage";
import { AccountsPage } from "./reports/AccountsPage";
import { DebtsPage } from "./reports/DebtsPage";
import { RefundsPage } from "./reports/RefundsPage";
import { UncollectedPage } from "./reports/UncollectedPage";
import "./money.css";

export const routes: Route[] = [
  { path: "/office/money/counter", view: CounterPage },
  { path: "/office/money/debts", view: DebtsPage },
  { path: "/office/money/refunds", view: RefundsPage },
  { path: "/office/money/uncollected", view: UncollectedPage },
  { path: "/office/money/bank", view: BankPage, needs: "change" },
  { path: "/office/money/accounts/:report?", view: AccountsPage },
  { path: "/office/money/invoices/:number", view: InvoicePage },
];

export const nav: NavEntry[] = [
  {
    label: "Money",
    to: "/office/money/counter",
    icon: "money",
    children: [
      { label: "Counter", to: "/office/money/counter" },
      { label: "Debts", to: "/office/money/debts" },
      { label: "The house owes", to: "/office/money/refunds" },
      { label: "Uncollected", to: "/office/money/uncollected" },
      { label: "Bank", to: "/office/money/bank", needs: "change" },
      { label: "Accounts", to: "/office/money/accounts" },
    ],
  },
];

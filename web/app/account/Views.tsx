// The account's views, each at its own address.

import type { ReactNode } from "react";
import { useEffect } from "react";
import type { House } from "../../pages/shared/notices.js";
import type { OwnAccount } from "../api/schema";
import { Page, Tabs } from "../ui/Page";
import { matchPath, usePath } from "../ui/router";
import { Empty } from "../ui/status";
import { Bids } from "./Bids";
import { Details } from "./Details";
import { Invoices } from "./Invoices";
import { Overview } from "./Overview";
import { Payments } from "./Payments";
import { Selling } from "./Selling";

export function Views({ house, me }: { house: House; me: OwnAccount }) {
  const views: { to: string; label: string; view: ReactNode }[] = [
    { to: "/account", label: phrase("account-overview"), view: <Overview house={house} me={me} /> },
    { to: "/account/bids", label: phrase("history-bids"), view: <Bids me={me} /> },
    { to: "/account/invoices", label: phrase("history-invoices"), view: <Invoices me={me} /> },
    { to: "/account/selling", label: phrase("account-selling"), view: <Selling me={me} /> },
    { to: "/account/payments", label: phrase("account-payments"), view: <Payments me={me} /> },
    { to: "/account/details", label: phrase("details"), view: <Details me={me} /> },
  ];
  const path = usePath();
  const current = views.find(({ to }) => matchPath(to, path));
  // It runs after the page's own, which gives only the name.
  useEffect(() => {
    document.title = `${current?.label ?? phrase("page-not-found")} · ${phrase("your-account")}`;
  });
  return (
    <Page title={me.name} subtitle={me.email} tabs={<Tabs label={phrase("your-account")} tabs={views} />}>
      {current?.view ?? <Empty title={phrase("account-no-such-page")} />}
    </Page>
  );
}

// Earlier releases named a view in the fragment, as `/office#view=sellers&sale=winter`. Such links still arrive.

import { navigate, to, withQuery } from "../../ui";

const HOUSE_VIEWS: Record<string, string> = {
  clients: "/office/clients",
  counter: "/office/money/counter",
  lists: "/office/money/debts",
  bank: "/office/money/bank",
  accounts: "/office/money/accounts",
  mail: "/office/mail",
  staff: "/office/settings/staff",
  settings: "/office/settings",
};

const SALE_STAGES: Record<string, string> = {
  sellers: "sellers",
  catalogue: "print/catalogue",
  book: "print/book",
  telephones: "print/telephones",
};

export function followOldLink() {
  const fields = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const address = location.pathname === "/office" && newAddress(fields);
  if (address) navigate(address, { replace: true });
}

function newAddress({ view, client, sale, buyer, ...others }: Record<string, string>) {
  if (client) return to.client(client);
  if (Object.hasOwn(HOUSE_VIEWS, view)) return withQuery(HOUSE_VIEWS[view], { client: buyer, sale, ...others });
  return sale && to.sale(sale, Object.hasOwn(SALE_STAGES, view) ? SALE_STAGES[view] : undefined);
}

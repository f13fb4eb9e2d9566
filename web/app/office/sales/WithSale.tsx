import type { ReactNode } from "react";
import { ApiError, useQuery, useSession } from "../../api";
import { ButtonLink, Empty, Failure, Loading, Page, withQuery } from "../../ui";
import { type Sale, salePath } from "./sale";

export const ALL_SALES = { to: "/office/sales", label: "Sales" };

/** Draws a view of the sale that an address names, and keeps the sale up to date. */
export function WithSale({ id, children }: { id: string; children: (sale: Sale) => ReactNode }) {
  const { can } = useSession();
  const { data: sale, error } = useQuery<Sale>(salePath({ id }), { poll: true });
  if (sale) return <>{children(sale)}</>;
  if (!error) return <Loading />;
  const isUnknown = error instanceof ApiError && error.code === "unknown_sale";
  const create = can("change") && <ButtonLink to={withQuery("/office/new-sale", { id })}>Create it</ButtonLink>;
  return (
    <Page title={id} back={ALL_SALES}>
      {isUnknown ? <Empty title="There is no such sale" action={create} /> : <Failure error={error} />}
    </Page>
  );
}

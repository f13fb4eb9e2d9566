import { exact } from "../../../../pages/shared/money.js";
import { get } from "../../../api";
import type { SellerReply, SettlementReply } from "../../../api/schema";
import { salePath } from "../sale";

export function settlementPath(sale: string) {
  return `${salePath(sale)}/settlement`;
}

export function readSettlement(sale: string) {
  return get<SettlementReply>(settlementPath(sale));
}

/** Settling now would give them a statement, though it may come to nothing or to a debt. */
export function awaitsStatement({ to_settle }: SellerReply) {
  return typeof to_settle === "number";
}

/** The two ways are kept apart, since one seller's fees do not lessen what another is due. */
export function sumsToSettle(sellers: SellerReply[]) {
  const sums = sellers.map(({ to_settle }) => to_settle ?? 0);
  return {
    credited: sums.reduce((all, sum) => all + Math.max(0, sum), 0),
    charged: sums.reduce((all, sum) => all + Math.max(0, -sum), 0),
  };
}

export function totalToPay(sellers: SellerReply[], currency: string) {
  return exact(
    currency,
    sellers.reduce((all, { to_pay }) => all + to_pay, 0),
  );
}

import type { ReactNode } from "react";
import type { OwnAccount } from "../api/schema";
import { Card } from "../ui/layout";
import { balancesInWords } from "./wording";

export function BalanceCard({ me, actions }: { me: OwnAccount; actions?: ReactNode }) {
  return (
    <Card title={phrase("account-balance")} actions={actions}>
      <p id="balance">{balancesInWords(me.balances)}</p>
      {me.bank_ending && <p className="quiet">{phrase("account-bank", { digits: me.bank_ending })}</p>}
    </Card>
  );
}

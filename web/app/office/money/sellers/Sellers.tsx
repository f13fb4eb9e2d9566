// Settling one sale with its sellers, and paying them.

import { exact } from "../../../../pages/shared/money.js";
import { counted } from "../../../../pages/shared/staff-words.js";
import { useQuery, useSession } from "../../../api";
import type { SaleReply, Settled, SettlementReply } from "../../../api/schema";
import { Button, Card, confirm, Loaded, Notice, Row, toast, Warnings } from "../../../ui";
import { salePath, WHOLE_SALE } from "../sale";
import { Expenses } from "./Expenses";
import { askToPayOut } from "./PayoutDialog";
import { PayoutRuns } from "./PayoutRuns";
import { SellerTable } from "./SellerTable";
import { awaitsStatement, readSettlement, settlementPath, sumsToSettle, totalToPay } from "./settlement";
import { WaitingLots } from "./WaitingLots";

export function Sellers({ sale }: { sale: SaleReply }) {
  // It takes the whole sale to work out, so it is read again only around an action.
  const query = useQuery<SettlementReply>(settlementPath(sale.id));
  return (
    <Loaded query={query}>
      {(settlement) => (
        <>
          <Summary sale={sale} settlement={settlement} refresh={query.refresh} />
          {settlement.payouts.length > 0 && <PayoutRuns sale={sale} runs={settlement.payouts} />}
          <SellerTable sale={sale} sellers={settlement.sellers} />
          <Expenses sale={sale} sellers={settlement.sellers} />
          {settlement.sellers.some(({ waiting }) => waiting.length) && (
            <WaitingLots sale={sale} sellers={settlement.sellers} />
          )}
        </>
      )}
    </Loaded>
  );
}

interface SummaryProps {
  sale: SaleReply;
  settlement: SettlementReply;
  refresh: () => Promise<void>;
}

function Summary({ sale, settlement, refresh }: SummaryProps) {
  const { can } = useSession();
  const { sellers, currency, warnings } = settlement;
  const { credited, charged } = sumsToSettle(sellers);
  const mustSettle = sellers.some(awaitsStatement);
  const mustPay = !mustSettle && sellers.some(({ to_pay }) => to_pay > 0);
  const withFreshSums = (ask: (sale: SaleReply, now: SettlementReply) => unknown) => async () => {
    const [now] = await Promise.all([readSettlement(sale.id), refresh()]);
    await ask(sale, now);
  };
  return (
    <Card>
      <div>
        <p id="balance" className="balance" role="status">
          {exact(currency, credited)} to settle. {totalToPay(sellers, currency)} to pay out.
        </p>
        <p className="quiet">
          The house owes these sums to its sellers.{" "}
          {charged > 0 &&
            `Settling will also charge ${exact(currency, charged)} to sellers whose costs exceed their sales. `}
          Settle to give each a statement, record the payouts, and then give the bank its file.
        </p>
      </div>
      {settlement.settled_before_upgrade && (
        <Notice>This sale ended before Gavel kept accounts, so it counts as settled.</Notice>
      )}
      {settlement.after_restore && (
        <Notice tone="warning">
          Since the house’s data was restored, a manager must check this sale against the bank before it pays out.
        </Notice>
      )}
      <Warnings warnings={warnings} />
      {can("change") && (
        <Row>
          {can("manage") && (
            <>
              <Button id="settle" kind={mustSettle ? "primary" : undefined} onClick={withFreshSums(askToSettle)}>
                Settle
              </Button>
              <Button id="pay-out" kind={mustPay ? "primary" : undefined} onClick={withFreshSums(askToPayOut)}>
                Record payouts
              </Button>
            </>
          )}
          {!sale.rehearsal && (
            <Button id="write-to-sellers" icon="mail" onClick={() => askToWrite(sale)}>
              Write to sellers
            </Button>
          )}
          {!can("manage") && <span className="quiet">A manager settles and records payouts.</span>}
        </Row>
      )}
    </Card>
  );
}

function askToSettle(sale: SaleReply, { sellers, currency }: SettlementReply) {
  const { credited, charged } = sumsToSettle(sellers);
  const effects = [
    `This gives ${counted(sellers.filter(awaitsStatement).length, "seller")} a statement, for lots that are paid for or unsold.`,
    `The statements credit them with ${exact(currency, credited)}${charged ? `, and charge them ${exact(currency, charged)}` : ""}.`,
    !sale.rehearsal && "Each is mailed.",
    "Settle again as more buyers pay.",
  ];
  confirm({
    title: `Settle ${sale.title}`,
    body: effects.filter(Boolean).join(" "),
    label: "Settle",
    work: async (send) => {
      const { statements, warnings } = await send<Settled>(salePath(sale.id), { action: "settle" }, WHOLE_SALE);
      toast(
        statements.length ? `${counted(statements.length, "statement")} made.` : "Nothing is left to settle.",
        warnings,
      );
    },
  });
}

function askToWrite(sale: SaleReply) {
  confirm({
    title: `Write to the sellers of ${sale.title}`,
    body: `This mails each seller ${sale.state === "ended" ? "their results" : "a receipt for their lots"}.`,
    label: "Write to them",
    work: async (send) => {
      const { warnings } = await send<Settled>(salePath(sale.id), { action: "write_to_sellers" }, WHOLE_SALE);
      toast("The letters will be mailed.", warnings);
    },
  });
}

import { counted } from "../../../../pages/shared/staff-words.js";
import { useSession } from "../../../api";
import type { Counter } from "../../../api/schema";
import {
  Badge,
  Button,
  ButtonLink,
  Card,
  describeBalances,
  formatDay,
  Link,
  Menu,
  openDialog,
  Page,
  Row,
  to,
} from "../../../ui";
import { clientTab } from "../../clients/addresses";
import { IdentityBadge, IdentityDialog } from "../../clients/identity";
import { type Account, saleTitle } from "../account";
import { EntryTable } from "../EntryTable";
import { IdentityWarnings } from "../IdentityWarnings";
import { StatementTable } from "../StatementTable";
import { useOutcome } from "../useOutcome";
import { ChargeDialog } from "./ChargeDialog";
import { hasUnbilled, OldBalances, Purchases, Unbilled, UnpaidInvoices } from "./cards";
import { askToDefault, forfeitsOf } from "./DefaulterDialog";
import { askToHandOver, lotsHere } from "./HandOverDialog";
import { PaymentDialog } from "./PaymentDialog";
import { askToRemind, askToReverse } from "./questions";
import { RefundDialog } from "./RefundDialog";
import type { Visit } from "./visit";

/** As many as the server gives the counter. */
const LATEST_ENTRIES = 100;

export function BuyerPage({ account, buyer }: { account: Account; buyer: Counter }) {
  const { can } = useSession();
  const [outcome, tell] = useOutcome();
  const visit = { account, buyer, tell };
  const mayHaveEarlier = buyer.entries.length >= LATEST_ENTRIES && !account.rehearsal;
  return (
    <Page
      title={buyer.name}
      back={{ to: "/office/money/counter", label: "The counter" }}
      subtitle={[`Client ${buyer.id}`, buyer.email].filter(Boolean).join(" · ")}
      badge={
        <>
          {account.rehearsal && <Badge tone="info">Rehearsal</Badge>}
          {buyer.tax_exempt && <Badge>Exempt from tax</Badge>}
          <IdentityBadge identity={buyer.identity} />
        </>
      }
      actions={<ButtonLink to={to.client(buyer.id)}>Their details</ButtonLink>}
    >
      <Card>
        <div>
          <p id="balance" className="balance" role="status">
            {describeBalances(buyer.balances, buyer.name)}.
          </p>
          <p className="quiet">{notesOnBalance(buyer, can("manage"))}</p>
        </div>
        <IdentityWarnings buyer={buyer} />
        {can("change") && buyer.identity_warnings.length > 0 && !buyer.identity?.valid && (
          <Row>
            <Button onClick={() => openDialog(<IdentityDialog client={buyer} />)}>
              Record their proof of identity
            </Button>
          </Row>
        )}
        {can("change") && <CounterActions visit={visit} />}
        {outcome}
      </Card>
      {buyer.held.length > 0 && <OldBalances visit={visit} />}
      {buyer.unpaid.length > 0 && <UnpaidInvoices visit={visit} />}
      {buyer.sales.some(hasUnbilled) && <Unbilled visit={visit} />}
      <Purchases visit={visit} />
      <Card
        id="entries"
        title="Account"
        note="The latest first."
        actions={mayHaveEarlier && <Link to={clientTab(buyer.id, "account")}>Earlier lines</Link>}
        flush
      >
        <EntryTable
          account={account}
          entries={buyer.entries}
          balances={buyer.balances}
          onReverse={can("manage") ? (entry) => askToReverse(visit, entry) : undefined}
        />
      </Card>
      {buyer.statements.length > 0 && (
        <Card id="statements" title="Statements" note="For what they have sold." flush>
          <StatementTable statements={buyer.statements} />
        </Card>
      )}
    </Page>
  );
}

function CounterActions({ visit }: { visit: Visit }) {
  const { can } = useSession();
  const { account, buyer, tell } = visit;
  const salesWithLots = [...new Set(buyer.lots.filter((lot) => !lot.collected_at).map(({ sale }) => sale))];
  const mayRemind = buyer.email && !account.rehearsal && buyer.unpaid.some((debt) => !debt.held);
  return (
    <Row>
      <Button id="pay" kind="primary" onClick={() => openDialog(<PaymentDialog visit={visit} />)}>
        Take a payment
      </Button>
      {salesWithLots.map((sale) => (
        <Button key={sale} className="hand-over" onClick={() => askToHandOver(account, sale, tell)}>
          Hand over {counted(lotsHere(buyer, sale).length, "lot")}
          {salesWithLots.length > 1 && ` of ${saleTitle(buyer, sale)}`}
        </Button>
      ))}
      {buyer.sales.some(({ archived }) => !archived) && (
        <Button id="charge" onClick={() => openDialog(<ChargeDialog visit={visit} />)}>
          Add a charge or discount
        </Button>
      )}
      {can("manage") && buyer.refundable.length > 0 && (
        <Button id="refund" onClick={() => openDialog(<RefundDialog visit={visit} />)}>
          Refund
        </Button>
      )}
      <Menu
        label="More"
        items={[
          mayRemind && { label: "Send a reminder", onSelect: () => askToRemind(visit) },
          !account.rehearsal && {
            label: "Record an identity check",
            onSelect: () => openDialog(<IdentityDialog client={buyer} />),
          },
          can("manage") &&
            forfeitsOf(buyer).length > 0 && {
              label: "Treat as a defaulter",
              danger: true,
              onSelect: () => askToDefault(account),
            },
        ]}
      />
    </Row>
  );
}

function notesOnBalance(buyer: Counter, mayRefund: boolean) {
  const notes = [
    buyer.sales.some(hasUnbilled) && "That leaves out what is not yet billed.",
    buyer.held.length > 0 && "It includes an old balance that is not confirmed.",
    buyer.refundable.length > 0 && !mayRefund && "A manager can refund it.",
    buyer.reminded_at && buyer.unpaid.length > 0 && `Reminded ${formatDay(buyer.reminded_at)}.`,
  ];
  return notes.filter(Boolean).join(" ");
}

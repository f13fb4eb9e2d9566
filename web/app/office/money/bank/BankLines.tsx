// The money that a statement shows coming in. Ticked lines are entered as payments.

import { useState } from "react";
import { exact } from "../../../../pages/shared/money.js";
import { capitalised, counted } from "../../../../pages/shared/staff-words.js";
import type { EarlierPayment, Matches } from "../../../api/schema";
import {
  Badge,
  Button,
  Card,
  DataTable,
  Dialog,
  Link,
  openDialog,
  type PickedClient,
  Row,
  TwoLines,
  to,
  toast,
  useCloseDialog,
} from "../../../ui";
import { ClientFinder } from "../../clients/ClientFinder";
import { dateInWords } from "../reports/report";
import { enterLines, inWorkingOrder, type Line, matchToPayment, STATUSES } from "./lines";

export function BankLines({ matches }: { matches: Matches }) {
  const [lines, setLines] = useState(() =>
    inWorkingOrder(matches.lines.map((line) => ({ ...line, isTicked: line.status === "matched" }))),
  );
  const replace = (changed: Line[]) => {
    const byRow = new Map(changed.map((line) => [line.row, line]));
    setLines((lines) => lines.map((line) => byRow.get(line.row) ?? line));
  };
  const ticked = lines.filter(({ isTicked }) => isTicked);
  const total = ticked.reduce((sum, { amount }) => sum + amount, 0);

  const enter = async () => {
    const counts = await enterLines(ticked, replace).finally(() => setLines(inWorkingOrder));
    const repeats = counts.already_entered ? ` ${counts.already_entered} had been entered already.` : "";
    const refusals = counts.refused ? [`${counts.refused} refused: see why in the list.`] : [];
    toast(`${counted(counts.entered, "payment")} entered.${repeats}`, refusals);
  };
  const giveTo = (line: Line, { id, name }: PickedClient) => {
    const why = "it goes to their oldest unpaid invoices";
    replace([{ ...line, client: id, name, invoice: null, outstanding: null, status: "chosen", why, isTicked: true }]);
  };
  const recognise = async (line: Line, payment: EarlierPayment) => {
    replace([await matchToPayment(line, payment)]);
    const isAnother = ({ entry }: EarlierPayment) => entry !== payment.entry;
    setLines((lines) => inWorkingOrder(lines.map((other) => ({ ...other, may_be: other.may_be.filter(isAnother) }))));
    toast(`The line is ${payment.name}’s earlier payment. No money was entered.`);
  };
  const remedies = (line: Line) => (
    <Row>
      {line.may_be.length > 0 && (
        <Button small onClick={() => openDialog(<WhichPayment line={line} onChoose={recognise} />)}>
          Already entered
        </Button>
      )}
      <Button small onClick={() => openDialog(<WhoPaid line={line} onChoose={giveTo} />)}>
        {line.client ? "Change" : "Choose a client"}
      </Button>
    </Row>
  );
  return (
    <Card
      id="matches"
      title="Money in"
      note={
        <span id="bank-verdict" role="status">
          {tally(lines, matches.left_out.length)}
        </span>
      }
      actions={
        ticked.length > 0 && (
          <Button id="enter-lines" kind="primary" onClick={enter}>
            Enter {counted(ticked.length, "payment")}, {exact(ticked[0].currency, total)}
          </Button>
        )
      }
      flush
    >
      <DataTable
        id="bank-lines"
        label="Money in"
        noun="line"
        rows={lines}
        rowKey={({ row }) => row}
        search={({ text, date, name, invoice, status, currency, amount }) => {
          return [text, date, name, invoice, STATUSES[status].label, exact(currency, amount)];
        }}
        empty="No money came in."
        columns={[
          {
            heading: "Line",
            sort: ({ date }) => date,
            cell: (line) => <Tick line={line} onChange={(isTicked) => replace([{ ...line, isTicked }])} />,
          },
          { heading: "From", sort: ({ name }) => name, cell: (line) => <Payer line={line} /> },
          {
            heading: "Match",
            cell: ({ status, why }) => (
              <TwoLines
                main={<Badge tone={STATUSES[status].tone}>{STATUSES[status].label}</Badge>}
                note={why && capitalised(why)}
              />
            ),
          },
          {
            heading: "Amount",
            align: "right",
            sort: ({ amount }) => amount,
            cell: ({ currency, amount }) => exact(currency, amount),
          },
          {
            heading: "Actions",
            unlabelled: true,
            align: "right",
            cell: (line) => line.status !== "entered" && remedies(line),
          },
        ]}
      />
    </Card>
  );
}

function tally(lines: Line[], rowsLeftOut: number) {
  const counts = Object.entries(STATUSES).flatMap(([status, { label }]) => {
    const count = lines.filter((line) => line.status === status).length;
    return count ? [`${label}: ${count}.`] : [];
  });
  if (rowsLeftOut) counts.push(`Left out, as not money received: ${rowsLeftOut}.`);
  if (lines.some(({ status }) => status === "suggested")) counts.push("Check a suggestion before you tick it.");
  return counts.join(" ");
}

function Tick({ line, onChange }: { line: Line; onChange: (isTicked: boolean) => void }) {
  return (
    <label className="bank-line">
      <input
        type="checkbox"
        checked={line.isTicked}
        disabled={line.status === "entered" || !line.client}
        onChange={({ target }) => onChange(target.checked)}
      />
      <TwoLines main={line.text || "No reference"} note={dateInWords(line.date)} />
    </label>
  );
}

/** The counter opens in another tab, so that the ticks are kept. */
function Payer({ line: { client, name, invoice, outstanding, currency, status } }: { line: Line }) {
  if (!client) return null;
  const isUnpaid = invoice && typeof outstanding === "number" && status !== "entered";
  const link = (
    <Link to={to.counter(client)} target="_blank" rel="opener">
      {name ?? client}
    </Link>
  );
  return <TwoLines main={link} note={isUnpaid ? `${invoice}, ${exact(currency, outstanding)} unpaid` : invoice} />;
}

function WhoPaid({ line, onChoose }: { line: Line; onChoose: (line: Line, client: PickedClient) => void }) {
  const close = useCloseDialog();
  const choose = (client: PickedClient) => {
    onChoose(line, client);
    close();
  };
  return (
    <Dialog title={`Who paid ${exact(line.currency, line.amount)}?`}>
      <p>{`${dateInWords(line.date)}: ${line.text}`}</p>
      <ClientFinder onChoose={choose} />
    </Dialog>
  );
}

interface WhichPaymentProps {
  line: Line;
  onChoose: (line: Line, payment: EarlierPayment) => Promise<void>;
}

function WhichPayment({ line, onChoose }: WhichPaymentProps) {
  const close = useCloseDialog();
  return (
    <Dialog title={`Which payment of ${exact(line.currency, line.amount)} is this line?`}>
      <p>{`${dateInWords(line.date)}: ${line.text}`}</p>
      {line.may_be.map((payment) => (
        <Button key={payment.entry} onClick={() => onChoose(line, payment).then(close)}>
          {`${payment.name}, ${dateInWords(payment.date)}, by ${payment.method}`}
        </Button>
      ))}
    </Dialog>
  );
}

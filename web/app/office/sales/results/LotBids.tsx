// Every bid on a lot, and the voiding of one.

import { capitalised, counted, holder, inWords } from "../../../../pages/shared/staff-words.js";
import { useList } from "../../../api";
import type { AttemptReply } from "../../../api/schema";
import { Button, Card, confirm, currencyOf, DataTable, TwoLines, toast } from "../../../ui";
import { holderInWords } from "../catalogue/cells";
import { type Bidder, isClosed, type Lot, lotPath, type OfSale, type Sale, useBiddersByPaddle } from "../sale";

export function LotBids({ sale, lot }: OfSale & { lot: Lot }) {
  const path = lotPath(sale, lot.lot);
  const attempts = useList<AttemptReply>(`${path}/bids`, { poll: !isClosed(lot) });
  const bidders = useBiddersByPaddle(sale);
  const money = currencyOf(sale.currency);
  const clock = new Intl.DateTimeFormat("en-GB", {
    dateStyle: "medium",
    timeStyle: "medium",
    timeZone: sale.time_zone,
  });
  const described = (bid: AttemptReply) =>
    `${bid.max ? "maximum" : "bid"} of ${money.format(bid.amount)} by ${holderInWords(bid.paddle, bidders)}`;
  const askToVoid = (bid: AttemptReply) =>
    confirm({
      title: `Void a bid on lot ${lot.lot}`,
      body: `The ${described(bid)} will not count, and the price is worked out again without it. This cannot be undone.`,
      label: "Void the bid",
      danger: true,
      work: async (send) => {
        await send(path, { action: "void_bid", attempt: bid.attempt });
        toast("The bid is void.");
      },
    });
  return (
    <Card title="Bids" note={<span id="lot-standing">{standingOf(sale, lot, bidders)}</span>} flush>
      <DataTable
        id="lot-bids"
        label="Bids"
        noun="bid"
        pageSize={10}
        rows={attempts.data && [...attempts.data].reverse()}
        error={attempts.error}
        rowKey={({ attempt }) => attempt}
        empty="Nobody has bid."
        search={(bid) => [holderInWords(bid.paddle, bidders), money.format(bid.amount), outcomeOf(bid)]}
        columns={[
          {
            heading: "Bidder",
            cell: ({ paddle, channel }) => (
              <TwoLines
                main={bidders.get(paddle ?? 0)?.name}
                note={`${capitalised(holder(paddle ?? null))} · ${channel}`}
              />
            ),
          },
          { heading: "When", cell: ({ at }) => clock.format(at) },
          {
            heading: "Amount",
            align: "right",
            sort: ({ amount }) => amount,
            cell: ({ amount, max }) => <TwoLines main={money.format(amount)} note={max && "Maximum"} />,
          },
          { heading: "Outcome", cell: outcomeOf },
          !isClosed(lot) && {
            heading: "Actions",
            unlabelled: true,
            align: "right",
            cell: (bid) =>
              stillCounts(bid) && (
                <Button small aria-label={`Void the ${described(bid)}`} onClick={() => askToVoid(bid)}>
                  Void
                </Button>
              ),
          },
        ]}
      />
    </Card>
  );
}

function standingOf(sale: Sale, lot: Lot, bidders: Map<number, Bidder>) {
  const money = currencyOf(sale.currency);
  if (isClosed(lot)) return "The lot has closed, so its bids stand.";
  if (lot.entered) {
    const highest = money.format(lot.top ?? 0);
    return `The confidential book has ${counted(lot.entered.length, "bidder")}. The highest maximum is ${highest}.`;
  }
  if (!lot.price) return "No bid stands.";
  return `It stands at ${money.format(lot.price)}, with ${holderInWords(lot.leader, bidders)}.`;
}

export function stillCounts(bid: AttemptReply) {
  return !(bid.void || bid.lapsed || bid.reason);
}

function outcomeOf(bid: AttemptReply) {
  if (bid.void) return "Voided";
  if (bid.lapsed) return "Lapsed";
  return bid.reason ? `Refused: ${bid.reason.replaceAll("_", " ")}` : inWords(bid.result);
}

// The state of a sale, a lot or a bidder, at a glance.

import { inWords } from "../../../pages/shared/staff-words.js";
import { Badge, type Tone } from "../../ui";
import type { Bidder, Lot, Sale } from "./sale";

const TONES: Record<string, Tone> = {
  open: "info",
  running: "good",
  paused: "warning",
  sold: "good",
  passed: "warning",
  awaiting_paddle: "warning",
  approved: "good",
  applicant: "warning",
  suspended: "bad",
  blocked: "bad",
};

function StateBadge({ id, state }: { id?: string; state: string }) {
  return (
    <Badge id={id} tone={TONES[state]}>
      {inWords(state)}
    </Badge>
  );
}

export function SaleBadges({ id, sale }: { id?: string; sale: Sale }) {
  return (
    <span className="badges">
      <StateBadge id={id} state={sale.state} />
      {sale.rehearsal && <Badge>Rehearsal</Badge>}
    </span>
  );
}

export function LotBadge({ lot }: { lot: Lot }) {
  return <StateBadge state={lot.state} />;
}

export function standingOf({ retired, blocked, status, approved }: Bidder) {
  if (retired) return "retired";
  if (blocked) return "blocked";
  return status ?? (approved ? "approved" : "applicant");
}

export function BidderBadge({ bidder }: { bidder: Bidder }) {
  return <StateBadge state={standingOf(bidder)} />;
}

import { Badge, Link, type Tone, to } from "../../ui";
import { type Item, STATES } from "./items";

const TONES: Partial<Record<Item["state"], Tone>> = { in_sale: "info", sold: "good" };

export function StateBadge({ item: { state, times_unsold } }: { item: Item }) {
  if (state !== "in_stock" || !times_unsold) return <Badge tone={TONES[state]}>{STATES[state]}</Badge>;
  const times = ["", " twice"][times_unsold - 1] ?? ` ${times_unsold} times`;
  return <Badge tone="warning">In stock, unsold{times}</Badge>;
}

export function LotLink({ item: { sale, sale_title, lot } }: { item: Item }) {
  return sale && lot ? <Link to={to.lot(sale, lot)}>{`Lot ${lot} of ${sale_title ?? sale}`}</Link> : null;
}

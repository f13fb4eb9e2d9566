import { Badge } from "../../ui";

export function PaidBadge({ isPaid }: { isPaid: boolean }) {
  return isPaid ? <Badge tone="good">Paid</Badge> : <Badge tone="warning">Unpaid</Badge>;
}

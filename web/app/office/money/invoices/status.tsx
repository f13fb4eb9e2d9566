// Where a document stands: its printing, its payment and its mail.

import { exact } from "../../../../pages/shared/money.js";
import { Badge, formatDay, TwoLines } from "../../../ui";
import type { Paper } from "./papers";

const MAIL_STAGES: Record<string, string> = { sent: "Sent", dropped: "Not sent" };
const TROUBLED_MAIL_STAGES: Record<string, string> = {
  sent: "Sent in part",
  waiting: "Waiting",
  old: "Waiting",
  set_aside: "Failed",
};

export function PaperStatus({ paper: { invoice, stage, error }, zone }: { paper: Paper; zone?: string }) {
  if (!invoice && error) {
    return <TwoLines main={<Badge tone="bad">{stage === "owed" ? "Retrying" : "Failed"}</Badge>} note={error} />;
  }
  if (!invoice) return <Badge>Being printed</Badge>;
  const { credits, status, payment, outstanding, total, currency } = invoice;
  if (credits) return <TwoLines main={<Badge tone="info">Credit note</Badge>} note={`Credits ${credits}`} />;
  if (status === "credited") return <Badge>Credited</Badge>;
  if (!outstanding) {
    const how = payment && `${formatDay(payment.paid_at, zone)}, ${payment.method}`;
    return <TwoLines main={<Badge tone="good">Paid</Badge>} note={how} />;
  }
  const part = outstanding < total && `${exact(currency, outstanding)} left to pay`;
  return <TwoLines main={<Badge tone="warning">{part ? "Part paid" : "Unpaid"}</Badge>} note={part} />;
}

export function MailStatus({ paper: { mail, invoice } }: { paper: Paper }) {
  if (!mail) return <span className="quiet">{invoice && "No address"}</span>;
  if (!mail.error) return <TwoLines main={MAIL_STAGES[mail.stage] ?? "Sending"} note={mail.to} />;
  const stage = TROUBLED_MAIL_STAGES[mail.stage] ?? "Failed; trying again";
  return <TwoLines main={<span className="bad">{stage}</span>} note={`${mail.to}: ${mail.error}`} />;
}

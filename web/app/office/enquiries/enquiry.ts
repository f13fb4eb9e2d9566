import type { EnquiryReply } from "../../api/schema";

export function subjectOf({ kind, lot, lot_title }: EnquiryReply) {
  return kind === "valuation" ? "A valuation" : `The condition of lot ${[lot, lot_title].filter(Boolean).join(", ")}`;
}

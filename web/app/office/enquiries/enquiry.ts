export interface Enquiry {
  enquiry: string;
  kind: string;
  at: number;
  name: string;
  email: string;
  phone?: string;
  message: string;
  sale?: string;
  lot?: string;
  lot_title?: string;
  photographs: number;
  answer?: { text: string; at: number; by_name: string };
}

export function subjectOf({ kind, lot, lot_title }: Enquiry) {
  return kind === "valuation" ? "A valuation" : `The condition of lot ${[lot, lot_title].filter(Boolean).join(", ")}`;
}

interface Sum {
  currency: string;
  amount: number;
  count: number;
}
export interface Today {
  sales: {
    sale: string;
    title: string;
    state: string;
    format: string;
    date?: number | null;
    time_zone: string;
    rehearsal: boolean;
    lots: number;
    bidders: number;
    applicants: number;
  }[];
  unpaid: Sum[];
  uncollected: { lots: number; clients: number };
  sellers_due: Sum[];
  to_settle: { sale: string; title: string; lots: number }[];
  failed_mail: number;
  enquiries: number;
  in_stock: number;
}

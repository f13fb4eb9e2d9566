// A sale's invoices and credit notes, each with how far its printing and its mail have got.

import { list, useRead } from "../../../api";
import type { InvoiceReply, Progress } from "../../../api/schema";
import { salePath } from "../sale";

/** It has its figures once its PDF is stored. */
export type Paper = Progress & { invoice?: InvoiceReply };

/** Those in trouble come first. */
export function usePapers(sale: string) {
  const read = async (): Promise<Paper[]> => {
    const [documents, invoices] = await Promise.all([
      list<Progress>(`${salePath(sale)}/documents`),
      list<InvoiceReply>(`${salePath(sale)}/invoices`),
    ]);
    const byNumber = new Map(invoices.map((invoice) => [invoice.number, invoice]));
    const papers = documents.map((paper) => ({ ...paper, invoice: byNumber.get(paper.number ?? "") }));
    return papers.sort((one, other) => Number(isTroubled(other)) - Number(isTroubled(one)));
  };
  return useRead(`papers ${sale}`, read, { poll: true });
}

export function isTroubled({ stage, error, mail }: Paper) {
  return Boolean((stage !== "stored" && error) || mail?.error);
}

/** It is neither a credit note nor wholly credited. */
export function stands({ credits, status }: InvoiceReply) {
  return !credits && status !== "credited";
}

/** The invoice that each lot is on now. Documents come oldest first, so the last that names a lot decides. */
export function invoicesByLot(invoices: InvoiceReply[]) {
  const billed = new Map<string, InvoiceReply>();
  for (const invoice of invoices) {
    for (const lot of invoice.lots) {
      if (invoice.kind === "invoice") billed.set(lot, invoice);
      else billed.delete(lot);
    }
  }
  return billed;
}

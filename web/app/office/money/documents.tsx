// Invoices, credit notes and statements as files.

import { download, downloadDocument } from "../../api";
import { Button, withQuery } from "../../ui";

/** As many as the server joins. */
const DOCUMENTS_IN_A_FILE = 200;

export function DocumentButton({ number }: { number: string }) {
  return (
    <Button kind="plain" className="pdf" aria-label={`Download ${number}`} onClick={() => downloadDocument(number)}>
      {number}
    </Button>
  );
}

export function PrintDocumentsButton({ numbers, label }: { numbers: string[]; label: string }) {
  const print = async () => {
    for (let first = 0; first < numbers.length; first += DOCUMENTS_IN_A_FILE) {
      const joined = numbers.slice(first, first + DOCUMENTS_IN_A_FILE);
      const name = joined.length > 1 ? `${joined[0]}-and-${joined.length - 1}-more.pdf` : `${joined[0]}.pdf`;
      await download(withQuery("/invoices.pdf", { numbers: joined.join(",") }), name);
    }
  };
  return (
    <Button icon="print" disabled={!numbers.length} onClick={print}>
      {label}
    </Button>
  );
}

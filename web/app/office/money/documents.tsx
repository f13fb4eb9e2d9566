// Invoices, credit notes and statements as files.

import { downloadDocument } from "../../api";
import { Button } from "../../ui";

export function DocumentButton({ number }: { number: string }) {
  return (
    <Button kind="plain" className="pdf" aria-label={`Download ${number}`} onClick={() => downloadDocument(number)}>
      {number}
    </Button>
  );
}

export function PrintDocumentsButton({ numbers, label }: { numbers: string[]; label: string }) {
  const print = async () => {
    for (const number of numbers) await downloadDocument(number);
  };
  return (
    <Button icon="print" disabled={!numbers.length} onClick={print}>
      {label}
    </Button>
  );
}

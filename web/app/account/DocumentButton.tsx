import { downloadDocument } from "../api";
import { Button } from "../ui/Button";

/** Of an invoice, a credit note or a statement. */
export function DocumentButton({ number }: { number: string }) {
  const label = phrase("download-document", { number });
  return (
    <Button kind="plain" icon="download" aria-label={label} onClick={() => downloadDocument(number)}>
      {number}
    </Button>
  );
}

import { formatTime, to } from "../../../ui";
import type { OfSale } from "../sale";

export type PaperProps = OfSale & { title: string };

/** What `PrintSheet` takes. A browser names a saved PDF for the title. */
export function sheetOf({ sale, title }: PaperProps) {
  return { title: `${sale.title} · ${title}`, back: { to: to.sale(sale.id, "day"), label: "Back to the sale" } };
}

export function captionOf({ sale, title }: PaperProps, warning?: string) {
  return [sale.title, title, warning, `As at ${formatTime(Date.now(), sale.time_zone)}`].filter(Boolean).join(" · ");
}

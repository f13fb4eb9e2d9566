import { inWords } from "../../../../pages/shared/staff-words.js";
import { FormDialog, formatTime, NumberField, toast, useForm } from "../../../ui";
import { type OfSale, salePath, useLots } from "../sale";

const UNIT_MS = { days: 86_400_000, hours: 3_600_000, minutes: 60_000 };
const UNITS = ["days", "hours", "minutes"] as const;
const LONGEST_DELAY_DAYS = 30;

type Delay = Record<(typeof UNITS)[number], number | null>;

export function PostponeDialog({ sale }: OfSale) {
  const lots = useLots(sale).data ?? [];
  const form = useForm<Delay>({
    draft: `postpone:${sale.id}`,
    initial: { days: null, hours: null, minutes: null },
    onSubmit: async (delay, send) => {
      const ms = lengthOf(delay);
      if (!ms) throw new Error(`Give from 1 minute to ${LONGEST_DELAY_DAYS} days.`);
      await send(salePath(sale), { action: "postpone", ms });
      toast("Every close is moved.");
    },
  });
  const closes = lots.flatMap(({ state, closes_at }) => (state === "open" && closes_at) || []).sort((a, b) => a - b);
  const ms = lengthOf(form.values);
  const later = (close: number) => formatTime(close + (ms ?? 0), sale.time_zone);
  return (
    <FormDialog form={form} title="Move all closes later" submit="Move the closes">
      <p>Every lot that is still open closes later by this much. Closes cannot be moved back all at once.</p>
      <div className="form-fields thirds">
        {UNITS.map((unit) => (
          <NumberField key={unit} label={inWords(unit)} min={0} placeholder="0" {...form.field(unit)} />
        ))}
      </div>
      <p id="later-closes" className="prose" role="status">
        {closes.length > 0 &&
          ms !== undefined &&
          !form.isSubmitting &&
          `The first will close on ${later(closes[0])}.\nThe last will close on ${later(closes[closes.length - 1])}.`}
      </p>
    </FormDialog>
  );
}

/** Undefined if it is no delay that a sale can take. */
function lengthOf(delay: Delay) {
  const ms = UNITS.reduce((sum, unit) => sum + (delay[unit] ?? 0) * UNIT_MS[unit], 0);
  return ms >= 0 && ms <= LONGEST_DELAY_DAYS * UNIT_MS.days ? ms : undefined;
}

import { useSession } from "../api";
import { formatDay, formatTime, toWallClock } from "./times";

/** A date, in the house's time zone unless another is given. */
export function When({ time, zone, withTime }: { time?: number | null; zone?: string; withTime?: boolean }) {
  const { timeZone } = useSession();
  if (!time) return null;
  const shownIn = zone ?? timeZone;
  return (
    <time dateTime={new Date(time).toISOString()} title={formatTime(time, shownIn)}>
      {formatDay(time, shownIn)}
      {withTime && `, ${toWallClock(time, shownIn).slice(-5)}`}
    </time>
  );
}

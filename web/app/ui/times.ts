// Times as a clock in a given time zone shows them, whatever zone this device is in.

const DAY_MS = 86_400_000;

export function isTimeZone(zone: string | undefined) {
  try {
    return Boolean(zone && new Intl.DateTimeFormat("en", { timeZone: zone }));
  } catch {
    return false;
  }
}

/** As a `datetime-local` input takes it: 2027-01-14T19:30. */
export function toWallClock(time: number, timeZone: string) {
  // Sweden writes dates as ISO 8601 does.
  return new Date(time).toLocaleString("sv-SE", { timeZone }).replace(" ", "T").slice(0, 16);
}

export function fromWallClock(wallClock: string, timeZone: string) {
  const asIfUtc = Date.parse(`${wallClock}Z`);
  const offsetAt = (time: number) => Date.parse(`${toWallClock(time, timeZone)}Z`) - time;
  const readings = new Set([asIfUtc - offsetAt(asIfUtc - DAY_MS), asIfUtc - offsetAt(asIfUtc + DAY_MS)]);
  const [time, other] = [...readings].filter((reading) => toWallClock(reading, timeZone) === wallClock);
  if (time === undefined || other !== undefined) {
    throw new Error(
      `A clock change skips or repeats ${wallClock.replace("T", " ")} in ${timeZone}. Choose another time.`,
    );
  }
  return time;
}

/** As 14 Jan 2027. */
export function formatDay(time: number, timeZone?: string) {
  return new Date(time).toLocaleDateString("en-GB", { timeZone, dateStyle: "medium" });
}

/** As it is read aloud, with its zone: Thu, 14 Jan 2027, 19:30 GMT. */
export function formatTime(time: number, timeZone?: string) {
  return new Date(time).toLocaleString("en-GB", {
    timeZone,
    weekday: "short",
    day: "numeric",
    month: "short",
    year: "numeric",
    hour: "2-digit",
    minute: "2-digit",
    timeZoneName: "short",
  });
}

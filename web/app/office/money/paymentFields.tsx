// How much money changed hands, how and when.

import { useEffect, useId } from "react";
import { capitalised } from "../../../pages/shared/staff-words.js";
import { DateField, type FieldBinding, fromWallClock, MoneyField, SelectField, toWallClock } from "../../ui";

const METHODS = ["card", "cash", "bank transfer", "cheque", "other"].map((value) => ({
  value,
  label: capitalised(value),
}));

/** Its suggested sum is selected, so that typing replaces it. */
export function AmountField(field: FieldBinding<number | null> & { currency: string }) {
  const id = useId();
  useEffect(() => (document.getElementById(id) as HTMLInputElement).select(), [id]);
  return <MoneyField id={id} label="Amount" {...field} required autoFocus />;
}

/** None is chosen at first, since a wrong one would spoil the day's cash. */
export function MethodField(field: FieldBinding<string>) {
  return <SelectField label="Method" {...field} options={METHODS} placeholder="Choose…" required />;
}

export function PaymentDateField({ zone, ...field }: FieldBinding<string> & { zone: string }) {
  return <DateField label="Date" {...field} max={today(zone)} required />;
}

export function today(zone: string) {
  return toWallClock(Date.now(), zone).slice(0, 10);
}

/** The server dates a payment of today itself. */
export function paidAt(day: string, zone: string) {
  return day === today(zone) ? undefined : fromWallClock(`${day}T12:00`, zone);
}

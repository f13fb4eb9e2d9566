// The fields whose value is read from text: numbers, amounts, percentages and times.

import { type InputHTMLAttributes, useState } from "react";
import { readAmount } from "../../pages/shared/staff-words.js";
import { explain, useSession } from "../api";
import { currencyOf } from "./amounts";
import { FieldFrame, type FieldProps, useControl } from "./Field";
import { fromWallClock, isTimeZone, toWallClock } from "./times";

interface Notation<Value> {
  /** The value of an empty field. */
  none: Value;
  format: (value: NonNullable<Value>) => string;
  /** It throws, with the mend, if the text is no such value. */
  parse: (text: string) => Value;
}

interface ParsedFieldProps<Value> {
  field: FieldProps<Value> & { placeholder?: string };
  notation: Notation<Value>;
  input: InputHTMLAttributes<HTMLInputElement>;
  unit?: string;
}

/** Text that cannot be read stays on the screen, and stops the form from being sent. */
function ParsedField<Value>({ field, notation, input, unit }: ParsedFieldProps<Value>) {
  const { value, onChange, placeholder } = field;
  const [typed, setTyped] = useState<{ text: string; value: Value; fault?: string }>();
  const [isTyping, setTyping] = useState(false);
  // An owner may take 0 for nothing, which must not wipe the first figure of 0.50.
  const isCurrent = typed !== undefined && (typed.value === value || (!typed.value && !value));
  const fault = isCurrent ? typed.fault : undefined;
  const formatted = value === null || value === undefined || value === notation.none ? "" : notation.format(value);
  const control = useControl<HTMLInputElement>(field, fault);

  const take = (text: string) => {
    const reading = read(text, notation);
    setTyped({ text, ...reading });
    setTyping(true);
    onChange(reading.value);
  };
  return (
    <FieldFrame field={field} controlId={control.id} fault={isTyping ? undefined : fault}>
      <div className="with-unit">
        <input
          autoComplete="off"
          placeholder={placeholder}
          {...input}
          {...control}
          aria-invalid={fault && !isTyping ? true : undefined}
          value={isCurrent && (isTyping || fault) ? typed.text : formatted}
          onChange={({ target }) => take(target.value)}
          onBlur={() => setTyping(false)}
          onInvalid={() => setTyping(false)}
        />
        {unit && <span aria-hidden="true">{unit}</span>}
      </div>
    </FieldFrame>
  );
}

function read<Value>(text: string, { none, parse }: Notation<Value>) {
  try {
    return { value: text.trim() ? parse(text.trim()) : none };
  } catch (error) {
    return { value: none, fault: explain(error) };
  }
}

type OptionalNumber = FieldProps<number | null> & { placeholder?: string };

export function NumberField(props: OptionalNumber & { min?: number; max?: number; step?: number | "any" }) {
  const { min, max, step } = props;
  const notation: Notation<number | null> = { none: null, format: String, parse: Number };
  return <ParsedField field={props} notation={notation} input={{ type: "number", min, max, step }} />;
}

/** In the currency's minor unit. */
export function MoneyField(props: OptionalNumber & { currency: string }) {
  const currency = currencyOf(props.currency);
  const notation: Notation<number | null> = {
    none: null,
    format: (amount) => currency.typed(amount),
    parse: (text) => readAmount(currency, text),
  };
  return <ParsedField field={props} notation={notation} input={{ inputMode: "decimal" }} unit={currency.code} />;
}

const PERCENT: Notation<string> = {
  none: "",
  format: String,
  parse: (text) => {
    const [, percent] = /^(\d+(?:\.\d+)?) ?%?$/.exec(text) ?? [];
    if (!percent) throw new Error(`“${text}” is not a percentage. Type it as 20 or 12.5.`);
    return percent;
  },
};

/** As decimal text, which is how the API takes it. */
export function PercentField(props: FieldProps<string> & { placeholder?: string }) {
  return <ParsedField field={props} notation={PERCENT} input={{ inputMode: "decimal" }} unit="%" />;
}

/** In Unix milliseconds, and typed as a clock in the zone shows it. */
export function DateTimeField(props: OptionalNumber & { zone?: string }) {
  const { timeZone } = useSession();
  const zone = [props.zone, timeZone].find(isTimeZone) ?? "UTC";
  const notation: Notation<number | null> = {
    none: null,
    format: (time) => toWallClock(time, zone),
    parse: (text) => fromWallClock(text, zone),
  };
  const field = { hint: `${zone.replaceAll("_", " ")} time`, ...props };
  return <ParsedField field={field} notation={notation} input={{ type: "datetime-local" }} />;
}

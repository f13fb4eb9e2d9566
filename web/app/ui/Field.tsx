// What every field has: a label, a hint, a fault, and a place in the grid.

import { type ReactNode, useEffect, useId, useRef } from "react";
import { classes } from "./classes";

export interface FieldProps<Value> {
  label: string;
  value: Value;
  onChange: (value: Value) => void;
  id?: string;
  name?: string;
  hint?: ReactNode;
  required?: boolean;
  disabled?: boolean;
  /** It spans both columns. */
  wide?: boolean;
  autoFocus?: boolean;
}

/** The attributes that tie a control to its label and hint. A `fault` stops its form from being sent. */
export function useControl<Control extends HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement>(
  { id, name, hint, required, disabled, autoFocus }: Omit<FieldProps<unknown>, "onChange" | "value">,
  fault = "",
) {
  const ownId = useId();
  const ref = useRef<Control>(null);
  useEffect(() => ref.current?.setCustomValidity(fault), [fault]);
  useEffect(() => {
    if (autoFocus) ref.current?.focus();
  }, [autoFocus]);
  return {
    ref,
    id: id ?? ownId,
    name,
    required,
    disabled,
    "aria-describedby": hint || fault ? `${id ?? ownId}-note` : undefined,
    "aria-invalid": fault ? true : undefined,
    "data-autofocus": autoFocus || undefined,
  };
}

interface FrameProps {
  field: Pick<FieldProps<unknown>, "label" | "hint" | "wide">;
  controlId: string;
  fault?: string;
  children: ReactNode;
}

export function FieldFrame({ field: { label, hint, wide }, controlId, fault, children }: FrameProps) {
  return (
    <div className={classes("form-field", wide && "wide")}>
      <label htmlFor={controlId}>{label}</label>
      {children}
      {(fault || hint) && (
        <small id={`${controlId}-note`} className={fault ? "bad" : "quiet"}>
          {fault || hint}
        </small>
      )}
    </div>
  );
}

export function Fields({ children }: { children: ReactNode }) {
  return <div className="form-fields">{children}</div>;
}

export function FieldGroup({ legend, note, children }: { legend: string; note?: ReactNode; children: ReactNode }) {
  return (
    <fieldset className="field-group">
      <legend>{legend}</legend>
      {note && <p className="quiet">{note}</p>}
      <div className="form-fields">{children}</div>
    </fieldset>
  );
}

// The fields whose value is what their control holds.

import type { InputHTMLAttributes } from "react";
import { FieldFrame, type FieldProps, useControl } from "./Field";

type InputOptions = Pick<
  InputHTMLAttributes<HTMLInputElement>,
  "type" | "placeholder" | "pattern" | "title" | "maxLength" | "inputMode" | "autoComplete" | "readOnly" | "min" | "max"
>;

export function TextField(props: FieldProps<string> & InputOptions & { suggestions?: string[] }) {
  const { label, value, onChange, id, name, hint, required, disabled, wide, autoFocus, suggestions, ...input } = props;
  const control = useControl<HTMLInputElement>(props);
  const listId = suggestions && `${control.id}-suggestions`;
  return (
    <FieldFrame field={props} controlId={control.id}>
      <input
        autoComplete="off"
        {...input}
        {...control}
        list={listId}
        value={value}
        onChange={({ target }) => onChange(target.value)}
      />
      {suggestions && (
        <datalist id={listId}>
          {suggestions.map((suggestion) => (
            <option key={suggestion} value={suggestion} />
          ))}
        </datalist>
      )}
    </FieldFrame>
  );
}

/** As `2027-01-14`, or empty. */
export function DateField(props: FieldProps<string> & Pick<InputOptions, "min" | "max">) {
  return <TextField type="date" {...props} />;
}

export function TextArea(props: FieldProps<string> & { rows?: number; placeholder?: string; maxLength?: number }) {
  const { value, onChange, rows = 3, placeholder, maxLength } = props;
  const control = useControl<HTMLTextAreaElement>(props);
  return (
    <FieldFrame field={{ wide: true, ...props }} controlId={control.id}>
      <textarea
        {...control}
        rows={rows}
        placeholder={placeholder}
        maxLength={maxLength}
        value={value}
        onChange={({ target }) => onChange(target.value)}
      />
    </FieldFrame>
  );
}

export interface SelectOption<Value extends string = string> {
  value: Value;
  label: string;
}

export interface SelectFieldProps<Value extends string> extends FieldProps<Value> {
  options: readonly SelectOption[];
  /** The words of a first option whose value is empty. */
  placeholder?: string;
}

export function SelectField<Value extends string>(props: SelectFieldProps<Value>) {
  const { value, onChange, options, placeholder } = props;
  const control = useControl<HTMLSelectElement>(props);
  return (
    <FieldFrame field={props} controlId={control.id}>
      <select {...control} value={value} onChange={({ target }) => onChange(target.value as Value)}>
        {placeholder !== undefined && <option value="">{placeholder}</option>}
        {options.map((option) => (
          <option key={option.value} value={option.value}>
            {option.label}
          </option>
        ))}
      </select>
    </FieldFrame>
  );
}

export function CheckboxField(props: FieldProps<boolean>) {
  const { label, hint, value, onChange } = props;
  const control = useControl<HTMLInputElement>(props);
  return (
    <div className="form-checkbox">
      <input {...control} type="checkbox" checked={value} onChange={({ target }) => onChange(target.checked)} />
      <label htmlFor={control.id}>{label}</label>
      {hint && (
        <small id={control["aria-describedby"]} className="quiet">
          {hint}
        </small>
      )}
    </div>
  );
}

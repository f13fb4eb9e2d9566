import { type KeyboardEvent, type ReactNode, useRef, useState } from "react";
import { explain } from "../api";
import { FieldFrame, type FieldProps, useControl } from "./Field";
import { Icon } from "./Icon";
import { type Choice, Listbox, useListbox } from "./Listbox";
import { TwoLines } from "./layout";
import { toastFailure } from "./toasts";
import { useAnchoredPosition } from "./useAnchoredPosition";
import { useSuggestions } from "./useSuggestions";

export interface ComboboxProps<Option> extends FieldProps<Option | null> {
  search: (text: string) => Promise<Option[]> | Option[];
  keyOf: (option: Option) => string;
  labelOf: (option: Option) => string;
  noteOf?: (option: Option) => ReactNode;
  placeholder?: string;
  /** A last choice, which makes something new from the typed text. */
  create?: { label: (text: string) => string; run: (text: string) => Promise<Option | undefined> | Option | undefined };
}

/** Its value is always one that was chosen. Text that was only typed stops the form from being sent. */
export function Combobox<Option>(props: ComboboxProps<Option>) {
  const { label, value, onChange, search, keyOf, labelOf, noteOf, placeholder, create } = props;
  const [typed, setTyped] = useState("");
  const [isOpen, setOpen] = useState(false);
  const sought = value === null ? typed.trim() : "";
  const text = isOpen ? sought : null;
  const { options, error, isCurrent } = useSuggestions(text, search);
  const fault = sought ? "Choose one from the list, or clear this." : "";
  const control = useControl<HTMLInputElement>(props, fault);
  const popup = useRef<HTMLDivElement>(null);
  useAnchoredPosition(isOpen, control.ref, popup, "stretch");

  const take = (option: Option) => {
    setTyped("");
    setOpen(false);
    onChange(option);
  };
  const choices: Choice[] = options.map((option) => ({
    key: keyOf(option),
    contents: <TwoLines main={labelOf(option)} note={noteOf?.(option)} />,
    choose: () => take(option),
  }));
  if (create && sought && isCurrent && !error) {
    const createAndTake = async () => {
      setOpen(false);
      const created = await create.run(sought);
      if (created !== undefined) take(created);
    };
    choices.push({
      key: "\0create",
      contents: (
        <span className="listbox-create">
          <Icon name="plus" /> {create.label(sought)}
        </span>
      ),
      choose: () => createAndTake().catch(toastFailure),
      needsIntent: true,
    });
  }
  const { list, input } = useListbox(text, choices, isCurrent);

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "ArrowDown") setOpen(true);
    if (event.key === "Escape" && isOpen) {
      // Or the dialog around it would close too.
      event.preventDefault();
      setOpen(false);
    }
    input.onKeyDown(event);
  };
  const type = (next: string) => {
    setTyped(next);
    setOpen(true);
    if (value !== null) onChange(null);
  };
  const note = error ? explain(error) : isCurrent && sought && !options.length && "Nothing matches.";
  return (
    <FieldFrame field={props} controlId={control.id} fault={isOpen ? undefined : fault}>
      <div className="with-unit">
        <input
          {...control}
          {...input}
          aria-invalid={fault && !isOpen ? true : undefined}
          placeholder={placeholder}
          value={value === null ? typed : labelOf(value)}
          onChange={({ target }) => type(target.value)}
          onClick={() => setOpen(true)}
          onBlur={() => setOpen(false)}
          onKeyDown={onKeyDown}
        />
        <Icon name={value === null ? "search" : "check"} />
      </div>
      {isOpen && (note || choices.length > 0) && (
        <div ref={popup} className="popup">
          {note && (
            <p className="listbox-note" role="status">
              {note}
            </p>
          )}
          <Listbox label={`Choices for ${label}`} {...list} />
        </div>
      )}
    </FieldFrame>
  );
}

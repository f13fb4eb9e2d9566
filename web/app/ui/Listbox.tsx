// The choices under a search field. The focus stays in the field, and the arrow keys move through them.

import { type KeyboardEvent, type ReactNode, useEffect, useId, useState } from "react";

export interface Choice {
  key: string;
  contents: ReactNode;
  choose: () => void;
  /** Enter takes it only after an arrow key has, so that a typo and Enter make nothing new. */
  needsIntent?: boolean;
}

/** An Enter that comes before the search has answered waits for the answer, and does not take an older choice. */
export function useListbox(text: string | null, choices: Choice[], isCurrent: boolean) {
  const id = useId();
  const [arrowed, setArrowed] = useState<{ text: string | null; place: number }>();
  const [enteredText, setEnteredText] = useState<string>();
  const firstPlace = choices[0]?.needsIntent || !text ? -1 : 0;
  const active = arrowed?.text === text ? Math.min(arrowed.place, choices.length - 1) : firstPlace;
  const activeId = choices[active] && `${id}-${active}`;

  useEffect(() => {
    if (enteredText === undefined || !isCurrent) return;
    setEnteredText(undefined);
    if (enteredText === text) choices[active]?.choose();
  });
  useEffect(() => {
    if (activeId) document.getElementById(activeId)?.scrollIntoView({ block: "nearest" });
  }, [activeId]);

  const onKeyDown = (event: KeyboardEvent) => {
    if (text === null) return;
    if (event.key === "ArrowDown") setArrowed({ text, place: Math.min(active + 1, choices.length - 1) });
    else if (event.key === "ArrowUp") setArrowed({ text, place: Math.max(active - 1, 0) });
    else if (event.key === "Enter") setEnteredText(text);
    else return;
    event.preventDefault();
  };
  const isExpanded = text !== null && choices.length > 0;
  return {
    list: { id, choices, active },
    input: {
      role: "combobox",
      autoComplete: "off",
      "aria-autocomplete": "list" as const,
      "aria-expanded": isExpanded,
      "aria-controls": isExpanded ? id : undefined,
      "aria-activedescendant": isExpanded ? activeId : undefined,
      onKeyDown,
    },
  };
}

export function Listbox({
  id,
  label,
  choices,
  active,
}: {
  id: string;
  label: string;
  choices: Choice[];
  active: number;
}) {
  if (!choices.length) return null;
  return (
    <div id={id} className="listbox" role="listbox" aria-label={label}>
      {choices.map(({ key, contents, choose }, place) => (
        // biome-ignore lint/a11y/useKeyWithClickEvents: the keys are handled in the field, which keeps the focus
        <div
          key={key}
          id={`${id}-${place}`}
          role="option"
          tabIndex={-1}
          aria-selected={place === active}
          onMouseDown={(event) => event.preventDefault()}
          onClick={choose}
        >
          {contents}
        </div>
      ))}
    </div>
  );
}

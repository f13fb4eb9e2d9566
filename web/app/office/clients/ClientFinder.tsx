// A search that leads to one client.

import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { explain } from "../../api";
import { Badge, Button, findClients, type PickedClient, TextField, TwoLines } from "../../ui";
import { useSuggestions } from "../../ui/useSuggestions";
import "./clients.css";

/** With as many as this, the server may have more. */
const FULL_LIST = 10;
const ARROW_STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

export interface ClientFinderProps {
  onChoose: (client: PickedClient) => unknown;
  /** For Enter, if nobody is found. */
  onNobody?: (typed: string) => void;
  onType?: (text: string) => void;
}

/** Enter goes to the first client who is found, and the arrow keys go through them. */
export function ClientFinder({ onChoose, onNobody, onType }: ClientFinderProps) {
  const [typed, setTyped] = useState("");
  /** Enter may come before the answer. */
  const [hasPressedEnter, setPressedEnter] = useState(false);
  const frame = useRef<HTMLFieldSetElement>(null);
  const text = typed.trim();
  const { options: found, error, isCurrent } = useSuggestions(text || null, findClients);
  const stops = () => [...(frame.current?.querySelectorAll<HTMLElement>("input, button") ?? [])];

  useEffect(() => {
    if (!hasPressedEnter || !isCurrent) return;
    setPressedEnter(false);
    if (found.length) stops()[1].focus();
    else if (!error) onNobody?.(text);
  });
  const type = (text: string) => {
    setTyped(text);
    setPressedEnter(false);
    onType?.(text);
  };
  const moveByKey = (event: KeyboardEvent) => {
    const place = stops().indexOf(event.target as HTMLElement);
    const isEnterInField = event.key === "Enter" && place === 0;
    if (!isEnterInField && !(event.key in ARROW_STEPS)) return;
    // Enter would send the form that holds this.
    event.preventDefault();
    if (isEnterInField) setPressedEnter(Boolean(text));
    else stops()[place + ARROW_STEPS[event.key]]?.focus();
  };
  const nobody = isCurrent && !found.length && "No client matches.";
  const more = found.length >= FULL_LIST && "There may be more. Type more to narrow them down.";
  return (
    <fieldset ref={frame} className="client-finder" aria-label="Find a client" onKeyDown={moveByKey}>
      <TextField
        id="find-client"
        label="Name, email, telephone or id"
        type="search"
        value={typed}
        onChange={type}
        autoFocus
      />
      <div id="found-clients">
        {found.length > 0 && (
          <table aria-label="Clients found">
            <tbody>
              {found.map((client) => (
                <FoundClient key={client.id} client={client} onChoose={onChoose} />
              ))}
            </tbody>
          </table>
        )}
        <p className="quiet" role="status">
          {error ? explain(error) : nobody || more}
        </p>
      </div>
    </fieldset>
  );
}

function FoundClient({ client, onChoose }: { client: PickedClient } & Pick<ClientFinderProps, "onChoose">) {
  const { id, name, email, phone, address, blocked } = client;
  const choice = (
    <Button kind="plain" className="name" onClick={() => onChoose(client)}>
      {name}
    </Button>
  );
  return (
    <tr>
      <td>
        <TwoLines main={choice} note={[email, phone].filter(Boolean).join(" · ") || address} />
      </td>
      <td className="amount quiet">
        {blocked && <Badge tone="bad">Blocked</Badge>} {id}
      </td>
    </tr>
  );
}

// The one search, for any client, paddle, lot, item, invoice or sale.

import { useEffect, useState } from "react";
import { inWords } from "../../../pages/shared/staff-words.js";
import { explain, get, type ListPage } from "../../api";
import type { SearchHit } from "../../api/schema";
import { Badge, Icon, Modal, navigate, TwoLines, to, withQuery } from "../../ui";
import { Listbox, useListbox } from "../../ui/Listbox";
import { useSuggestions } from "../../ui/useSuggestions";

const INVITATION = "Find a client, paddle, lot, item or invoice";

export function Search() {
  const [isOpen, setOpen] = useState(false);
  useEffect(() => {
    const openByKey = (event: KeyboardEvent) => {
      const isTyping = (event.target as Element).closest("input:not([type=checkbox]), textarea, select");
      const isAsked = event.ctrlKey || event.metaKey ? event.key === "k" : event.key === "/" && !isTyping;
      if (!isAsked || document.querySelector("dialog[open]")) return;
      event.preventDefault();
      setOpen(true);
    };
    addEventListener("keydown", openByKey);
    return () => removeEventListener("keydown", openByKey);
  }, []);
  return (
    <>
      <button type="button" className="search-opener" aria-keyshortcuts="/ Control+K" onClick={() => setOpen(true)}>
        <Icon name="search" />
        <span>{INVITATION}</span>
        <kbd>/</kbd>
      </button>
      {isOpen && <SearchDialog onClose={() => setOpen(false)} />}
    </>
  );
}

function SearchDialog({ onClose }: { onClose: () => void }) {
  const [typed, setTyped] = useState("");
  const text = typed.trim() || null;
  const { options, error, isCurrent } = useSuggestions(text, search);
  const choices = options.map((found) => ({
    key: `${found.kind} ${addressOf(found)}`,
    contents: (
      <>
        <TwoLines main={found.title} note={found.detail} />
        <Badge>{inWords(found.kind)}</Badge>
      </>
    ),
    choose: () => {
      onClose();
      navigate(addressOf(found));
    },
  }));
  const { list, input } = useListbox(text, choices, isCurrent);
  const note = error ? explain(error) : isCurrent && !options.length && "Nothing matches.";
  return (
    <Modal className="dialog search" label="Search" onClose={onClose}>
      <div className="dialog-header">
        <Icon name="search" />
        <input
          {...input}
          aria-label="Search"
          placeholder={INVITATION}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
        <button type="button" className="button small ghost" aria-label="Close the search" onClick={onClose}>
          <Icon name="close" />
        </button>
      </div>
      <Listbox label="What was found" {...list} />
      <p className="listbox-note" role="status">
        {text ? note : "Type a name, a number or a few words. Choose with the arrow keys and Enter."}
      </p>
    </Modal>
  );
}

async function search(q: string) {
  return (await get<ListPage<SearchHit>>(withQuery("/search", { q }))).items;
}

function addressOf({ kind, client, sale, lot, paddle, item, consignment, number }: SearchHit) {
  if (kind === "paddle" && sale && paddle) return to.paddle(sale, paddle);
  if (kind === "lot" && sale && lot) return to.lot(sale, lot);
  if (kind === "item" && item) return to.item(item);
  if (kind === "consignment" && consignment) return to.consignment(consignment);
  if (kind === "invoice" && number) return to.invoice(number);
  return client ? to.client(client) : to.sale(sale ?? "");
}

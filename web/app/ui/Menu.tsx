import { type KeyboardEvent, useEffect, useLayoutEffect, useRef, useState } from "react";
import { classes } from "./classes";
import { Icon } from "./Icon";
import { Link } from "./router";
import { useAnchoredPosition } from "./useAnchoredPosition";
import { useWork } from "./useWork";

export interface MenuItem {
  label: string;
  onSelect?: () => unknown;
  to?: string;
  danger?: boolean;
}

export interface MenuProps {
  label: string;
  items: (MenuItem | false | null | undefined | "" | 0)[];
  /** Shows three dots in place of the label, as at the end of a row. */
  compact?: boolean;
}

export function Menu({ label, items, compact }: MenuProps) {
  const [isOpen, setOpen] = useState(false);
  const [isBusy, run] = useWork();
  const opener = useRef<HTMLButtonElement>(null);
  const popup = useRef<HTMLDivElement>(null);
  useAnchoredPosition(isOpen, opener, popup, "end");
  useLayoutEffect(() => {
    if (isOpen) popup.current?.querySelector<HTMLElement>("[role=menuitem]")?.focus({ preventScroll: true });
  }, [isOpen]);
  useEffect(() => {
    if (!isOpen) return;
    const closeIfOutside = ({ target }: Event) => {
      if (!opener.current?.parentElement?.contains(target as Node)) setOpen(false);
    };
    document.addEventListener("pointerdown", closeIfOutside);
    return () => document.removeEventListener("pointerdown", closeIfOutside);
  }, [isOpen]);

  const offered = items.filter((item): item is MenuItem => Boolean(item));
  if (!offered.length) return null;

  const close = () => {
    setOpen(false);
    opener.current?.focus();
  };
  const moveByKey = (event: KeyboardEvent<HTMLElement>) => {
    const choices = [...event.currentTarget.querySelectorAll<HTMLElement>("[role=menuitem]")];
    const place = choices.indexOf(event.target as HTMLElement);
    const next = { ArrowDown: (place + 1) % choices.length, ArrowUp: place - 1, Home: 0, End: -1 }[event.key];
    if (next !== undefined) choices.at(next)?.focus();
    if (event.key === "Escape" || event.key === "Tab") close();
    if (next !== undefined || event.key === "Escape") event.preventDefault();
  };
  const choose = ({ onSelect }: MenuItem) => {
    close();
    if (onSelect) run(onSelect);
  };
  return (
    <div className="menu">
      <button
        ref={opener}
        type="button"
        className={classes("button", compact && "small ghost")}
        aria-label={compact ? label : undefined}
        aria-haspopup="menu"
        aria-expanded={isOpen}
        aria-busy={isBusy || undefined}
        onClick={() => setOpen(!isOpen)}
      >
        {!compact && label}
        <Icon name={compact ? "more" : "down"} />
      </button>
      {isOpen && (
        <div ref={popup} className="popup" role="menu" aria-label={label} onKeyDown={moveByKey}>
          {offered.map((item) => {
            const shared = { role: "menuitem", className: classes(item.danger && "bad"), onClick: () => choose(item) };
            return item.to ? (
              <Link key={item.label} to={item.to} {...shared}>
                {item.label}
              </Link>
            ) : (
              <button key={item.label} type="button" {...shared}>
                {item.label}
              </button>
            );
          })}
        </div>
      )}
    </div>
  );
}

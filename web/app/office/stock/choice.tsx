// Of the items that are ticked, those that an action suits.

import { counted } from "../../../pages/shared/staff-words.js";
import { Notice } from "../../ui";
import type { Item } from "./items";

const ITEMS_LISTED = 8;

export interface Choice {
  items: Item[];
  /** Says which were ticked and do not suit, if any. */
  leftOut?: string;
}

export function choose(ticked: Item[], suits: (item: Item) => boolean, whyNot: string): Choice {
  const items = ticked.filter(suits);
  const others = ticked.length - items.length;
  return { items, leftOut: others ? `Left out, as ${whyNot}: ${counted(others, "item")} that you ticked.` : undefined };
}

export function nameOf({ items }: Choice) {
  return items.length === 1 ? items[0].item : counted(items.length, "item");
}

/** Ticks last from one search to the next, so staff are shown what they are about to act on. */
export function ChosenItems({ choice: { items, leftOut } }: { choice: Choice }) {
  return (
    <>
      <ul className="chosen-items" aria-label="Items">
        {items.slice(0, ITEMS_LISTED).map(({ item, title }) => (
          <li key={item}>
            <span className="quiet">{item}</span> {title}
          </li>
        ))}
        {items.length > ITEMS_LISTED && <li className="quiet">and {items.length - ITEMS_LISTED} more</li>}
      </ul>
      {leftOut && <Notice tone="warning">{leftOut}</Notice>}
    </>
  );
}

// What every table of items has: its columns, and the buttons for the rows that are ticked.

import { useSession } from "../../api";
import { Button, currencyOf, Link, Menu, Thumbnail, TwoLines, to } from "../../ui";
import type { TableLayout } from "../../ui/table/layout";
import { clientTab } from "../clients/addresses";
import type { TellOutcome } from "../money/useOutcome";
import { LotLink, StateBadge } from "./ItemState";
import { itemActions } from "./itemActions";
import { type Item, isInBuilding } from "./items";

const BUTTONS_IN_BAR = 3;

export function itemTable({ tell, showsSeller }: { tell: TellOutcome; showsSeller: boolean }): TableLayout<Item> {
  return {
    id: "items",
    label: "Items",
    noun: "item",
    rowKey: ({ item }) => item,
    rowName: ({ item, title }) => `${item}, ${title}`,
    rowLink: ({ item }) => to.item(item),
    bulk: (items, clear) => <BulkActions items={items} tell={tell} onDone={clear} />,
    columns: [
      {
        heading: "Item",
        cell: ({ item, title, images, category }) => (
          <div className="item-cell">
            <Thumbnail images={images} />
            <TwoLines
              main={<Link to={to.item(item)}>{title}</Link>}
              note={[item, category].filter(Boolean).join(" · ")}
            />
          </div>
        ),
      },
      showsSeller && {
        heading: "Seller",
        cell: ({ seller, seller_name }) => <Link to={clientTab(seller, "items")}>{seller_name}</Link>,
      },
      {
        heading: "State",
        cell: (item) => <TwoLines main={<StateBadge item={item} />} note={item.sale && <LotLink item={item} />} />,
      },
      { heading: "Location", cell: (item) => isInBuilding(item) && item.location },
      { heading: "Estimate", align: "right", cell: (item) => <Estimate item={item} /> },
    ],
  };
}

function Estimate({ item }: { item: Item }) {
  const session = useSession();
  const currency = currencyOf(item.currency ?? session.currency);
  const estimate = currency.estimate(item);
  if (!estimate && !item.reserve) return null;
  return <TwoLines main={estimate} note={item.reserve && `Reserve ${currency.format(item.reserve)}`} />;
}

function BulkActions({ items, tell, onDone }: { items: Item[]; tell: TellOutcome; onDone: () => void }) {
  const actions = itemActions(items, (words, paper) => {
    onDone();
    tell(words, paper);
  });
  return (
    <>
      {actions.slice(0, BUTTONS_IN_BAR).map(({ label, onSelect }) => (
        <Button key={label} onClick={onSelect}>
          {label}
        </Button>
      ))}
      <Menu label="More" items={actions.slice(BUTTONS_IN_BAR)} />
    </>
  );
}

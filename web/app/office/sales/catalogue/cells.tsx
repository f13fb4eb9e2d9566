// A lot in a table.

import { holder } from "../../../../pages/shared/staff-words.js";
import { currencyOf, Link, Thumbnail, TwoLines, to } from "../../../ui";
import { LotBadge } from "../badges";
import type { Bidder, Lot, OfSale, Sellers } from "../sale";

export function LotCell({ sale, lot }: OfSale & { lot: Lot }) {
  const notes = [lot.items?.join(", "), lot.artist, lot.category, lot.royalty && "royalty"].filter(Boolean);
  return (
    <div className="lot-cell">
      <b>{lot.lot}</b>
      <Thumbnail images={lot.images} />
      <TwoLines main={<Link to={to.lot(sale.id, lot.lot)}>{lot.title}</Link>} note={notes.join(" · ")} />
    </div>
  );
}

export function SellerCell({ code, sellers }: { code?: string | null; sellers: Sellers }) {
  if (!code) return <span className="quiet">None</span>;
  const { client, name = code } = sellers.get(code) ?? {};
  const named = (
    <span className="seller-name" title={name}>
      {client ? <Link to={to.client(client)}>{name}</Link> : name}
    </span>
  );
  return <TwoLines main={named} note={name !== code && code} />;
}

/** As "Ann Oak, paddle 7", or "the room". */
export function holderInWords(paddle: number | null | undefined, bidders: Map<number, Bidder>) {
  const name = bidders.get(paddle ?? 0)?.name;
  return name ? `${name}, paddle ${paddle}` : holder(paddle ?? null);
}

export function BiddingCell({ sale, lot, bidders }: OfSale & { lot: Lot; bidders: Map<number, Bidder> }) {
  const { state, price, leader, entered, top } = lot;
  const money = currencyOf(sale.currency);
  if (entered) return <TwoLines main={money.format(top ?? 0)} note="Highest in the book" />;
  if (state === "passed" || state === "withdrawn") return <LotBadge lot={lot} />;
  if (!price) return <span className="quiet">No bids</span>;
  const note = `${state === "sold" ? "Sold to" : "Bid by"} ${holderInWords(leader, bidders)}`;
  return <TwoLines main={money.format(price)} note={note} />;
}

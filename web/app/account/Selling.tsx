// A consignor's goods, from the day that they come in until they are paid for.

import { lotLink } from "../../pages/shared/sign-in.js";
import { list, useRead } from "../api";
import type { OwnAccount, OwnItem, OwnStatement } from "../api/schema";
import { currencyOf } from "../ui/amounts";
import { Card, TwoLines } from "../ui/layout";
import { Badge, type Tone } from "../ui/status";
import { Thumbnail } from "../ui/Thumbnail";
import { formatDay } from "../ui/times";
import { Awaited } from "./Awaited";
import { DocumentButton } from "./DocumentButton";
import { useSales, useSaleTitles } from "./history";
import { type Column, Records } from "./Records";
import { effectInWords } from "./wording";

const TONES: Record<string, Tone> = { in_sale: "info", sold: "good", unsold: "warning" };

export function Selling({ me }: { me: OwnAccount }) {
  const items = useItems(me);
  const titleOf = useSaleTitles(me);
  const valuation = <a href="/#selling">{phrase("enquiry-ask", { kind: "valuation" })}</a>;
  return (
    <>
      <Card
        id="own-items"
        title={phrase("account-items")}
        note={phrase("items-other-charges")}
        actions={valuation}
        flush
      >
        <Awaited query={items}>
          {(rows) => (
            <Records
              label={phrase("account-items")}
              noun="item"
              rows={rows}
              columns={itemColumns("full")}
              words={({ item, title, sale_title, lot, state }) => [
                item,
                title,
                sale_title,
                lot,
                phrase("item-state", { state }),
              ]}
              none={phrase("account-no-items")}
            />
          )}
        </Awaited>
      </Card>
      {me.statements.length > 0 && (
        <Card id="own-statements" title={phrase("history-statements")} note={phrase("history-statements-note")} flush>
          <Records
            label={phrase("history-statements")}
            noun="statement"
            rows={me.statements}
            columns={statementColumns(titleOf)}
            words={({ number, sale }) => [number, titleOf(sale)]}
            none=""
          />
        </Card>
      )}
    </>
  );
}

export function useItems(me: OwnAccount) {
  return useRead(`items ${me.id}`, () => list<OwnItem>("/me/items"));
}

export function itemColumns(detail: "brief" | "full"): Column<OwnItem>[] {
  const name = { heading: phrase("heading-item"), cell: (item: OwnItem) => <Name item={item} /> };
  const result = { heading: phrase("heading-result"), cell: (item: OwnItem) => <Result item={item} /> };
  if (detail === "brief") return [name, { ...result, isAmount: true }];
  return [
    name,
    { heading: phrase("heading-estimate"), cell: (item) => <Estimate item={item} /> },
    { heading: phrase("heading-sale"), cell: (item) => <Offering item={item} /> },
    result,
    { heading: phrase("heading-payment"), cell: (item) => <Payment item={item} /> },
  ];
}

function statementColumns(titleOf: (sale: string) => string): Column<OwnStatement>[] {
  return [
    {
      heading: phrase("heading-number"),
      cell: ({ number, issued_at }) => (
        <TwoLines main={number && <DocumentButton number={number} />} note={formatDay(issued_at)} />
      ),
    },
    { heading: phrase("heading-sale"), cell: ({ sale }) => titleOf(sale) },
    {
      heading: phrase("heading-amount"),
      isAmount: true,
      // In the same words as its entry among the payments.
      cell: ({ currency, due }) => effectInWords("statement", currency, -due),
    },
  ];
}

function Name({ item: { item, title, image } }: { item: OwnItem }) {
  return (
    <div className="pictured">
      <Thumbnail images={image ? [image] : []} />
      <TwoLines main={title} note={item && phrase("item-number", { item })} />
    </div>
  );
}

function Estimate({ item }: { item: OwnItem }) {
  const money = currencyOf(item.currency ?? "");
  const estimate = money.estimate(item);
  return (
    <TwoLines
      main={<span className={estimate ? "money" : "money quiet"}>{estimate || phrase("item-no-estimate")}</span>}
      note={item.reserve ? phrase("item-reserve", { amount: money.format(item.reserve) }) : phrase("reserve-none")}
    />
  );
}

function Offering({ item: { sale, sale_title, sale_date, lot, shares_lot_with } }: { item: OwnItem }) {
  const isPublished = useSales().data?.some(({ id }) => id === sale);
  if (!sale) return null;
  const notes = [
    lot && phrase("lot-number", { lot }),
    shares_lot_with && phrase("item-shares-lot", { count: shares_lot_with }),
    sale_date && formatDay(sale_date),
  ];
  const title = sale_title ?? sale;
  const name = lot && isPublished ? <a href={lotLink(sale, lot)}>{title}</a> : title;
  return <TwoLines main={name} note={notes.filter(Boolean).join(" · ")} />;
}

function Result({ item: { state, hammer, currency } }: { item: OwnItem }) {
  const words =
    state === "sold" && hammer
      ? phrase("lot-sold-for", { amount: currencyOf(currency ?? "").format(hammer) })
      : phrase("item-state", { state });
  return <Badge tone={TONES[state]}>{words}</Badge>;
}

function Payment({ item: { payment, currency, shares_lot_with } }: { item: OwnItem }) {
  if (!payment) return null;
  const { stage, expected_at, paid_at, net, statement } = payment;
  const amount = currencyOf(currency ?? "").exact(Math.abs(net));
  if (net < 0) return <TwoLines main={phrase("item-costs-more", { amount })} note={statement} />;
  const notes = [
    paid_at && phrase("item-payment-made", { date: formatDay(paid_at) }),
    expected_at && phrase("item-payment-expected", { date: formatDay(expected_at) }),
    phrase("item-net", { amount, others: shares_lot_with }),
    statement,
  ];
  // With no payout, the proceeds may have paid their own invoices.
  const told = stage === "paid" && !paid_at ? "settled" : stage;
  return <TwoLines main={phrase("item-payment", { stage: told })} note={notes.filter(Boolean).join(" · ")} />;
}

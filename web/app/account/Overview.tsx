// What needs the client now: what they owe, and the lots that they may yet win.

import type { ReactNode } from "react";
import type { Sale } from "../../pages/client.js";
import { dayInZone } from "../../pages/shared/dates.js";
import type { House } from "../../pages/shared/notices.js";
import { noticesOf } from "../../pages/shared/notices.js";
import { lotLink } from "../../pages/shared/sign-in.js";
import { downloadDocument } from "../api";
import type { OwnAccount } from "../api/schema";
import { Button } from "../ui/Button";
import { Card, Columns, Stack, TwoLines } from "../ui/layout";
import { Link, useParam } from "../ui/router";
import { Awaited } from "./Awaited";
import { BalanceCard } from "./BalanceCard";
import { lotColumns } from "./Bids";
import { HouseNotices } from "./HouseNotices";
import { useSales, useSaleTitles, useWholeHistory } from "./history";
import { invoiceColumns } from "./Invoices";
import { type Column, Table } from "./Records";
import { itemColumns, useItems } from "./Selling";

/** Of each list. The rest are in its own view. */
const ROWS_SHOWN = 5;

export function Overview({ house, me }: { house: House; me: OwnAccount }) {
  const { bids, invoices } = useWholeHistory(me).data ?? me;
  const titleOf = useSaleTitles(me);
  const unpaid = invoices.filter(({ kind, outstanding }) => kind === "invoice" && outstanding > 0);
  const inPlay = bids.filter(({ state }) => state === "open" || state === "upcoming");
  const items = useItems(me).data ?? [];
  return (
    <Columns>
      <Stack>
        <LinkedInvoice />
        <BalanceCard me={me} actions={<SeeAll what="payments" to="/account/payments" />} />
        <FirstRows
          id="to-pay"
          title={phrase("account-to-pay")}
          seeAll={<SeeAll what="invoices" to="/account/invoices" />}
          rows={unpaid}
          columns={invoiceColumns(titleOf)}
        />
        <FirstRows
          id="in-play"
          title={phrase("account-bids-in-play")}
          seeAll={<SeeAll what="bids" to="/account/bids" />}
          rows={inPlay}
          columns={lotColumns(titleOf)}
        />
        <FirstRows
          id="for-sale"
          title={phrase("account-items")}
          seeAll={<SeeAll what="items" to="/account/selling" />}
          rows={items}
          columns={itemColumns("brief")}
        />
      </Stack>
      <Stack>
        <OpenSales me={me} />
        {noticesOf(house).length > 0 && (
          <Card id="notices" title={phrase("account-notices")}>
            <HouseNotices house={house} />
          </Card>
        )}
      </Stack>
    </Columns>
  );
}

interface FirstRowsProps<Row> {
  id: string;
  title: string;
  seeAll: ReactNode;
  rows: Row[];
  columns: Column<Row>[];
}

function FirstRows<Row>({ id, title, seeAll, rows, columns }: FirstRowsProps<Row>) {
  if (!rows.length) return null;
  return (
    <Card id={id} title={title} actions={seeAll} flush>
      <Table label={title} rows={rows.slice(0, ROWS_SHOWN)} columns={columns} />
    </Card>
  );
}

/** An invoice's letter links to `/account?invoice=NUMBER`. */
function LinkedInvoice() {
  const [number] = useParam("invoice");
  if (!number) return null;
  return (
    <div>
      <Button kind="primary" icon="download" onClick={() => downloadDocument(number)}>
        {phrase("download-document", { number })}
      </Button>
    </div>
  );
}

function SeeAll({ what, to }: { what: string; to: string }) {
  return <Link to={to}>{phrase("account-see-all", { what })}</Link>;
}

function OpenSales({ me }: { me: OwnAccount }) {
  const sales = useSales();
  return (
    <Card id="open-sales" title={phrase("account-open-sales")}>
      <Awaited query={sales}>
        {(all) => {
          const open = all.filter(({ state }) => state !== "draft" && state !== "ended");
          open.sort((one, other) => (dateOf(one) ?? Number.MAX_VALUE) - (dateOf(other) ?? Number.MAX_VALUE));
          if (!open.length) return <p className="quiet">{phrase("no-open-sale")}</p>;
          return open.map((sale) => <OpenSale key={sale.id} sale={sale} me={me} />);
        }}
      </Awaited>
    </Card>
  );
}

function OpenSale({ sale, me }: { sale: Sale; me: OwnAccount }) {
  const paddle = me.sales.find((own) => own.sale === sale.id && !own.retired)?.paddle;
  const date = dateOf(sale);
  const notes = [date && dayInZone(date, sale.time_zone), paddle && phrase("paddle-number", { paddle })];
  return <TwoLines main={<a href={lotLink(sale.id)}>{sale.title}</a>} note={notes.filter(Boolean).join(" · ")} />;
}

function dateOf({ format, starts_at, first_closes_at }: Sale) {
  return format === "timed" ? first_closes_at : starts_at;
}

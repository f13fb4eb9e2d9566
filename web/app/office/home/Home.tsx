// Today's work.

import { counted } from "../../../pages/shared/staff-words.js";
import { useQuery, useSession } from "../../api";
import type { Today } from "../../api/schema";
import { ButtonLink, Card, Columns, Link, Loaded, Money, Page, Redirect, Stack, Stat, Stats } from "../../ui";
import { HealthVerdict } from "../settings/Health";
import { NextSales } from "./NextSales";
import { countOf, Tasks } from "./Tasks";
import { UnsavedWork } from "./UnsavedWork";
import "./home.css";

export function Home() {
  const { can, timeZone } = useSession();
  const today = useQuery<Today>(can("read") ? "/today" : null, { poll: true });
  if (!can("read")) return <Redirect to="/office/sales" />;
  const actions = can("change") && (
    <>
      <ButtonLink to="/office/stock/new">Take goods in</ButtonLink>
      <ButtonLink to="/office/new-sale" kind="primary" icon="plus">
        New sale
      </ButtonLink>
    </>
  );
  return (
    <Page
      title="Today"
      subtitle={new Date().toLocaleDateString("en-GB", { timeZone, dateStyle: "full" })}
      actions={actions}
    >
      <Loaded query={today}>
        {(work) => (
          <>
            <Figures {...work} />
            <Columns>
              <Stack>
                <Tasks {...work} />
                <NextSales sales={work.sales} />
              </Stack>
              <Stack>
                <UnsavedWork />
                {can("change") && (
                  <Card title="Health" actions={<Link to="/office/settings/health">Details</Link>}>
                    <HealthVerdict />
                  </Card>
                )}
              </Stack>
            </Columns>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Figures({ unpaid, uncollected, sellers_due, in_stock }: Today) {
  const { can } = useSession();
  return (
    <Stats>
      <Stat
        label="Buyers owe the house"
        value={<Sums sums={unpaid} />}
        note={counted(countOf(unpaid), "unpaid bill")}
        to="/office/money/debts"
      />
      <Stat
        label="To pay out to sellers"
        value={<Sums sums={sellers_due} />}
        note={`${counted(countOf(sellers_due), "seller")}, by their statements`}
        to="/office/money/refunds"
      />
      <Stat
        label="To be collected"
        value={counted(uncollected.lots, "lot")}
        note={counted(uncollected.clients, "buyer")}
        to="/office/money/uncollected"
      />
      <Stat
        label="In stock"
        value={counted(in_stock, "item")}
        note="Not yet in a sale"
        to={can("change") ? "/office/stock" : undefined}
      />
    </Stats>
  );
}

function Sums({ sums }: { sums: Today["unpaid"] }) {
  const { currency } = useSession();
  return (
    <>
      {(sums.length ? sums : [{ currency, amount: 0 }]).map((sum) => (
        <div key={sum.currency}>
          <Money amount={sum.amount} currency={sum.currency} />
        </div>
      ))}
    </>
  );
}

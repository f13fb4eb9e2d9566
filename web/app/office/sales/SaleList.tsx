import { counted, inWords } from "../../../pages/shared/staff-words.js";
import { useList, useQuery, useSession } from "../../api";
import type { Today } from "../../api/schema";
import { ButtonLink, Card, DataTable, Empty, Link, Page, TwoLines, to, When } from "../../ui";
import { SaleBadges } from "./badges";
import { dateOf, type Sale } from "./sale";

const MOST_PRESSING_FIRST = ["running", "paused", "open", "draft", "ended"];

export function SaleList() {
  const { can } = useSession();
  const sales = useList<Sale>("/sales", { poll: true });
  const today = useQuery<Today>(can("read") ? "/today" : null);
  const countsOf = (sale: Sale) => today.data?.sales.find((coming) => coming.sale === sale.id);
  const addressOf = (sale: Sale) => (can("read") ? to.sale(sale.id) : `/clerk#sale=${sale.id}`);
  const create = can("change") && (
    <ButtonLink to="/office/new-sale" kind="primary" icon="plus">
      New sale
    </ButtonLink>
  );
  return (
    <Page title="Sales" actions={create}>
      <Card flush>
        <DataTable
          id="sales"
          label="Sales"
          noun="sale"
          rows={sales.data && [...sales.data].sort(byUrgency)}
          error={sales.error}
          rowKey={({ id }) => id}
          rowLink={can("read") ? addressOf : undefined}
          search={({ id, title }) => [id, title]}
          empty={<Empty title="No sales yet">A sale begins as a draft, which only staff can see.</Empty>}
          filters={[
            {
              name: "state",
              label: "State",
              options: [
                { value: "draft", label: "Draft", test: ({ state }) => state === "draft" },
                { value: "open", label: "Open or running", test: ({ state }) => !["draft", "ended"].includes(state) },
                { value: "ended", label: "Ended", test: ({ state }) => state === "ended" },
              ],
            },
            {
              name: "format",
              label: "Format",
              options: ["clerked", "live", "timed"].map((value) => ({
                value,
                label: inWords(value),
                test: ({ format }: Sale) => format === value,
              })),
            },
          ]}
          columns={[
            {
              heading: "Sale",
              sort: ({ title }) => title,
              cell: (sale) => (
                <TwoLines
                  main={<Link to={addressOf(sale)}>{sale.title}</Link>}
                  note={`${inWords(sale.format)} · ${sale.currency} · ${sale.id}`}
                />
              ),
            },
            {
              heading: "Date",
              sort: dateOf,
              cell: (sale) =>
                dateOf(sale) ? (
                  <When time={dateOf(sale)} zone={sale.time_zone} withTime />
                ) : (
                  <span className="quiet">Not set</span>
                ),
            },
            {
              heading: "State",
              sort: ({ state }) => MOST_PRESSING_FIRST.indexOf(state),
              cell: (sale) => <SaleBadges sale={sale} />,
            },
            can("read") && {
              heading: "Lots and bidders",
              cell: (sale) => {
                const counts = countsOf(sale);
                if (!counts) return null;
                const waiting = counts.applicants > 0 && (
                  <Link to={to.sale(sale.id, "bidders")}>{counts.applicants} to approve</Link>
                );
                return (
                  <TwoLines
                    main={`${counted(counts.lots, "lot")}, ${counted(counts.bidders, "bidder")}`}
                    note={waiting}
                  />
                );
              },
            },
          ]}
        />
      </Card>
    </Page>
  );
}

/** Sales to come have the soonest first, and those that have ended the latest. */
function byUrgency(one: Sale, other: Sale) {
  const byState = MOST_PRESSING_FIRST.indexOf(one.state) - MOST_PRESSING_FIRST.indexOf(other.state);
  if (byState) return byState;
  if (one.state === "ended") return (dateOf(other) ?? 0) - (dateOf(one) ?? 0);
  return (dateOf(one) ?? Number.MAX_SAFE_INTEGER) - (dateOf(other) ?? Number.MAX_SAFE_INTEGER);
}

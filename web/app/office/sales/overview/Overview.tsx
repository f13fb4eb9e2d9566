import { counted, inWords } from "../../../../pages/shared/staff-words.js";
import { useList, useSession } from "../../../api";
import type { InvoiceReply } from "../../../api/schema";
import { Card, Columns, currencyOf, Facts, Failure, Icon, Link, Loading, Stack, Stat, Stats, to } from "../../../ui";
import { Changes } from "../../settings/Changes";
import { hammerTotal, isApplicant, type OfSale, salePath, useBidders, useLots, useSellersByCode } from "../sale";
import { termsFacts } from "../terms/facts";
import { type Step, stepsOf } from "./steps";

const UNKNOWN = "—";

export function Overview({ sale }: OfSale) {
  const { can } = useSession();
  const isDraft = sale.state === "draft";
  const { data: lots, error } = useLots(sale);
  const { data: bidders } = useBidders(sale);
  const { data: invoices } = useList<InvoiceReply>(isDraft ? null : `${salePath(sale)}/invoices`, { poll: true });
  const sellers = [...useSellersByCode(sale).values()];
  const currency = currencyOf(sale.currency);
  const outstanding = invoices?.reduce((sum, invoice) => sum + invoice.outstanding, 0);
  const invoiced = new Set(invoices?.flatMap((invoice) => invoice.lots));
  const uninvoiced = lots?.filter(({ lot, state }) => state === "sold" && !invoiced.has(lot)).length ?? 0;
  const offered = lots?.filter(({ state }) => state !== "withdrawn");
  const estimate = offered && {
    estimate_low: offered.reduce((sum, lot) => sum + (lot.estimate_low ?? 0), 0),
    estimate_high: offered.reduce((sum, lot) => sum + (lot.estimate_high ?? lot.estimate_low ?? 0), 0),
  };
  const count = (number?: number) => number?.toLocaleString("en") ?? UNKNOWN;
  const hasBegun = !isDraft && sale.state !== "open";
  const isRead = lots && (isDraft || invoices) && bidders;
  return (
    <>
      <Stats>
        {hasBegun ? (
          <>
            <Stat
              id="lots-sold"
              label="Lots sold"
              to={to.sale(sale.id, "results")}
              value={`${count(lots?.filter(({ state }) => state === "sold").length)} of ${count(lots?.length)}`}
            />
            <Stat id="hammer-total" label="Hammer total" value={lots ? currency.format(hammerTotal(lots)) : UNKNOWN} />
          </>
        ) : (
          <>
            <Stat label="Lots" to={to.sale(sale.id, "catalogue")} value={count(lots?.length)} />
            <Stat
              label="Low estimates"
              value={estimate ? currency.format(estimate.estimate_low) : UNKNOWN}
              note={estimate && estimate.estimate_high > 0 && `High: ${currency.format(estimate.estimate_high)}`}
            />
          </>
        )}
        {can("change") && (
          <Stat
            label="Bidders"
            to={to.sale(sale.id, "bidders")}
            value={count(bidders?.length)}
            note={bidders?.some(isApplicant) && `${count(bidders.filter(isApplicant).length)} to approve`}
          />
        )}
        {hasBegun ? (
          <Stat
            id="outstanding"
            label="Buyers owe"
            to={to.sale(sale.id, "invoices")}
            value={outstanding === undefined ? UNKNOWN : currency.format(outstanding)}
            note={invoices && uninvoiced > 0 && `${counted(uninvoiced, "sold lot")} still to be invoiced`}
          />
        ) : (
          <Stat label="Sellers" to={to.sellers(sale.id)} value={count(sellers.length)} />
        )}
      </Stats>
      <Columns>
        <Stack>
          {can("change") && (
            <Card title="What to do next" flush>
              {isRead ? (
                <Steps steps={stepsOf({ sale, lots, bidders, sellers, outstanding: outstanding ?? 0, uninvoiced })} />
              ) : error ? (
                <Failure error={error} />
              ) : (
                <Loading />
              )}
            </Card>
          )}
          {can("manage") && <Changes sale={sale.id} />}
        </Stack>
        <Card title="Terms" actions={can("change") && <Link to={to.sale(sale.id, "terms")}>Change</Link>}>
          <Facts facts={[["Format", `${inWords(sale.format)}, in ${sale.currency}`], ...termsFacts(sale)]} />
        </Card>
      </Columns>
    </>
  );
}

function Steps({ steps }: { steps: Step[] }) {
  const next = steps.find(({ isDone }) => !isDone);
  return (
    <ol id="next-steps" className="sale-steps">
      {steps.map((step, place) => (
        <li key={step.title} className={step.isDone ? "done" : step === next ? "next" : undefined}>
          <Link to={step.to}>
            <span className="step-mark" aria-hidden="true">
              {step.isDone ? <Icon name="check" /> : place + 1}
            </span>
            <span>
              <b>{step.title}</b>
              {step.isDone && <span className="unseen"> (done)</span>} <small>{step.note}</small>
            </span>
            <Icon name="right" />
          </Link>
        </li>
      ))}
    </ol>
  );
}

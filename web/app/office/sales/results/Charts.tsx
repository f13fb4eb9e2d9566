// How a sale went, as bars. Each has its figure beside it, so the bars themselves are only for the eye.

import { counted } from "../../../../pages/shared/staff-words.js";
import { Card, currencyOf } from "../../../ui";
import { hammerTotal, type Lot, type OfSale } from "../sale";

const CATEGORIES_SHOWN = 5;
const OUTCOMES = ["Above the estimate", "Within the estimate", "Below the estimate", "Sold with no estimate", "Unsold"];

interface Bar {
  label: string;
  size: number;
  figure: string;
}

export function Charts({ sale, lots }: OfSale & { lots: Lot[] }) {
  const offered = lots.filter(({ state }) => state === "sold" || state === "passed");
  if (!offered.length) return null;
  const byOutcome = OUTCOMES.map((label) => {
    const size = offered.filter((lot) => outcomeOf(lot) === label).length;
    return { label, size, figure: counted(size, "lot") };
  });
  const totals = [...new Set(offered.map(categoryOf))]
    .map((label) => ({ label, size: hammerTotal(offered.filter((lot) => categoryOf(lot) === label)) }))
    .sort((one, other) => other.size - one.size);
  const rest = totals.splice(CATEGORIES_SHOWN - 1);
  const others = { label: "All others", size: rest.reduce((sum, { size }) => sum + size, 0) };
  const byCategory = [...totals, ...(rest.length > 1 ? [others] : rest)];
  return (
    <div id="charts" className="halves">
      <Card title="Against the estimates">
        <Bars bars={byOutcome.filter(({ size }) => size)} />
      </Card>
      <Card title="Hammer total by category">
        <Bars bars={byCategory.map((bar) => ({ ...bar, figure: currencyOf(sale.currency).format(bar.size) }))} />
      </Card>
    </div>
  );
}

function categoryOf({ category }: Lot) {
  return category ?? "No category";
}

function outcomeOf({ state, price, estimate_low, estimate_high }: Lot) {
  const [above, within, below, unestimated, unsold] = OUTCOMES;
  const low = estimate_low ?? estimate_high;
  const high = estimate_high ?? estimate_low;
  if (state !== "sold" || !price) return unsold;
  if (!low || !high) return unestimated;
  return price > high ? above : price < low ? below : within;
}

function Bars({ bars }: { bars: Bar[] }) {
  const longest = Math.max(1, ...bars.map(({ size }) => size));
  return (
    <dl className="sale-bars">
      {bars.map(({ label, size, figure }) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>
            <span className="track">
              <span style={{ width: `${(100 * size) / longest}%` }} />
            </span>
            <span className="money">{figure}</span>
          </dd>
        </div>
      ))}
    </dl>
  );
}

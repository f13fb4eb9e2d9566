// Each sale's takings as bars. Lengths are percentages, so the text keeps its size on any screen.

import { exact } from "../../../../pages/shared/money.js";
import { Card } from "../../../ui";
import type { TakingsRow } from "./rows";

const MOST_SALES = 60;
const SALE_PX = 60;
const BAR_PX = 14;
/** The rest is for the figure at a bar's end. */
const LONGEST_BAR_PERCENT = 55;
const BARS = ["hammer", "income"] as const;

/** One for each currency, since they share no scale. The rows come oldest first. */
export function TakingsCharts({ rows }: { rows: TakingsRow[] }) {
  const currencies = [...new Set(rows.map(({ currency }) => currency))];
  return (
    <>
      {currencies.map((currency) => (
        <Chart key={currency} currency={currency} all={rows.filter((row) => row.currency === currency)} />
      ))}
    </>
  );
}

function Chart({ currency, all }: { currency: string; all: TakingsRow[] }) {
  const sales = all.slice(-MOST_SALES);
  const most = Math.max(1, ...sales.flatMap((sale) => BARS.map((bar) => sale[bar])));
  const top = sales.reduce((best, sale) => (sale.hammer > best.hammer ? sale : best));
  const summary = `Bar chart. The highest hammer total is ${exact(currency, top.hammer)}, in ${top.title ?? top.sale}. The table below has every figure.`;
  const which = all.length > sales.length ? `the latest ${MOST_SALES} sales` : "each sale";
  return (
    <Card title={`Hammer total and income of ${which}, ${currency}`}>
      <svg className="chart" width="100%" height={sales.length * SALE_PX} role="img" aria-label={summary}>
        {sales.map((sale, place) => (
          <g key={sale.sale} transform={`translate(0 ${place * SALE_PX})`}>
            <text y={16} className="sale">
              {sale.title ?? sale.sale}
            </text>
            {BARS.map((bar, below) => {
              const y = 22 + below * (BAR_PX + 2);
              const width = `${(Math.max(0, sale[bar]) / most) * LONGEST_BAR_PERCENT}%`;
              return (
                <g key={bar}>
                  <rect className={bar} y={y} width={width} height={BAR_PX} rx={2} />
                  <text x={width} dx={6} y={y + BAR_PX - 2}>
                    {exact(currency, sale[bar])} {bar}
                  </text>
                </g>
              );
            })}
          </g>
        ))}
      </svg>
    </Card>
  );
}

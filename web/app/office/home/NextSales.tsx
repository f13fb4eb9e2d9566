import { counted, inWords } from "../../../pages/shared/staff-words.js";
import type { Today } from "../../api/schema";
import { Badge, Card, Empty, formatTime, Link, TwoLines, to } from "../../ui";

const MOST_SHOWN = 8;

export function NextSales({ sales }: { sales: Today["sales"] }) {
  return (
    <Card id="next-sales" title="Next sales" actions={<Link to="/office/sales">All sales</Link>} flush>
      {!sales.length && <Empty title="No sale is planned">A new sale is a draft, which only staff can see.</Empty>}
      <ul className="home-list">
        {sales.slice(0, MOST_SHOWN).map(({ sale, title, state, date, time_zone, rehearsal, lots, bidders }) => (
          <li key={sale}>
            <CalendarLeaf time={date} timeZone={time_zone} />
            <TwoLines
              main={<Link to={to.sale(sale)}>{title}</Link>}
              note={[
                date ? formatTime(date, time_zone) : "No date yet",
                counted(lots, "lot"),
                counted(bidders, "bidder"),
              ].join(" · ")}
            />
            {rehearsal && <Badge tone="warning">Rehearsal</Badge>}
            <Badge tone={state === "draft" ? "neutral" : "good"}>{inWords(state)}</Badge>
          </li>
        ))}
      </ul>
      {sales.length > MOST_SHOWN && <p className="quiet">And {sales.length - MOST_SHOWN} more.</p>}
    </Card>
  );
}

function CalendarLeaf({ time, timeZone }: { time?: number | null; timeZone: string }) {
  const part = (options: Intl.DateTimeFormatOptions) =>
    time && new Date(time).toLocaleDateString("en-GB", { ...options, timeZone });
  return (
    <span className="calendar-leaf" aria-hidden="true">
      <small>{part({ month: "short" })}</small>
      {part({ day: "numeric" }) || "–"}
    </span>
  );
}

import { capitalised, counted } from "../../../../pages/shared/staff-words.js";
import { download, useSession } from "../../../api";
import {
  Button,
  Card,
  currencyOf,
  DataTable,
  Link,
  Menu,
  Money,
  openDialog,
  Stat,
  Stats,
  TwoLines,
  to,
} from "../../../ui";
import { LotBadge } from "../badges";
import { holderInWords, LotCell } from "../catalogue/cells";
import { OfferAgainDialog } from "../catalogue/ReofferDialogs";
import { hammerTotal, isClosed, type Lot, type OfSale, salePath, useBiddersByPaddle, useLots } from "../sale";
import { ArchiveDialog } from "./ArchiveDialog";
import { Charts } from "./Charts";
import { askToMakeUnsold, SellDialog, sellLabelOf } from "./corrections";

const EXPORTS = ["catalogue", "results", "invoices", "bidders", "sellers"];
/** Those that a bookkeeper may read. */
const EXPORTS_OF_MONEY = ["results", "invoices", "sellers"];

export function ResultsStage({ sale }: OfSale) {
  const { can } = useSession();
  const { data: lots, error } = useLots(sale);
  const bidders = useBiddersByPaddle(sale);
  const closed = lots?.filter(isClosed);
  const buyerOf = (lot: Lot) => (lot.state === "sold" ? holderInWords(lot.leader, bidders) : "");
  const exports = (can("change") ? EXPORTS : EXPORTS_OF_MONEY).map((name) => ({
    label: `${capitalised(name)}, CSV`,
    onSelect: () => download(`${salePath(sale)}/${name}.csv`, `${sale.id}-${name}.csv`),
  }));
  const tools = (
    <>
      {can("manage") && sale.state === "ended" && (
        <Button onClick={() => openDialog(<ArchiveDialog sale={sale} />)}>Archive</Button>
      )}
      <Menu label="Export" items={exports} />
    </>
  );
  const offerAgain = (ticked: Lot[]) => {
    const unsold = ticked.filter(({ state }) => state === "passed");
    return (
      <Button
        small
        disabled={!unsold.length}
        onClick={() => openDialog(<OfferAgainDialog sale={sale} lots={unsold} />)}
      >
        Offer the unsold again
      </Button>
    );
  };
  return (
    <>
      {closed && closed.length > 0 && (
        <>
          <Totals sale={sale} closed={closed} />
          <Charts sale={sale} lots={closed} />
        </>
      )}
      <Card title="Closed lots" actions={tools} flush>
        <DataTable
          id="results"
          label="Results"
          noun="lot"
          rows={closed}
          error={error}
          rowKey={({ lot }) => lot}
          numberOf={({ lot }) => lot}
          rowLink={({ lot }) => to.lot(sale.id, lot)}
          empty="No lot has closed yet."
          search={(lot) => [lot.lot, lot.title, lot.artist, lot.category, buyerOf(lot)]}
          filters={[
            {
              name: "result",
              label: "Result",
              options: ["sold", "passed", "withdrawn"].map((value) => ({
                value,
                label: capitalised(value),
                test: ({ state }: Lot) => state === value,
              })),
            },
          ]}
          bulk={can("change") && offerAgain}
          columns={[
            { heading: "Lot", sort: ({ lot }) => lot, cell: (lot) => <LotCell sale={sale} lot={lot} /> },
            {
              heading: "Buyer",
              sort: buyerOf,
              cell: (lot) => {
                if (lot.state !== "sold" || !lot.leader) return <LotBadge lot={lot} />;
                const name = bidders.get(lot.leader)?.name;
                const paddle = `Paddle ${lot.leader}`;
                return (
                  <TwoLines
                    main={<Link to={to.paddle(sale.id, lot.leader)}>{name ?? paddle}</Link>}
                    note={name && paddle}
                  />
                );
              },
            },
            {
              heading: "Estimate",
              align: "right",
              sort: ({ estimate_low }) => estimate_low,
              cell: (lot) => <span className="money">{currencyOf(sale.currency).estimate(lot)}</span>,
            },
            {
              heading: "Hammer",
              align: "right",
              sort: hammerOf,
              cell: (lot) => <Money amount={hammerOf(lot)} currency={sale.currency} whole />,
            },
            can("change") && {
              heading: "Actions",
              unlabelled: true,
              align: "right",
              cell: (lot) => (
                <Menu
                  compact
                  label={`More for lot ${lot.lot}`}
                  items={[
                    { label: "Its bids", to: to.lot(sale.id, lot.lot) },
                    { label: sellLabelOf(lot), onSelect: () => openDialog(<SellDialog sale={sale} lot={lot} />) },
                    lot.state === "sold" && {
                      label: "Make it unsold",
                      danger: true,
                      onSelect: () => askToMakeUnsold(sale, lot),
                    },
                  ]}
                />
              ),
            },
          ]}
        />
      </Card>
    </>
  );
}

function hammerOf({ state, price }: Lot) {
  return state === "sold" ? price : null;
}

function Totals({ sale, closed }: OfSale & { closed: Lot[] }) {
  const money = currencyOf(sale.currency);
  const sold = closed.filter(({ state }) => state === "sold");
  const passed = closed.filter(({ state }) => state === "passed");
  const offered = sold.length + passed.length;
  const withdrawn = closed.length - offered;
  const lowEstimates = sold.reduce((sum, lot) => sum + (lot.estimate_low ?? 0), 0);
  const [top] = [...sold].sort((one, other) => (other.price ?? 0) - (one.price ?? 0));
  return (
    <Stats>
      <Stat
        label="Hammer total"
        value={money.format(hammerTotal(sold))}
        note={lowEstimates > 0 && `Their low estimates: ${money.format(lowEstimates)}`}
      />
      <Stat
        label="Sold"
        value={offered ? `${Math.round((100 * sold.length) / offered)}%` : "—"}
        note={`${sold.length.toLocaleString("en")} of ${counted(offered, "lot")} offered`}
      />
      <Stat
        label="Unsold"
        value={passed.length.toLocaleString("en")}
        note={withdrawn > 0 && `And ${withdrawn} withdrawn`}
      />
      <Stat label="Highest price" value={top ? money.format(top.price ?? 0) : "—"} note={top && `Lot ${top.lot}`} />
    </Stats>
  );
}

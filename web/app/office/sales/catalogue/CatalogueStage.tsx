import { inWords } from "../../../../pages/shared/staff-words.js";
import { useSession } from "../../../api";
import {
  Button,
  ButtonLink,
  Card,
  currencyOf,
  DataTable,
  Empty,
  type Filter,
  Menu,
  Money,
  Notice,
  openDialog,
  TwoLines,
  to,
  withQuery,
} from "../../../ui";
import { numbersOf, writeRanges } from "../ranges";
import {
  isClosed,
  type Lot,
  type OfSale,
  type Sellers,
  sellerInWords,
  useBiddersByPaddle,
  useLots,
  useSellersByCode,
} from "../sale";
import { CatalogueImport } from "./CatalogueImport";
import { BiddingCell, LotCell, SellerCell } from "./cells";
import { AddLotDialog, EditLotDialog, EditLotsDialog } from "./LotDialogs";
import { MoveDialog, NumberDialog, SortDialog } from "./OrderDialogs";
import { BringUnsoldDialog } from "./ReofferDialogs";
import { askToRemove, askToWithdraw, RemoveByNumberDialog } from "./removal";
import { isProvisional } from "./running-order";

export function CatalogueStage({ sale }: OfSale) {
  const mayChange = useSession().can("change");
  const { data: lots, error } = useLots(sale);
  const sellers = useSellersByCode(sale);
  const bidders = useBiddersByPaddle(sale);
  const { currency } = sale;
  const isDraft = sale.state === "draft";
  const none = <Empty title="No lots yet">Add them from stock, import a spreadsheet, or type them one by one.</Empty>;
  return (
    <>
      {mayChange && isDraft && lots?.some(isProvisional) && (
        <Notice>
          Lots from stock have provisional numbers. When the running order is right,{" "}
          <Button kind="plain" onClick={() => openDialog(<NumberDialog sale={sale} lots={lots} />)}>
            number the lots
          </Button>
          .
        </Notice>
      )}
      <Card
        title="Lots"
        note="In running order."
        actions={mayChange && lots && <Tools sale={sale} lots={lots} />}
        flush
      >
        <DataTable
          id="lots"
          label="Lots"
          noun="lot"
          rows={lots}
          error={error}
          rowKey={({ lot }) => lot}
          numberOf={({ lot }) => lot}
          rowLink={({ lot }) => to.lot(sale.id, lot)}
          empty={none}
          search={(lot) => [
            lot.lot,
            lot.title,
            lot.artist,
            lot.category,
            lot.items?.join(" "),
            lot.seller && sellerInWords(lot.seller, sellers),
          ]}
          filters={filtersOf(lots ?? [], sellers, isDraft)}
          bulk={
            mayChange && ((ticked, clear) => <BulkActions sale={sale} ticked={ticked} all={lots ?? []} clear={clear} />)
          }
          columns={[
            { heading: "Lot", sort: ({ lot }) => lot, cell: (lot) => <LotCell sale={sale} lot={lot} /> },
            {
              heading: "Seller",
              sort: ({ seller }) => seller && sellerInWords(seller, sellers),
              cell: ({ seller }) => <SellerCell code={seller} sellers={sellers} />,
            },
            {
              heading: "Estimate",
              align: "right",
              sort: ({ estimate_low }) => estimate_low,
              cell: (lot) => <span className="money">{currencyOf(currency).estimate(lot)}</span>,
            },
            {
              heading: "Reserve",
              align: "right",
              sort: ({ reserve }) => reserve,
              cell: ({ reserve, discretion_percent }) => (
                <TwoLines
                  main={<Money amount={reserve || null} currency={currency} whole />}
                  note={reserve && discretion_percent && `${discretion_percent}% discretion`}
                />
              ),
            },
            !isDraft && {
              heading: "Bidding",
              align: "right",
              sort: ({ price, top }) => price ?? top,
              cell: (lot) => <BiddingCell sale={sale} lot={lot} bidders={bidders} />,
            },
            mayChange && {
              heading: "Actions",
              unlabelled: true,
              align: "right",
              cell: (lot) => <RowActions sale={sale} lot={lot} />,
            },
          ]}
        />
      </Card>
    </>
  );
}

function filtersOf(lots: Lot[], sellers: Sellers, isDraft: boolean): Filter<Lot>[] {
  const byValue = (name: "category" | "seller" | "state", labelOf: (value: string) => string) => ({
    name,
    label: inWords(name),
    options: [...new Set(lots.flatMap((lot) => lot[name] ?? []))]
      .map((value) => ({ value, label: labelOf(value), test: (lot: Lot) => lot[name] === value }))
      .sort((one, other) => one.label.localeCompare(other.label)),
  });
  const lacks: Filter<Lot> = {
    name: "lacks",
    label: "Lacks",
    options: [
      { value: "photograph", label: "A photograph", test: ({ images }) => !images.length },
      { value: "seller", label: "A seller", test: ({ seller }) => !seller },
      { value: "estimate", label: "An estimate", test: (lot) => !lot.estimate_low && !lot.estimate_high },
      { value: "category", label: "A category", test: ({ category }) => !category },
    ],
  };
  const filters = [byValue("category", String), byValue("seller", (code) => sellerInWords(code, sellers))];
  return [...filters, isDraft ? lacks : byValue("state", inWords)].filter(({ options }) => options.length);
}

function Tools({ sale, lots }: OfSale & { lots: Lot[] }) {
  const takesLots = sale.state !== "ended";
  const isArrangeable = sale.state === "draft" && lots.length > 0;
  return (
    <>
      <Menu
        label="More"
        items={[
          isArrangeable && {
            label: "Sort the running order",
            onSelect: () => openDialog(<SortDialog sale={sale} lots={lots} />),
          },
          isArrangeable && {
            label: "Number the lots",
            onSelect: () => openDialog(<NumberDialog sale={sale} lots={lots} />),
          },
          takesLots && {
            label: "Offer unsold lots again",
            onSelect: () => openDialog(<BringUnsoldDialog sale={sale} />),
          },
          { label: "Print the catalogue", to: to.sale(sale.id, "print/catalogue") },
          isArrangeable && {
            label: "Remove lots",
            danger: true,
            onSelect: () => openDialog(<RemoveByNumberDialog sale={sale} lots={lots} />),
          },
        ]}
      />
      {takesLots && (
        <ButtonLink icon="box" to={withQuery("/office/stock", { state: "in_stock", for: sale.id })}>
          Add from stock
        </ButtonLink>
      )}
      <Button icon="upload" onClick={() => openDialog(<CatalogueImport sale={sale} />)}>
        Import a spreadsheet
      </Button>
      {takesLots && (
        <Button id="add-lot" icon="plus" onClick={() => openDialog(<AddLotDialog sale={sale} />)}>
          Add a lot
        </Button>
      )}
    </>
  );
}

function RowActions({ sale, lot }: OfSale & { lot: Lot }) {
  const isDraft = sale.state === "draft";
  return (
    <div className="row-actions">
      <Button
        small
        aria-label={`Edit lot ${lot.lot}`}
        onClick={() => openDialog(<EditLotDialog sale={sale} number={lot.lot} />)}
      >
        Edit
      </Button>
      <Menu
        compact
        label={`More for lot ${lot.lot}`}
        items={[
          { label: "Move", onSelect: () => openDialog(<MoveDialog sale={sale} lots={[lot]} />) },
          isDraft && { label: "Remove", danger: true, onSelect: () => askToRemove(sale, [lot]) },
          !isDraft && !isClosed(lot) && { label: "Withdraw", danger: true, onSelect: () => askToWithdraw(sale, [lot]) },
        ]}
      />
    </div>
  );
}

function BulkActions({ sale, ticked, all, clear }: OfSale & { ticked: Lot[]; all: Lot[]; clear: () => void }) {
  const unclosed = ticked.filter((lot) => !isClosed(lot));
  const printed = withQuery(to.sale(sale.id, "print/catalogue"), {
    lots: writeRanges(numbersOf(ticked), numbersOf(all)),
  });
  return (
    <>
      <ButtonLink small icon="print" to={printed}>
        Print
      </ButtonLink>
      <Button small onClick={() => openDialog(<EditLotsDialog sale={sale} lots={ticked} />)}>
        Set seller or category
      </Button>
      <Button small onClick={() => openDialog(<MoveDialog sale={sale} lots={ticked} />)}>
        Move
      </Button>
      {sale.state === "draft" ? (
        <Button small kind="danger" onClick={() => askToRemove(sale, ticked, clear)}>
          Remove
        </Button>
      ) : (
        <Button small kind="danger" disabled={!unclosed.length} onClick={() => askToWithdraw(sale, unclosed, clear)}>
          Withdraw
        </Button>
      )}
    </>
  );
}

// One lot: what the catalogue says of it, its bids and its result, and all that the office may do to it.

import { useQuery, useSession } from "../../../api";
import {
  Button,
  ButtonLink,
  Card,
  Columns,
  currencyOf,
  Facts,
  Failure,
  formatTime,
  Link,
  Loading,
  Menu,
  navigate,
  openDialog,
  Page,
  Row,
  Stack,
  to,
  type ViewProps,
} from "../../../ui";
import { LotBadge } from "../badges";
import { Photograph } from "../photographs/Photograph";
import { LotBids } from "../results/LotBids";
import { LotResult } from "../results/LotResult";
import { isClosed, type Lot, lotPath, type OfSale, publicAddress, useLots, useSellersByCode } from "../sale";
import { commissionOf, TAX_SCHEMES } from "../terms/rates";
import { WithSale } from "../WithSale";
import { SellerCell } from "./cells";
import { EditLotDialog } from "./LotDialogs";
import { MoveDialog } from "./OrderDialogs";
import { askToRemove, askToWithdraw } from "./removal";

export function LotPage({ params }: ViewProps) {
  return <WithSale id={params.sale}>{(sale) => <LotView sale={sale} number={params.lot} />}</WithSale>;
}

function LotView({ sale, number }: OfSale & { number: string }) {
  const mayChange = useSession().can("change");
  const { data: lot, error } = useQuery<Lot>(lotPath(sale, number), { poll: true });
  const back = { to: to.sale(sale.id, "catalogue"), label: sale.title };
  const isDraft = sale.state === "draft";
  if (!lot) {
    return (
      <Page title={`Lot ${number}`} back={back}>
        {error ? <Failure error={error} /> : <Loading />}
      </Page>
    );
  }
  const actions = mayChange && (
    <>
      <Menu
        label="More"
        items={[
          { label: "Move", onSelect: () => openDialog(<MoveDialog sale={sale} lots={[lot]} />) },
          !isDraft && { label: "Its public page", to: publicAddress(sale, lot.lot) },
          isDraft && {
            label: "Remove",
            danger: true,
            onSelect: () => askToRemove(sale, [lot], () => navigate(back.to, { replace: true })),
          },
          !isDraft && !isClosed(lot) && { label: "Withdraw", danger: true, onSelect: () => askToWithdraw(sale, [lot]) },
        ]}
      />
      <Button kind="primary" onClick={() => openDialog(<EditLotDialog sale={sale} number={lot.lot} />)}>
        Edit
      </Button>
    </>
  );
  return (
    <Page
      title={`Lot ${lot.lot}: ${lot.title}`}
      back={back}
      badge={!isDraft && <LotBadge lot={lot} />}
      actions={
        <>
          <Neighbours sale={sale} number={lot.lot} />
          {actions}
        </>
      }
    >
      <Columns>
        <Stack>
          {isClosed(lot) && <LotResult sale={sale} lot={lot} />}
          {!isDraft && mayChange && <LotBids sale={sale} lot={lot} />}
          <Description lot={lot} />
        </Stack>
        <Figures sale={sale} lot={lot} />
      </Columns>
    </Page>
  );
}

function Neighbours({ sale, number }: OfSale & { number: string }) {
  const lots = useLots(sale).data ?? [];
  const place = lots.findIndex(({ lot }) => lot === number);
  const previous = lots[place - 1];
  const next = lots[place + 1];
  return (
    <>
      {previous && <ButtonLink icon="left" aria-label="Previous lot" to={to.lot(sale.id, previous.lot)} />}
      {next && <ButtonLink icon="right" aria-label="Next lot" to={to.lot(sale.id, next.lot)} />}
    </>
  );
}

function Description({ lot }: { lot: Lot }) {
  return (
    <Card title="In the catalogue">
      <Stack>
        <ul className="gallery">
          {lot.images.map((address, place) => (
            <li key={address}>
              <Photograph address={address} alt={`Photograph ${place + 1}`} />
            </li>
          ))}
        </ul>
        <p className={lot.description ? "prose" : "quiet"}>{lot.description || "It has no description."}</p>
        <Facts
          facts={[
            ["Artist or maker", lot.artist],
            ["Category", lot.category],
            ["Dimensions", lot.dimensions],
            ["Quantity", lot.quantity],
            ["Condition report", lot.condition && <span className="prose">{lot.condition}</span>],
          ]}
        />
      </Stack>
    </Card>
  );
}

function Figures({ sale, lot }: OfSale & { lot: Lot }) {
  const sellers = useSellersByCode(sale);
  const money = currencyOf(sale.currency);
  const items = lot.items?.map((item) => (
    <Link key={item} to={to.item(item)}>
      {item}
    </Link>
  ));
  return (
    <Card id="lot-figures" title="Figures">
      <Facts
        facts={[
          ["Estimate", money.estimate(lot)],
          ["Start", money.format(lot.start)],
          ["Reserve", lot.reserve ? money.format(lot.reserve) : "None"],
          ["Discretion", lot.discretion_percent && `${lot.discretion_percent}%`],
          ["Closes", !isClosed(lot) && lot.closes_at && formatTime(lot.closes_at, sale.time_zone)],
          ["Seller", <SellerCell key="seller" code={lot.seller} sellers={sellers} />],
          ["Commission", commissionOf(lot, sale.currency)],
          ["Tax", TAX_SCHEMES.find(({ value }) => value === lot.tax_scheme)?.label],
          ["Resale royalty", lot.royalty && "Its buyer pays it"],
          ["Item", Boolean(items?.length) && <Row>{items}</Row>],
        ]}
      />
    </Card>
  );
}

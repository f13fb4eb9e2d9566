// One item, with its whole history. Its label's QR code leads here.

import { put, useQuery, useSession } from "../../api";
import {
  Button,
  Card,
  Columns,
  currencyOf,
  Facts,
  Failure,
  FormDialog,
  Link,
  Loading,
  Menu,
  openDialog,
  Page,
  Stack,
  TextField,
  to,
  toast,
  useForm,
  type ViewProps,
  When,
} from "../../ui";
import { clientTab } from "../clients/addresses";
import { useSaleTitles } from "../money/sale";
import { useOutcome } from "../money/useOutcome";
import { refuseForStaff } from "../sales/import/wording";
import { GalleryField, savePhotographs } from "../sales/photographs/Gallery";
import { Photograph } from "../sales/photographs/Photograph";
import { commissionOf, TAX_SCHEMES } from "../sales/terms/rates";
import { changedGoods, DetailFields, EstimateFields, typedGoods } from "./GoodsFields";
import { LotLink, StateBadge } from "./ItemState";
import { itemActions } from "./itemActions";
import { type Item, isInBuilding, itemPath, photographsOf, STOCK } from "./items";

const BACK = { to: STOCK, label: "Stock" };
const BUTTONS_IN_HEADER = 2;

export function ItemPage({ params }: ViewProps) {
  const { data: item, error } = useQuery<Item>(itemPath(params.item));
  const [outcome, tell] = useOutcome();
  if (!item) {
    return (
      <Page title={`Item ${params.item}`} back={BACK}>
        {error ? <Failure error={error} /> : <Loading />}
      </Page>
    );
  }
  const actions = itemActions([item], tell);
  return (
    <Page
      title={item.title}
      back={BACK}
      subtitle={`Item ${item.item}`}
      badge={<StateBadge item={item} />}
      actions={
        <>
          <Button onClick={() => openDialog(<EditDialog item={item} />)}>Edit</Button>
          {actions.slice(0, BUTTONS_IN_HEADER).map(({ label, onSelect }) => (
            <Button key={label} onClick={onSelect}>
              {label}
            </Button>
          ))}
          <Menu label="More" items={actions.slice(BUTTONS_IN_HEADER)} />
        </>
      }
    >
      {outcome}
      <Columns>
        <Stack>
          <Whereabouts item={item} />
          <Description item={item} />
        </Stack>
        <History item={item} />
      </Columns>
    </Page>
  );
}

function Whereabouts({ item }: { item: Item }) {
  const { seller, seller_name, consignment, received_at, location } = item;
  return (
    <Card id="whereabouts">
      <Facts
        facts={[
          isInBuilding(item) && ["Location", location ?? "Not recorded"],
          item.sale && ["Sale", <LotLink key="lot" item={item} />],
          [
            "Seller",
            <Link key="seller" to={clientTab(seller, "items")}>
              {seller_name}
            </Link>,
          ],
          [
            "Received",
            <span key="received">
              <When time={received_at} />, in consignment <Link to={to.consignment(consignment)}>{consignment}</Link>
            </span>,
          ],
        ]}
      />
    </Card>
  );
}

function Description({ item }: { item: Item }) {
  const session = useSession();
  const currency = currencyOf(item.currency ?? session.currency);
  const { images = [], reserve, start, discretion_percent } = item;
  return (
    <Card id="goods" title="Description">
      {images.length > 0 && (
        <div className="item-photographs">
          {images.map((address, place) => (
            <Photograph key={address} address={address} alt={`Photograph ${place + 1}`} />
          ))}
        </div>
      )}
      {item.description && <p className="lines">{item.description}</p>}
      <Facts
        facts={[
          ["Estimate", currency.estimate(item) || "None yet"],
          ["Reserve", reserve ? currency.format(reserve) : "None"],
          discretion_percent && ["Discretion", `${discretion_percent}% below the reserve`],
          start && ["Start", currency.format(start)],
          ["Category", item.category],
          ["Artist or maker", item.artist],
          ["Dimensions", item.dimensions],
          ["Quantity", item.quantity],
          ["Condition", item.condition],
          ["Commission", commissionOf(item, currency.code)],
          ["Tax", TAX_SCHEMES.find(({ value }) => value === item.tax_scheme)?.label],
          ["Royalty", item.royalty && "Its buyer pays the artist’s resale royalty"],
        ]}
      />
    </Card>
  );
}

function History({ item }: { item: Item }) {
  const titleOf = useSaleTitles();
  /** The server's words name a sale by its id. */
  const withTitle = (text: string, sale: string) => text.replace(` of ${sale}`, () => ` of ${titleOf(sale)}`);
  const lines = (item.history ?? []).map((line, place) => ({ ...line, place })).reverse();
  return (
    <Card id="history" title="History">
      <ol className="item-history">
        {lines.map(({ place, at, by, text, sale }) => (
          <li key={place}>
            {sale ? <Link to={to.sale(sale)}>{withTitle(text, sale)}</Link> : text}
            <small className="quiet">
              <When time={at} withTime />
              {by && ` · ${by}`}
            </small>
          </li>
        ))}
      </ol>
    </Card>
  );
}

function EditDialog({ item }: { item: Item }) {
  const session = useSession();
  const initial = typedGoods(item);
  const form = useForm({
    draft: `item:${item.item}`,
    initial,
    onSubmit: async (goods) => {
      const changes = await changedGoods(initial, goods);
      if (Object.keys(changes).length) await put(itemPath(item.item), changes).catch(refuseForStaff);
      await savePhotographs(goods.photographs, photographsOf(item.item));
      toast(`${item.item} is saved.`);
    },
  });
  const fields = { goods: form.values, onChange: form.set, currency: item.currency ?? session.currency };
  return (
    <FormDialog form={form} title={`Edit ${item.item}`} submit="Save the item" wide>
      {item.state === "in_sale" && <p className="quiet">If it is alone in its lot, that lot changes too.</p>}
      <TextField label="Title" {...form.field("title")} required />
      <EstimateFields {...fields} />
      <GalleryField stored={item.images ?? []} {...form.field("photographs")} />
      <DetailFields {...fields} />
    </FormDialog>
  );
}

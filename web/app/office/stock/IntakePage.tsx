// Taking a seller's goods in, at the counter or on a phone.

import { type KeyboardEvent, useState } from "react";
import { counted } from "../../../pages/shared/staff-words.js";
import { ApiError, freshId, isRefusal, post, type Send, UnknownOutcome, useQuery, useSession } from "../../api";
import type { ClientReply, ConsignmentReply } from "../../api/schema";
import {
  Button,
  Card,
  ClientPicker,
  Fields,
  Form,
  Link,
  Notice,
  navigate,
  Page,
  type PickedClient,
  TextField,
  to,
  toast,
  useForm,
  useSearchParams,
} from "../../ui";
import { clientPath } from "../clients/addresses";
import { forStaff } from "../sales/import/wording";
import { GalleryField, savePhotographs } from "../sales/photographs/Gallery";
import { changedGoods, DetailFields, EstimateFields, type TypedGoods, typedGoods } from "./GoodsFields";
import { photographsOf, STOCK, useLocations } from "./items";

type Line = TypedGoods & { key: string };

interface Intake {
  seller: PickedClient | null;
  location: string;
  lines: Line[];
  /** Set once the goods are in, while their photographs are still being sent. */
  taken: { consignment: string; items: string[] } | null;
}

const NO_GOODS = typedGoods({});
const FIRST_LINE: Line = { ...NO_GOODS, key: "first" };

export function IntakePage() {
  const { currency } = useSession();
  const named = useSearchParams().get("seller");
  const { data: client } = useQuery<ClientReply>(named && clientPath(named));
  const locations = useLocations();
  const [newest, setNewest] = useState<string>();
  const form = useForm<Intake>({
    draft: `intake:${named ?? ""}`,
    initial: {
      seller: client ? { id: client.id, name: client.name } : null,
      location: "",
      lines: [FIRST_LINE],
      taken: null,
    },
    onSubmit: async (intake, send) => {
      const lines = intake.lines.filter(isFilledIn);
      const taken = intake.taken ?? (await takeIn({ ...intake, lines }, currency, send));
      form.set({ taken });
      for (const [place, line] of lines.entries()) {
        await savePhotographs(line.photographs, photographsOf(taken.items[place]));
      }
      form.discard();
      navigate(to.consignment(taken.consignment));
      toast(`${counted(lines.length, "item")} taken in.`);
    },
  });
  const { lines, taken } = form.values;
  const setLines = (lines: Line[]) => form.set({ lines });
  const addLine = () => {
    const key = freshId();
    setLines([...lines, { ...FIRST_LINE, key }]);
    setNewest(key);
  };
  const count = lines.filter(isFilledIn).length;
  const takeLabel = count ? `Take in ${counted(count, "item")}` : "Take the goods in";
  return (
    <Page title="Take goods in" back={{ to: STOCK, label: "Stock" }} subtitle="No sale is needed yet." narrow>
      <Form form={form} submit={taken && !form.isSubmitting ? "Send the photographs" : takeLabel} submitId="take-in">
        {taken && !form.isSubmitting && (
          <Notice tone="warning">
            The goods are in, as <Link to={to.consignment(taken.consignment)}>{taken.consignment}</Link>, but not all
            their photographs are saved.
          </Notice>
        )}
        <fieldset className="intake" disabled={Boolean(taken)} onKeyDown={ignoreEnter}>
          <Card>
            <Fields>
              <ClientPicker label="Seller" {...form.field("seller")} required />
              <TextField
                label="Location"
                {...form.field("location")}
                suggestions={locations}
                maxLength={100}
                placeholder="Where the goods are put"
              />
            </Fields>
          </Card>
          {lines.map((line, place) => (
            <LineCard
              key={line.key}
              line={line}
              number={place + 1}
              isNewest={line.key === newest}
              onChange={(changes) => setLines(lines.map((other) => (other === line ? { ...line, ...changes } : other)))}
              onRemove={lines.length > 1 ? () => setLines(lines.filter((other) => other !== line)) : undefined}
            />
          ))}
          <Button icon="plus" onClick={addLine}>
            Add another item
          </Button>
        </fieldset>
      </Form>
    </Page>
  );
}

/** Enter in a field would take in a list that is half typed, and a consignment cannot be added to. */
function ignoreEnter(event: KeyboardEvent<HTMLElement>) {
  const { key, target, currentTarget } = event;
  // A dialog that a field has opened is outside it, but React passes its keys through it.
  const isInField = target instanceof HTMLInputElement && target.type !== "file" && currentTarget.contains(target);
  if (key === "Enter" && isInField) event.preventDefault();
}

/** A line that was added and left empty is no item. */
function isFilledIn({ key: _key, ...goods }: Line) {
  return JSON.stringify(goods) !== JSON.stringify(NO_GOODS);
}

async function takeIn({ seller, location, lines }: Intake, currency: string, send: Send) {
  if (!seller) throw new Error("Choose the seller.");
  if (!lines.length) throw new Error("List at least one item.");
  const goods = await Promise.all(lines.map((line) => changedGoods(NO_GOODS, line)));
  const items = goods.map((item) => ({ ...item, location: location.trim() || null }));
  try {
    const request = { id: send.id("consignment"), seller: seller.id, currency, items };
    const reply = await post<ConsignmentReply>("/consignments", request);
    return { consignment: reply.consignment, items: reply.items.map(({ item }) => item) };
  } catch (error) {
    if (!isRefusal(error)) throw new UnknownOutcome("It is not known whether the goods were taken in.");
    if (!(error instanceof ApiError)) throw error;
    if (error.code === "id_reused") {
      throw new Error("These goods were already sent with other details. Look for them under Stock, and discard this.");
    }
    // The server counts a list from 0.
    const faults = error.faults.map((fault: string) =>
      fault.replace(/^\[(\d+)\]/, (_, place) => `Item ${Number(place) + 1}`),
    );
    throw faults.length ? new Error(faults.map(forStaff).join(" ")) : error;
  }
}

interface LineCardProps {
  line: Line;
  number: number;
  isNewest: boolean;
  onChange: (changes: Partial<TypedGoods>) => void;
  onRemove?: () => void;
}

function LineCard({ line, number, isNewest, onChange, onRemove }: LineCardProps) {
  const { currency } = useSession();
  const fields = { goods: line, onChange, currency };
  return (
    <Card
      id={`item-${number}`}
      title={`Item ${number}`}
      actions={
        onRemove && (
          <Button kind="plain" aria-label={`Remove item ${number}`} onClick={onRemove}>
            Remove
          </Button>
        )
      }
    >
      <TextField
        label="Title"
        name="title"
        value={line.title}
        onChange={(title) => onChange({ title })}
        placeholder="A George III mahogany chest"
        required={isFilledIn(line)}
        autoFocus={isNewest}
      />
      <EstimateFields {...fields} />
      <GalleryField stored={[]} value={line.photographs} onChange={(photographs) => onChange({ photographs })} />
      <details className="more-details">
        <summary>Description and other details</summary>
        <DetailFields {...fields} />
      </details>
    </Card>
  );
}

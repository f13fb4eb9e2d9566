// Adding a lot by hand, and editing one or many.

import { useRef } from "react";
import { nextNumber } from "../../../../pages/shared/lot-numbers.js";
import { ApiError, act, get, post, useQuery } from "../../../api";
import type { Imported } from "../../../api/schema";
import {
  CheckboxField,
  ClientPicker,
  Dialog,
  Failure,
  FormDialog,
  openDialog,
  type PickedClient,
  TextField,
  toast,
  useCloseDialog,
  useForm,
} from "../../../ui";
import { forStaff, refuseForStaff } from "../import/wording";
import { GalleryField, NO_PHOTOGRAPH_EDITS } from "../photographs/Gallery";
import { numbersOf } from "../ranges";
import { type Lot, lotPath, type OfSale, type Sale, salePath, useLots, useSellersByCode } from "../sale";
import { CategoryField } from "./CategoryField";
import { LotFields } from "./LotFields";
import { LotsNamed, subjectOf } from "./LotsNamed";
import { pickedSeller, useSellerCheck } from "./sellers";
import { readChanges, saveLotPhotographs, type TypedLot, typedLot } from "./typed-lot";

type Carried = Pick<TypedLot, "seller" | "category">;

/** `carried` is from the lot before, when several are added in a row. */
export function AddLotDialog({ sale, carried }: OfSale & { carried?: Carried }) {
  const close = useCloseDialog();
  const lots = useLots(sale).data ?? [];
  /** Set once the lot is stored, since a photograph may then fail and the form be sent again. */
  const stored = useRef<string>();
  const next = useRef<Carried>();
  const form = useForm({
    draft: `new-lot:${sale.id}`,
    initial: { ...typedLot({}, null), ...carried, lot: stored.current ?? nextNumber(lots), another: Boolean(carried) },
    onSubmit: async ({ lot: typedNumber, another, ...typed }) => {
      const number = stored.current ?? typedNumber.trim();
      // The same request amends a lot that exists.
      if (!stored.current && (await hasLot(sale, number))) {
        throw new Error(`There is a lot ${number} already. Choose another number.`);
      }
      const changes = Object.entries(await readChanges(typed));
      const given = Object.fromEntries(changes.filter(([, value]) => stored.current || value !== null));
      const path = `${salePath(sale)}/lots?by_number=true`;
      const { added, warnings } = await post<Imported>(path, [{ ...given, lot: number }]).catch(refuseForStaff);
      stored.current ??= added[0] ?? number;
      await saveLotPhotographs(sale, stored.current, typed.photographs);
      toast(`Lot ${stored.current} is added.`, warnings.map(forStaff));
      if (another) next.current = { seller: typed.seller, category: typed.category };
    },
  });
  const goOn = () => {
    close();
    if (next.current) openDialog(<AddLotDialog sale={sale} carried={next.current} />);
  };
  const another = <CheckboxField label="Then add another" {...form.field("another")} />;
  return (
    <FormDialog form={form} title="A new lot" submit="Add the lot" extra={another} onClose={goOn} wide>
      <LotFields sale={sale} form={form}>
        <TextField
          label="Lot number"
          {...form.field("lot")}
          required
          maxLength={16}
          readOnly={Boolean(stored.current)}
        />
      </LotFields>
    </FormDialog>
  );
}

/** Asks the server, since a colleague may be adding lots too. */
async function hasLot(sale: Sale, number: string) {
  try {
    await get(lotPath(sale, number));
    return true;
  } catch (error) {
    return error instanceof ApiError && error.code === "unknown_lot" ? false : refuseForStaff(error);
  }
}

type OfNumber = OfSale & { number: string };
type OfLot = OfSale & { lot: Lot };

/** A list may be many seconds old, so a form reads its lot afresh. */
function WithLot({ sale, number, dialog: View }: OfNumber & { dialog: (props: OfLot) => JSX.Element }) {
  const { data: lot, error } = useQuery<Lot>(lotPath(sale, number));
  if (lot) return <View sale={sale} lot={lot} />;
  if (!error) return null;
  return (
    <Dialog title={`Lot ${number}`}>
      <Failure error={error} />
    </Dialog>
  );
}

export function EditLotDialog(props: OfNumber) {
  return <WithLot {...props} dialog={EditLot} />;
}

export function LotPhotographsDialog(props: OfNumber) {
  return <WithLot {...props} dialog={ArrangePhotographs} />;
}

/** A number alone would not do, since numbering the lots gives it to another. */
function draftKey({ sale, lot }: OfLot) {
  return `${sale.id}:${lot.items?.[0] ?? `${lot.lot}:${lot.title}`}`;
}

function EditLot({ sale, lot }: OfLot) {
  const number = lot.lot;
  const sellers = useSellersByCode(sale);
  const checkSeller = useSellerCheck(sale);
  const form = useForm({
    draft: `lot:${draftKey({ sale, lot })}`,
    initial: typedLot(lot, pickedSeller(lot.seller, sellers)),
    onSubmit: async ({ photographs }): Promise<void> => {
      const changes = await readChanges(form.edits);
      if (changes.seller !== undefined) await checkSeller([number], changes.seller);
      const { start, reserve, closes_at, ...described } = changes;
      const isDraft = sale.state === "draft";
      const warnings: string[] = [];
      // Bidders rely on these three, so an open lot's owner must agree to the change.
      if (!isDraft && [start, reserve, closes_at].some((value) => value !== undefined)) {
        const amendment = { action: "amend", start, reserve: reserve === null ? 0 : reserve, closes_at };
        warnings.push(...((await act<Lot>(lotPath(sale, number), amendment).catch(refuseForStaff)).warnings ?? []));
      }
      const patch = [{ lot: number, ...(isDraft ? changes : described) }];
      warnings.push(...(await post<Imported>(`${salePath(sale)}/lots`, patch).catch(refuseForStaff)).warnings);
      await saveLotPhotographs(sale, number, photographs);
      toast(`Lot ${number} is saved.`, warnings.map(forStaff));
    },
  });
  return (
    <FormDialog form={form} title={`Edit lot ${number}`} submit="Save the lot" wide>
      <LotFields sale={sale} form={form} lot={lot} />
    </FormDialog>
  );
}

function ArrangePhotographs({ sale, lot }: OfLot) {
  const form = useForm({
    draft: `lot-photographs:${draftKey({ sale, lot })}`,
    initial: { photographs: NO_PHOTOGRAPH_EDITS },
    onSubmit: async ({ photographs }) => {
      await saveLotPhotographs(sale, lot.lot, photographs);
      toast(`The photographs of lot ${lot.lot} are saved.`);
    },
  });
  return (
    <FormDialog form={form} title={`Lot ${lot.lot}: ${lot.title}`} submit="Save the photographs" wide>
      <GalleryField stored={lot.images} {...form.field("photographs")} />
    </FormDialog>
  );
}

export function EditLotsDialog({ sale, lots }: OfSale & { lots: Lot[] }) {
  const all = useLots(sale).data ?? [];
  const checkSeller = useSellerCheck(sale);
  const form = useForm({
    draft: null,
    initial: { seller: null as PickedClient | null, category: "" },
    onSubmit: async (): Promise<void> => {
      if (!form.isDirty) throw new Error("Choose a seller or a category.");
      const changes = await readChanges(form.edits);
      if (changes.seller) await checkSeller(numbersOf(lots), changes.seller);
      const patches = lots.map(({ lot }) => ({ lot, ...changes }));
      const { warnings } = await post<Imported>(`${salePath(sale)}/lots`, patches).catch(refuseForStaff);
      toast(`Changed ${subjectOf(lots)}.`, warnings.map(forStaff));
    },
  });
  return (
    <FormDialog form={form} title={`Change ${subjectOf(lots)}`} submit="Save">
      <LotsNamed lots={lots} />
      <p className="quiet">A field that you leave empty is not changed.</p>
      <ClientPicker label="Seller" {...form.field("seller")} />
      <CategoryField {...form.field("category")} known={all.flatMap(({ category }) => category ?? [])} />
    </FormDialog>
  );
}

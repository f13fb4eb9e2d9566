// Offering one sale's unsold lots in another, from either side.

import { useMemo } from "react";
import { counted } from "../../../../pages/shared/staff-words.js";
import { explain, post, useList } from "../../../api";
import type { CatalogueChange } from "../../../api/schema";
import { Button, CheckboxField, currencyOf, FormDialog, Loaded, Row, SelectField, toast, useForm } from "../../../ui";
import { dryRun, useAnswer } from "../import/dry-run";
import { forStaff, refuseForStaff } from "../import/wording";
import { numbersOf } from "../ranges";
import { type Lot, type OfSale, type Sale, salePath } from "../sale";
import { LotsNamed, subjectOf } from "./LotsNamed";

const WHAT_COMES = "with text, sellers and photographs, under the next free numbers";

async function reoffer(into: string, from: string, lots: string[]) {
  const path = `${salePath({ id: into })}/reoffers`;
  const { added, warnings } = await post<CatalogueChange>(path, { from, lots }).catch(refuseForStaff);
  toast(`${counted(added.length, "lot")} added.`, warnings.map(forStaff));
}

function useOtherSales(sale: Sale, isFit: (other: Sale) => boolean) {
  const sales = useList<Sale>("/sales");
  const fit = sales.data?.filter((other) => other.id !== sale.id && other.currency === sale.currency && isFit(other));
  const options = fit?.map(({ id, title, rehearsal }) => ({
    value: id,
    label: `${title} (${id}${rehearsal ? ", rehearsal" : ""})`,
  }));
  return { query: { ...sales, data: options }, only: fit?.length === 1 ? fit[0].id : "" };
}

/** Brings an earlier sale's unsold lots into this one. */
export function BringUnsoldDialog({ sale }: OfSale) {
  const { query, only } = useOtherSales(sale, ({ state }) => state !== "draft");
  const form = useForm({
    draft: null,
    initial: { from: only, unticked: [] as string[] },
    onSubmit: ({ from, unticked }): Promise<void> => {
      const ticked = unsold.map(({ number }) => number).filter((number) => !unticked.includes(number));
      if (!ticked.length) throw new Error("No lot is ticked.");
      return reoffer(sale.id, from, ticked);
    },
  });
  const { from, unticked } = form.values;
  const path = `${salePath(sale)}/reoffers`;
  const look = useMemo(
    () => (from ? () => dryRun<CatalogueChange>(path, { from, dry_run: true }).catch(refuseForStaff) : undefined),
    [path, from],
  );
  const { reply, error, isCurrent } = useAnswer(look);
  const unsold = ((isCurrent && reply?.lots) || []).map((lot) => ({
    ...lot,
    number: (lot.unsold_as as unknown as string[])[1],
  }));
  const money = currencyOf(sale.currency);
  const outcome = unsold.length
    ? `${counted(unsold.length, "unsold lot")} can come, ${WHAT_COMES}.`
    : "It has no unsold lot that is not here already.";
  const found = error ? explain(error) : [outcome, ...(reply?.warnings ?? []).map(forStaff)].join(" ");
  return (
    <FormDialog form={form} title="Offer unsold lots again" submit="Add the lots">
      <Loaded query={query}>
        {(options) =>
          options.length ? (
            <SelectField
              label="From the sale"
              placeholder="Choose…"
              options={options}
              value={from}
              onChange={(chosen) => form.set({ from: chosen, unticked: [] })}
              required
            />
          ) : (
            <p>No other sale in {sale.currency} has been held yet.</p>
          )
        }
      </Loaded>
      <p id="unsold" role="status">
        {from && (isCurrent ? found : "Looking…")}
      </p>
      {unsold.length > 0 && (
        <Row>
          <Button small onClick={() => form.set({ unticked: [] })}>
            Tick all
          </Button>
          <Button small onClick={() => form.set({ unticked: unsold.map(({ number }) => number) })}>
            Tick none
          </Button>
        </Row>
      )}
      {unsold.map(({ number, title, start, reserve, seller }) => (
        <CheckboxField
          key={number}
          label={`Lot ${number}. ${title}`}
          hint={[
            `Start ${money.format(start)}`,
            reserve && `reserve ${money.format(reserve)}`,
            seller && `seller ${seller}`,
          ]
            .filter(Boolean)
            .join(" · ")}
          value={!unticked.includes(number)}
          onChange={(isTicked) =>
            form.set({ unticked: isTicked ? unticked.filter((other) => other !== number) : [...unticked, number] })
          }
        />
      ))}
    </FormDialog>
  );
}

/** Sends these unsold lots on to a later sale. */
export function OfferAgainDialog({ sale, lots }: OfSale & { lots: Lot[] }) {
  const { query, only } = useOtherSales(sale, ({ state }) => state !== "ended");
  const form = useForm({
    draft: null,
    initial: { into: only },
    onSubmit: ({ into }) => {
      if (!into) throw new Error("Create the next sale first.");
      return reoffer(into, sale.id, numbersOf(lots));
    },
  });
  return (
    <FormDialog form={form} title={`Offer ${subjectOf(lots)} again`} submit="Add to the sale">
      <LotsNamed lots={lots} />
      <Loaded query={query}>
        {(options) =>
          options.length ? (
            <SelectField label="In the sale" placeholder="Choose…" options={options} {...form.field("into")} required />
          ) : (
            <p>No other sale in {sale.currency} is still to come.</p>
          )
        }
      </Loaded>
      <p className="quiet">They go {WHAT_COMES}. While a lot is on offer there, it cannot be sold here.</p>
    </FormDialog>
  );
}

// A buyer who will not pay, dealt with in one step.

import { counted } from "../../../../pages/shared/staff-words.js";
import { ApiError, type Send } from "../../../api";
import type { Counter, Settled } from "../../../api/schema";
import { CheckboxField, FormDialog, Notice, openDialog, showWarnings, useForm } from "../../../ui";
import { type Account, readCounter } from "../account";
import { salePath } from "../sale";
import { lotsHere } from "./HandOverDialog";

/** What a buyer would lose in one sale. After a merge they may have two paddles in it. */
interface Forfeit {
  sale: string;
  title: string;
  paddles: number[];
  lots: string[];
}

/** With `sale`, only that sale is ticked at first. */
export async function askToDefault(account: Account, sale?: string) {
  const buyer = await readCounter(account);
  if (!forfeitsOf(buyer).length) throw new Error(`${buyer.name} has no lot that is both unpaid and uncollected.`);
  openDialog(<DefaulterDialog account={account} buyer={buyer} sale={sale} />);
}

export function forfeitsOf(buyer: Counter): Forfeit[] {
  const open = buyer.sales.filter(({ archived }) => !archived);
  const forfeits = [...new Set(open.map(({ sale }) => sale))].map((sale) => {
    const places = open.filter((place) => place.sale === sale);
    const invoiced = lotsHere(buyer, sale).flatMap(({ lot, title, paid }) => (paid ? [] : [`${lot}. ${title}`]));
    const unbilled = places.flatMap(({ unbilled_lots }) => unbilled_lots.map((lot) => `${lot}, not yet billed`));
    const paddles = places.map(({ paddle }) => paddle);
    return { sale, title: places[0].title, paddles, lots: [...invoiced, ...unbilled] };
  });
  return forfeits.filter(({ lots }) => lots.length);
}

function DefaulterDialog({ account, buyer, sale }: { account: Account; buyer: Counter; sale?: string }) {
  const forfeits = forfeitsOf(buyer);
  const isSuggested = (forfeit: Forfeit) => (sale ? forfeit.sale === sale : forfeits.length === 1);
  const form = useForm<Record<string, boolean>>({
    draft: null,
    initial: Object.fromEntries(forfeits.map((forfeit) => [forfeit.sale, isSuggested(forfeit)])),
    onSubmit: async (ticks, send) => {
      const chosen = forfeits.filter((forfeit) => ticks[forfeit.sale]);
      if (!chosen.length) throw new Error("Tick each sale in which they lose their unpaid lots.");
      const replies: Settled[] = [];
      for (const forfeit of chosen) replies.push(...(await cancel(forfeit, send)));
      const lots = counted(replies.flatMap(({ cancelled = [] }) => cancelled).length, "lot");
      showWarnings(
        `${buyer.name} has lost ${lots}${account.rehearsal ? "" : ", and is blocked"}.`,
        replies.flatMap(({ warnings }) => warnings),
      );
    },
  });
  return (
    <FormDialog form={form} title={`Treat ${buyer.name} as a defaulter`} submit="Make the lots unsold" danger>
      {/* With the focus on a tick, a stray Enter would send the form. */}
      <fieldset className="tick-list focus-rest" tabIndex={-1} data-autofocus>
        <legend>Unpaid lots that are still here</legend>
        {forfeits.map(({ sale, title, lots }) => (
          <CheckboxField
            key={sale}
            label={`${title}: ${counted(lots.length, "lot")}`}
            hint={<span className="lines">{lots.join("\n")}</span>}
            {...form.field(sale)}
          />
        ))}
      </fieldset>
      <Notice tone="warning" title="In one step, Gavel:">
        <ul>
          <li>makes these lots unsold, and credits their invoices;</li>
          {!account.rehearsal && <li>blocks {buyer.name} from every sale;</li>}
          {!account.rehearsal && <li>tells each seller, and returns their items to stock.</li>}
        </ul>
      </Notice>
      <p className="quiet">Anything that they have paid towards these lots stays in their account.</p>
    </FormDialog>
  );
}

async function cancel({ sale, paddles }: Forfeit, send: Send) {
  const replies: Settled[] = [];
  for (const paddle of paddles) {
    try {
      replies.push(await send<Settled>(salePath(sale), { action: "default", paddle }, { key: String(paddle) }));
    } catch (error) {
      const isLastChance = !replies.length && paddle === paddles.at(-1);
      const hasNoLots = error instanceof ApiError && error.code === "nothing_owed";
      if (isLastChance || !hasNoLots) throw error;
    }
  }
  return replies;
}

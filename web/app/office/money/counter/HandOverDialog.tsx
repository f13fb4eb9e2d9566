// Handing lots over, with the note that the buyer signs.

import { exact } from "../../../../pages/shared/money.js";
import { counted } from "../../../../pages/shared/staff-words.js";
import type { AccountReply, Counter, Purchase } from "../../../api/schema";
import { Button, CheckboxField, FormDialog, Notice, openDialog, toast, useForm } from "../../../ui";
import { type Account, accountPath, downloadReleaseNote, readCounter } from "../account";
import { IdentityWarnings, unseenWarnings } from "../IdentityWarnings";
import type { TellOutcome } from "../useOutcome";
import type { Visit } from "./visit";

/** The account is read afresh, since what is ticked depends on what is paid. */
export async function askToHandOver(account: Account, sale: string, tell: TellOutcome) {
  const buyer = await readCounter(account);
  if (!lotsHere(buyer, sale).length) throw new Error(`${buyer.name} has collected all their lots of that sale.`);
  openDialog(<HandOverDialog visit={{ account, buyer, tell }} sale={sale} />);
}

export function lotsHere(buyer: Counter, sale: string): Purchase[] {
  return buyer.lots.filter((lot) => lot.sale === sale && !lot.collected_at);
}

function HandOverDialog({ visit: { account, buyer, tell }, sale }: { visit: Visit; sale: string }) {
  const here = lotsHere(buyer, sale);
  const form = useForm({
    // A tick on an unpaid lot must be made anew each time.
    draft: null,
    initial: { lots: here.filter(({ paid }) => paid).map(({ lot }) => lot) },
    onSubmit: async ({ lots }, send) => {
      if (!lots.length) throw new Error("Tick the lots that are leaving.");
      const { warnings } = await send<AccountReply>(accountPath(account), { action: "collect", sale, lots });
      const done = `${counted(lots.length, "lot")} collected.`;
      const note = (
        <Button id="release-note" small onClick={() => downloadReleaseNote(account, sale, lots)}>
          Release note
        </Button>
      );
      tell(done, note);
      const unseen = unseenWarnings(buyer, warnings);
      if (unseen.length) toast(done, unseen);
    },
  });
  const tick = (ticked: string, isLeaving: boolean) => {
    const lots = here.map(({ lot }) => lot);
    form.set({ lots: lots.filter((lot) => (lot === ticked ? isLeaving : form.values.lots.includes(lot))) });
  };
  const doubts = doubtsAbout(buyer, sale);
  return (
    <FormDialog form={form} title={`Hand over to ${buyer.name}`} submit="Mark as collected">
      {doubts && (
        <Notice tone="warning">
          <span id="unpaid-warning">{doubts}</span>
        </Notice>
      )}
      <IdentityWarnings buyer={buyer} />
      <fieldset className="tick-list">
        <legend>Lots that leave</legend>
        {here.map(({ lot, title, paid }) => (
          <CheckboxField
            key={lot}
            label={`${lot}. ${title}`}
            hint={paid ? undefined : <span className="bad">Unpaid</span>}
            value={form.values.lots.includes(lot)}
            onChange={(isLeaving) => tick(lot, isLeaving)}
          />
        ))}
      </fieldset>
    </FormDialog>
  );
}

function doubtsAbout(buyer: Counter, sale: string) {
  const debts = buyer.unpaid
    .filter((debt) => debt.sale === sale)
    .map(({ document, currency, outstanding }) => {
      return `${exact(currency, outstanding)} of ${document ?? "a new invoice"} is unpaid.`;
    });
  const hasUnbilledCharge = buyer.sales.some((place) => place.sale === sale && place.unbilled_charges.length);
  const doubts = [
    ...debts,
    hasUnbilledCharge && "A charge is not yet billed.",
    lotsHere(buyer, sale).some(({ paid }) => !paid) && "Tick an unpaid lot only if it may leave all the same.",
  ];
  return doubts.filter(Boolean).join(" ");
}

// What the counter does after one question, with nothing to type.

import { exact } from "../../../../pages/shared/money.js";
import type { AccountReply, CounterSale, EntryReply, HeldBalance, Purchase } from "../../../api/schema";
import { confirm, describeBalances, formatDay, showWarnings } from "../../../ui";
import { accountPath, saleTitle } from "../account";
import { salePath } from "../sale";
import type { Visit } from "./visit";

export function askToReverse({ account, tell }: Visit, { entry, kind, currency, amount, method, at }: EntryReply) {
  const what = `${kind} of ${exact(currency, Math.abs(amount))}`;
  confirm({
    title: `Reverse a ${kind}`,
    body: `This takes back the ${what} (${method}, ${formatDay(at)}) as entered in error. Both lines stay in the account.`,
    label: "Reverse it",
    danger: true,
    work: async (send) => {
      const { warnings } = await send<AccountReply>(accountPath(account), { action: "reverse", entry });
      const done = `The ${what} is reversed.`;
      tell(done);
      if (warnings?.length) showWarnings(done, warnings);
    },
  });
}

export function askToRemind({ account, buyer, tell }: Visit) {
  const last = buyer.reminded_at ? ` They were last reminded on ${formatDay(buyer.reminded_at)}.` : "";
  confirm({
    title: `Remind ${buyer.name}`,
    body: `This mails ${buyer.email} a list of what is unpaid.${last}`,
    label: "Send the reminder",
    work: async (send) => {
      await send(accountPath(account), { action: "remind" });
      tell("A reminder will be mailed.");
    },
  });
}

export function askToLiftHold({ account, buyer, tell }: Visit, old: HeldBalance, isRight: boolean) {
  const effect = isRight
    ? "Confirm it if that is still so. It then counts with the rest of their account."
    : "Clear it if it was settled outside Gavel. An entry then brings it to nothing.";
  confirm({
    title: saleTitle(buyer, old.sale),
    body: `${describeBalances([old], buyer.name)}. ${effect} It cannot be undone.`,
    label: isRight ? "Confirm the balance" : "Clear the balance",
    work: async (send) => {
      await send(accountPath(account), { action: isRight ? "confirm_balance" : "clear_balance", sale: old.sale });
      tell(`The old balance is ${isRight ? "confirmed" : "cleared"}.`);
    },
  });
}

export function askToBill({ tell }: Visit, { sale, title, paddle }: CounterSale) {
  confirm({
    title,
    body: `This bills all the lots and charges that wait for paddle ${paddle}.`,
    label: "Bill now",
    work: async (send) => {
      await send(salePath(sale), { action: "invoice", paddle });
      tell("They are being billed.");
    },
  });
}

export function askToDropCharges({ tell }: Visit, { sale, title, paddle }: CounterSale) {
  confirm({
    title,
    body: `This drops every charge and discount of paddle ${paddle} that is not yet billed.`,
    label: "Drop them",
    work: async (send) => {
      await send(salePath(sale), { action: "cancel_charges", paddle });
      tell("The charges are dropped.");
    },
  });
}

export function askToUncollect({ account, tell }: Visit, { sale, lot, title }: Purchase) {
  confirm({
    title,
    body: `This records that lot ${lot} is still with the house.`,
    label: "It is still here",
    work: async (send) => {
      await send(accountPath(account), { action: "uncollect", sale, lots: [lot] });
      tell(`Lot ${lot} is uncollected again.`);
    },
  });
}

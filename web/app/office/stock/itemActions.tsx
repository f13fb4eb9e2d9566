// What staff can do to an item, or to all that they have ticked.

import { counted } from "../../../pages/shared/staff-words.js";
import type { Send } from "../../api";
import type { ItemsChanged } from "../../api/schema";
import { Button, confirm, FormDialog, openDialog, Row, showWarnings, TextField, useForm } from "../../ui";
import type { TellOutcome } from "../money/useOutcome";
import { AllocateDialog } from "./AllocateDialog";
import { type Choice, ChosenItems, choose, nameOf } from "./choice";
import { type Item, isInBuilding, numbersOf, printPaper, useLocations } from "./items";

interface ItemAction {
  label: string;
  onSelect: () => unknown;
}

/** Those that suit any of the items, the most usual first. */
export function itemActions(items: Item[], tell: TellOutcome): ItemAction[] {
  const inStock = choose(items, ({ state }) => state === "in_stock", "not in stock");
  const here = choose(items, isInBuilding, "no longer in the building");
  const inSale = choose(items, ({ state }) => state === "in_sale", "not in a sale");
  const gone = choose(items, (item) => !isInBuilding(item), "still in the building");
  const returned = choose(items, ({ state }) => state === "returned", "not returned");
  const offer = (choice: Choice, label: string, run: (choice: Choice) => unknown) =>
    choice.items.length ? [{ label, onSelect: () => run(choice) }] : [];
  const print = (paper: "labels" | "picking_list") => (choice: Choice) =>
    printPaper({ paper, items: numbersOf(choice.items) });
  return [
    ...offer(inStock, "Put into a sale", (choice) => openDialog(<AllocateDialog choice={choice} tell={tell} />)),
    ...offer(here, "Move", (choice) => openDialog(<MoveDialog choice={choice} tell={tell} />)),
    ...offer(inStock, "Return to seller", (choice) => askToReturn(choice, tell)),
    ...offer(here, items.length > 1 ? "Print labels" : "Print a label", print("labels")),
    ...offer(here, "Print a porters’ list", print("picking_list")),
    ...offer(inSale, "Take out of the sale", (choice) => askToRelease(choice, tell)),
    ...offer(returned, "Print the return note", (choice) => printReturnNotes(choice.items)),
    ...offer(gone, "Take back into stock", (choice) => askToTakeBack(choice, tell)),
  ];
}

async function sendAction(send: Send, { items }: Choice, action: { action: string; location?: string | null }) {
  const { warnings } = await send<ItemsChanged>("/items", { ...action, items: numbersOf(items) });
  if (warnings.length) showWarnings("Done, with warnings", warnings);
}

function MoveDialog({ choice, tell }: { choice: Choice; tell: TellOutcome }) {
  const locations = useLocations();
  const form = useForm({
    draft: `move:${numbersOf(choice.items)}`,
    initial: { location: "" },
    onSubmit: async (typed, send) => {
      const location = typed.location.trim() || null;
      await sendAction(send, choice, { action: "move", location });
      tell(location ? `Moved ${nameOf(choice)} to ${location}.` : `Cleared the location of ${nameOf(choice)}.`);
    },
  });
  return (
    <FormDialog form={form} title={`Move ${nameOf(choice)}`} submit="Move">
      <TextField
        label="New location"
        {...form.field("location")}
        suggestions={locations}
        maxLength={100}
        hint="Choose a known one, or type a new one. Leave it empty to clear it."
      />
      <ChosenItems choice={choice} />
    </FormDialog>
  );
}

function askToReturn(choice: Choice, tell: TellOutcome) {
  const sellers = bySeller(choice.items);
  const whom = sellers.length > 1 ? counted(sellers.length, "seller") : choice.items[0].seller_name;
  const notes = sellers.map((items) => (
    <Button key={items[0].seller} small icon="print" onClick={() => printReturnNotes(items)}>
      {sellers.length > 1 ? `Return note for ${items[0].seller_name}` : "Return note"}
    </Button>
  ));
  confirm({
    title: `Return ${nameOf(choice)} to ${whom}`,
    body: (
      <>
        <p>This records that the goods leave the house. You can then print a note for the seller to sign.</p>
        <ChosenItems choice={choice} />
      </>
    ),
    label: "Mark as returned",
    work: async (send) => {
      await sendAction(send, choice, { action: "return" });
      tell(`Returned ${nameOf(choice)} to ${whom}.`, <Row>{notes}</Row>);
    },
  });
}

async function printReturnNotes(items: Item[]) {
  for (const own of bySeller(items)) await printPaper({ paper: "return_note", items: numbersOf(own) });
}

function bySeller(items: Item[]) {
  const sellers = new Set(items.map(({ seller }) => seller));
  return [...sellers].map((seller) => items.filter((item) => item.seller === seller));
}

function askToRelease(choice: Choice, tell: TellOutcome) {
  confirm({
    title: `Take ${nameOf(choice)} out of the sale`,
    body: (
      <>
        <p>This removes the lots from their draft. Once a sale is open, withdraw a lot in its catalogue instead.</p>
        <ChosenItems choice={choice} />
      </>
    ),
    label: "Take out",
    work: async (send) => {
      await sendAction(send, choice, { action: "release" });
      tell(`Put ${nameOf(choice)} back into stock.`);
    },
  });
}

function askToTakeBack(choice: Choice, tell: TellOutcome) {
  confirm({
    title: `Take ${nameOf(choice)} back into stock`,
    body: (
      <>
        <p>For goods that are here again: returned ones, or collected ones whose sale has been cancelled.</p>
        <ChosenItems choice={choice} />
      </>
    ),
    label: "Take back",
    work: async (send) => {
      await sendAction(send, choice, { action: "take_back" });
      tell(`Took ${nameOf(choice)} back into stock.`);
    },
  });
}

import { counted } from "../../../../pages/shared/staff-words.js";
import { act, list } from "../../../api";
import { Fields, FormDialog, MoneyField, Notice, TextField, toast, useForm } from "../../../ui";
import { BidderPicker, type PickedBidder, paddleOf } from "../bidders/BidderPicker";
import { numbersOf, readRanges } from "../ranges";
import { type Lot, type OfSale, salePath, useLots } from "../sale";

export interface TypedBooking {
  bidder: PickedBidder | null;
  lots: string;
  cover: number | null;
}

/** With `booking`, it changes that booking's cover bid. */
export function TelephoneDialog({ sale, booking }: OfSale & { booking?: TypedBooking }) {
  const known = useLots(sale).data;
  const form = useForm<TypedBooking>({
    draft: `telephone:${sale.id}:${booking?.lots ?? ""}:${booking?.bidder?.paddle ?? ""}`,
    initial: booking ?? { bidder: null, lots: "", cover: null },
    onSubmit: async ({ bidder, lots, cover }) => {
      const numbers = readRanges(lots, numbersOf(known ?? (await list<Lot>(`${salePath(sale)}/lots`))));
      if (cover && numbers.length > 1) {
        throw new Error("A cover bid is for one lot. Book these without it, then press Cover bid beside each.");
      }
      const paddle = await paddleOf(sale, bidder);
      for (const lot of numbers) {
        await act(salePath(sale), { action: "book_telephone", lot, paddle, cover: cover ?? undefined });
      }
      toast(`${bidder?.name}, paddle ${paddle}, is booked for ${counted(numbers.length, "lot")}.`);
    },
  });
  const { bidder } = form.values;
  const isChange = Boolean(booking);
  return (
    <FormDialog
      form={form}
      title={isChange ? "Change the cover bid" : "Book a telephone"}
      submit={isChange ? "Save" : "Book"}
    >
      <BidderPicker sale={sale} label="Bidder" {...form.field("bidder")} required disabled={isChange} />
      {bidder && !bidder.phone && <Notice tone="warning">They have no telephone number. Add it under Bidders.</Notice>}
      <Fields>
        <TextField label="Lots" placeholder="5, 7A, 10 to 20" {...form.field("lots")} required disabled={isChange} />
        <MoneyField label="Cover bid" currency={sale.currency} placeholder="None" {...form.field("cover")} />
      </Fields>
      <p className="quiet">
        If they cannot be reached, staff may bid for them up to the cover bid. It is printed in the auctioneer’s book;
        Gavel does not bid it.
      </p>
    </FormDialog>
  );
}

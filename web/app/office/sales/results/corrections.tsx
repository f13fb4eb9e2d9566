// Correcting a closed lot's result: the present one, then what the new one does to each balance, and only then the change.

import { get } from "../../../api";
import type { Correction } from "../../../api/schema";
import {
  confirm,
  currencyOf,
  describeBalances,
  FormDialog,
  MoneyField,
  Notice,
  showWarnings,
  useForm,
  withQuery,
} from "../../../ui";
import { BidderPicker, paddleOf, pickedBidder } from "../bidders/BidderPicker";
import { holderInWords } from "../catalogue/cells";
import { type Lot, lotPath, type OfSale, type Sale, useBiddersByPaddle } from "../sale";

interface NewResult {
  paddle: number;
  amount: number;
}

export function sellLabelOf(lot: Lot) {
  return lot.state === "sold" ? "Correct the result" : "Sell after the sale";
}

export function SellDialog({ sale, lot }: OfSale & { lot: Lot }) {
  const bidders = useBiddersByPaddle(sale);
  const isSold = lot.state === "sold";
  const buyer = isSold ? bidders.get(lot.leader ?? 0) : undefined;
  const form = useForm({
    draft: `sell:${sale.id}:${lot.lot}`,
    initial: { buyer: buyer ? pickedBidder(buyer) : null, amount: isSold ? (lot.price ?? null) : null },
    onSubmit: async (typed) =>
      review(sale, lot, { paddle: await paddleOf(sale, typed.buyer), amount: typed.amount ?? 0 }),
  });
  const price = currencyOf(sale.currency).format(lot.price ?? 0);
  return (
    <FormDialog form={form} title={titleOf(lot)} submit="Review">
      <p id="present-result">
        It is now {isSold ? `sold to ${holderInWords(lot.leader, bidders)}, for ${price}` : "unsold"}.
      </p>
      <BidderPicker sale={sale} label="Buyer" {...form.field("buyer")} required />
      <MoneyField label="Hammer price" currency={sale.currency} {...form.field("amount")} required />
    </FormDialog>
  );
}

export function askToMakeUnsold(sale: Sale, lot: Lot) {
  return review(sale, lot);
}

/** With no new result, the lot will be unsold. */
async function review(sale: Sale, lot: Lot, result?: NewResult) {
  const path = lotPath(sale, lot.lot);
  const correction = await get<Correction>(withQuery(`${path}/correction`, { ...result }));
  confirm({
    title: titleOf(lot),
    label: result ? sellLabelOf(lot) : "Make it unsold",
    body: <Effects correction={correction} result={result} />,
    work: async (send) => {
      const action = result ? { action: "sell", ...result } : { action: "cancel_sale" };
      const { warnings } = await send<Lot>(path, { ...action, if_seq: lot.seq });
      showWarnings(`Lot ${lot.lot} is changed.`, warnings);
    },
  });
}

function Effects({ correction, result }: { correction: Correction; result?: NewResult }) {
  const { present, buyers, statement, currency } = correction;
  const soldTo = (paddle: number, amount: number) => {
    const name = buyers.find((buyer) => buyer.paddle === paddle)?.name;
    return `sold to ${name ? `${name}, ` : ""}paddle ${paddle}, for ${currencyOf(currency).format(amount)}`;
  };
  const now = present
    ? soldTo(present.paddle, present.hammer) + (present.invoice ? `, on ${present.invoice}` : "")
    : "unsold";
  const standing = (balance: number) => describeBalances([{ currency, balance }]);
  return (
    <>
      <p>
        It is now {now}. It will be {result ? soldTo(result.paddle, result.amount) : "unsold"}.
      </p>
      <table id="balances" className="plain-table">
        <thead>
          <tr>
            <th scope="col">Buyer</th>
            <th scope="col">Now</th>
            <th scope="col">Afterwards</th>
          </tr>
        </thead>
        <tbody>
          {buyers.map(({ name, paddle, balance, balance_after }) => (
            <tr key={paddle}>
              <th scope="row">
                {name}, paddle {paddle}
              </th>
              <td>{standing(balance)}</td>
              <td>
                <b>{standing(balance_after)}</b>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <p className="quiet">
        {result
          ? "The buyer is invoiced, and any earlier invoice for the lot is credited."
          : "This passes the lot, and credits its invoice."}
      </p>
      {statement && (
        <Notice tone="warning">The seller was settled on {statement}. Their next statement will correct it.</Notice>
      )}
    </>
  );
}

function titleOf({ lot, title }: Lot) {
  return `Lot ${lot}: ${title}`;
}

import { useSession } from "../../../api";
import { Button, Card, currencyOf, Link, openDialog, Row, Stack, to } from "../../../ui";
import { holderInWords } from "../catalogue/cells";
import { OfferAgainDialog } from "../catalogue/ReofferDialogs";
import { type Lot, type OfSale, useBiddersByPaddle } from "../sale";
import { askToMakeUnsold, SellDialog, sellLabelOf } from "./corrections";

/** How a closed lot ended, and the ways to change that. */
export function LotResult({ sale, lot }: OfSale & { lot: Lot }) {
  const mayChange = useSession().can("change");
  const bidders = useBiddersByPaddle(sale);
  const isSold = lot.state === "sold";
  return (
    <Card id="lot-result" title="Result">
      <Stack>
        {isSold ? (
          <p>
            Sold for <b>{currencyOf(sale.currency).format(lot.price ?? 0)}</b> to{" "}
            <Link to={to.paddle(sale.id, lot.leader ?? 0)}>{holderInWords(lot.leader, bidders)}</Link>.
          </p>
        ) : (
          <p>{lot.state === "withdrawn" ? "It was withdrawn." : "It did not sell."}</p>
        )}
        {mayChange && (
          <Row>
            <Button onClick={() => openDialog(<SellDialog sale={sale} lot={lot} />)}>{sellLabelOf(lot)}</Button>
            {isSold && <Button onClick={() => askToMakeUnsold(sale, lot)}>Make it unsold</Button>}
            {lot.state === "passed" && (
              <Button onClick={() => openDialog(<OfferAgainDialog sale={sale} lots={[lot]} />)}>Offer it again</Button>
            )}
          </Row>
        )}
      </Stack>
    </Card>
  );
}

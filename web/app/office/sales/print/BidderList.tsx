// The register on paper, for the desk.

import { inWords } from "../../../../pages/shared/staff-words.js";
import { currencyOf, Failure, Loaded, PrintSheet, RuledTable, useParam } from "../../../ui";
import { standingOf } from "../badges";
import { chooseByRanges } from "../ranges";
import { type Bidder, useBidders } from "../sale";
import { captionOf, type PaperProps, sheetOf } from "./paper";

const HEADINGS = ["Paddle", "Bidder", "Telephone", "Standing", "Limit", "Signature"];

/** In rising order, by which an address's ranges of paddles go. */
export function paddlesOf(bidders: Bidder[]) {
  return byPaddle(bidders).map(({ paddle }) => String(paddle));
}

function byPaddle(bidders: Bidder[]) {
  return [...bidders].sort((one, other) => one.paddle - other.paddle);
}

export function BidderList(paper: PaperProps) {
  const { sale } = paper;
  const [paddles] = useParam("paddles");
  const money = currencyOf(sale.currency);
  const draw = (bidders: Bidder[]) => {
    const { chosen, error } = chooseByRanges(paddles, byPaddle(bidders), ({ paddle }) => String(paddle));
    if (error) return <Failure error={new Error("The address names paddles that this sale does not have.")} />;
    return (
      <RuledTable caption={captionOf(paper, "Confidential")} headings={HEADINGS}>
        {chosen.map((bidder) => (
          <tbody key={bidder.paddle}>
            <tr>
              <th scope="row">{bidder.paddle}</th>
              <td>{bidder.name}</td>
              <td className="figure">{bidder.phone}</td>
              <td>{inWords(standingOf(bidder))}</td>
              <td>
                {Boolean(bidder.bid_limit) && <div>{money.format(bidder.bid_limit ?? 0)} for one bid</div>}
                {typeof bidder.credit_limit === "number" && <div>{money.format(bidder.credit_limit)} in all</div>}
              </td>
              <td className="signature" />
            </tr>
          </tbody>
        ))}
      </RuledTable>
    );
  };
  return (
    <PrintSheet {...sheetOf(paper)}>
      <Loaded query={useBidders(sale, false)}>{draw}</Loaded>
    </PrintSheet>
  );
}

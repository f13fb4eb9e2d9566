// Each lot's reserve, absentee bids and telephones, with room to write its result.

import { memo } from "react";
import { inWords } from "../../../../pages/shared/staff-words.js";
import { useList } from "../../../api";
import type { BookLine } from "../../../api/schema";
import { Button, currencyOf, Loaded, PrintSheet, RuledTable, TwoLines } from "../../../ui";
import { type Sellers, salePath, sellerInWords, useSellersByCode } from "../sale";
import { captionOf, type PaperProps, sheetOf } from "./paper";

const HEADINGS = ["Lot", "Description", "Start", "Reserve", "Absentee bids", "Telephones", "Hammer", "Paddle"];

export function AuctioneersBook(paper: PaperProps) {
  const { sale } = paper;
  const book = useList<BookLine>(`${salePath(sale)}/book`);
  const sellers = useSellersByCode(sale);
  return (
    <PrintSheet
      {...sheetOf(paper)}
      subtitle="Bids that come after this was drawn are not in it. Bring it up to date before you print."
      actions={<Button onClick={book.refresh}>Bring up to date</Button>}
    >
      <Loaded query={book}>
        {(lines) =>
          lines.length ? (
            <RuledTable caption={captionOf(paper, "Confidential")} headings={HEADINGS}>
              {lines.map((line) => (
                <Line key={line.lot} line={line} currency={sale.currency} sellers={sellers} />
              ))}
            </RuledTable>
          ) : (
            <p>The sale has no lots yet.</p>
          )
        }
      </Loaded>
    </PrintSheet>
  );
}

const Line = memo(function Line({ line, currency, sellers }: { line: BookLine; currency: string; sellers: Sellers }) {
  const money = currencyOf(currency);
  const estimate = money.estimate(line);
  const notes = [estimate && `Estimate ${estimate}`, line.seller && `seller ${sellerInWords(line.seller, sellers)}`];
  const discretion =
    line.discretion_percent && line.lowest && `${line.discretion_percent}% to ${money.format(line.lowest)}`;
  return (
    <tbody>
      <tr>
        <th scope="row">{line.lot}</th>
        <td>
          <TwoLines main={line.title} note={notes.filter(Boolean).join(" · ")} />
        </td>
        <td className="figure">{money.format(line.start)}</td>
        <td className="figure">
          {line.reserve ? (
            <TwoLines main={<b>{money.format(line.reserve)}</b>} note={discretion && `Discretion: ${discretion}`} />
          ) : (
            "None"
          )}
        </td>
        <td className="absentees">
          {line.absentee.map(({ paddle, name, amount, channel }) => (
            <TwoLines
              key={paddle}
              main={<b>{money.format(amount)}</b>}
              note={`Paddle ${paddle}, ${name}${channel === "online" ? ", online" : ""}`}
            />
          ))}
        </td>
        <td>
          {line.telephone.map(({ paddle, name, cover }) => (
            <TwoLines key={paddle} main={paddle} note={cover ? `${name}, cover ${money.format(cover)}` : name} />
          ))}
        </td>
        <td className="blank">{line.closed_as && inWords(line.closed_as)}</td>
        <td className="blank" />
      </tr>
    </tbody>
  );
});

// The sheet for those who ring.

import { inWords } from "../../../../pages/shared/staff-words.js";
import { useList } from "../../../api";
import type { BookLine } from "../../../api/schema";
import { ButtonLink, currencyOf, Loaded, PrintSheet, RuledTable, TwoLines, to } from "../../../ui";
import { salePath } from "../sale";
import { captionOf, type PaperProps, sheetOf } from "./paper";

const HEADINGS = ["Lot", "Description", "Paddle", "Bidder", "Telephone", "Cover bid", "Rung by", "Last bid"];

export function TelephoneSheet(paper: PaperProps) {
  const { sale } = paper;
  const book = useList<BookLine>(`${salePath(sale)}/book`);
  const booked = { ...book, data: book.data?.filter(({ telephone }) => telephone.length) };
  return (
    <PrintSheet
      {...sheetOf(paper)}
      actions={<ButtonLink to={to.sale(sale.id, "absentee")}>Change the bookings</ButtonLink>}
    >
      <Loaded query={booked}>
        {(lines) =>
          lines.length ? (
            <RuledTable caption={captionOf(paper)} headings={HEADINGS}>
              {lines.map((line) => (
                <Bookings key={line.lot} line={line} currency={sale.currency} />
              ))}
            </RuledTable>
          ) : (
            <p>No bookings yet.</p>
          )
        }
      </Loaded>
    </PrintSheet>
  );
}

function Bookings({ line, currency }: { line: BookLine; currency: string }) {
  const money = currencyOf(currency);
  const rowSpan = line.telephone.length;
  return (
    <tbody>
      {line.telephone.map(({ paddle, name, phone, approved, cover }, place) => (
        <tr key={paddle}>
          {place === 0 && (
            <>
              <th scope="rowgroup" rowSpan={rowSpan}>
                {line.lot}
              </th>
              <td rowSpan={rowSpan}>
                <TwoLines main={line.title} note={line.closed_as ? inWords(line.closed_as) : money.estimate(line)} />
              </td>
            </>
          )}
          <td>{paddle}</td>
          <td>
            <TwoLines main={name} note={!approved && "Not approved to bid"} />
          </td>
          <td className="figure">{phone || <b>No number</b>}</td>
          <td className="figure">{cover ? money.format(cover) : null}</td>
          <td className="blank" />
          <td className="blank" />
        </tr>
      ))}
    </tbody>
  );
}

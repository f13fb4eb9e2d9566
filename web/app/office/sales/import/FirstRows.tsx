// biome-ignore-all lint/suspicious/noArrayIndexKey: a sheet's rows and columns are known only by their places

import type { Sheet, SheetPreview } from "./useSheet";
import { labelOf } from "./wording";

/** A spreadsheet's first rows, under what each column is taken for. */
export function FirstRows({ sheet, preview: { columns, rows, map } }: { sheet: Sheet; preview: SheetPreview }) {
  if (!columns.length) return <p className="quiet">The file has no rows.</p>;
  const uses = columns.map((_, place) => Object.keys(map).filter((field) => map[field] === place));
  const classOf = (place: number) => (uses[place].length ? undefined : "unused");
  const spare = sheet.kind === "bank_statement" ? "Any text is read" : "Not used";
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <section className="first-rows" tabIndex={0} aria-label="The file’s first rows">
      <table>
        <thead>
          <tr>
            {columns.map((heading, place) => (
              <th key={place} scope="col" className={classOf(place)}>
                {heading || "No heading"}
                <small>{uses[place].map(labelOf).join(", ") || spare}</small>
                {!uses[place].length && <LeaveOut sheet={sheet} position={place + 1} heading={heading} />}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, line) => (
            <tr key={line}>
              {columns.map((_, place) => (
                <td key={place} className={classOf(place)}>
                  {row[place]}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

/** A column that could hold money refuses the file until it is used, or left out here. */
function LeaveOut({ sheet, position, heading }: { sheet: Sheet; position: number; heading: string }) {
  const { ignored = [] } = sheet.chosen;
  const others = ignored.filter((other) => other !== position);
  return (
    <label>
      <input
        type="checkbox"
        name={`ignore-${position}`}
        aria-label={`Leave out ${heading || `column ${position}`}`}
        checked={ignored.includes(position)}
        onChange={({ target }) =>
          sheet.choose({ ...sheet.chosen, ignored: target.checked ? [...others, position] : others })
        }
      />{" "}
      Leave out
    </label>
  );
}

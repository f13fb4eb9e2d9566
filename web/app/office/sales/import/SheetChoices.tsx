// The lists from which a spreadsheet's worksheet, encoding and columns are chosen, beside its first rows.

import type { ReactNode } from "react";
import { Button, SelectField } from "../../../ui";
import { FirstRows } from "./FirstRows";
import type { Sheet, SheetKind, SheetPreview } from "./useSheet";
import { labelOf } from "./wording";
import "./import.css";

/** Listed even when no column gives them. The others are folded away until one does. */
const MAIN_FIELDS: Record<SheetKind, string[]> = {
  lots: ["lot", "title", "description", "start", "reserve", "seller"],
  items: ["title", "description", "seller", "location"],
  bidders: ["name", "email", "paddle"],
  clients: ["id", "name", "email"],
  absentee_bids: ["lot", "paddle", "id", "amount"],
  bank_statement: ["date", "amount", "paid_in", "reference", "description"],
};
const ENCODINGS = [
  { value: "", label: "Unicode (UTF-8)" },
  { value: "windows-1252", label: "Western (Windows)" },
  { value: "macintosh", label: "Western (Mac)" },
  { value: "utf-16le", label: "Unicode (UTF-16)" },
  { value: "windows-1250", label: "Central European" },
  { value: "windows-1257", label: "Baltic" },
  { value: "windows-1251", label: "Cyrillic" },
  { value: "windows-1253", label: "Greek" },
  { value: "windows-1254", label: "Turkish" },
  { value: "windows-1255", label: "Hebrew" },
  { value: "windows-1256", label: "Arabic" },
  { value: "shift_jis", label: "Japanese" },
  { value: "gb18030", label: "Chinese, simplified" },
  { value: "big5", label: "Chinese, traditional" },
  { value: "euc-kr", label: "Korean" },
];
const UNDECIDED = { value: "?", label: "Choose…" };

interface ChooserProps {
  sheet: Sheet;
  preview: SheetPreview;
}

export interface SheetChoicesProps {
  sheet: Sheet;
  /** Of the file's last check. */
  faults?: string[];
  /** Under the first rows. */
  children?: ReactNode;
}

export function SheetChoices({ sheet, faults = [], children }: SheetChoicesProps) {
  const { preview, chosen, kind } = sheet;
  if (!preview) return <>{children}</>;
  // A list cannot be changed to what it shows, so one whose column a fault doubts is emptied.
  const [, doubted] = /may change what its amounts mean.* --map (\w+)=/.exec(faults.join("\n")) ?? [];
  const isMain = (field: string) =>
    field in preview.map || field in chosen.columns || MAIN_FIELDS[kind].includes(field);
  const chooser = (field: string) => (
    <ColumnChooser key={field} sheet={sheet} preview={preview} field={field} isDoubted={field === doubted} />
  );
  return (
    <div className="sheet-choices">
      {sheet.isRecalled && (
        <p className="quiet">
          Your choices for a file like this were remembered.{" "}
          <Button kind="plain" onClick={sheet.forgetChoices}>
            Forget them
          </Button>
        </p>
      )}
      <div className="sheet-lists">
        {preview.sheets.length ? (
          <WorksheetChooser sheet={sheet} preview={preview} />
        ) : (
          <EncodingChooser sheet={sheet} />
        )}
        <fieldset>
          <legend className="eyebrow">Columns</legend>
          {preview.fields.filter(isMain).map(chooser)}
        </fieldset>
        <details>
          <summary>More columns</summary>
          {preview.fields.filter((field) => !isMain(field)).map(chooser)}
        </details>
      </div>
      <div className="stack">
        <FirstRows sheet={sheet} preview={preview} />
        {children}
      </div>
    </div>
  );
}

function WorksheetChooser({ sheet, preview: { sheets, sheet: shown, fault } }: ChooserProps) {
  const isUndecided = Boolean(fault?.includes("could each be meant"));
  const named = sheets.map((label, place) => ({ value: String(place), label }));
  return (
    <SelectField
      label="Worksheet"
      name="sheet"
      options={isUndecided ? [UNDECIDED, ...named] : named}
      value={isUndecided ? UNDECIDED.value : String(sheets.indexOf(shown ?? ""))}
      onChange={(place) => sheet.choose({ sheet: sheets[Number(place)], columns: {} })}
    />
  );
}

function EncodingChooser({ sheet: { chosen, choose } }: { sheet: Sheet }) {
  // A heading with an accent is another heading in another encoding.
  const lasting = Object.entries(chosen.columns).filter(([, heading]) => /^[ -~]*$/.test(heading));
  return (
    <SelectField
      label="Encoding"
      name="encoding"
      options={ENCODINGS}
      value={chosen.encoding ?? ""}
      onChange={(encoding) => choose({ encoding, columns: Object.fromEntries(lasting), ignored: chosen.ignored })}
    />
  );
}

function ColumnChooser({ sheet, preview, field, isDoubted }: ChooserProps & { field: string; isDoubted: boolean }) {
  const { columns, map, fault } = preview;
  const { chosen, choose } = sheet;
  const isUndecided = isDoubted || Boolean(fault?.includes(`both give ${field};`));
  const named = columns.map((heading, place) => ({
    value: String(place),
    label: isDistinct(heading, columns) ? heading : `Column ${place + 1}${heading && `: ${heading}`}`,
  }));
  const nameOf = (place: number) => (isDistinct(columns[place], columns) ? columns[place] : String(place + 1));
  const own = chosen.columns[field];
  const place = map[field] ?? (own && columns.includes(own) ? columns.indexOf(own) : "");
  return (
    <SelectField
      label={labelOf(field)}
      name={`column-${field}`}
      options={[...(isUndecided ? [UNDECIDED] : []), { value: "", label: "Not used" }, ...named]}
      value={isUndecided ? UNDECIDED.value : String(place)}
      onChange={(next) => choose({ ...chosen, columns: { ...chosen.columns, [field]: next && nameOf(Number(next)) } })}
    />
  );
}

/** Whether the server can tell a column by its heading alone. */
function isDistinct(heading: string, columns: string[]) {
  const plain = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  return /\p{L}/u.test(heading) && columns.filter((other) => plain(other) === plain(heading)).length === 1;
}

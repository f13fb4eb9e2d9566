// The server names its fields and the command line's flags. Staff are shown the office's own words for them.

import { capitalised, inWords } from "../../../../pages/shared/staff-words.js";
import { ApiError } from "../../../api";

/** Those that do not read well as they are. */
const LABELS: Record<string, string> = {
  lot: "Lot number",
  order: "Running order",
  after: "Runs after lot",
  estimate: "Estimate as a range",
  estimate_low: "Low estimate",
  estimate_high: "High estimate",
  commission_percent: "Commission",
  discretion_percent: "Discretion",
  insurance_percent: "Insurance",
  closes_at: "Closing time",
  first_closes_at: "First lot’s close",
  condition: "Condition report",
  images: "Photographs",
  image_addresses: "Photographs’ addresses",
  email_2: "Second email",
  id: "Client’s id",
  company: "Firm",
  phone: "Telephone",
  phone_2: "Second telephone",
  city: "Town or city",
  region: "County or state",
  seller_code: "Seller’s code",
  bank_holder: "Name on the bank account",
  bank_account: "Bank account number",
  bank_code: "Sort code or routing number",
  iban: "IBAN",
  bic: "BIC",
  tax_exempt: "Exempt from tax",
  address_2: "Address, line 2",
  address_3: "Address, line 3",
  bid_limit: "Limit for one bid",
  tax_id: "Tax number",
  direction: "In or out",
  video_url: "Video",
};

const MENDS: [RegExp, string][] = [
  [/estimate_low: it is above estimate_high/, "the low estimate is above the high one"],
  [/ with --start-percent \d+/, ""],
  [/set the terms' royalty to $/, "set “Artist’s resale royalty” under Terms to "],
  [/give the terms' tax a percent/, "set “Tax rate” under Terms"],
  [/ \(\?\w+=\w* by HTTP\)/g, ""],
  [/, where COLUMN is a heading or a position from 1/, ""],
  [/name its field with --map FIELD=\d+/, "choose it under “Columns”"],
  [/leave it out with --map ignore=\d+/, "tick “Leave out” above it"],
  [/name the words that mean money received with --received WORD/, "fill in “Words for money received”"],
  [/name one with --map amount=COLUMN or paid_in=COLUMN/, "choose one for Amount or for Paid in"],
  [/(?:name it|name the column|choose) with --map (\w+)=COLUMN/, "choose its column under “Columns”"],
  [/ignore it with --map \w+=/, "set it to “Not used” under “Columns”"],
  [/name its encoding, as --encoding \S+/, "choose its encoding"],
  [/choose with --sheet/, "choose the worksheet"],
  [/import with --by-number/, "tick “Put late lots in their place”"],
  [/give it closes_at, or give the sale first_closes_at/, "set “First lot closes” under Terms"],
  [/give a later closes_at or first_closes_at/, "give it a later time, or change “First lot closes” under Terms"],
  [
    /an import cannot change it once the sale is open; .*/,
    "an import cannot change it once the sale is open; edit the lot",
  ],
  [
    /first name the service in the house's settings, as video_service/,
    "a manager must first name the video service in Settings",
  ],
  [/^(?:map|sheet): /, ""],
];
const FIELD_NAME =
  /\b(?:estimate_(?:low|high)|(?:first_)?closes_at|\w+_(?:percent|limit|colour|scheme|name)|video_\w+|paid_(?:in|out))\b/g;

export function labelOf(field: string) {
  return LABELS[field] ?? inWords(field);
}

/** A fault or a warning. What it quotes is the user's own text, and is left alone. */
export function forStaff(message: string) {
  const mend = (text: string) =>
    MENDS.reduce((mended, [pattern, words]) => mended.replace(pattern, words), text).replace(FIELD_NAME, (field) =>
      labelOf(field).toLowerCase(),
    );
  const parts = message.split(/("(?:[^"\\]|\\.)*")/);
  return capitalised(parts.map((part, index) => (index % 2 ? part : mend(part))).join(""));
}

/** For `catch`, after a form's request: its refusal, less the place in a list that only a program would send. */
export function refuseForStaff(error: unknown): never {
  if (!(error instanceof ApiError)) throw error;
  const message = forStaff(error.message.replace(/^nothing was imported:\s*(?:\[0\]: )?/, ""));
  throw new ApiError(error.status, { code: error.code, message });
}

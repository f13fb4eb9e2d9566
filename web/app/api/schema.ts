// Generated from api/openapi.json by scripts/build-pages. Do not edit.

/** Which letter, and to whom. */
export type About = {
  client?: (null | BidderId);
  /** A document's number, or a word such as `notice` or `invitation`. */
  letter: string;
  paddle?: (null | Paddle);
  sale?: (null | SaleId);
};

export type AbsenteeBid = {
  amount: Money;
  id?: (null | BidderId);
  lot: LotNumber;
  paddle?: (null | Paddle);
};

/** Which version of the conditions of sale a bidder accepted, and when. */
export type Acceptance = {
  at: Timestamp;
  version: number;
};

export type Accepting = {
  accept_conditions: boolean;
  /** The version that they were shown. It is refused if there is a newer one. */
  conditions_version?: (number | null);
};

/** The client actions that concern money. */
export type AccountAction = ({
  action: "pay";
  amount?: (null | Money);
  currency?: (null | Currency);
  /** Or several, with commas between. */
  invoice?: (string | null);
  method: string;
  paid_at?: (null | Timestamp);
  reference?: (string | null);
} | {
  action: "refund";
  amount: Money;
  currency: Currency;
  method: string;
  sale?: (null | SaleId);
} | {
  action: "reverse";
  entry: EntryId;
} | {
  action: "collect";
  lots?: (LotNumber[] | null);
  sale: SaleId;
} | {
  action: "uncollect";
  lots: LotNumber[];
  sale: SaleId;
} | {
  action: "remind";
} | {
  action: "confirm_balance";
  sale?: (null | SaleId);
} | {
  action: "clear_balance";
  sale?: (null | SaleId);
} | {
  action: "expense";
  amount: Money;
  description: string;
  sale: SaleId;
  tax_percent?: (null | Percent);
} | {
  action: "cancel_expense";
  expense: ClientId;
});

export type AccountReply = {
  balances: Balance[];
  /** Oldest first. After an action, those that it made. */
  entries: EntryReply[];
  next?: (string | null);
  warnings?: string[];
};

export type Ack = {
  amount: Money;
  id: ClientId;
  lot: LotNumber;
  reason?: (null | Reason);
  result: string;
  seq: number;
};

/** Minor units with a sign. In a client's account, what is positive is owed to the house. */
export type Amount = number;

export type AnswerReply = {
  at: Timestamp;
  by_name: string;
  text: string;
};

export type AnyClientAction = (ClientAction | AccountAction);

export type AnySaleAction = (SaleAction | SettlementAction);

export type ApiError = {
  /** The values in a message that a client reads. */
  args?: Record<string, string>;
  code: string;
  /** Every fault of an import. */
  faults?: string[];
  message: string;
};

export type Applicant = {
  token: string;
};

export type Application = {
  address?: (string | null);
  email: string;
  name: string;
  phone?: (string | null);
};

export type ArchiveRequest = {
  /** The sale's id again, since archiving cannot be undone. */
  confirm: SaleId;
};

export type Archived = {
  file: FileHash;
  sale: SaleId;
};

export type AttemptReply = {
  /** As counted, like the ack's. */
  amount: Money;
  amount_sent?: (null | Money);
  at: Timestamp;
  attempt: number;
  by?: (string | null);
  channel: Channel;
  id: ClientId;
  lapsed?: boolean;
  max: boolean;
  paddle?: (null | Paddle);
  reason?: (null | Reason);
  result: string;
  void?: boolean;
};

export type Author = {
  id: string;
  /** `admin`, `staff`, `clerk`, `client`, `site`, `public`, `upgrade` or `sale`. */
  kind: string;
  name: string;
};

export type Balance = {
  balance: Amount;
  currency: Currency;
};

export type BalanceChange = {
  balance: Amount;
  /** Once the new result is invoiced. */
  balance_after: Amount;
  client: BidderId;
  name: string;
  paddle: Paddle;
};

export type Band = {
  from: Money;
  step: Money;
};

/** Where a seller is paid. */
export type Bank = {
  /** Its number, or an IBAN. */
  account: string;
  /** A sort code, routing number or BIC. */
  code?: string;
  /** The name on the account. */
  holder: string;
};

export type BankDetails = {
  bank?: (null | Bank);
};

export type BankLine = {
  amount: Money;
  client?: (null | BidderId);
  currency: Currency;
  date: string;
  entry?: (null | EntryId);
  invoice?: (string | null);
  /** Names the line in every statement that holds it. */
  line: string;
  /** Payments of this amount that have been entered, and that this line may be. The likeliest is first. */
  may_be: EarlierPayment[];
  name?: (string | null);
  outstanding?: (null | Money);
  row: number;
  /** `entered`, `matched`, `suggested` or `unmatched`. */
  status: string;
  text: string;
  why?: (string | null);
};

export type Bid = {
  /** As it counts: on a ladder, an amount between two rungs falls to the lower. */
  amount: Money;
  amount_sent?: (null | Money);
  lot: LotNumber;
  paddle: Paddle;
  /** `entered`, `leading`, `outbid`, or why it did not count. Absent in a dry run. */
  result?: (string | null);
};

export type Bidder = {
  address?: (string | null);
  approved: boolean;
  bid_limit?: (null | Money);
  /** Their client is blocked, so they cannot bid whatever `approved` says. */
  blocked?: boolean;
  conditions?: (null | Acceptance);
  credit_limit?: (null | Money);
  email?: (string | null);
  id: BidderId;
  name: string;
  paddle: Paddle;
  phone?: (string | null);
  /** Their client was merged with one who has another paddle in this sale, so this one takes no bids. */
  retired?: boolean;
  status?: BidderStatus;
};

/** The house's own id for a bidder. */
export type BidderId = string;

export type BidderLink = {
  email?: (string | null);
  id: BidderId;
  name: string;
  paddle: Paddle;
  token: string;
  /** `/sales/{sale}#token=TOKEN` at the gateway's `--public-url`, if it has one. */
  url?: (string | null);
};

export type BidderStatus = ("applicant" | "approved" | "suspended" | "rejected");

/** What becomes of a maximum that is left before its lot is called. */
export type Book = ("open" | "confidential");

export type BookLine = {
  /** Each bidder's highest, with the highest first, and of two alike the earlier. */
  absentee: Maximum[];
  closed_as?: (null | LotState);
  discretion_percent?: (null | Percent);
  estimate_high?: (null | Money);
  estimate_low?: (null | Money);
  lot: LotNumber;
  lowest?: (null | Money);
  reserve?: (null | Money);
  seller?: (string | null);
  start: Money;
  telephone: Booking[];
  title: string;
};

export type Booking = {
  approved: boolean;
  cover?: (null | Money);
  name: string;
  paddle: Paddle;
  phone?: (string | null);
};

export type CatalogueChange = {
  added: LotNumber[];
  amended: LotNumber[];
  /** The fields that differ, for each amended lot. */
  changes: Record<string, string[]>;
  /** In a dry run, the new and amended lots as they would be. */
  lots?: (Entry[] | null);
  /** Whether the running order changes, other than by new lots going last. */
  reordered: boolean;
  unchanged: number;
  warnings: string[];
};

export type Change = {
  at: Timestamp;
  by: Author;
  /** Amounts are in minor units. */
  what: string;
};

export type Channel = ("online" | "room" | "phone" | "absentee");

export type Clerk = {
  id: string;
  name: string;
  token: string;
};

export type ClientAction = ({
  action: "invite";
  sale?: (null | SaleId);
} | {
  action: "sign_out";
} | {
  action: "merge";
  into: BidderId;
} | {
  action: "erase";
  /** Erasing a blocked client also forgets who was blocked. */
  even_if_blocked?: boolean;
} | {
  action: "check_identity";
  document: IdentityDocument;
  expires_at?: (null | Timestamp);
} | {
  action: "clear_identity";
});

export type ClientActionRequest = (AnyClientAction & {
  id: ClientId;
});

/** The id that a client gives a bid or an action, so that sending it again is safe. */
export type ClientId = string;

export type ClientImportOutcome = ("added" | "amended" | "unchanged");

/** A client to add or amend. */
export type ClientPatch = {
  address?: (string | null);
  blocked?: (boolean | null);
  commission?: (null | Commission);
  commission_percent?: (null | Percent);
  country?: (string | null);
  email?: (string | null);
  id: BidderId;
  insurance_percent?: (null | Percent);
  lot_fee?: (null | Money);
  name?: (string | null);
  note?: (string | null);
  /** Whether they get mail that is not an invoice. */
  notices?: (boolean | null);
  phone?: (string | null);
  seller_code?: (string | null);
  tax_exempt?: (boolean | null);
  tax_id?: (string | null);
};

export type ClientReply = (Profile & SellerRates & History & {
  aliases: BidderId[];
  backups_expire_at?: (null | Timestamp);
  bank?: (null | Bank);
  blocked: boolean;
  erased: boolean;
  has_signed_in: boolean;
  identity?: (null | IdentityReply);
  invited_at?: (null | Timestamp);
  likely_duplicates: BidderId[];
  note?: (string | null);
  origin: Origin;
  warnings?: string[];
});

export type ClientSummary = {
  address?: (string | null);
  blocked: boolean;
  email?: (string | null);
  id: BidderId;
  /** Another client has the same email, or an id that differs only by case or leading zeros. */
  likely_duplicate: boolean;
  name: string;
  phone?: (string | null);
  seller_code?: (string | null);
};

export type ClientsImported = (Source & {
  clients: ImportedClient[];
  dry_run: boolean;
  warnings: string[];
});

export type ClockReply = {
  /** No lot closes by the clock while this is true. */
  in_doubt: boolean;
  /** The cluster's time, as this gateway has it. */
  now: Timestamp;
  redis: Timestamp;
};

export type Close = {
  at: Timestamp;
  lot: LotNumber;
};

export type Cluster = {
  clock: ClockReply;
  /** Every sale has stopped, because Redis lacks data that it had saved. */
  halted: boolean;
  invoice_queue_depth: number;
  mail_queue_depth: number;
  nodes: Node[];
  replication?: (null | Replication);
};

export type ComingSale = {
  applicants: number;
  bidders: number;
  date?: (null | Timestamp);
  format: Format;
  lots: number;
  rehearsal: boolean;
  sale: SaleId;
  state: SaleState;
  time_zone: string;
  title: string;
};

export type Commission = {
  minimum?: (null | Money);
  tiers: Tier[];
  /** The tier that the hammer price reaches applies to all of it, and not only to its own part. */
  whole?: boolean;
};

export type Confirmation = {
  lines: ConfirmedLine[];
};

export type Confirmed = {
  lines: EnteredLine[];
};

export type ConfirmedLine = {
  amount: Money;
  client?: (null | BidderId);
  currency: Currency;
  date: string;
  invoice?: (string | null);
  line: string;
  same_as?: (null | EntryId);
};

export type ConsignmentAction = {
  action: "mail_receipt";
};

export type ConsignmentActionRequest = (ConsignmentAction & {
  id: ClientId;
});

/** As `C12`. */
export type ConsignmentId = string;

export type ConsignmentReply = {
  consignment: ConsignmentId;
  currency?: (null | Currency);
  items: ItemReply[];
  received_at: Timestamp;
  seller: BidderId;
  seller_name: string;
};

export type Correction = {
  buyers: BalanceChange[];
  currency: Currency;
  present?: (null | PresentResult);
  /** The seller's statement that the next one will correct. */
  statement?: (string | null);
};

export type Counter = {
  balances: Balance[];
  email?: (string | null);
  /** The latest hundred, the latest first, with those of clients who were merged into this one. */
  entries: EntryReply[];
  /** Balances from sales that ended under format 1, until a manager confirms or clears them. */
  held: HeldBalance[];
  id: BidderId;
  identity?: (null | IdentityReply);
  /** To be shown before any payment or hand-over. */
  identity_warnings: string[];
  /** Those that are uncollected, or were collected in the last 30 days. */
  lots: Purchase[];
  name: string;
  /** The most that may be paid out to them. */
  refundable: Balance[];
  reminded_at?: (null | Timestamp);
  /** The latest first. */
  sales: CounterSale[];
  statements: OwnStatement[];
  tax_exempt: boolean;
  /** Oldest first. */
  unpaid: Unpaid[];
};

export type CounterSale = {
  /** It takes no more charges. */
  archived: boolean;
  currency: Currency;
  paddle: Paddle;
  sale: SaleId;
  title: string;
  unbilled_charges: Extra[];
  /** Won, and on no invoice yet. */
  unbilled_lots: LotNumber[];
};

/** An ISO 4217 code. Not checked when read, so that a stored sale outlives its currency. */
export type Currency = string;

export type DeskToken = {
  token: string;
};

export type DocumentKind = ("invoice" | "credit_note");

export type EarlierPayment = {
  client: BidderId;
  date: string;
  entry: EntryId;
  method: string;
  name: string;
};

export type EnquiryAction = ({
  action: "answer";
  text: string;
} | {
  action: "delete";
});

export type EnquiryActionRequest = (EnquiryAction & {
  id: ClientId;
});

export type EnquiryKind = ("condition_report" | "valuation");

export type EnquiryNamed = {
  enquiry: string;
};

export type EnquiryReply = {
  answer?: (null | AnswerReply);
  at: Timestamp;
  email: string;
  enquiry: string;
  kind: EnquiryKind;
  lot?: (null | LotNumber);
  lot_title?: (string | null);
  message: string;
  name: string;
  phone?: (string | null);
  /** How many it has. */
  photographs: number;
  sale?: (null | SaleId);
};

export type Entered = (Source & {
  bids: Bid[];
  dry_run: boolean;
  warnings: string[];
});

export type EnteredLine = {
  entry?: (null | EntryId);
  error?: (string | null);
  line: string;
  status: LineStatus;
};

export type EnteredMaximum = {
  amount: Money;
  paddle: Paddle;
};

export type Entry = (Particulars & {
  closes_at?: (null | Timestamp);
  /** Its `closes_at` was worked out from its neighbours' in an open sale, and means nothing in a draft. */
  closes_between?: boolean;
  commission?: (null | Commission);
  commission_percent?: (null | Percent);
  description?: (string | null);
  discretion_percent?: (null | Percent);
  estimate_high?: (null | Money);
  estimate_low?: (null | Money);
  images?: string[];
  /** The stock that it offers. A lot that came from a spreadsheet or the form has none. */
  items?: ItemId[];
  lot: LotNumber;
  reserve?: (null | Money);
  /** It bears the artist's resale royalty. */
  royalty?: boolean;
  seller?: (string | null);
  start: Money;
  tax_scheme?: (null | TaxScheme);
  title: string;
  /** The unsold lot that this one offers again. */
  unsold_as?: (Record<string, unknown> | null);
});

export type EntryId = string;

/** What replies and reports call an entry. A payout is a `refund` there. */
export type EntryKind = ("invoice" | "credit_note" | "payment" | "refund" | "reversal" | "statement" | "transfer" | "adjustment");

/** A lot to add or amend. */
export type EntryPatch = {
  after?: (null | LotNumber);
  artist?: (string | null);
  category?: (string | null);
  closes_at?: (null | Timestamp);
  commission?: (null | Commission);
  commission_percent?: (null | Percent);
  condition?: (string | null);
  description?: (string | null);
  dimensions?: (string | null);
  discretion_percent?: (null | Percent);
  estimate_high?: (null | Money);
  estimate_low?: (null | Money);
  images?: (string[] | null);
  lot: LotNumber;
  quantity?: (number | null);
  reserve?: (null | Money);
  royalty?: (boolean | null);
  seller?: (string | null);
  start?: (null | Money);
  tax_scheme?: (null | TaxScheme);
  title?: (string | null);
};

export type EntryReply = {
  /** What is positive is owed to the house. */
  amount: Amount;
  at: Timestamp;
  /** A member of staff's id, or `admin`. */
  by?: (string | null);
  by_name?: (string | null);
  currency: Currency;
  document?: (string | null);
  entry: EntryId;
  kind: EntryKind;
  method?: (string | null);
  reference?: (string | null);
  reversed: boolean;
  reverses?: (null | EntryId);
  sale?: (null | SaleId);
};

export type EventKind = ("lot.sold" | "lot.unsold" | "invoice.issued" | "credit_note.issued" | "payment.received" | "payment.refunded" | "payment.reversed" | "client.created");

export type ExpenseReply = {
  amount: Money;
  description: string;
  expense: ClientId;
  /** A statement has charged it. */
  settled: boolean;
  tax_percent: Percent;
};

/** A charge that is not a lot's, such as shipping. A discount is negative. */
export type Extra = {
  amount: Amount;
  description: string;
  tax: Amount;
  tax_percent: Percent;
};

export type Failure = (About & {
  error: string;
});

/** The BLAKE3 hash under which a file lies in the files folder. */
export type FileHash = string;

export type Format = ("timed" | "live" | "clerked");

export type FoundItems = {
  items: ItemReply[];
  next?: (string | null);
  /** Over all pages. */
  total: number;
};

export type FoundLot = (FoundLotText & {
  currency: string;
  date?: (null | Timestamp);
  hammer?: (null | Money);
  /** `sold` or `passed`, once it has closed. */
  result?: (string | null);
  sale: string;
  sale_title: string;
});

export type FoundLotText = {
  category?: (string | null);
  estimate_high?: (null | Money);
  estimate_low?: (null | Money);
  image?: (string | null);
  lot: LotNumber;
  title: string;
};

export type FoundLots = {
  categories: string[];
  items: FoundLot[];
  next?: (string | null);
};

export type Front = {
  /** Those of the 1,000 lots after it that have closed, as withdrawn ones have. Empty in a timed sale. */
  closed_ahead: LotNumber[];
  /** The part that lists the lots in running order, and the other parts. */
  contents: string;
  next_lot?: (null | LotNumber);
  /** As in the socket's `sale` message. */
  revision: number;
};

export type Goods = (Particulars & {
  commission?: (null | Commission);
  commission_percent?: (null | Percent);
  description?: (string | null);
  discretion_percent?: (null | Percent);
  estimate_high?: (null | Money);
  estimate_low?: (null | Money);
  images?: string[];
  reserve?: (null | Money);
  royalty?: boolean;
  start?: (null | Money);
  tax_scheme?: (null | TaxScheme);
  title: string;
});

/** An item to add or amend. A new one needs only a title. */
export type GoodsPatch = {
  artist?: (string | null);
  category?: (string | null);
  commission?: (null | Commission);
  commission_percent?: (null | Percent);
  condition?: (string | null);
  description?: (string | null);
  dimensions?: (string | null);
  discretion_percent?: (null | Percent);
  estimate_high?: (null | Money);
  estimate_low?: (null | Money);
  images?: (string[] | null);
  location?: (string | null);
  quantity?: (number | null);
  reserve?: (null | Money);
  royalty?: (boolean | null);
  start?: (null | Money);
  tax_scheme?: (null | TaxScheme);
  title?: (string | null);
};

export type HeldBalance = {
  balance: Amount;
  currency: Currency;
  sale: SaleId;
};

export type HeldLetter = (About & {
  id: string;
  old: boolean;
  why: string;
  written_at: Timestamp;
});

/** The latest sale first. `bids` and `invoices` together fill a page. The other lists are whole on the first page, and empty on the rest. */
export type History = {
  /** A positive balance is owed to the house. */
  balances: Balance[];
  bids: OwnLot[];
  invoices: OwnInvoice[];
  next?: (string | null);
  sales: SaleTakenPartIn[];
  /** As a seller. Each is fetched as an invoice is. */
  statements: OwnStatement[];
  watched: OwnLot[];
};

export type HistoryLine = {
  at: Timestamp;
  /** A name. Absent for what a sale did by itself. */
  by?: (string | null);
  event: string;
  hammer?: (null | Money);
  location?: (string | null);
  lot?: (null | LotNumber);
  sale?: (null | SaleId);
  text: string;
};

export type HitKind = ("client" | "paddle" | "lot" | "item" | "consignment" | "invoice" | "sale");

export type House = {
  address?: string;
  name?: string;
  payment_terms?: string;
  tax_id?: string;
};

export type HouseReply = (Settings & {
  conditions_version: number;
  halted: boolean;
  logo_url?: (string | null);
  sends_mail: boolean;
});

export type IdentityDocument = ("passport" | "driving_licence" | "identity_card" | "company_records" | "other");

export type IdentityReply = {
  by_name: string;
  checked_at: Timestamp;
  document: IdentityDocument;
  expires_at?: (null | Timestamp);
  valid: boolean;
};

/** From which sums staff are warned, in one currency. */
export type IdentityThreshold = {
  amount?: (null | Money);
  cash?: (null | Money);
  currency: Currency;
};

export type Imported = (CatalogueChange & Source & {
  dry_run: boolean;
});

export type ImportedClient = {
  change: ClientImportOutcome;
  email?: (string | null);
  /** For an alias, the client that it was merged into. */
  id: BidderId;
  name: string;
};

export type ImportedConsignment = {
  consignment?: (null | ConsignmentId);
  items: number;
  seller: BidderId;
  seller_name: string;
};

export type Increments = (Published | Band[] | {
  rungs: Money[];
});

export type Invitations = {
  /** Without it, every approved bidder of the sale. */
  clients?: (BidderId[] | null);
  id: ClientId;
  sale?: (null | SaleId);
};

export type Invited = {
  invited: number;
  /** One for each client who was left out. */
  warnings: string[];
};

export type InvoiceReply = {
  buyer: string;
  /** Shipping and the like, before tax. */
  charges: Amount;
  client?: (null | BidderId);
  credits?: (string | null);
  currency: Currency;
  hammer: Money;
  issued_at: Timestamp;
  kind: DocumentKind;
  lots: LotNumber[];
  number: string;
  outstanding: Money;
  paddle: Paddle;
  payment?: (null | Payment);
  premium: Money;
  rehearsal: boolean;
  royalty: Money;
  status: string;
  /** On the lots and on the charges. It is negative only where a discount undoes more than the rest bears. */
  tax: Amount;
  total: Money;
};

export type Invoicing = ("per_lot" | "per_buyer");

export type ItemAction = ({
  action: "allocate";
  as_one_lot?: boolean;
  estimate_percent?: (null | Percent);
  items: ItemId[];
  sale: SaleId;
} | {
  action: "release";
  items: ItemId[];
} | {
  action: "move";
  items: ItemId[];
  location?: (string | null);
} | {
  action: "return";
  items: ItemId[];
} | {
  action: "take_back";
  items: ItemId[];
});

export type ItemActionRequest = (ItemAction & {
  id: ClientId;
});

export type ItemId = string;

export type ItemReply = (Goods & {
  consignment: ConsignmentId;
  currency?: (null | Currency);
  /** The earliest first. Only for one item by itself. */
  history?: HistoryLine[];
  item: ItemId;
  location?: (string | null);
  lot?: (null | LotNumber);
  received_at: Timestamp;
  sale?: (null | SaleId);
  sale_title?: (string | null);
  seller: BidderId;
  seller_name: string;
  state: ItemState;
  times_unsold: number;
});

export type ItemState = ("in_stock" | "in_sale" | "sold" | "collected" | "returned");

export type ItemsChanged = {
  items: ItemReply[];
  warnings: string[];
};

export type LeftOut = {
  row: number;
  why: string;
};

export type LineStatus = ("entered" | "already_entered" | "refused");

export type LinkAction = {
  action: "revoke";
};

export type LinkActionRequest = (LinkAction & {
  id: ClientId;
});

export type ListedBidder = (Bidder & {
  client?: (null | BidderId);
  credit_used?: (null | Money);
  /** For an applicant: why staff should look twice. */
  warning?: (string | null);
});

export type ListedLink = {
  expires_at: Timestamp;
  id: string;
  made_at: Timestamp;
  made_by: Author;
  name: string;
  revoked: boolean;
};

export type LotAction = ({
  action: "floor_bid";
  amount: Money;
  channel?: (null | Channel);
  paddle?: (null | Paddle);
} | {
  action: "absentee_bid";
  amount: Money;
  paddle: Paddle;
} | {
  action: "set_ask";
  amount: Money;
} | {
  action: "fair_warning";
} | {
  action: "hammer";
  below_reserve?: boolean;
  paddle?: (null | Paddle);
} | {
  action: "pass";
} | {
  action: "withdraw";
} | {
  action: "void_bid";
  attempt?: (number | null);
} | {
  action: "amend";
  closes_at?: (null | Timestamp);
  reserve?: (null | Money);
  start?: (null | Money);
} | {
  action: "reopen";
} | {
  action: "sell";
  amount: Money;
  paddle: Paddle;
} | {
  action: "cancel_sale";
});

/** The bodies that `extract::action` reads in two steps. */
export type LotActionRequest = (LotAction & {
  id: ClientId;
  if_seq?: (number | null);
});

export type LotFields = {
  ask: Money;
  bids: number;
  closes_at?: (null | Timestamp);
  leader?: (null | Paddle);
  lot: LotNumber;
  phase?: (string | null);
  price?: (null | Money);
  remaining_ms?: (number | null);
  reserve_met: boolean;
  seq: number;
  state: LotState;
};

/** Kept in upper case, so that `27a` and `27A` are one lot. */
export type LotNumber = string;

export type LotReply = (StateFields & Particulars & (null | Secrets) & {
  description?: (string | null);
  estimate_high?: (null | Money);
  estimate_low?: (null | Money);
  images: string[];
  /** Its buyer pays the artist's resale royalty. */
  royalty?: boolean;
  start: Money;
  tax_scheme?: (null | TaxScheme);
  title: string;
  /** Only in the reply to an action. */
  warnings?: string[];
});

export type LotState = ("upcoming" | "open" | "sold" | "passed" | "withdrawn" | "awaiting_paddle");

export type MailAction = ({
  action: "test";
  to: string;
} | {
  action: "retry";
} | {
  action: "send_old";
  letters?: (string[] | null);
} | {
  action: "discard_old";
  letters?: (string[] | null);
});

export type MailActionRequest = (MailAction & {
  id: ClientId;
});

export type MailProgress = {
  error?: (string | null);
  sent_at?: (null | Timestamp);
  /** `owed`, `waiting`, `old`, `set_aside`, `sent` or `dropped`. */
  stage: string;
  to: string;
};

export type MailReply = {
  failed: number;
  /** The first of them. */
  failures: Failure[];
  /** The first of those that could not go when they were written. */
  held: HeldLetter[];
  /** How many of those that wait go only if a manager chooses. */
  old: number;
  /** Sign-in links, invoices, notices and other letters to clients that have yet to go. */
  waiting: Waiting;
  /** Why no letter can go, if none can. */
  why?: (string | null);
};

export type Matches = (Source & {
  /** Every other row that has an amount. */
  left_out: LeftOut[];
  /** The money that came in. */
  lines: BankLine[];
  warnings: string[];
});

export type Maximum = {
  amount: Money;
  channel: Channel;
  name: string;
  paddle: Paddle;
};

export type Me = {
  approved: boolean;
  bid_limit?: (null | Money);
  conditions?: (null | Acceptance);
  credit_limit?: (null | Money);
  credit_used?: (null | Money);
  lots: MyLot[];
  /** Whether the house has conditions of sale that they have not accepted in this sale. */
  must_accept: boolean;
  paddle?: (null | Paddle);
  status?: (null | BidderStatus);
  /** The house's word for tax. */
  tax_name: string;
};

/** An amount in the currency's minor unit. It has no `-`, since the result might be negative: use an [`Amount`], or a method that says what happens then. */
export type Money = number;

export type MyLot = {
  lot: LotNumber;
  seq: number;
  status: Standing;
  top?: (null | Money);
};

export type NewClerk = {
  name: string;
};

export type NewConsignment = {
  currency?: (null | Currency);
  id: ClientId;
  items: GoodsPatch[];
  seller: BidderId;
};

export type NewEnquiry = {
  email: string;
  id: ClientId;
  kind: EnquiryKind;
  lot?: (null | LotNumber);
  message?: string;
  name: string;
  phone?: (string | null);
  /** Each in base64. */
  photographs?: string[];
  sale?: (null | SaleId);
};

export type Node = {
  id: string;
  metrics_url: string;
  partitions: number;
  pid: number;
  role: Role;
};

/** A bid as its bidder sends it. */
export type Offer = {
  amount: Money;
  id: ClientId;
  max?: boolean;
};

/** How the house came to know a client. */
export type Origin = ("office" | "sign_in" | "bidder" | "seller");

export type OwnAccount = (Profile & History);

/** An omitted field keeps its value, and an empty one is cleared. */
export type OwnDetails = {
  address?: (string | null);
  country?: (string | null);
  /** It changes only once the link that is mailed to it is used. */
  email?: (string | null);
  name?: (string | null);
  notices?: (boolean | null);
  phone?: (string | null);
  tax_id?: (string | null);
};

export type OwnInvoice = {
  currency: Currency;
  issued_at: Timestamp;
  kind: DocumentKind;
  lots: LotNumber[];
  number: string;
  outstanding: Money;
  rehearsal: boolean;
  sale: SaleId;
  status: string;
  total: Money;
};

export type OwnItem = {
  currency?: (null | Currency);
  estimate_high?: (null | Money);
  estimate_low?: (null | Money);
  hammer?: (null | Money);
  image?: (string | null);
  item?: (null | ItemId);
  lot?: (null | LotNumber);
  payment?: (null | SellersPayment);
  reserve?: (null | Money);
  sale?: (null | SaleId);
  sale_date?: (null | Timestamp);
  sale_title?: (string | null);
  /** How many other items its lot has. */
  shares_lot_with: number;
  state: OwnItemState;
  title: string;
};

export type OwnItemState = ("in_stock" | "in_sale" | "sold" | "unsold" | "withdrawn" | "returned");

export type OwnLot = {
  closes_at?: (null | Timestamp);
  currency: Currency;
  lot: LotNumber;
  price?: (null | Money);
  sale: SaleId;
  state: LotState;
  status?: (null | Standing);
  title: string;
  top?: (null | Money);
};

export type OwnStatement = {
  currency: Currency;
  due: Amount;
  issued_at: Timestamp;
  number?: (string | null);
  sale: SaleId;
};

export type Paddle = number;

export type PaddleReply = {
  approved: boolean;
  paddle: Paddle;
  /** That sale's bidder token. It ends with the session. */
  token: string;
};

export type Page_AttemptReply = {
  items: {
    /** As counted, like the ack's. */
    amount: Money;
    amount_sent?: (null | Money);
    at: Timestamp;
    attempt: number;
    by?: (string | null);
    channel: Channel;
    id: ClientId;
    lapsed?: boolean;
    max: boolean;
    paddle?: (null | Paddle);
    reason?: (null | Reason);
    result: string;
    void?: boolean;
  }[];
  next?: (string | null);
};

export type Page_BookLine = {
  items: {
    /** Each bidder's highest, with the highest first, and of two alike the earlier. */
    absentee: Maximum[];
    closed_as?: (null | LotState);
    discretion_percent?: (null | Percent);
    estimate_high?: (null | Money);
    estimate_low?: (null | Money);
    lot: LotNumber;
    lowest?: (null | Money);
    reserve?: (null | Money);
    seller?: (string | null);
    start: Money;
    telephone: Booking[];
    title: string;
  }[];
  next?: (string | null);
};

export type Page_Change = {
  items: {
    at: Timestamp;
    by: Author;
    /** Amounts are in minor units. */
    what: string;
  }[];
  next?: (string | null);
};

export type Page_ClientSummary = {
  items: {
    address?: (string | null);
    blocked: boolean;
    email?: (string | null);
    id: BidderId;
    /** Another client has the same email, or an id that differs only by case or leading zeros. */
    likely_duplicate: boolean;
    name: string;
    phone?: (string | null);
    seller_code?: (string | null);
  }[];
  next?: (string | null);
};

export type Page_EnquiryReply = {
  items: {
    answer?: (null | AnswerReply);
    at: Timestamp;
    email: string;
    enquiry: string;
    kind: EnquiryKind;
    lot?: (null | LotNumber);
    lot_title?: (string | null);
    message: string;
    name: string;
    phone?: (string | null);
    /** How many it has. */
    photographs: number;
    sale?: (null | SaleId);
  }[];
  next?: (string | null);
};

export type Page_InvoiceReply = {
  items: {
    buyer: string;
    /** Shipping and the like, before tax. */
    charges: Amount;
    client?: (null | BidderId);
    credits?: (string | null);
    currency: Currency;
    hammer: Money;
    issued_at: Timestamp;
    kind: DocumentKind;
    lots: LotNumber[];
    number: string;
    outstanding: Money;
    paddle: Paddle;
    payment?: (null | Payment);
    premium: Money;
    rehearsal: boolean;
    royalty: Money;
    status: string;
    /** On the lots and on the charges. It is negative only where a discount undoes more than the rest bears. */
    tax: Amount;
    total: Money;
  }[];
  next?: (string | null);
};

export type Page_ListedBidder = {
  items: (Bidder & {
    client?: (null | BidderId);
    credit_used?: (null | Money);
    /** For an applicant: why staff should look twice. */
    warning?: (string | null);
  })[];
  next?: (string | null);
};

export type Page_ListedLink = {
  items: {
    expires_at: Timestamp;
    id: string;
    made_at: Timestamp;
    made_by: Author;
    name: string;
    revoked: boolean;
  }[];
  next?: (string | null);
};

export type Page_LotReply = {
  items: (StateFields & Particulars & (null | Secrets) & {
    description?: (string | null);
    estimate_high?: (null | Money);
    estimate_low?: (null | Money);
    images: string[];
    /** Its buyer pays the artist's resale royalty. */
    royalty?: boolean;
    start: Money;
    tax_scheme?: (null | TaxScheme);
    title: string;
    /** Only in the reply to an action. */
    warnings?: string[];
  })[];
  next?: (string | null);
};

export type Page_OwnItem = {
  items: {
    currency?: (null | Currency);
    estimate_high?: (null | Money);
    estimate_low?: (null | Money);
    hammer?: (null | Money);
    image?: (string | null);
    item?: (null | ItemId);
    lot?: (null | LotNumber);
    payment?: (null | SellersPayment);
    reserve?: (null | Money);
    sale?: (null | SaleId);
    sale_date?: (null | Timestamp);
    sale_title?: (string | null);
    /** How many other items its lot has. */
    shares_lot_with: number;
    state: OwnItemState;
    title: string;
  }[];
  next?: (string | null);
};

export type Page_Progress = {
  items: {
    error?: (string | null);
    index: number;
    kind: DocumentKind;
    lots: LotNumber[];
    mail?: (null | MailProgress);
    missing_glyphs?: (string | null);
    number?: (string | null);
    paddle: Paddle;
    stage: string;
  }[];
  next?: (string | null);
};

export type Page_SaleReply = {
  items: (Terms & SaleView & (null | Settled) & {
    id: SaleId;
  })[];
  next?: (string | null);
};

export type Page_SearchHit = {
  items: {
    client?: (null | BidderId);
    consignment?: (null | ConsignmentId);
    detail: string;
    item?: (null | ItemId);
    kind: HitKind;
    lot?: (null | LotNumber);
    number?: (string | null);
    paddle?: (null | Paddle);
    sale?: (null | SaleId);
    title: string;
  }[];
  next?: (string | null);
};

export type Page_StaffReply = {
  items: {
    email?: (string | null);
    id: StaffId;
    name: string;
    role?: (null | StaffRole);
  }[];
  next?: (string | null);
};

export type Page_Warning = {
  items: {
    kind: WarningKind;
    /** What is wrong and what to do, in whole sentences. */
    message: string;
  }[];
  next?: (string | null);
};

export type Page_Watch = {
  items: {
    lot: LotNumber;
    sale: SaleId;
    watched: boolean;
  }[];
  next?: (string | null);
};

export type Page_Webhook = {
  items: {
    delivered_at?: (null | Timestamp);
    /** Of the last failure, while any event waits. */
    error?: (string | null);
    events: EventKind[];
    failed_at?: (null | Timestamp);
    /** Events that found its list full, and when the last did. */
    missed: number;
    missed_at?: (null | Timestamp);
    name: ReceiverId;
    /** Not in the list. */
    secret?: (string | null);
    url: string;
    waiting: number;
  }[];
  next?: (string | null);
};

/** What describes a lot to the public, and decides nothing about its bidding or its charges. */
export type Particulars = {
  /** Or its maker. */
  artist?: (string | null);
  category?: (string | null);
  /** The condition report. */
  condition?: (string | null);
  dimensions?: (string | null);
  /** How many things are in it. Every amount is for the whole lot. */
  quantity?: (number | null);
};

export type Payment = {
  method: string;
  paid_at: Timestamp;
};

export type PaymentStage = ("awaiting_buyer" | "due" | "paid");

export type Percent = string;

export type PlannedItem = (Goods & {
  location?: (string | null);
  row: number;
  seller: BidderId;
});

export type PresentResult = {
  hammer: Money;
  invoice?: (string | null);
  paddle: Paddle;
};

export type Preview = {
  columns: string[];
  /** Why the file cannot be read as it stands. Its rows are checked by a dry run. */
  fault?: (string | null);
  /** Every field of this kind of file. */
  fields: string[];
  /** The column that gives each field, counted from 0. */
  map: Record<string, number>;
  /** The first below the header, and then the first with letters beyond ASCII, which shows a wrong encoding. */
  rows: string[][];
  sheet?: (string | null);
  /** Empty unless it is a workbook. */
  sheets: string[];
};

/** What both a client and the office see. */
export type Profile = {
  address?: (string | null);
  /** The last four characters of the bank account that they are paid into. */
  bank_ending?: (string | null);
  country?: (string | null);
  created_at?: (null | Timestamp);
  email?: (string | null);
  id: BidderId;
  name: string;
  /** Whether they get mail that is not an invoice. */
  notices: boolean;
  phone?: (string | null);
  seller_code?: (string | null);
  tax_exempt: boolean;
  tax_id?: (string | null);
};

export type Progress = {
  error?: (string | null);
  index: number;
  kind: DocumentKind;
  lots: LotNumber[];
  mail?: (null | MailProgress);
  missing_glyphs?: (string | null);
  number?: (string | null);
  paddle: Paddle;
  stage: string;
};

export type Published = ("saleroom" | "marketplace");

export type Purchase = {
  collected_at?: (null | Timestamp);
  invoice?: (string | null);
  lot: LotNumber;
  paid: boolean;
  sale: SaleId;
  title: string;
};

export type Reason = ("too_low" | "already_leading" | "below_own_maximum" | "not_open" | "paused" | "closed" | "over_limit" | "not_approved" | "id_reused" | "unknown_lot" | "rate_limited" | "busy" | "damaged" | "over_credit" | "own_lot");

export type ReceiverAction = ({
  action: "test";
} | {
  action: "rotate";
} | {
  action: "remove";
});

export type ReceiverId = string;

/** A receiver to add or amend. An omitted field keeps its value. */
export type ReceiverPatch = {
  /** A new one has every kind. */
  events?: (EventKind[] | null);
  /** A new one needs it. */
  url?: (string | null);
};

export type RecoveryAction = ({
  action: "confirm_staff";
} | {
  action: "confirm_payouts";
  sale: SaleId;
} | {
  action: "finish";
  task: RecoveryTask;
});

export type RecoveryActionRequest = (RecoveryAction & {
  id: ClientId;
});

export type RecoveryReply = {
  backup_taken_at?: (null | Timestamp);
  began_at?: (null | Timestamp);
  staff_unconfirmed: boolean;
  to_do: ToDo[];
  /** Those for which `pay_out` is refused. */
  unchecked_sales: SaleId[];
};

/** A kind of change that staff may have made in the time that is lost, and must then make again. */
export type RecoveryTask = ("sales" | "payments" | "bank_details" | "blocks" | "erasures" | "settings" | "links");

export type Registered = {
  client?: (null | BidderId);
  id: BidderId;
  /** Absent if the row gave none for a bidder who was registered already. */
  name?: (string | null);
  paddle?: (null | Paddle);
  /** Absent with `?tokens=false`. */
  token?: (string | null);
  warnings?: string[];
};

/** A bidder to register or amend. */
export type Registration = {
  address?: (string | null);
  approved?: (boolean | null);
  bid_limit?: (null | Money);
  client?: (null | BidderId);
  credit_limit?: (null | Money);
  email?: (string | null);
  id?: (null | BidderId);
  name?: (string | null);
  paddle?: (null | Paddle);
  phone?: (string | null);
  /** Turns an application down. */
  rejected?: boolean;
};

export type Reminded = {
  reminded: number;
  /** One for each debtor who has no email address. */
  warnings: string[];
};

export type Reminders = {
  /** Without it, everyone who owes. */
  clients?: (BidderId[] | null);
  /** Only those who have owed something for at least this long. */
  days?: number;
  id: ClientId;
};

export type RenewedLinks = {
  expires_at: Timestamp;
  links: BidderLink[];
};

export type Reoffer = {
  dry_run?: boolean;
  from: SaleId;
  /** Without it, every lot that was passed. */
  lots?: (LotNumber[] | null);
};

export type Replica = {
  address: string;
  /** What it has still to confirm; null if it is not linked to the primary. */
  lag_bytes?: (number | null);
  /** How long the primary has not heard from it. */
  lag_seconds?: (number | null);
  /** It could take the primary's place now. */
  ready: boolean;
};

export type Replication = {
  /** An operator has let bids go on without a replica. */
  alone: boolean;
  can_lose_a_host: boolean;
  /** Why not. */
  concerns: string[];
  /** Something that was told has been lost, and every sale has stopped. */
  halted: boolean;
  /** Null while the Sentinels name none that answers. */
  primary?: (string | null);
  replicas: Replica[];
  /** How many Sentinels answer. */
  sentinels: number;
};

export type ReportReply = {
  columns: string[];
  items: Record<string, unknown>[];
  next?: (string | null);
  /** Over all pages, for each currency. For money in or out, also for each method. */
  totals: Record<string, unknown>[];
};

export type Reviewed = {
  /** Why it cannot be opened as it is. */
  fault?: (string | null);
  first_close?: (null | Close);
  last_close?: (null | Close);
  lots: number;
  warnings: string[];
};

export type Role = ("gateway" | "shard" | "worker");

export type RoomLink = {
  expires_at: Timestamp;
  /** For `/room#sale={sale}&token=TOKEN`, or for a socket's `hello`. */
  token: string;
};

export type Royalty = "uk";

export type Run = {
  at: Timestamp;
  id: ClientId;
  sellers: number;
  total: Amount;
};

export type SaleAction = ({
  action: "start";
} | {
  action: "next";
  if_current?: (null | LotNumber);
  lot?: (null | LotNumber);
} | {
  action: "pause";
} | {
  action: "resume";
} | {
  action: "announce";
  text?: (string | null);
} | {
  action: "move";
  after?: (null | LotNumber);
  lot: LotNumber;
} | {
  action: "invoice";
  paddle: Paddle;
} | {
  action: "reissue";
  number: string;
} | {
  action: "retry_invoice";
  number: string;
} | {
  action: "resend_mail";
  number: string;
} | {
  action: "charge";
  amount: Amount;
  description: string;
  paddle: Paddle;
  tax_percent?: (null | Percent);
} | {
  action: "cancel_charges";
  paddle: Paddle;
} | {
  action: "remove";
  lots: LotNumber[];
} | {
  action: "return_to_draft";
} | {
  action: "postpone";
  ms: number;
} | {
  action: "book_telephone";
  cover?: (null | Money);
  lot: LotNumber;
  paddle: Paddle;
} | {
  action: "cancel_telephone";
  lot: LotNumber;
  paddle: Paddle;
} | {
  action: "number_lots";
  from?: (number | null);
} | {
  action: "default";
  paddle: Paddle;
});

export type SaleActionRequest = (AnySaleAction & {
  id: ClientId;
});

export type SaleId = string;

export type SaleReply = (Terms & SaleView & (null | Settled) & {
  id: SaleId;
});

export type SaleState = ("draft" | "open" | "running" | "paused" | "ended");

export type SaleTakenPartIn = {
  approved: boolean;
  bidder: BidderId;
  conditions?: (null | Acceptance);
  currency: Currency;
  paddle: Paddle;
  rehearsal: boolean;
  /** Since a merge, the client bids in this sale by another paddle. */
  retired?: boolean;
  sale: SaleId;
  state: SaleState;
  status: BidderStatus;
  title: string;
};

export type SaleToSettle = {
  /** Sold, and on no statement yet. */
  lots: number;
  sale: string;
  title: string;
};

export type SaleView = {
  announcement?: (string | null);
  current?: (null | LotNumber);
  seq: number;
  state: SaleState;
};

export type SearchHit = {
  client?: (null | BidderId);
  consignment?: (null | ConsignmentId);
  detail: string;
  item?: (null | ItemId);
  kind: HitKind;
  lot?: (null | LotNumber);
  number?: (string | null);
  paddle?: (null | Paddle);
  sale?: (null | SaleId);
  title: string;
};

export type Secrets = {
  commission?: (null | Commission);
  commission_percent?: (null | Percent);
  discretion_percent?: (null | Percent);
  /** Each paddle's maximum in a confidential book, until the lot is called. */
  entered?: EnteredMaximum[];
  items?: ItemId[];
  reserve?: (null | Money);
  seller?: (string | null);
  top?: (null | Money);
};

/** What a seller pays besides commission. */
export type SellerCharges = {
  insurance_percent?: (null | Percent);
  lot_fee?: (null | Money);
  tax_percent?: (null | Percent);
  unsold_fee?: (null | Money);
};

/** A seller's own rates. A lot's commission comes before these, and the sale's rates after. */
export type SellerRates = {
  commission?: (null | Commission);
  commission_percent?: (null | Percent);
  insurance_percent?: (null | Percent);
  lot_fee?: (null | Money);
};

export type SellerReply = {
  client?: (null | BidderId);
  /** Those that have not been cancelled. */
  expenses: ExpenseReply[];
  has_bank: boolean;
  has_email: boolean;
  lots: number;
  name: string;
  /** Why `pay_out` would leave them out. */
  payout_waits?: (string | null);
  seller: string;
  settled_lots: number;
  statements: OwnStatement[];
  /** What their statements have left them, and has not been paid out. */
  to_pay: Money;
  to_settle?: (null | Amount);
  /** Sold, and not yet paid for in full. */
  waiting: LotNumber[];
};

export type SellersPayment = {
  expected_at?: (null | Timestamp);
  /** After the house's charges. */
  net: Amount;
  paid_at?: (null | Timestamp);
  stage: PaymentStage;
  statement?: (string | null);
};

export type SessionReply = {
  role?: (null | StaffRole);
  token: string;
};

export type SessionRequest = {
  code: string;
  /** Only a short code needs it. */
  email?: (string | null);
};

export type Settings = {
  /** As `#6b1d24`: of links and buttons, and of the page behind them. Empty is Gavel's own. */
  accent_colour: string;
  address: string;
  approve_known_clients: boolean;
  collection: string;
  /** The conditions of sale. Each change is a new version. */
  conditions: string;
  identity_thresholds: IdentityThreshold[];
  /** As `POST /house/logo` sets it. Empty takes it away. */
  logo: string;
  name: string;
  page_colour: string;
  payment_terms: string;
  privacy_notice: string;
  /** Printed on the receipt for a seller's goods. */
  seller_conditions: string;
  /** How long after a sale its sellers are told to expect their money. 0 tells them no date. */
  seller_payment_days: number;
  tax_id: string;
  /** Such as "VAT". */
  tax_name: string;
  /** What a new sale has where its own terms are silent. */
  usual_terms?: (Record<string, unknown> | null);
  /** The one site whose player a sale may show, as `https://player.example.com`. */
  video_service: string;
  viewing: string;
};

/** An omitted field keeps its value. */
export type SettingsPatch = {
  /** As `#6b1d24`: of links and buttons, and of the page behind them. Empty is Gavel's own. */
  accent_colour?: (string | null);
  address?: (string | null);
  approve_known_clients?: (boolean | null);
  collection?: (string | null);
  /** The conditions of sale. Each change is a new version. */
  conditions?: (string | null);
  identity_thresholds?: (IdentityThreshold[] | null);
  /** As `POST /house/logo` sets it. Empty takes it away. */
  logo?: (string | null);
  name?: (string | null);
  page_colour?: (string | null);
  payment_terms?: (string | null);
  privacy_notice?: (string | null);
  /** Printed on the receipt for a seller's goods. */
  seller_conditions?: (string | null);
  /** How long after a sale its sellers are told to expect their money. 0 tells them no date. */
  seller_payment_days?: (number | null);
  tax_id?: (string | null);
  /** Such as "VAT". */
  tax_name?: (string | null);
  /** What a new sale has where its own terms are silent. */
  usual_terms?: (Record<string, unknown> | null);
  /** The one site whose player a sale may show, as `https://player.example.com`. */
  video_service?: (string | null);
  viewing?: (string | null);
};

/** What an action did, beside the sale's own reply. */
export type Settled = {
  /** The lots whose sale `default` has cancelled. */
  cancelled?: LotNumber[];
  /** How many sellers `pay_out` has paid under this id. */
  payouts: number;
  /** The numbers of those that `settle` made. */
  statements: string[];
  warnings: string[];
};

/** The sale actions that change accounts and not the sale, so an archived sale takes them too. */
export type SettlementAction = ({
  action: "settle";
} | {
  action: "pay_out";
  /** Sellers whom this run leaves out. */
  hold?: BidderId[];
  method?: (string | null);
} | {
  action: "write_to_sellers";
} | {
  action: "confirm_balances";
} | {
  action: "clear_balances";
});

export type SettlementReply = {
  /** `pay_out` is refused until a manager has checked the sale against the bank. */
  after_restore: boolean;
  currency: Currency;
  /** Each run of `pay_out`, the latest first. */
  payouts: Run[];
  sellers: SellerReply[];
  /** It ended under format 1, so it counts as settled. */
  settled_before_upgrade: boolean;
  warnings: string[];
};

export type SignInRequest = {
  address?: (string | null);
  email: string;
  /** With it, an address that is not known becomes a client once the link is used. */
  name?: (string | null);
  phone?: (string | null);
  sale?: (null | SaleId);
};

/** Where an upload's items came from, and what was found wrong while reading them. */
export type Source = {
  ignored_columns: string[];
  ignored_sheets: string[];
};

export type StaffAction = ({
  action: "link";
} | {
  action: "sign_out";
} | {
  action: "remove";
});

export type StaffActionRequest = (StaffAction & {
  id: ClientId;
});

export type StaffCode = {
  /** From `link`: it works once, for 15 minutes. */
  code?: (string | null);
  /** The same as a link. */
  url?: (string | null);
};

export type StaffId = string;

/** A member of staff to add or amend. A new one needs a name and a role. */
export type StaffPatch = {
  email?: (string | null);
  id: StaffId;
  name?: (string | null);
  role?: (null | StaffRole);
};

export type StaffReply = {
  email?: (string | null);
  id: StaffId;
  name: string;
  role?: (null | StaffRole);
};

export type StaffRole = ("manager" | "office" | "clerk" | "bookkeeper");

/** How one bidder stands on one lot. */
export type Standing = ("leading" | "outbid" | "won" | "lost" | "entered");

export type StateFields = (LotFields | {
  lot: LotNumber;
  state: string;
});

export type StockImported = (Source & {
  consignments: ImportedConsignment[];
  dry_run: boolean;
  /** In a dry run, the items as they would be. */
  items?: (PlannedItem[] | null);
  warnings: string[];
});

export type StockLocation = {
  items: number;
  name: string;
};

export type StockPaper = {
  items?: (ItemId[] | null);
  paper: StockPaperKind;
  sale?: (null | SaleId);
};

export type StockPaperKind = ("labels" | "return_note" | "picking_list");

export type StockSummary = {
  /** Of items and of lots. */
  categories: string[];
  /** For each state. */
  counts: Record<string, number>;
  /** Of the items that are in the building. */
  locations: StockLocation[];
};

export type Stored = {
  url: string;
};

export type SumOwed = {
  amount: Money;
  count: number;
  currency: Currency;
};

export type Tax = {
  percent: Percent;
  scheme: TaxScheme;
};

export type TaxScheme = ("none" | "premium" | "standard" | "margin");

export type Terms = {
  between_lots_ms?: number;
  book?: (null | Book);
  commission?: (null | Commission);
  commission_percent?: Percent;
  countdown_ms?: number;
  currency: Currency;
  /** In a clerked sale: a fair warning starts a countdown, at whose end the lot closes with no hammer. */
  fair_warning_closes?: (boolean | null);
  first_closes_at?: (null | Timestamp);
  format: Format;
  house?: House;
  increments?: Increments;
  invoicing?: Invoicing;
  premium?: Tier[];
  rehearsal?: boolean;
  royalty?: (null | Royalty);
  self_outbid?: boolean;
  seller_charges?: (null | SellerCharges);
  stagger_ms?: number;
  start_percent?: (null | Percent);
  starts_at?: (null | Timestamp);
  /** In a clerked sale: the first lot is called at `starts_at`, without waiting for the clerk. */
  starts_by_itself?: (boolean | null);
  tax?: Tax;
  time_zone?: string;
  title: string;
  /** The zone is UTC because the terms said so, and not by default. Gavel sets it. */
  utc_is_stated?: boolean;
  /** A player for the sale's video, at the house's `video_service`. */
  video_url?: (string | null);
};

/** The premium on the part of a hammer price from `from` up to the next tier. */
export type Tier = {
  from: Money;
  percent: Percent;
};

/** Unix milliseconds. */
export type Timestamp = number;

export type ToDo = {
  instruction: string;
  task: RecoveryTask;
};

export type Today = {
  /** That have no answer. */
  enquiries: number;
  failed_mail: number;
  in_stock: number;
  /** Those that have not ended, the soonest first. */
  sales: ComingSale[];
  /** What statements have left sellers, and has not been paid out. `count` is of sellers. */
  sellers_due: SumOwed[];
  to_settle: SaleToSettle[];
  uncollected: UncollectedLots;
  /** `count` is of invoices and other debts. */
  unpaid: SumOwed[];
};

export type UncollectedLots = {
  clients: number;
  lots: number;
};

export type Unpaid = {
  amount: Money;
  currency: Currency;
  /** Absent until it has a number, and for what is not an invoice. */
  document?: (string | null);
  /** From a sale that ended under Gavel 0.1, and not yet confirmed. */
  held: boolean;
  outstanding: Money;
  sale?: (null | SaleId);
  since: Timestamp;
};

export type Waiting = {
  /** With statements, reminders and letters to sellers. */
  invitations: number;
  invoices: number;
  notices: number;
  sign_in: number;
};

export type Warning = {
  kind: WarningKind;
  /** What is wrong and what to do, in whole sentences. */
  message: string;
};

export type WarningKind = ("data_lost" | "disk" | "memory" | "certificate" | "backup_overdue" | "backup_failed" | "mail_waiting" | "mail_old" | "mail_failed" | "webhook_events_dropped" | "backup_on_this_disk");

export type Watch = {
  lot: LotNumber;
  sale: SaleId;
  watched: boolean;
};

export type Webhook = {
  delivered_at?: (null | Timestamp);
  /** Of the last failure, while any event waits. */
  error?: (string | null);
  events: EventKind[];
  failed_at?: (null | Timestamp);
  /** Events that found its list full, and when the last did. */
  missed: number;
  missed_at?: (null | Timestamp);
  name: ReceiverId;
  /** Not in the list. */
  secret?: (string | null);
  url: string;
  waiting: number;
};

/** The body that `extract::action` reads in two steps. */
export type WebhookActionRequest = (ReceiverAction & {
  id: ClientId;
});

export interface Requests {
  "POST /bank/payments": Confirmation;
  "POST /clients": ClientPatch[];
  "POST /clients/{client}/actions": ClientActionRequest;
  "PUT /clients/{client}/bank": BankDetails;
  "POST /consignments": NewConsignment;
  "POST /consignments/{consignment}/actions": ConsignmentActionRequest;
  "POST /enquiries": NewEnquiry;
  "POST /enquiries/{enquiry}/actions": EnquiryActionRequest;
  "PUT /house": SettingsPatch;
  "POST /invitations": Invitations;
  "POST /items/actions": ItemActionRequest;
  "POST /items/papers": StockPaper;
  "PUT /items/{item}": GoodsPatch;
  "POST /mail/actions": MailActionRequest;
  "PUT /me": OwnDetails;
  "POST /me/watched": Watch;
  "POST /recovery/actions": RecoveryActionRequest;
  "POST /reminders": Reminders;
  "PUT /sales/{sale}": Terms;
  "POST /sales/{sale}/absentee-bids": AbsenteeBid[];
  "POST /sales/{sale}/actions": SaleActionRequest;
  "POST /sales/{sale}/archive": ArchiveRequest;
  "POST /sales/{sale}/bidders": Registration[];
  "POST /sales/{sale}/clerks": NewClerk;
  "POST /sales/{sale}/clerks/{link}/actions": LinkActionRequest;
  "POST /sales/{sale}/conditions": Accepting;
  "POST /sales/{sale}/lots": EntryPatch[];
  "POST /sales/{sale}/lots/{lot}/actions": LotActionRequest;
  "POST /sales/{sale}/lots/{lot}/bids": Offer;
  "POST /sales/{sale}/paddle": Accepting;
  "POST /sales/{sale}/registrations": Application;
  "POST /sales/{sale}/reoffers": Reoffer;
  "POST /sessions": SessionRequest;
  "POST /sign-in": SignInRequest;
  "POST /staff": StaffPatch[];
  "POST /staff/{staff}/actions": StaffActionRequest;
  "PUT /webhooks/{webhook}": ReceiverPatch;
  "POST /webhooks/{webhook}/actions": WebhookActionRequest;
}

export interface Responses {
  "POST /bank/matches": Matches;
  "POST /bank/payments": Confirmed;
  "GET /changes": Page_Change;
  "GET /clients": Page_ClientSummary;
  "POST /clients": ClientsImported;
  "GET /clients/{client}": ClientReply;
  "GET /clients/{client}/account": AccountReply;
  "POST /clients/{client}/actions": ClientReply;
  "PUT /clients/{client}/bank": ClientReply;
  "GET /clients/{client}/counter": Counter;
  "GET /cluster": Cluster;
  "POST /consignments": ConsignmentReply;
  "GET /consignments/{consignment}": ConsignmentReply;
  "POST /consignments/{consignment}/actions": ConsignmentReply;
  "GET /enquiries": Page_EnquiryReply;
  "POST /enquiries": EnquiryNamed;
  "POST /enquiries/{enquiry}/actions": EnquiryNamed;
  "GET /house": HouseReply;
  "PUT /house": HouseReply;
  "POST /house/logo": HouseReply;
  "POST /invitations": Invited;
  "GET /items": FoundItems;
  "POST /items": StockImported;
  "POST /items/actions": ItemsChanged;
  "GET /items/{item}": ItemReply;
  "PUT /items/{item}": ItemReply;
  "POST /items/{item}/photographs": Stored;
  "GET /lots": FoundLots;
  "GET /mail": MailReply;
  "GET /me": OwnAccount;
  "PUT /me": OwnAccount;
  "GET /me/account": AccountReply;
  "GET /me/items": Page_OwnItem;
  "GET /me/watched": Page_Watch;
  "POST /me/watched": Watch;
  "POST /previews": Preview;
  "GET /recovery": RecoveryReply;
  "POST /recovery/actions": RecoveryReply;
  "POST /reminders": Reminded;
  "GET /reports/{report}": ReportReply;
  "GET /sales": Page_SaleReply;
  "GET /sales/{sale}": SaleReply;
  "PUT /sales/{sale}": SaleReply;
  "POST /sales/{sale}/absentee-bids": Entered;
  "POST /sales/{sale}/actions": SaleReply;
  "POST /sales/{sale}/archive": Archived;
  "GET /sales/{sale}/bidders": Page_ListedBidder;
  "POST /sales/{sale}/bidders": Registered[];
  "GET /sales/{sale}/book": Page_BookLine;
  "GET /sales/{sale}/catalogue": Front;
  "GET /sales/{sale}/clerks": Page_ListedLink;
  "POST /sales/{sale}/clerks": Clerk;
  "POST /sales/{sale}/clerks/{link}/actions": Page_ListedLink;
  "POST /sales/{sale}/conditions": Acceptance;
  "GET /sales/{sale}/documents": Page_Progress;
  "GET /sales/{sale}/invoices": Page_InvoiceReply;
  "POST /sales/{sale}/links": RenewedLinks;
  "GET /sales/{sale}/lots": Page_LotReply;
  "POST /sales/{sale}/lots": Imported;
  "GET /sales/{sale}/lots/{lot}": LotReply;
  "POST /sales/{sale}/lots/{lot}/actions": LotReply;
  "GET /sales/{sale}/lots/{lot}/bids": Page_AttemptReply;
  "POST /sales/{sale}/lots/{lot}/bids": Ack;
  "GET /sales/{sale}/lots/{lot}/correction": Correction;
  "POST /sales/{sale}/lots/{lot}/photographs": Stored;
  "GET /sales/{sale}/me": Me;
  "POST /sales/{sale}/open": SaleReply;
  "GET /sales/{sale}/paddle": PaddleReply;
  "POST /sales/{sale}/paddle": PaddleReply;
  "POST /sales/{sale}/registrations": Applicant;
  "POST /sales/{sale}/reoffers": CatalogueChange;
  "GET /sales/{sale}/review": Reviewed;
  "GET /sales/{sale}/room-link": RoomLink;
  "GET /sales/{sale}/settlement": SettlementReply;
  "GET /search": Page_SearchHit;
  "POST /sessions": SessionReply;
  "GET /staff": Page_StaffReply;
  "POST /staff": Page_StaffReply;
  "GET /staff/me": StaffReply;
  "POST /staff/me/desk": DeskToken;
  "POST /staff/{staff}/actions": StaffCode;
  "GET /stock": StockSummary;
  "GET /today": Today;
  "GET /warnings": Page_Warning;
  "GET /webhooks": Page_Webhook;
  "GET /webhooks/{webhook}": Webhook;
  "PUT /webhooks/{webhook}": Webhook;
  "POST /webhooks/{webhook}/actions": Page_Webhook;
}

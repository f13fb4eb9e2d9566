// All that the bidder's page knows of one sale and one person in it. It draws nothing.

import { Api, ApiError, Saleroom } from "../client.js";
import { Edition } from "../shared/edition.js";
import { Currency } from "../shared/money.js";
import { AHEAD_MS } from "../shared/pictures.js";
import { persistently } from "../shared/retry.js";
import { OPENING } from "./opening.js";

/** @import { Entry, Lot, LotState, Me, Sale, SaleState, Standing } from "../client.js" */

const APPROVAL_POLL_MS = 3000;
/** Thousands hear of a change at once, so each waits for a time between these before reading it. */
const REVISION_SPREAD_MS = [300, 2000];
/** The catalogue leaves out the fields that a lot does not have. */
const NO_PARTICULARS = { royalty: false, artist: "", category: "", condition: "", dimensions: "", quantity: 0 };
/** A lot of which only the number is known. Its text comes from the catalogue, and its state by the socket. */
const UNREAD = { title: "", start: 0, seq: -1, state: "unread", price: null, ask: 0, leader: null, bids: 0 };

export class Visit {
  /** In running order, once loaded. @type {Lot[]} */
  catalogue = [];
  isListed = false;
  /** Rises whenever a lot's text or the terms are read. */
  readings = 0;
  /** The lots whose reserve this page has seen a bid reach. @type {Set<string>} */
  reservesReached = new Set();
  /** Unknown for a spectator, and until it is first read. @type {Me | undefined} */
  me;
  /** Each lot that the person has bid on. @type {Map<string, Standing>} */
  standings = new Map();
  /** The lots that they have asked to be reminded of. @type {Set<string>} */
  watched = new Set();
  onSignIn = () => {};
  /** The unanswered bids, oldest first. @type {Set<{lot: string, amount: number}>} */
  sending = new Set();

  /** @type {Map<string, Lot>} */
  #lots = new Map();
  #changed;
  #tell;
  #approvalTimer = 0;
  /** The last that the socket told. @type {number | undefined} */
  #revision;
  #isRevisionDue = false;
  /** @type {import("../shared/notices.js").House | undefined} */
  #house;
  #hasAskedForHouse = false;

  /**
   * @param {Api} api @param {Sale} terms @param {() => void} changed
   * @param {(news: Standing) => void} tell Hears of a standing that someone else changed
   */
  constructor(api, terms, changed, tell) {
    this.api = api;
    this.terms = terms;
    this.path = `/sales/${terms.id}`;
    this.currency = new Currency(terms.currency);
    this.#changed = changed;
    this.#tell = tell;
    this.saleroom = new Saleroom(api, terms.id)
      .on("rewound", () => location.reload())
      .on("lot", (state) => this.#update(state))
      .on("standing", (standing) => this.#hear(standing))
      .on("sale", (sale) => this.#hearSale(sale))
      .on("connection", ({ state, code }) => {
        // The sale may have gone back to draft while the line was down.
        if (code === 4404) this.#reviseSoon();
        if (state === "connected") this.readMe();
        changed();
      });
    this.edition = new Edition(
      api,
      this.path,
      () => this.#list(),
      (entries) => this.#describe(entries),
      OPENING.catalogue,
    );
  }

  get sale() {
    return this.saleroom.sale ?? this.terms;
  }

  /** Whether lots are being called one by one. */
  get isCalling() {
    return this.terms.format !== "timed" && ["running", "paused"].includes(this.sale.state);
  }

  /** The lots that will be called next, which must not wait for their text or their picture. */
  get upNext() {
    return this.terms.format === "timed" ? [] : this.edition.upNext(this.sale, AHEAD_MS.length);
  }

  /** The house's settings, which few pages need, and so are read only when first asked for. */
  get house() {
    if (this.#hasAskedForHouse) return this.#house;
    this.#hasAskedForHouse = true;
    persistently(() => new Api().get("/house")).then((house) => {
      this.#house = house;
      this.#changed();
    });
    return this.#house;
  }

  get taxName() {
    return this.me?.tax_name ?? OPENING.tax_name ?? this.house?.tax_name ?? phrase("tax-usual-name");
  }

  /** @param {string | null | undefined} number */
  lot(number) {
    return this.#lots.get(number ?? "");
  }

  /** Whether both its text and its state are here. @param {Lot} lot */
  isKnown(lot) {
    return lot.title !== "" && lot.seq >= 0;
  }

  /** Whether a maximum on it is only stored, unseen, for its call. @param {Lot} lot */
  isConfidential(lot) {
    return this.terms.book === "confidential" && lot.state === "upcoming";
  }

  /** `entered`, `leading`, `outbid`, `won` or `lost`, from whichever is newer: the lot or the last word on the person.
   * @param {Lot} lot */
  status(lot) {
    const told = this.standings.get(lot.lot);
    if (told && told.seq > lot.seq) return told.status;
    // A confidential book shows nothing on the lot.
    if (told?.status === "entered" && lot.state === "upcoming") return "entered";
    const leads = lot.leader !== null && lot.leader === (this.me?.paddle ?? this.saleroom.paddle);
    if (!told && !leads) return undefined;
    if (lot.state === "sold" && leads) return "won";
    if (["sold", "passed", "withdrawn"].includes(lot.state)) return "lost";
    return leads ? "leading" : "outbid";
  }

  /** @param {string} lot @param {number} amount @param {boolean} max */
  async bid(lot, amount, max) {
    const bid = { lot, amount };
    this.sending.add(bid);
    this.#changed();
    try {
      const ack = await this.saleroom.bid(lot, amount, { max });
      // A leader's plain bid leaves their maximum alone.
      const top = max ? ack.amount : this.standings.get(lot)?.top;
      if (ack.result === "accepted") this.#stand({ lot, seq: ack.seq, status: "leading", top });
      if (ack.result === "entered") this.#stand({ lot, seq: ack.seq, status: "entered", top });
      if (ack.result === "outbid") this.#stand({ lot, seq: ack.seq, status: "outbid" });
      if (["not_approved", "over_limit", "over_credit"].includes(ack.reason ?? "")) this.readMe();
      return ack;
    } finally {
      this.sending.delete(bid);
      this.#changed();
    }
  }

  /** @param {string} token A bidder's, for this sale */
  signIn(token) {
    this.api.token = token;
    this.me = undefined;
    this.saleroom.renew();
    this.onSignIn();
    return this.readMe();
  }

  async readMe() {
    if (!this.api.token) return;
    const stranger = { paddle: null, approved: false, bid_limit: null, lots: [] };
    /** @type {Me} */
    const me = await persistently(() => this.api.get(`${this.path}/me`)).catch(() => stranger);
    this.me = me;
    for (const standing of me.lots) {
      // What happened while the line was down comes by no message.
      const known = this.standings.get(standing.lot);
      if (known && known.seq < standing.seq && known.status !== standing.status) this.#tell(standing);
      this.#stand(standing);
    }
    clearTimeout(this.#approvalTimer);
    // No message tells of an approval.
    if (!me.approved && me.status !== "rejected" && me !== stranger && this.sale.state !== "ended") {
      this.#approvalTimer = setTimeout(() => this.readMe(), APPROVAL_POLL_MS * (1 + Math.random()));
    }
    this.#changed();
  }

  /** Text and state at once, for a lot that is named, or of which the socket says nothing. @param {string} number */
  async readLot(number) {
    const path = `${this.path}/lots/${encodeURIComponent(number)}`;
    const read = await persistently(() => this.api.get(path)).catch(() => undefined);
    if (!read) return;
    if (this.isListed && !this.#lots.has(read.lot)) this.edition.renew();
    // A damaged lot has no `seq`.
    this.#describe([{ seq: 0, ...read }]);
  }

  /** @param {SaleState} sale */
  #hearSale({ revision, state, current }) {
    const known = this.#revision ?? this.edition.revision ?? revision;
    this.#revision = revision;
    if (revision !== known || (state === "draft" && this.terms.state !== "draft")) this.#reviseSoon();
    // The lot on the rostrum cannot wait.
    if (current && this.isListed && !this.#lots.has(current)) this.edition.renew();
    this.#changed();
  }

  #reviseSoon() {
    if (this.#isRevisionDue) return;
    this.#isRevisionDue = true;
    const [least, most] = REVISION_SPREAD_MS;
    setTimeout(() => this.#revise(), least + Math.random() * (most - least));
  }

  async #revise() {
    /** @param {unknown} error */
    const unlessHidden = (error) =>
      error instanceof ApiError && error.code === "unknown_sale" ? undefined : Promise.reject(error);
    // One reading at a time, or an older answer could overtake a newer.
    const revision = this.#revision;
    /** @type {Sale | undefined} */
    const terms = await persistently(() => this.api.get(this.path).catch(unlessHidden)).catch(() => this.terms);
    // Nothing that was heard holds once a sale is back in draft, and a fresh page knows how to wait for it.
    const wasShutOut = this.saleroom.sale && this.saleroom.connection.code === 4404;
    if (!terms || wasShutOut || (terms.state === "draft" && this.terms.state !== "draft")) return location.reload();
    if (terms.video_url !== this.terms.video_url) this.#hasAskedForHouse = false;
    this.terms = terms;
    this.currency = new Currency(terms.currency);
    this.readings += 1;
    this.edition.renew();
    this.#isRevisionDue = false;
    if (revision !== this.#revision) this.#reviseSoon();
  }

  #list() {
    const { lots, revision } = this.edition;
    const listed = new Set(lots);
    for (const number of this.#lots.keys()) if (!listed.has(number)) this.#lots.delete(number);
    this.catalogue = lots.map((number) => this.#adopt(number));
    this.isListed = true;
    if (revision !== undefined && revision < (this.#revision ?? 0)) this.#reviseSoon();
    this.#changed();
  }

  /** @param {(Entry & {lot: string})[]} entries */
  #describe(entries) {
    for (const entry of entries) {
      const lot = this.#adopt(entry.lot);
      Object.assign(lot, NO_PARTICULARS, entry);
      // The socket may have told of a newer state.
      this.#adopt(entry.lot);
    }
    this.readings += 1;
    this.#changed();
  }

  /** A lot is one object for as long as it is listed. @param {string} number */
  #adopt(number) {
    const lot = this.#lots.get(number) ?? { ...UNREAD, lot: number, reserve_met: false, closes_at: null };
    this.#lots.set(number, lot);
    const heard = this.saleroom.lots.get(number);
    if (heard) this.#update(heard);
    return lot;
  }

  /** @param {LotState} state */
  #update(state) {
    const lot = this.#lots.get(state.lot);
    if (!lot || state.seq < lot.seq) return;
    // A lot with no reserve counts as having met it, and so does one whose reserve is taken away.
    const isReached = lot.seq >= 0 && !lot.reserve_met && state.bids > lot.bids;
    if (!state.reserve_met) this.reservesReached.delete(lot.lot);
    else if (isReached) this.reservesReached.add(lot.lot);
    // A message leaves out the fields that no longer apply.
    lot.phase = lot.remaining_ms = undefined;
    Object.assign(lot, state);
    this.#changed();
  }

  /** @param {Standing} standing */
  #hear(standing) {
    this.#stand(standing);
    this.#tell(standing);
    // Someone else made them the leader, or entered an absentee bid for them, so their maximum is not known here.
    if (["leading", "entered"].includes(standing.status)) this.readMe();
  }

  /** @param {Standing} standing */
  #stand(standing) {
    if (standing.seq < (this.standings.get(standing.lot)?.seq ?? 0)) return;
    this.standings.set(standing.lot, standing);
    this.#changed();
  }
}

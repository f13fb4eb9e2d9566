// All that the bidder's page knows of one sale and one person in it. It draws nothing.

import { Saleroom } from "../client.js";
import { Currency } from "../shared/money.js";
import { persistently } from "../shared/retry.js";

/** @import { Api, Lot, LotState, Me, Sale, Standing } from "../client.js" */

const APPROVAL_POLL_MS = 3000;

export class Visit {
  /** In running order, once loaded. @type {Lot[]} */
  catalogue = [];
  isCatalogueWhole = false;
  /** Unknown for a spectator, and until it is first read. @type {Me | undefined} */
  me;
  /** Each lot that the person has bid on. @type {Map<string, Standing>} */
  standings = new Map();
  /** The amount of each lot's unanswered bid. @type {Map<string, number>} */
  sending = new Map();

  /** @type {Map<string, Lot>} */
  #lots = new Map();
  #changed;
  #tell;
  #approvalTimer = 0;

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
      .on("lot", (state) => this.#update(state))
      .on("standing", (standing) => this.#hear(standing))
      .on("sale", ({ current }) => {
        if (current && !this.#lots.has(current)) this.readLot(current);
        changed();
      })
      .on("connection", ({ state }) => {
        if (state === "connected") this.readMe();
        changed();
      });
    this.#readCatalogue();
  }

  get sale() {
    return this.saleroom.sale ?? this.terms;
  }

  /** @param {string | null | undefined} number */
  lot(number) {
    return this.#lots.get(number ?? "");
  }

  /** `leading`, `outbid`, `won` or `lost`, from whichever is newer: the lot or the last word on the person.
   * @param {Lot} lot */
  status(lot) {
    const told = this.standings.get(lot.lot);
    if (told && told.seq > lot.seq) return told.status;
    const leads = lot.leader !== null && lot.leader === (this.me?.paddle ?? this.saleroom.paddle);
    if (!told && !leads) return undefined;
    if (lot.state === "sold" && leads) return "won";
    if (["sold", "passed", "withdrawn"].includes(lot.state)) return "lost";
    return leads ? "leading" : "outbid";
  }

  /** @param {string} lot @param {number} amount @param {boolean} max */
  async bid(lot, amount, max) {
    this.sending.set(lot, amount);
    this.#changed();
    try {
      const ack = await this.saleroom.bid(lot, amount, { max });
      // A leader's plain bid leaves their maximum alone.
      const top = max ? ack.amount : this.standings.get(lot)?.top;
      if (ack.result === "accepted") this.#stand({ lot, seq: ack.seq, status: "leading", top });
      if (ack.result === "outbid") this.#stand({ lot, seq: ack.seq, status: "outbid" });
      if (ack.reason === "not_approved" || ack.reason === "over_limit") this.readMe();
      return ack;
    } finally {
      this.sending.delete(lot);
      this.#changed();
    }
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
    if (!me.approved && me !== stranger && this.sale.state !== "ended") {
      this.#approvalTimer = setTimeout(() => this.readMe(), APPROVAL_POLL_MS * (1 + Math.random()));
    }
    this.#changed();
  }

  /** For a lot that was added or corrected since the catalogue was read. @param {string} number */
  async readLot(number) {
    const path = `${this.path}/lots/${encodeURIComponent(number)}`;
    const read = await persistently(() => this.api.get(path)).catch(() => undefined);
    if (!read) return;
    const isNew = !this.#lots.has(read.lot);
    const lot = this.#adopt(read);
    if (isNew && this.isCatalogueWhole) this.catalogue = [...this.catalogue, lot];
    this.#changed();
  }

  async #readCatalogue() {
    await persistently(async () => {
      /** @type {Lot[]} */
      let read = [];
      for await (const page of this.api.pages(`${this.path}/lots`)) {
        read = read.concat(page.map((lot) => this.#adopt(lot)));
        this.catalogue = read;
        this.#changed();
      }
    });
    this.isCatalogueWhole = true;
    this.#changed();
  }

  /** A lot is one object for the life of the page. The socket may have told of a newer state. @param {Lot} read */
  #adopt(read) {
    const lot = Object.assign(this.#lots.get(read.lot) ?? read, read);
    this.#lots.set(lot.lot, lot);
    const heard = this.saleroom.lots.get(lot.lot);
    if (heard) this.#update(heard);
    return lot;
  }

  /** @param {LotState} state */
  #update(state) {
    const lot = this.#lots.get(state.lot);
    if (!lot || state.seq < lot.seq) return;
    // A message leaves out the fields that no longer apply.
    lot.phase = lot.remaining_ms = undefined;
    Object.assign(lot, state);
    this.#changed();
  }

  /** @param {Standing} standing */
  #hear(standing) {
    this.#stand(standing);
    this.#tell(standing);
    // Someone else made them the leader, as by an absentee bid, so their maximum is not known here.
    if (standing.status === "leading") this.readMe();
  }

  /** @param {Standing} standing */
  #stand(standing) {
    if (standing.seq < (this.standings.get(standing.lot)?.seq ?? 0)) return;
    this.standings.set(standing.lot, standing);
    this.#changed();
  }
}

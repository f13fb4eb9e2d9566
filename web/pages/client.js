// Gavel's client, for its own pages and for a house's site. It imports nothing and draws nothing.
// Money is an integer in the currency's minor unit, and times are Unix milliseconds.

/**
 * @typedef {object} LotState
 * @property {string} lot
 * @property {number} seq
 * @property {string} state `upcoming`, `open`, `sold`, `passed`, `withdrawn` or `awaiting_paddle`
 * @property {number | null} price
 * @property {number} ask
 * @property {number | null} leader A paddle, or 0 for the room
 * @property {number} bids
 * @property {boolean} reserve_met
 * @property {number | null} closes_at
 * @property {number} [remaining_ms]
 * @property {string} [phase]
 *
 * @typedef {object} Entry
 * @property {string} title
 * @property {number} start
 * @property {string | null} [description]
 * @property {number | null} [estimate_low]
 * @property {number | null} [estimate_high]
 * @property {string[]} [images]
 * @property {string | null} [tax_scheme]
 * @property {boolean} [royalty] Its buyer pays the artist's resale royalty
 * @property {string} [artist]
 * @property {string} [category]
 * @property {string} [condition]
 * @property {string} [dimensions]
 * @property {number} [quantity]
 * @property {number | null} [reserve] Staff only
 * @property {number | null} [top] Staff only
 * @property {{paddle: number, amount: number}[]} [entered] Staff only: a confidential book, until the lot is called
 *
 * @typedef {object} Terms
 * @property {string} title
 * @property {string} currency
 * @property {"timed" | "live" | "clerked"} format
 * @property {number} countdown_ms
 * @property {number | null} starts_at
 * @property {number | null} first_closes_at
 * @property {string} [video_url]
 * @property {"saleroom" | "marketplace" | {from: number, step: number}[] | {rungs: number[]}} increments
 * @property {"confidential" | "open"} [book]
 * @property {boolean} [fair_warning_closes]
 * @property {boolean} [starts_by_itself]
 * @property {boolean} self_outbid
 * @property {{from: number, percent: string}[]} premium
 * @property {{scheme: string, percent: string}} tax
 * @property {"uk"} [royalty] The scale of the artist's resale royalty
 * @property {boolean} rehearsal
 * @property {string} time_zone
 * @property {{name: string, address: string, tax_id: string, payment_terms: string}} house
 *
 * @typedef {object} SaleState
 * @property {number} seq
 * @property {string} state
 * @property {string | null} current
 * @property {string | null} announcement
 * @property {number} [revision] By the socket only. It rises when the terms or the catalogue may have changed
 *
 * @typedef {LotState & Entry} Lot
 * @typedef {SaleState & Terms & {id: string}} Sale
 * @typedef {{lot: string, seq: number, status: string, top?: number | null}} Standing
 * @typedef {{paddle: number | null, approved: boolean, bid_limit: number | null, lots: Standing[]} & Admission} Me
 * @typedef {{status?: string | null, must_accept?: boolean, tax_name?: string, credit_limit?: number}} Admission
 * @typedef {{type: "bid", id: string, lot: string, amount: number, max: boolean}} Bid
 * @typedef {{id: string, lot: string, result: string, reason?: string, amount: number, seq: number}} Ack
 * @typedef {{state: "connecting" | "connected" | "reconnecting" | "stopped", code?: number, reason?: string}} Connection
 *
 * @typedef {object} Events
 * @property {LotState} lot
 * @property {SaleState} sale
 * @property {Standing} standing
 * @property {{number: string}} invoice
 * @property {Connection} connection
 * @property {{at: number}} rewound The house has gone back to earlier data, so all that was heard before may be untrue.
 * @property {{code: string, message: string}} error
 */

export const MAX_WATCHES = 1000;
export const MAX_BID = 10 ** 13;
const LOT_NUMBER = /^[A-Za-z0-9][A-Za-z0-9.-]{0,15}$/;
const PAGE_ITEMS = 1000;
const FIRST_RECONNECT_MS = 300;
const LONGEST_RECONNECT_MS = 5000;
const RESEND_MS = 400;
const PROBE_EVERY_MS = 10_000;
const PROBE_PATIENCE_MS = 5000;
const ACK_PATIENCE_MS = 1000;
const READ_PATIENCE_MS = 10_000;
/** A page that is awake hears at least the answer to each probe. */
const LONGEST_SILENCE_MS = PROBE_EVERY_MS + 1000;

/** An id for a bid or an action. `crypto.randomUUID` is missing from pages served by plain HTTP. */
export function freshId() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

export class ApiError extends Error {
  /**
   * @param {number} status
   * @param {{code: string, message: string, faults?: any[]}} error
   */
  constructor(status, error) {
    super(error.message);
    this.status = status;
    this.code = error.code;
    this.faults = error.faults ?? [];
  }
}

/** What `Saleroom.bid` throws after `Saleroom.cancel`. The bid never left this device. */
export class BidCancelled extends Error {}

/** The HTTP API. Paths are those under `/v1`. A refusal throws an `ApiError`, and a lost connection a `TypeError`. */
export class Api {
  /** @param {{origin?: string, token?: string}} [options] */
  constructor({ origin = new URL(import.meta.url).origin, token } = {}) {
    this.origin = origin;
    this.token = token;
  }

  /** @param {string} path @returns {Promise<any>} */
  async get(path) {
    return (await this.request("GET", path, undefined, READ_PATIENCE_MS)).json();
  }

  /** @param {string} path @param {unknown} [body] @returns {Promise<any>} */
  async post(path, body) {
    return (await this.request("POST", path, body)).json();
  }

  /** @param {string} path @param {unknown} body @returns {Promise<any>} */
  async put(path, body) {
    return (await this.request("PUT", path, body)).json();
  }

  /** A PDF or an export. @param {string} path */
  async file(path) {
    return (await this.request("GET", path)).blob();
  }

  /** Every item of a list. @param {string} path @returns {Promise<any[]>} */
  async list(path) {
    const pages = [];
    for await (const items of this.pages(path)) pages.push(items);
    return pages.flat();
  }

  /** A list, a page at a time. @param {string} path @returns {AsyncGenerator<any[]>} */
  async *pages(path) {
    const query = new URLSearchParams({ limit: String(PAGE_ITEMS) });
    for (;;) {
      const { items, next } = await this.get(`${path}${path.includes("?") ? "&" : "?"}${query}`);
      yield items;
      if (!next) return;
      query.set("after", next);
    }
  }

  /** A `Blob` or `File` is sent as it is, and any other body as JSON.
   * @param {string} method @param {string} path @param {unknown} [body]
   * @param {number} [patienceMs] For the answer to begin. On a dead line a browser would wait for minutes. */
  async request(method, path, body, patienceMs) {
    const headers = new Headers(this.token ? { Authorization: `Bearer ${this.token}` } : {});
    const isJson = body !== undefined && !(body instanceof Blob);
    if (isJson) headers.set("Content-Type", "application/json");
    const sent = body instanceof Blob ? body : JSON.stringify(body);
    const line = new AbortController();
    const timer = patienceMs && setTimeout(() => line.abort(new TypeError(phrase("connection-no-answer"))), patienceMs);
    const answer = fetch(`${this.origin}/v1${path}`, { method, headers, body: sent, signal: line.signal });
    const response = await answer.finally(() => clearTimeout(timer));
    if (response.ok) return response;
    // A proxy in front of Gavel answers in its own way.
    const unexplained = { code: "unavailable", message: phrase("connection-status", { status: response.status }) };
    const refusal = await response.json().catch(() => undefined);
    throw new ApiError(response.status, refusal?.error ?? unexplained);
  }
}

/** One sale's socket. It reconnects by itself, watches again what was watched, and resends unanswered bids. */
export class Saleroom {
  /** @type {Connection} */
  connection = { state: "connecting" };
  /** @type {number | null} */
  paddle = null;
  /** @type {SaleState | undefined} */
  sale;
  /** The newest state heard of each lot. @type {Map<string, LotState>} */
  lots = new Map();

  #api;
  #url;
  #events = new EventTarget();
  #lifetime = new AbortController();
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {Set<string>} */
  #watched = new Set();
  /** @type {Map<string, {bid: Bid, resolve: (ack: Ack) => void, reject: (error: Error) => void}>} */
  #unanswered = new Map();
  /** The unanswered bids that no socket has been given. @type {Map<string, Bid>} */
  #unsent = new Map();
  /** Undefined until the first welcome. @type {number | undefined} */
  #rewoundAt;
  #failures = 0;
  #isProbing = false;
  /** By the device's own clock, the only one that runs through a sleep. */
  #heardAt = 0;
  #clockOffsetMs = Date.now() - performance.now();
  /** The one thing that is due next: a probe, giving up on a probe, or a reconnect. */
  #timer = 0;

  /** @param {Api} api @param {string} sale */
  constructor(api, sale) {
    this.#api = api;
    this.#url = `${api.origin.replace(/^http/, "ws")}/v1/sales/${encodeURIComponent(sale)}/ws`;
    const { signal } = this.#lifetime;
    const wake = () => document.hidden || this.#wake();
    document.addEventListener("visibilitychange", wake, { signal });
    addEventListener("online", () => this.#wake(), { signal });
    addEventListener("offline", () => this.#probe(), { signal });
    this.#connect();
  }

  /**
   * @template {keyof Events} Type
   * @param {Type} type
   * @param {(message: Events[Type]) => void} listener
   */
  on(type, listener) {
    this.#events.addEventListener(type, (event) => listener(/** @type {CustomEvent} */ (event).detail));
    return this;
  }

  /** The server's time, whatever this device's clock says. */
  now() {
    return performance.now() + this.#clockOffsetMs;
  }

  /** Watches these lots and no others, besides the current lot and the one before it. @param {Iterable<string>} lots */
  watch(lots) {
    const wanted = new Set(lots);
    if (wanted.size > MAX_WATCHES) throw new RangeError(`A socket can watch ${MAX_WATCHES} lots, not ${wanted.size}.`);
    const dropped = [...this.#watched].filter((lot) => !wanted.has(lot));
    const added = [...wanted].filter((lot) => !this.#watched.has(lot));
    this.#watched = wanted;
    if (dropped.length) this.#send({ type: "unwatch", lots: dropped });
    if (added.length) this.#send({ type: "watch", lots: added });
  }

  /**
   * Resolves to `accepted`, `entered`, `outbid` or `rejected`, through any reconnects: under one id, the bid counts once.
   * @param {string} lot @param {number} amount @param {{max?: boolean}} [options] @returns {Promise<Ack>}
   */
  bid(lot, amount, { max = false } = {}) {
    return new Promise((resolve, reject) => {
      // The server answers these with an error that names no bid, so the promise would never settle.
      if (!this.#api.token) throw new Error(phrase("bid-needs-sign-in"));
      if (!LOT_NUMBER.test(lot)) throw new RangeError(`${lot} is not a lot number.`);
      if (!Number.isInteger(amount) || amount < 1 || amount > MAX_BID) throw new RangeError(phrase("bid-bad-amount"));
      if (this.connection.state === "stopped") throw new Error(phrase("bid-no-connection"));
      /** @type {Bid} */
      const bid = { type: "bid", id: freshId(), lot, amount, max };
      this.#unanswered.set(bid.id, { bid, resolve, reject });
      this.#unsent.set(bid.id, bid);
      this.#sendBid(bid);
      setTimeout(() => this.#unanswered.has(bid.id) && this.#probe(), ACK_PATIENCE_MS);
    });
  }

  /** The bids that wait for a connection and have never been sent, oldest first. */
  get unsent() {
    return [...this.#unsent.values()];
  }

  /** Drops a bid of `unsent`. Returns false, and does nothing, if it may have reached the house. @param {string} id */
  cancel(id) {
    if (!this.#unsent.delete(id)) return false;
    this.#unanswered.get(id)?.reject(new BidCancelled(phrase("bid-cancelled-unsent")));
    this.#unanswered.delete(id);
    return true;
  }

  /** Says hello again, after a change of `api.token` or of the bidder's registration. */
  renew() {
    this.#probe();
  }

  close() {
    this.#stop({ state: "stopped" });
  }

  #connect() {
    const socket = new WebSocket(this.#url);
    this.#socket = socket;
    this.#schedule(() => this.#reconnect(), PROBE_EVERY_MS);
    socket.onopen = () => this.#probe();
    socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    socket.onclose = ({ code, reason }) =>
      code >= 4400 && code < 4500 ? this.#stop({ state: "stopped", code, reason }) : this.#reconnect();
  }

  /** A page cannot see pings, so a `hello` that gets no `welcome` is how it learns of a dead line. */
  #probe() {
    if (this.#socket?.readyState !== WebSocket.OPEN) return;
    this.#socket.send(JSON.stringify({ type: "hello", token: this.#api.token }));
    // Asking again must not put off giving up.
    if (this.#isProbing) return;
    this.#isProbing = true;
    // The first welcome may wait for a shard, and many clients may be asking at once.
    const patience = this.connection.state === "connected" ? PROBE_PATIENCE_MS : PROBE_EVERY_MS;
    this.#schedule(() => this.#reconnect(), patience);
  }

  /** After a sleep the socket may be dead without saying so, and the page's clock has stood still. */
  #wake() {
    const hasSlept = Date.now() - this.#heardAt > LONGEST_SILENCE_MS;
    if (hasSlept && this.connection.state === "connected") this.#reconnect();
    if (this.#socket) return this.#probe();
    this.#schedule(() => this.#connect(), Math.random() * FIRST_RECONNECT_MS);
  }

  #reconnect() {
    this.#hangUp();
    // At random, so that a whole saleroom does not come back at once.
    const longest = Math.min(FIRST_RECONNECT_MS * 2 ** this.#failures++, LONGEST_RECONNECT_MS);
    this.#schedule(() => this.#connect(), (longest * (1 + Math.random())) / 2);
    if (this.connection.state !== "reconnecting") this.#become({ state: "reconnecting" });
  }

  /** @param {Connection} connection */
  #stop(connection) {
    this.#hangUp();
    this.#lifetime.abort();
    clearTimeout(this.#timer);
    this.#abandonBids(phrase("bid-unanswered"));
    this.#become(connection);
  }

  /** @param {string} reason */
  #abandonBids(reason) {
    for (const { reject } of this.#unanswered.values()) reject(new Error(reason));
    this.#unanswered.clear();
    this.#unsent.clear();
  }

  #hangUp() {
    if (!this.#socket) return;
    this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.#socket = undefined;
    this.#isProbing = false;
  }

  /** @param {any} message */
  #receive(message) {
    this.#heardAt = Date.now();
    switch (message.type) {
      case "welcome":
        return this.#welcome(message);
      case "ack":
        return this.#settle(message);
      case "lot":
        if (message.seq < (this.lots.get(message.lot)?.seq ?? 0)) return;
        this.lots.set(message.lot, message);
        break;
      case "sale":
        this.sale = message;
        break;
      case "error":
        // These take the place of an ack, and name no bid.
        if (message.code === "archived") this.#abandonBids(phrase("bid-sale-over"));
        if (message.code === "not_a_bidder") this.#abandonBids(phrase("bid-not-a-bidder"));
    }
    this.#emit(message.type, message);
  }

  /** @param {{paddle: number | null, now: number, rewound_at?: number}} welcome */
  #welcome({ paddle, now, rewound_at: rewoundAt = 0 }) {
    const isRewound = rewoundAt !== (this.#rewoundAt ?? rewoundAt);
    this.#rewoundAt = rewoundAt;
    if (isRewound) {
      this.lots.clear();
      this.#emit("rewound", { at: rewoundAt });
    }
    this.paddle = paddle;
    this.#isProbing = false;
    this.#clockOffsetMs = now - performance.now();
    this.#schedule(() => this.#probe(), PROBE_EVERY_MS);
    if (this.connection.state === "connected") {
      this.#failures = 0;
      return;
    }
    this.connection = { state: "connected" };
    for (const { bid } of this.#unanswered.values()) this.#sendBid(bid);
    if (this.#watched.size) this.#send({ type: "watch", lots: [...this.#watched] });
    this.#emit("connection", this.connection);
  }

  /** @param {Ack} ack */
  #settle(ack) {
    const waiting = this.#unanswered.get(ack.id);
    // These two mean that too many bids have been refused for that reason, so another try would fare no better.
    if (ack.result === "retry" && ack.reason !== "not_approved" && ack.reason !== "closed") {
      setTimeout(
        () => waiting && this.#unanswered.has(ack.id) && this.#send(waiting.bid),
        RESEND_MS * (1 + Math.random()),
      );
      return;
    }
    this.#unanswered.delete(ack.id);
    waiting?.resolve(ack);
  }

  /** @param {Bid} bid */
  #sendBid(bid) {
    if (this.connection.state === "connected") this.#unsent.delete(bid.id);
    this.#send(bid);
  }

  /** What cannot be sent now is sent after the next `welcome`. @param {object} message */
  #send(message) {
    if (this.connection.state === "connected") this.#socket?.send(JSON.stringify(message));
  }

  /** @param {() => void} step @param {number} delayMs */
  #schedule(step, delayMs) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(step, delayMs);
  }

  /** @param {Connection} connection */
  #become(connection) {
    this.connection = connection;
    this.#emit("connection", connection);
  }

  /** @param {string} type @param {unknown} detail */
  #emit(type, detail) {
    this.#events.dispatchEvent(new CustomEvent(type, { detail }));
  }
}

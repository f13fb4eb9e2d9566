// Draws the lot in front of the clerk: its price, who holds it, and the auctioneer's figures.

import { byId, show } from "../shared/dom.js";
import { photographsOf } from "../shared/pictures.js";
import { counted, holder, inWords } from "../shared/staff-words.js";

/** @typedef {import("../client.js").Lot} Lot */

/** @type {Record<string, string>} */
const LEADS = { online: "Online bid leads", absentee: "Absentee bid leads", phone: "Telephone bid leads" };

/**
 * @param {Lot & {discretion_percent?: string}} lot
 * @param {import("./book.js").Book} book
 * @param {import("../shared/money.js").Currency} currency
 */
export function drawBoard(lot, book, currency) {
  const channel = book.channelOf(lot.leader);
  const money = (/** @type {number | null | undefined} */ amount) => (amount ? currency.format(amount) : "");
  const estimate = currency.estimate(lot);
  show("lot-number", `Lot ${lot.lot}`);
  show("lot-title", lot.title);
  show("estimate", estimate && `Estimate ${estimate}`);
  drawPicture(photographsOf(lot)[0]);

  const isLive = lot.state === "open" || lot.state === "upcoming";
  byId("board").dataset.lead = isLive ? (channel ?? "") : lot.state;
  const entered = lot.state === "upcoming" ? (lot.entered ?? []) : [];
  show("leader", entered.length ? `${counted(entered.length, "bidder")} in the book` : standing(lot, channel));
  show("price", money(lot.price) || (entered.length ? "Not opened" : "No bid"));
  show("ask", isLive ? money(lot.ask) : "—");
  show("reserve", money(lot.reserve) || "—");
  const isCovered = entered.some(({ amount }) => amount >= (lot.reserve ?? 0));
  const reserveNote = lot.reserve_met ? "met" : isCovered ? "covered by the book" : "not met";
  const discretion = lot.discretion_percent && !lot.reserve_met ? `, ${lot.discretion_percent}% discretion` : "";
  note("reserve", lot.reserve ? reserveNote + discretion : "", !lot.reserve_met && !isCovered);

  const written = book.topMaximum("absentee");
  const isBeaten = !entered.length && written?.paddle !== lot.leader;
  show("top", money(written?.amount) || "—");
  note("top", written ? `paddle ${written.paddle}${isBeaten ? ", beaten" : ""}` : "", false);

  // A plain bid is its own top, and tells the auctioneer nothing more.
  const hasMore = channel === "online" && (lot.top ?? 0) > (lot.price ?? 0);
  const onlineTop = entered.length ? book.topMaximum("online")?.amount : hasMore ? lot.top : undefined;
  show("online-top", money(onlineTop) || "—");
}

/** @param {string} figure @param {string} text @param {boolean} isWarning */
function note(figure, text, isWarning) {
  show(`${figure}-note`, text);
  byId(`${figure}-note`).classList.toggle("short", isWarning);
}

/** @param {Lot} lot @param {number} now The server's time */
export function drawClock(lot, now) {
  const isOpen = lot.state === "open";
  const leftMs = lot.remaining_ms ?? (lot.closes_at ? lot.closes_at - now : undefined);
  const phase = lot.phase === "fair_warning" ? "Fair warning" : "";
  show("phase", isOpen ? phase : lot.state === "upcoming" ? "Not yet called" : "");
  show("countdown", isOpen && leftMs !== undefined ? timeLeft(leftMs) : "");
}

/** @param {Lot} lot @param {string | undefined} channel */
function standing({ state, leader }, channel) {
  if (state === "sold") return `Sold to ${holder(leader)}`;
  if (state === "awaiting_paddle") return "Sold in the room · type the paddle, then H";
  if (state !== "open" && state !== "upcoming") return inWords(state);
  if (leader === null) return "Nobody leads";
  if (leader === 0) return channel === "phone" ? LEADS.phone : "The room leads";
  return channel ? `${LEADS[channel] ?? "Room bid leads"} · paddle ${leader}` : `Paddle ${leader} leads`;
}

/** @param {number} ms */
function timeLeft(ms) {
  const seconds = Math.max(0, Math.ceil(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  if (minutes >= 60) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  return `${minutes}:${String(seconds % 60).padStart(2, "0")}`;
}

/** @param {string | undefined} address */
function drawPicture(address) {
  const picture = byId("picture", HTMLImageElement);
  const thumbnail = address ? `${address}/480.jpg` : "";
  picture.hidden = !thumbnail;
  if (thumbnail && picture.getAttribute("src") !== thumbnail) picture.src = thumbnail;
}

// Follows the current lot of a live sale and bids the ask. The link ends in #sale=ID&token=JWT, which no server sees.

const RECONNECT_MS = 500;
const RESEND_MS = 500;
const REFUSALS = {
  too_low: "Someone else bid that first.",
  already_leading: "You already hold the bid.",
  not_open: "This lot has not been called yet.",
  paused: "The sale is paused.",
  closed: "Your bid came after the lot closed.",
  over_limit: "That is above your limit.",
  not_approved: "You are not approved to bid in this sale.",
};
// ISO 4217, where it is not 2. A browser's own table differs for some currencies.
const DECIMALS = [
  [0, "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF"],
  [3, "BHD IQD JOD KWD LYD OMR TND"],
  [4, "CLF UYW"],
];

const link = new URLSearchParams(location.hash.slice(1));
const token = link.get("token") ?? undefined;
const saleUrl = `/v1/sales/${encodeURIComponent(link.get("sale"))}`;
const element = (id) => document.getElementById(id);

const lots = new Map();
const titles = new Map();
const lotsBidOn = new Set();
let terms, sale, socket, paddle, unanswered, serverClockOffset;
let isConnected = false;

addEventListener("hashchange", () => location.reload());
element("bid").addEventListener("click", bid);
join().catch((error) => {
  show("lot-title", "Cannot join the sale");
  show("notice", error.message);
});

async function join() {
  if (!link.get("sale")) throw new Error("This link names no sale. Open the whole link that you were given.");
  terms = await get("");
  document.title = terms.title;
  show("sale-title", terms.title);
  element("rehearsal").hidden = !terms.rehearsal;
  connect();
  setInterval(drawCountdown, 100);
}

async function get(path) {
  const response = await fetch(saleUrl + path, { headers: token ? { Authorization: `Bearer ${token}` } : {} });
  const body = await response.json();
  if (!response.ok) throw new Error(body.error.message);
  return body;
}

function connect() {
  socket = new WebSocket(`${location.origin.replace("http", "ws")}${saleUrl}/ws`);
  socket.onopen = () => send({ type: "hello", token });
  socket.onmessage = ({ data }) => {
    receive(JSON.parse(data));
    draw();
  };
  socket.onclose = ({ code, reason }) => {
    isConnected = false;
    draw();
    if (code >= 4400 && code < 4500) return show("notice", `Disconnected: ${reason}`);
    show("notice", "Reconnecting…");
    // At random, so that a whole room does not come back at once.
    setTimeout(connect, RECONNECT_MS * (1 + Math.random()));
  };
}

function send(message) {
  if (message && socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

function receive(message) {
  switch (message.type) {
    case "welcome":
      isConnected = true;
      paddle = message.paddle;
      serverClockOffset = message.now - performance.now();
      show("notice", "");
      // Under the same id, it counts once whether or not the first send arrived.
      send(unanswered);
      if (paddle) recallOwnBids().catch(console.warn);
      break;
    case "sale":
      if (message.current !== sale?.current) show("notice", "");
      sale = message;
      if (sale.current) fetchTitle(sale.current).catch(console.warn);
      break;
    case "lot":
      lots.set(message.lot, message);
      break;
    case "ack":
      if (message.id === unanswered?.id) settle(message);
      break;
    case "error":
      unanswered = undefined;
      show("notice", message.message);
  }
}

async function recallOwnBids() {
  for (const { lot } of (await get("/me")).lots) lotsBidOn.add(lot);
  draw();
}

async function fetchTitle(lot) {
  titles.set(lot, (await get(`/lots/${encodeURIComponent(lot)}`)).title);
  draw();
}

function bid() {
  const { lot, ask } = lots.get(sale.current);
  unanswered = { type: "bid", id: crypto.getRandomValues(new Uint32Array(3)).join("-"), lot, amount: ask };
  show("notice", "");
  send(unanswered);
  draw();
}

function settle({ lot, result, reason }) {
  if (result === "retry") return setTimeout(send, RESEND_MS, unanswered);
  unanswered = undefined;
  if (result === "rejected") return show("notice", REFUSALS[reason] ?? `Your bid was refused (${reason}).`);
  lotsBidOn.add(lot);
}

function draw() {
  const lot = lots.get(sale?.current);
  const isOpen = lot?.state === "open" && sale.state === "running";
  const isLeading = Boolean(paddle) && lot?.leader === paddle;
  const [words, tone] = lot ? standing(lot, isLeading) : ["", ""];
  show("paddle", paddle ? `Paddle ${paddle}` : "Watching");
  show("lot-title", heading(lot));
  show("announcement", sale?.announcement ?? "");
  show("price", lot ? money(lot.price ?? lot.ask) : "");
  show("standing", words);
  element("standing").className = tone;

  const mayRaise = isOpen && !(isLeading && lot.reserve_met);
  show("bid", unanswered ? `Sending ${money(unanswered.amount)}…` : mayRaise ? `Bid ${money(lot.ask)}` : "Bid");
  element("bid").disabled = !(mayRaise && isConnected && paddle && !unanswered);
}

function heading(lot) {
  if (lot) return `Lot ${lot.lot}: ${titles.get(lot.lot) ?? ""}`;
  if (!sale) return "Joining the sale…";
  if (terms.format === "timed") return "This page follows live sales, and this sale is timed";
  return sale.state === "ended" ? "The sale has ended" : "Waiting for the next lot";
}

function standing(lot, isLeading) {
  const reserve = lot.reserve_met ? "" : "; the reserve is not met";
  if (lot.state === "sold") return isLeading ? ["Sold to you", "good"] : [`Sold to paddle ${lot.leader}`, ""];
  if (lot.state === "passed" || lot.state === "withdrawn") return ["Not sold", ""];
  if (lot.leader === null) return ["No bids yet", ""];
  if (isLeading) return [`You are leading${reserve}`, "good"];
  if (lotsBidOn.has(lot.lot)) return [`You are outbid${reserve}`, "bad"];
  return [`${lot.leader ? `Paddle ${lot.leader}` : "The room"} leads${reserve}`, ""];
}

function drawCountdown() {
  const lot = lots.get(sale?.current);
  if (sale?.state === "paused") return show("countdown", "The sale is paused");
  if (sale?.state === "ended" && lot) return show("countdown", "The sale has ended");
  if (!isConnected || lot?.state !== "open" || !lot.closes_at) return show("countdown", "");
  const seconds = Math.ceil((lot.closes_at - performance.now() - serverClockOffset) / 1000);
  show("countdown", seconds > 0 ? `Closes in ${seconds} s` : "Closing…");
}

function money(amount) {
  const { currency } = terms;
  const decimals = DECIMALS.find(([, codes]) => codes.includes(currency))?.[0] ?? 2;
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  return (amount / 10 ** decimals).toLocaleString(undefined, { style: "currency", currency, ...digits });
}

// Unchanged text is left alone, or a screen reader would say it again.
function show(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
}

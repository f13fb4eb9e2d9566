// The bidder's page. Messages only change the `Visit`; the page is drawn from it at most once a frame.

import { Api, ApiError } from "../client.js";
import { byId, explain, hide, make, mark, onceAFrame, show } from "../shared/dom.js";
import { connectionWords } from "../shared/lot-display.js";
import { persistently } from "../shared/retry.js";
import { lotLink, namedInPath, signIn, signOut } from "../shared/sign-in.js";
import { Account } from "./account.js";
import { Address } from "./address.js";
import { Admission } from "./admission.js";
import { Catalogue } from "./catalogue.js";
import { LotView } from "./lot.js";
import { Neighbours } from "./neighbours.js";
import { OPENING } from "./opening.js";
import { Paddle } from "./paddle.js";
import { drawSaleHeading } from "./sale-heading.js";
import { Video } from "./video.js";
import { Visit } from "./visit.js";

/** @import { Lot, Sale } from "../client.js" */

/** Clocks move, and the watched lots catch up with a scroll, this often. */
const TICK_MS = 200;
const NEWS_MS = 10_000;
/** The socket tells nothing of a draft's lots or a damaged one, so after this long the page asks. */
const STATE_PATIENCE_MS = 1500;
/** The house's present name, which a sale's terms may be older than. */
const DRAWN_HOUSE = document.querySelector("meta[property='og:site_name']")?.getAttribute("content");

class Page {
  #redraw = onceAFrame(() => this.#draw());
  /** Whether the lot that the address names has been seen on the rostrum. */
  #wasChosenCalled = false;
  /** For an address that names none. @type {Lot | undefined} */
  #usual;
  /** @type {Lot | undefined} */
  #shown;
  /** Shown as soon as it is known. @type {Lot | undefined} */
  #wanted;
  /** It runs down only while the page can be seen. */
  #newsLeftMs = 0;
  #wasCalling = false;
  /** How far down the grid the person was, when they left it for a lot. */
  #gridScroll = 0;

  /** @param {Api} api @param {Sale} terms @param {boolean} cameToBid By a sign-in link */
  constructor(api, terms, cameToBid) {
    this.visit = new Visit(api, terms, this.#redraw, (news) => this.#tell(news));
    const admission = new Admission(this.visit);
    this.account = new Account(this.visit, admission);
    this.lotView = new LotView(this.visit);
    this.paddle = new Paddle(this.visit, admission);
    this.catalogue = new Catalogue(this.visit, this.#redraw, () => this.address.keepChoices(this.catalogue.choices));
    this.neighbours = new Neighbours(terms.id);
    this.video = new Video(this.visit);
    this.address = new Address(this.visit, cameToBid, (isGoingBack) => this.#turn(isGoingBack));

    for (const id of ["follow", "join"]) byId(id, HTMLAnchorElement).href = lotLink(terms.id);
    // The catalogue fills what the banners leave of a phone's screen.
    const fit = () => byId("lots").style.setProperty("--top-height", `${byId("top").offsetHeight}px`);
    new ResizeObserver(fit).observe(byId("top"));
    this.#readAddress();
    setInterval(() => {
      if (!document.hidden) this.#newsLeftMs -= TICK_MS;
      if (this.#newsLeftMs <= 0) show("elsewhere", "");
      this.#watch();
      this.#redraw();
    }, TICK_MS);
  }

  #readAddress() {
    this.#wasChosenCalled = false;
    if (this.address.lot) this.visit.readLot(this.address.lot);
    this.#draw();
    this.#watch();
  }

  /** @param {boolean} isGoingBack */
  #turn(isGoingBack) {
    if (document.body.classList.contains("grid")) this.#gridScroll = scrollY;
    const isStepping = document.activeElement?.closest(".neighbours") && !isGoingBack;
    this.#readAddress();
    if (this.address.isGrid) {
      this.address.keepChoices(this.catalogue.choices);
      byId("sale-name").focus({ preventScroll: true });
      scrollTo(0, this.#gridScroll);
      return;
    }
    // The keyboard stays on Next, so that it can be pressed again.
    if (!isStepping) byId("lot-title").focus({ preventScroll: true });
    byId("lot").scrollTop = 0;
    scrollTo(0, 0);
  }

  #watch() {
    const { saleroom, edition, upNext } = this.visit;
    const lots = [
      ...this.catalogue.lotsInView,
      ...[this.#shown, this.#wanted].flatMap((lot) => (lot ? [lot.lot] : [])),
    ];
    saleroom.watch(lots);
    edition.need([...lots, ...upNext]);
  }

  /** @param {Lot | undefined} lot */
  #want(lot) {
    if (lot === this.#wanted) return;
    this.#wanted = lot;
    if (!lot) return;
    this.#watch();
    setTimeout(() => lot === this.#wanted && lot.seq < 0 && this.visit.readLot(lot.lot), STATE_PATIENCE_MS);
  }

  #lotToShow() {
    const { visit, address } = this;
    const { current } = visit.sale;
    // Whoever is looking at the lot that is called goes on with the sale from there.
    if (current && address.lot === current) this.#wasChosenCalled = true;
    else if (current && address.lot && this.#wasChosenCalled) address.followRostrum();
    const first = visit.lot(visit.edition.nextLot) ?? visit.catalogue[0];
    this.#usual = visit.lot(current) ?? visit.lot(this.#usual?.lot) ?? first;
    if (address.lot && !visit.isListed) return visit.lot(address.lot);
    return visit.lot(address.lot) ?? this.#usual;
  }

  /** What the server drew stays until there is a live lot to take its place. @param {Lot | undefined} lot */
  #drawFrame(lot) {
    const { terms, isListed, catalogue, edition } = this.visit;
    const chosen = this.address.lot;
    if (lot) document.getElementById("drawn")?.remove();
    hide("sale", !lot);
    hide("browse", !lot);
    mark(byId("browse"), "href", this.address.gridLink(this.catalogue.choices));
    document.body.classList.toggle("grid", this.address.isGrid);
    hide("no-lot", Boolean(lot));
    hide("rehearsal", !terms.rehearsal);
    show("house", DRAWN_HOUSE || terms.house.name || "Gavel");
    show("sale-title", terms.title);
    const awaited = isListed && !catalogue.length ? phrase("sale-has-no-lots") : phrase("sale-joining");
    show("waiting", lot ? "" : edition.trouble || awaited);
    show(
      "missing",
      lot && isListed && chosen && !this.visit.lot(chosen) ? phrase("sale-lacks-lot", { lot: chosen }) : "",
    );
    const title = lot && lot.lot === chosen ? phrase("lot-heading", { lot: lot.lot, title: lot.title }) : terms.title;
    if ((lot || !chosen) && document.title !== title) document.title = title;
  }

  #draw() {
    const { sale, saleroom } = this.visit;
    this.#joinAtTheStart();
    const [before, wanted] = [this.#shown, this.#lotToShow()];
    const lot = wanted && this.visit.isKnown(wanted) ? wanted : this.visit.lot(before?.lot);
    this.#shown = lot;
    // The next lot may be called a moment after the hammer, too soon for the winner to have seen the result.
    if (before && before !== lot && !this.address.lot && this.visit.status(before) === "won") {
      this.#tell({ lot: before.lot, status: "won" });
    }
    this.#drawFrame(lot);
    this.catalogue.draw(lot, this.address.isGrid);
    this.#want(wanted);
    if (lot !== before) this.#watch();
    show("connection", connectionWords(saleroom.connection));
    mark(byId("connection"), "data-state", saleroom.connection.state);
    show("announcement", sale.announcement ?? "");
    this.account.draw();
    if (!lot) return;
    byId("follow").hidden = !sale.current || sale.current === lot.lot || sale.state === "ended";
    this.paddle.draw(lot);
    if (this.address.isGrid) return drawSaleHeading(this.visit);
    this.lotView.draw(lot);
    this.neighbours.draw(lot, this.catalogue.found, this.visit.catalogue);
    this.video.draw();
  }

  /** Whoever waits at the top of the grid is taken to the first lot. Anyone who is looking through it is left there. */
  #joinAtTheStart() {
    const { address, visit } = this;
    const hasStarted = visit.isCalling && !this.#wasCalling;
    this.#wasCalling = visit.isCalling;
    const isBrowsingGrid = address.isGrid && (scrollY > 0 || Object.keys(this.catalogue.choices).length > 0);
    if (!hasStarted || address.lot || address.namesGrid) return;
    if (isBrowsingGrid) address.keepChoices(this.catalogue.choices);
    else address.followRostrum();
  }

  /** News of a lot that is not in view. @param {{lot: string, status: string}} standing */
  #tell({ lot, status }) {
    const words = { outbid: phrase("news-outbid", { lot }), won: phrase("news-won", { lot }) }[status];
    if (!words || (lot === this.#shown?.lot && !this.address.isGrid && !isBrowsing())) return;
    const news = byId("elsewhere");
    const onclick = () => news.replaceChildren();
    news.replaceChildren(make("a", { href: lotLink(this.visit.terms.id, lot), onclick }, words));
    mark(news, "data-status", status);
    this.#newsLeftMs = NEWS_MS;
  }
}

/** Whether a phone has been scrolled down to the catalogue. */
function isBrowsing() {
  return scrollY > 0 && byId("lots").getBoundingClientRect().top < innerHeight / 3;
}

const cameToBid = new URLSearchParams(location.hash.slice(1)).has("token");
const { sale, token } = signIn(() => namedInPath().sale);
if (DRAWN_HOUSE) show("house", DRAWN_HOUSE);
show("waiting", phrase("sale-joining"));
try {
  if (!sale) throw new Error(phrase("link-lacks-sale"));
  const api = new Api({ token });
  const readTerms = () => api.get(`/sales/${encodeURIComponent(sale)}`);
  // Asking also tests a token.
  const drawn = token ? undefined : OPENING.sale;
  new Page(api, drawn ?? (await persistently(readTerms, (reason) => show("waiting", reason))), cameToBid);
} catch (error) {
  // They may have signed in by mail since, which ends the token that they registered with.
  if (error instanceof ApiError && error.code === "signed_out") signOut(sale);
  const isBadLink = error instanceof ApiError && error.status === 401;
  show("waiting", isBadLink ? phrase("link-expired") : explain(error));
  if (isBadLink) byId("waiting").append(make("button", { onclick: () => signOut(sale) }, phrase("watch-signed-out")));
}

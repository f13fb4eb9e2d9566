// The front page. The server has drawn the house and its sales; this adds rehearsals, notices, search and valuations.

import { Api } from "../client.js";
import { byId, make, show } from "../shared/dom.js";
import { askTheHouse } from "../shared/enquiry.js";
import { notices } from "../shared/notices.js";
import { photographsOf, picture, WIDTHS } from "../shared/pictures.js";
import { persistently } from "../shared/retry.js";
import { lotLink } from "../shared/sign-in.js";
import { Search } from "./search.js";

/** @import { Sale } from "../client.js" */

const PICTURES_OF_A_SALE = 3;
const REDRAW_MS = 3000;

const api = new Api();
const heading = document.querySelector("h1");
if (heading) await enliven(heading);
else await awaitDrawing();

/** @param {HTMLElement} heading */
async function enliven(heading) {
  heading.closest("header")?.after(byId("finding"));
  byId("ask-valuation").onclick = () => askTheHouse({ kind: "valuation" }, phrase("enquiry-explained"));
  byId("ask-valuation").hidden = false;
  /** @type {Sale[]} */
  const all = await persistently(() => api.list("/sales"));
  // Staff who are signed in are sent drafts and rehearsals too.
  const sales = all.filter(({ state }) => state !== "draft");
  const real = sales.filter(({ rehearsal }) => !rehearsal);
  const rehearsals = sales.filter(({ rehearsal, state }) => rehearsal && state !== "ended");
  listRehearsals(rehearsals);
  // A rehearsal is searched only by name. A house that has held nothing else is trying Gavel out.
  const tried = real.length ? undefined : rehearsals[0];
  new Search(api, sales, tried?.id);
  const house = await persistently(() => api.get("/house"));
  if (!house.name && tried?.house.name) show(heading, tried.house.name);
  byId("notices").append(...notices(house));
}

/** The server could not read its sales, and sent the page bare. */
async function awaitDrawing() {
  show("notice", phrase("front-unreachable"));
  await new Promise((resolve) => setTimeout(resolve, REDRAW_MS * (1 + Math.random())));
  await persistently(() => api.get("/sales?limit=1"));
  location.reload();
}

/** The server draws none, so that no search engine lists them. @param {Sale[]} rehearsals */
function listRehearsals(rehearsals) {
  if (!rehearsals.length) return;
  document.getElementById("no-sale")?.replaceWith(make("ul", { className: "sales" }));
  document.querySelector("#coming ul")?.append(...rehearsals.map(rehearsalCard));
}

/** @param {Sale} sale */
function rehearsalCard({ id, title }) {
  const caption = make(
    "div",
    { className: "caption" },
    make("p", { className: "eyebrow" }, phrase("sale-rehearsal")),
    make("h3", {}, make("a", { href: lotLink(id) }, title)),
    make(
      "p",
      { className: "ways-in" },
      make("a", { className: "view", href: `${lotLink(id)}?view=grid` }, phrase("all-lots")),
    ),
  );
  const card = make("li", {}, caption);
  card.dataset.sale = id;
  // A sale is listed whether or not its pictures come.
  illustrate(card, id).catch(() => undefined);
  return card;
}

/** @param {Element} card @param {string} sale */
async function illustrate(card, sale) {
  /** @type {{items: import("../client.js").Entry[]}} */
  const { items } = await api.get(`/sales/${sale}/lots?limit=10`);
  const photographs = items.flatMap((lot) => photographsOf(lot).slice(0, 1)).slice(0, PICTURES_OF_A_SALE);
  const mounts = photographs.map((address, place) =>
    make("span", { className: "mount" }, picture(address, place ? WIDTHS.card : WIDTHS.lot)),
  );
  if (mounts.length) card.prepend(make("div", { className: "pictures" }, ...mounts));
}

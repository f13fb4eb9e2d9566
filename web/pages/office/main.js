// The office's page: signs in, and shows all the sales or one of them.

import { Api, ApiError } from "../client.js";
import { byId, explain, show } from "../shared/dom.js";
import { capitalised } from "../shared/staff-words.js";
import { followHealth } from "./health.js";
import { showHouse } from "./house.js";
import { showSale } from "./sale.js";

const TOKEN_KEY = "gavel:office";
const REJOIN_MS = 2000;

const link = new URLSearchParams(location.hash.slice(1));
const linkedToken = link.get("token");
if (linkedToken) {
  // The admin token can do anything in any sale, so it leaves the address bar and does not outlive the tab.
  sessionStorage.setItem(TOKEN_KEY, linkedToken);
  link.delete("token");
  history.replaceState(null, "", link.size ? `#${link}` : location.pathname);
}
const api = new Api({ token: sessionStorage.getItem(TOKEN_KEY) ?? undefined });

addEventListener("hashchange", () => location.reload());
// A file that misses its target would be opened in place of this page.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => event.target instanceof HTMLInputElement || event.preventDefault());
}
byId("sign-out").onclick = () => {
  sessionStorage.removeItem(TOKEN_KEY);
  location.reload();
};
byId("sign-in").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.setItem(TOKEN_KEY, byId("token", HTMLInputElement).value.trim());
  location.reload();
};

if (api.token) enter();
else byId("sign-in").hidden = false;

async function enter() {
  try {
    await api.get("/cluster");
    /** @type {import("./sale.js").Sale[]} */
    const sales = await api.list("/sales");
    const sale = sales.find(({ id }) => id === link.get("sale"));
    if (sale) showSale(api, sale);
    else showHouse(api, sales, link.get("sale") ?? "");
  } catch (error) {
    const isRefused = error instanceof ApiError && error.status < 500;
    show("connection", isRefused ? "That is not the admin token." : capitalised(explain(error)));
    byId("sign-in").hidden = error instanceof ApiError && !isRefused;
    if (isRefused) sessionStorage.removeItem(TOKEN_KEY);
    else setTimeout(enter, REJOIN_MS);
    return;
  }
  show("connection", "");
  byId("sign-in").hidden = true;
  byId("signed-in").hidden = false;
  followHealth(api);
}

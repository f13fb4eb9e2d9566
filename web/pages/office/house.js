// All the house's sales, and the form for a new one.

import { byId, make } from "../shared/dom.js";
import { inWords } from "../shared/staff-words.js";
import { fromTemplate } from "./controls.js";
import { showSale } from "./sale.js";
import { Ledger, twoLines } from "./table.js";
import { TermsForm } from "./terms.js";

/** @typedef {import("./sale.js").Sale} Sale */

const MOST_PRESSING_FIRST = ["running", "paused", "open", "draft", "ended"];

/** @param {import("../client.js").Api} api @param {Sale[]} sales @param {string} wantedId From a link to no sale */
export function showHouse(api, sales, wantedId) {
  fromTemplate("house-view", "view");
  /** @type {Ledger<Sale>} */
  const ledger = new Ledger(byId("sales"), {
    noun: "sale",
    headings: ["Sale", "Format", "Currency", "State"],
    cells: (sale) => [
      twoLines(make("a", { href: `#sale=${sale.id}`, className: "name" }, sale.title), sale.id),
      inWords(sale.format) + (sale.rehearsal ? ", rehearsal" : ""),
      sale.currency,
      inWords(sale.state),
    ],
    words: (sale) => [sale.id, sale.title, sale.state],
  });
  ledger.show(sales.toSorted((a, b) => MOST_PRESSING_FIRST.indexOf(a.state) - MOST_PRESSING_FIRST.indexOf(b.state)));

  const form = new TermsForm(async (id, terms) => {
    // The same request replaces the terms of a sale that exists.
    const isTaken = (await api.list("/sales")).some((sale) => sale.id === id);
    if (isTaken) throw new Error(`There is a sale named ${id} already. Choose another name.`);
    const sale = await api.put(`/sales/${id}`, terms);
    history.pushState(null, "", `#sale=${id}`);
    showSale(api, sale);
    scrollTo(0, 0);
  });
  form.suggest(wantedId, sales.findLast((sale) => sale.house.name && !sale.rehearsal)?.house);
}

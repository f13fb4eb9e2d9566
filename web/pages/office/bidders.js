// The sale's register: approving bidders, amending them, and importing them and their written bids.

import { freshId } from "../client.js";
import { byId, make, show } from "../shared/dom.js";
import { signInLink } from "../shared/sign-in.js";
import { act } from "../shared/staff-actions.js";
import { counted, inWords, readAmount, readPaddle } from "../shared/staff-words.js";
import { ask, button, field, tell } from "./controls.js";
import { follow } from "./follow.js";
import { SheetImport } from "./import.js";
import { linkRow } from "./links.js";
import { choices, Ledger, twoLines } from "./table.js";

/**
 * @typedef {import("./sale.js").Office} Office
 * @typedef {object} Bidder
 * @property {string} id
 * @property {number} paddle
 * @property {string} name
 * @property {boolean} approved
 * @property {string | null} [email]
 * @property {string | null} [phone]
 * @property {string | null} [address]
 * @property {number | null} [bid_limit]
 * @typedef {{lot: string, paddle: number, amount: number, result?: string}} WrittenBid
 */

/** @param {Office} office */
export function followBidders(office) {
  const { api, path, currency } = office;

  /** @param {Bidder} bidder @param {boolean} approved */
  const setApproval = async ({ id, paddle }, approved) => {
    await api.post(`${path}/bidders`, [{ id, approved }]);
    await refresh();
    tell(approved ? `Paddle ${paddle} may bid.` : `Paddle ${paddle} is suspended. Their earlier bids stand.`);
  };

  /** @type {Ledger<Bidder>} */
  const ledger = new Ledger(byId("bidders"), {
    noun: "bidder",
    headings: ["Bidder", "Paddle", "Limit", ">Standing"],
    cells: (bidder) => [
      twoLines(
        button(bidder.name, () => showBidder(office, bidder, refresh), { className: "plain name" }),
        [bidder.email, bidder.phone].filter(Boolean).join(" · "),
      ),
      String(bidder.paddle),
      bidder.bid_limit ? currency.format(bidder.bid_limit) : "",
      bidder.approved
        ? choices(
            make("span", { className: "good" }, "Approved"),
            button("Sign-in link", () => showLink(office, bidder)),
            button("Suspend", () => setApproval(bidder, false)),
          )
        : button("Approve", () => setApproval(bidder, true), {
            className: "approve primary",
            ariaLabel: `Approve ${bidder.name}`,
          }),
    ],
    words: (bidder) => [bidder.paddle, bidder.name, bidder.email, bidder.phone, bidder.id],
  });

  const refresh = follow(
    () => api.list(`${path}/bidders`),
    (/** @type {Bidder[]} */ bidders) => {
      show("unapproved", counted(bidders.filter((bidder) => !bidder.approved).length, "bidder"));
      ledger.show(bidders.sort((a, b) => Number(a.approved) - Number(b.approved)));
    },
  );

  byId("add-bidder").onclick = () => showBidder(office, undefined, refresh);
  takeBidders(office, refresh);
  takeWrittenBids(office);
}

/** @param {Office} office @param {Bidder | undefined} bidder Or a new one @param {() => Promise<void>} refresh */
function showBidder({ api, path, currency }, bidder, refresh) {
  // Made once, so that sending the form again after a lost answer registers nobody twice.
  const id = bidder?.id ?? `office-${freshId()}`;
  const address = make("textarea", { name: "address", rows: 2, value: bidder?.address ?? "" });
  const limit = bidder?.bid_limit ? currency.exact(bidder.bid_limit).replace(/^\D+/, "") : "";
  const bill = async () => {
    await act(api, path, { action: "invoice", paddle: bidder?.paddle });
    tell(`Paddle ${bidder?.paddle} is being invoiced.`);
  };
  const explained = make("p", {}, "This bills whatever they have won and not yet been billed for.");
  const contents = [
    field("Name", "name", { value: bidder?.name ?? "", required: true }),
    field("Email", "email", { value: bidder?.email ?? "", inputMode: "email" }),
    field("Telephone", "phone", { value: bidder?.phone ?? "", type: "tel" }),
    make("label", { className: "field" }, "Address", address),
    field("Limit for one bid", "limit", { value: limit, inputMode: "decimal", placeholder: "None" }),
    bidder
      ? choices(button("Invoice now", () => ask(bidder.name, [explained], { label: "Invoice now", work: bill })))
      : field("Paddle", "paddle", { inputMode: "numeric", placeholder: "The next free one" }),
  ];
  const work = async (/** @type {Record<string, string>} */ typed) => {
    const details = {
      id,
      name: typed.name,
      email: typed.email || null,
      phone: typed.phone || null,
      address: typed.address || null,
      bid_limit: typed.limit ? readAmount(currency, typed.limit) : null,
      paddle: typed.paddle ? readPaddle(typed.paddle) : undefined,
    };
    const [{ paddle }] = await api.post(`${path}/bidders`, [details]);
    await refresh();
    tell(`${typed.name} has paddle ${paddle}.`);
  };
  ask(bidder ? `Paddle ${bidder.paddle}` : "A new bidder", contents, { label: bidder ? "Save" : "Register", work });
}

/** @param {Office} office @param {Bidder} bidder */
async function showLink({ api, path, sale }, { id, name, paddle }) {
  const [{ token }] = await api.post(`${path}/bidders`, [{ id }]);
  ask(name, [linkRow(`Whoever opens this bids as paddle ${paddle}`, signInLink("bid", sale.id, token), "bidder-link")]);
}

/** @param {Office} office @param {() => Promise<void>} refresh */
function takeBidders(office, refresh) {
  new SheetImport(office, {
    name: "bidders",
    id: "import-bidders",
    route: "bidders",
    preview: ({ bidders }, place) => {
      /** @type {Ledger<{id: string, paddle: number, change: string}>} */
      const ledger = new Ledger(place, {
        noun: "change",
        headings: ["Id", "Paddle", "Change"],
        cells: ({ id, paddle, change }) => [id, String(paddle), inWords(change)],
        words: (row) => Object.values(row),
      });
      ledger.show(bidders);
      return `${counted(bidders.length, "bidder")} to add or amend.`;
    },
    imported: async ({ bidders }) => {
      await refresh();
      tell(`Imported ${counted(bidders.length, "bidder")}.`);
    },
  });
}

/** @param {Office} office */
function takeWrittenBids(office) {
  /** @param {WrittenBid[]} bids @param {HTMLElement} place */
  const list = (bids, place) => {
    /** @type {Ledger<WrittenBid>} */
    const ledger = new Ledger(place, {
      noun: "bid",
      headings: ["Lot", "Paddle", ">Maximum"],
      cells: ({ lot, paddle, amount, result = "" }) => [
        `Lot ${lot}`,
        String(paddle),
        twoLines(office.currency.format(amount), inWords(result)),
      ],
      words: ({ lot, paddle, result = "" }) => [`lot ${lot}`, paddle, inWords(result)],
    });
    ledger.show(bids);
    return place;
  };
  new SheetImport(office, {
    name: "absentee",
    id: "import-absentee",
    route: "absentee-bids",
    preview: ({ bids }, place) => {
      list(bids, place);
      return `${counted(bids.length, "bid")} to enter.`;
    },
    imported: async ({ bids }) => ask("How the absentee bids stand", [list(bids, make("div"))]),
  });
}

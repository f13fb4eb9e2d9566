// What the house tells everyone: its notices.

import { make } from "./dom.js";

/**
 * @typedef {object} House
 * @property {string} name
 * @property {string | null} logo_url
 * @property {string} conditions
 * @property {number} conditions_version
 * @property {string} privacy_notice
 * @property {string} viewing
 * @property {string} collection
 * @property {string} tax_name
 * @property {string} video_service
 * @property {boolean} sends_mail
 */

const HEADINGS = {
  viewing: phrase("notice-viewing"),
  collection: phrase("notice-collection"),
  conditions: phrase("conditions-of-sale"),
  privacy_notice: phrase("notice-privacy"),
};

/** @typedef {keyof typeof HEADINGS} NoticeName */

/** Those that the house has set. @param {Partial<Record<NoticeName, string | null>>} house @param {NoticeName[]} [names] */
export function noticesOf(house, names = ["viewing", "collection", "conditions", "privacy_notice"]) {
  return names.map((name) => ({ heading: HEADINGS[name], text: house[name] ?? "" })).filter(({ text }) => text);
}

/** Each folded away. @param {House} house @param {NoticeName[]} [names] */
export function notices(house, names) {
  return noticesOf(house, names).map(({ heading, text }) =>
    make("details", {}, make("summary", {}, heading), make("p", { className: "prose" }, text)),
  );
}

// A lot's photographs, each in the size that its place on the screen needs. `web/templates/picture.html` draws the same.

import { make } from "./dom.js";

/** In pixels, along the longer side. */
const SIDES = [160, 480, 800, 1200, 1600];
/** More than are fetched ahead, since a lot that is called stops being next a moment before it is shown. */
const MOST_READY = 6;

/** How wide each place is. A phone gets two pixels for each of the page's, since the eye sees no more. */
export const WIDTHS = {
  lot: "(min-width: 60rem) 50vw, (-webkit-min-device-pixel-ratio: 2.5) 60vw, 90vw",
  room: "55vw",
  card: "(min-width: 40rem) 15rem, (-webkit-min-device-pixel-ratio: 2.5) 30vw, 45vw",
  row: "6rem",
  stamp: "3rem",
};

/** The pages load nothing from another host, so only uploaded photographs count, and without any size that was typed.
 * @param {{images?: string[]}} lot */
export function photographsOf({ images = [] }) {
  return images.flatMap((address) => address.match(/^\/v1\/photographs\/\w+\/\w+/) ?? []);
}

/** It begins to load at once, whether or not it is on the page.
 * @param {string} address @param {string} width One of `WIDTHS` @param {"high" | "low"} priority */
export function picture(address, width, priority = "low") {
  /** @param {string} extension */
  const choices = (extension) => SIDES.map((side) => `${address}/${side}.${extension} ${side}w`).join(", ");
  const image = make("img", { alt: "", decoding: "async" });
  image.setAttribute("fetchpriority", priority);
  const whole = make(
    "picture",
    {},
    make("source", { type: "image/webp", sizes: width, srcset: choices("webp") }),
    image,
  );
  // Safari fetches an image's own address at once, unless the image is in its picture already.
  Object.assign(image, { sizes: width, srcset: choices("jpg") });
  whole.dataset.address = address;
  return whole;
}

/** Every pixel that was stored. @param {string} address @param {string} alt */
export function fullPicture(address, alt) {
  return make("img", { src: `${address}/2400.jpg`, alt, decoding: "async" });
}

/** A place for one large picture, which has the next ones ready. */
export class Mount {
  #element;
  #width;
  /** Empty until its moment comes. @type {Map<string, HTMLPictureElement | undefined>} */
  #ready = new Map();

  /** @param {HTMLElement} element @param {string} width One of `WIDTHS` */
  constructor(element, width) {
    this.#element = element;
    this.#width = width;
  }

  /** A new element each time, or the last lot's picture would stay under the new title while this one loads.
   * @param {string | undefined} address @param {string} alt */
  show(address, alt) {
    if (!address) return this.#element.replaceChildren();
    if (this.#element.firstElementChild?.getAttribute("data-address") !== address) {
      const ready = this.#ready.get(address);
      const hasFailed = ready?.querySelector("img")?.complete && !ready.querySelector("img")?.naturalWidth;
      this.#element.replaceChildren(ready && !hasFailed ? ready : picture(address, this.#width, "high"));
    }
    const image = this.#element.querySelector("img");
    if (image && image.alt !== alt) image.alt = alt;
  }

  /** Fetches these ahead, and no others. Thousands may do so, and so each picks a moment of its own.
   * @param {{address: string, withinMs: number}[]} wanted */
  prepare(wanted) {
    for (const [address, ready] of this.#ready) {
      const isWanted = wanted.some((it) => it.address === address);
      if (!isWanted && (!ready || this.#ready.size > MOST_READY)) this.#ready.delete(address);
    }
    for (const { address, withinMs } of wanted) {
      if (this.#ready.has(address)) continue;
      this.#ready.set(address, undefined);
      setTimeout(() => {
        if (this.#ready.has(address))
          this.#ready.set(address, this.#ready.get(address) ?? picture(address, this.#width));
      }, Math.random() * withinMs);
    }
  }
}

/** How long the pictures of the next lot, and of those after it, may be put off. A brisk sale calls a lot every 15 s. */
export const AHEAD_MS = [4000, 12_000, 20_000];

/** What `Mount.prepare` takes. @param {({images?: string[]} | undefined)[]} lots The next ones to be called, in order */
export function firstPhotographs(lots) {
  return lots.flatMap((lot, place) =>
    photographsOf(lot ?? {})
      .slice(0, 1)
      .map((address) => ({ address, withinMs: AHEAD_MS[place] })),
  );
}

// The photographs that go with an enquiry. Each is shrunk here, since a phone's own are too large to send.

import { make, show } from "./dom.js";

const MOST_PHOTOGRAPHS = 4;
const LONGEST_SIDE = 1600;
/** So that four fit in the 8 MB that the house takes. */
const MOST_ENCODED_BYTES = 1_900_000;

export class PhotographChooser {
  /** Each as a `data:` address. @type {Map<HTMLElement, string>} */
  #chosen = new Map();
  #shrinking = Promise.resolve();
  #changed;
  #list = make("ul");
  #fault = make("p", { className: "notice", role: "alert" });
  #input = make("input", { type: "file", accept: "image/jpeg,image/png,image/webp", multiple: true });

  /** @param {() => void} changed */
  constructor(changed) {
    this.#changed = changed;
    this.#input.onchange = () => {
      const files = [...(this.#input.files ?? [])];
      this.#input.value = "";
      this.#shrinking = this.#shrinking.then(() => this.#add(files));
    };
    this.element = make(
      "fieldset",
      { className: "photographs" },
      make("legend", {}, phrase("enquiry-photographs", { most: MOST_PHOTOGRAPHS })),
      this.#list,
      make("label", {}, phrase("enquiry-add-photographs"), this.#input),
      this.#fault,
    );
  }

  /** In base64, once all that were chosen are ready. */
  async encoded() {
    await this.#shrinking;
    return [...this.#chosen.values()].map((address) => address.slice(address.indexOf(",") + 1));
  }

  /** @param {File[]} files */
  async #add(files) {
    const faults = [];
    for (const file of files) {
      const { name } = file;
      if (this.#chosen.size === MOST_PHOTOGRAPHS) {
        faults.push(phrase("enquiry-too-many", { most: MOST_PHOTOGRAPHS, name }));
        continue;
      }
      const address = await shrunk(file).catch(() => undefined);
      if (address) this.#show(name, address);
      else faults.push(phrase("enquiry-unreadable", { name }));
    }
    show(this.#fault, faults.join(" "));
  }

  /** @param {string} name @param {string} address */
  #show(name, address) {
    const remove = make("button", { type: "button" }, "×");
    remove.setAttribute("aria-label", phrase("enquiry-remove-photograph", { name }));
    const item = make("li", {}, make("img", { src: address, alt: name }), remove);
    remove.onclick = () => {
      this.#chosen.delete(item);
      item.remove();
      show(this.#fault, "");
      this.#input.focus();
      this.#changed();
    };
    this.#chosen.set(item, address);
    this.#list.append(item);
    this.#changed();
  }
}

/** A JPEG, upright, and without the camera's notes of time and place. @param {File} file */
async function shrunk(file) {
  const image = make("img", { src: URL.createObjectURL(file) });
  try {
    await image.decode();
    const longest = Math.max(image.naturalWidth, image.naturalHeight);
    for (let scale = Math.min(1, LONGEST_SIDE / longest); ; scale *= 0.8) {
      const address = asJpeg(image, scale);
      if (address.length <= MOST_ENCODED_BYTES) return address;
    }
  } finally {
    URL.revokeObjectURL(image.src);
  }
}

/** @param {HTMLImageElement} image @param {number} scale */
function asJpeg(image, scale) {
  const width = Math.ceil(image.naturalWidth * scale);
  const height = Math.ceil(image.naturalHeight * scale);
  const canvas = make("canvas", { width, height });
  const context = canvas.getContext("2d");
  if (!context) throw new Error("There is no room for a canvas.");
  // What is transparent would turn black.
  context.fillStyle = "white";
  context.fillRect(0, 0, width, height);
  context.imageSmoothingQuality = "high";
  context.drawImage(image, 0, 0, width, height);
  return canvas.toDataURL("image/jpeg", 0.85);
}

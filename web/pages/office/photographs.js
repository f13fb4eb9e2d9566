// Sends photographs, each to the lot that its file is named for.

import { byId, explain, make } from "../shared/dom.js";
import { counted } from "../shared/staff-words.js";

/** @param {import("./sale.js").Office} office @param {() => Promise<void>} refresh */
export function takePhotographs({ api, path }, refresh) {
  const input = byId("photograph-files", HTMLInputElement);
  input.onchange = async () => {
    const files = [...(input.files ?? [])];
    input.disabled = true;
    try {
      await send(files);
    } catch (error) {
      report("No photograph was sent.", [explain(error)]);
    }
    input.disabled = false;
    input.value = "";
    await refresh();
  };

  /** @param {File[]} files */
  async function send(files) {
    const lots = new Set((await api.list(`${path}/lots`)).map(({ lot }) => lot));
    const named = files.flatMap((file) => placeOf(file, lots) ?? []);
    const strays = files.filter((file) => !placeOf(file, lots)).map((file) => `${file.name} is named for no lot.`);
    if (strays.length) return report("No photograph was sent. Name each as 27A.jpg or 27A_2.jpg.", strays);

    named.sort((a, b) => a.lot.localeCompare(b.lot) || a.place - b.place);
    /** @type {string[]} */
    const faults = [];
    let least = 1;
    for (const [index, { file, lot, place }] of named.entries()) {
      report(`Sending photograph ${index + 1} of ${named.length}…`, faults);
      // 7.jpg and 7_1.jpg must not replace each other.
      least = Math.max(place, named[index - 1]?.lot === lot ? least + 1 : 1);
      await api
        .post(`${path}/lots/${lot}/photographs?place=${least}`, file)
        .catch((error) => faults.push(`${file.name}: ${explain(error)}`));
    }
    report(`${counted(named.length - faults.length, "photograph")} added.`, faults);
  }
}

/** An empty mount if there is no picture, or it is on a host that the page may not load from. @param {string} [address] */
export function thumbnail(address) {
  if (!address?.startsWith("/")) return make("span", { className: "thumbnail" });
  return make("img", { className: "thumbnail", alt: "", src: `${address}?size=thumbnail` });
}

/** @param {File} file @param {Set<string>} lots */
function placeOf(file, lots) {
  const [, name = "", place = "1"] = /^([^_]+)(?:_(\d+))?\.\w+$/.exec(file.name.toUpperCase()) ?? [];
  // Names are often padded with zeros, so that they sort.
  const lot = [name, name.replace(/^0+/, "")].find((number) => lots.has(number));
  return lot ? { file, lot, place: Number(place) } : undefined;
}

/** @param {string} summary @param {string[]} faults */
function report(summary, faults) {
  const list = make("ul", { className: "faults" }, ...faults.map((fault) => make("li", {}, fault)));
  byId("photograph-report").replaceChildren(make("p", {}, summary), list);
}

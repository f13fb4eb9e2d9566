// The form with which anyone asks the house for a condition report or a valuation.

import { Api, freshId } from "../client.js";
import { explain, make, show } from "./dom.js";
import { PhotographChooser } from "./enquiry-photographs.js";
import { notices } from "./notices.js";
import { capitalised } from "./staff-words.js";

/** @typedef {{kind: "valuation"} | {kind: "condition_report", sale: string, lot: string}} Subject */

const LONGEST_MESSAGE = 4000;

/** Those that have not been sent, so that closing one loses nothing. @type {Map<string, HTMLDialogElement>} */
const unsent = new Map();

/** @param {Subject} subject @param {string} introduction */
export function askTheHouse(subject, introduction) {
  const key = JSON.stringify(subject);
  const dialog = unsent.get(key) ?? enquiryDialog(subject, introduction, () => unsent.delete(key));
  unsent.set(key, dialog);
  document.body.append(dialog);
  dialog.showModal();
}

/** @param {Subject} subject @param {string} introduction @param {() => void} sent */
function enquiryDialog(subject, introduction, sent) {
  const { kind } = subject;
  const api = new Api();
  const heading = make("h2", { id: "enquiry-heading" }, phrase("enquiry-ask", { kind }));
  const name = make("input", { name: "name", autocomplete: "name", maxLength: 300, required: true });
  const email = make("input", { name: "email", type: "email", autocomplete: "email", required: true });
  const phone = make("input", { name: "phone", type: "tel", autocomplete: "tel" });
  const message = make("textarea", { name: "message", rows: 4, maxLength: LONGEST_MESSAGE });
  message.required = kind === "valuation";
  const privacy = make("div");
  const fault = make("p", { className: "notice", role: "alert" });
  const send = make("button", { id: "send-enquiry", className: "primary" }, phrase("enquiry-send"));
  const close = make("button", { type: "button", onclick: () => dialog.close() }, phrase("close"));

  // Sending again after a lost answer makes no second enquiry, unless something has been changed.
  let id = freshId();
  const renewId = () => {
    id = freshId();
  };
  const photographs = new PhotographChooser(renewId);
  const form = make(
    "form",
    { className: "steps", oninput: renewId },
    make("p", { className: "quiet" }, introduction),
    labelled(phrase("enquiry-message", { kind }), message),
    photographs.element,
    labelled(phrase("field-name"), name),
    make(
      "div",
      { className: "pair" },
      labelled(phrase("field-email"), email),
      labelled(phrase("field-optional-telephone"), phone),
    ),
    privacy,
    fault,
    make("div", { className: "buttons" }, send, close),
  );
  const dialog = make("dialog", { id: "enquiry", onclose: () => dialog.open || dialog.remove() }, heading, form);
  dialog.setAttribute("aria-labelledby", heading.id);

  form.onsubmit = async (event) => {
    event.preventDefault();
    send.disabled = true;
    show(send, phrase("enquiry-sending"));
    show(fault, "");
    const sender = { name: name.value.trim(), email: email.value.trim(), phone: phone.value.trim() || undefined };
    try {
      const attached = await photographs.encoded();
      await api.post("/enquiries", { id, ...subject, ...sender, message: message.value.trim(), photographs: attached });
      sent();
      form.replaceWith(make("p", { role: "status" }, phrase("enquiry-sent", { email: sender.email })), close);
      close.focus();
    } catch (error) {
      show(fault, capitalised(explain(error)));
      show(send, phrase("enquiry-send"));
      send.disabled = false;
    }
  };

  // The form works without either answer.
  api.get("/house").then((house) => privacy.append(...notices(house, ["privacy_notice"])), ignore);
  api.get("/me?limit=1").then((me) => {
    for (const field of [name, email, phone]) {
      if (field !== document.activeElement) field.value ||= me[field.name] ?? "";
    }
  }, ignore);
  return dialog;
}

/** @param {string} label @param {HTMLElement} control */
function labelled(label, control) {
  return make("label", { className: "field" }, label, control);
}

function ignore() {}

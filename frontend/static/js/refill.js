// Puts back what was typed into a form whose job failed, or that was refused. See corpus/web/refills.py.
import { element, pageData } from "./dom.js";

const sent = pageData("refill");
const names = [...Object.keys(sent.values), ...Object.keys(sent.files)];

/** Several forms of a page may post to one address; hidden values then tell them apart. */
function likeness(form) {
  const senders = [form, ...form.querySelectorAll("[formaction]")];
  const targets = senders.map((each) => each.getAttribute("formaction") ?? each.getAttribute("action") ?? "");
  if (!targets.some((target) => new URL(target, location.href).pathname === sent.action)) return 0;
  const same = [...form.elements].filter((field) =>
    field.type === "hidden" ? sent.values[field.name]?.includes(field.value) : names.includes(field.name)
  );
  return same.length;
}

function refill(field) {
  const values = sent.values[field.name] ?? [];
  const before = [field.value, field.checked].join();
  if (["checkbox", "radio"].includes(field.type)) field.checked = values.includes(field.value);
  else if (field.options) { for (const option of field.options) option.selected = values.includes(option.value); }
  else if (values.length) field.value = values[0];
  if ([field.value, field.checked].join() !== before) field.closest("details")?.setAttribute("open", "");
}

function offerKept(input, files) {
  const keep = element("input", { type: "checkbox", name: "keep_files", value: input.name, checked: true });
  const offer = element("label", { class: "kept" }, keep, ` Use ${files.join(", ")} again`);
  (input.closest("label") ?? input).after(offer);
  input.dataset.kept = "true";
  input.required = false;
  input.addEventListener("change", () => (keep.checked = !input.files.length));
}

const form = [...document.forms].filter(likeness).sort((one, other) => likeness(other) - likeness(one))[0];
if (form) {
  for (const field of /** @type {any[]} */ ([...form.elements])) {
    if (field.type === "file" && sent.files[field.name]) offerKept(field, sent.files[field.name]);
    if (field.name && !["file", "hidden", "submit", "button", "password"].includes(field.type)) refill(field);
  }
  form.dispatchEvent(new Event("change"));
  form.closest("details")?.setAttribute("open", "");
  if (sent.job) {
    form.append(element("input", { type: "hidden", name: "refill", value: sent.job }));
    const cause = sent.error && element("p", { class: "notice error", role: "alert" }, sent.error);
    if (cause) form.prepend(cause);
    // The cause may name one of the folded fields.
    for (const details of form.querySelectorAll("details")) details.open = true;
    form.scrollIntoView({ block: "nearest" });
  }
}

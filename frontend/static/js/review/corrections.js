// What the pages share on which experts correct a message that the project has.
import { byId, element } from "../dom.js";
import { sameSpan } from "./editor.js";

export const MOST_SKIPPED = 1000;

export const whole = (number) => (number === null ? "–" : Math.round(number).toLocaleString("en"));

export const stat = (number, words) => element("div", { class: "stat" }, element("b", {}, whole(number)), words);

/** Say what the expert did last, and offer to undo it. */
export function lastLook(last) {
  byId("undo").disabled = !last;
  byId("last").textContent = last ? `Last, in ${last.id}: you ${last.summary}.` : "";
}

export const spansOf = (message) => message.mentions.map(({ start, end }) => [start, end]);

export const callUrl = (setup, message, call) => `${setup.edits}/messages/${message.number}/${call}`;

/** What saving these spans would do, for `Editor`. It also warns of experts' work that would be lost. */
export function planCorrection(setup, message, spans) {
  const before = spansOf(message);
  const added = spans.some((span) => !before.some((each) => sameSpan(each, span)));
  const changed = added || spans.length !== before.length;
  byId("restart").hidden = !(changed && message.experts_at_work);
  if (!changed && message.policy) return { label: "Confirm" };
  // A complete message stays complete, so its new names need places like its others.
  if (added && message.status === "complete" && message.mentions.some((each) => each.place)) {
    return { label: "Choose places", toMap: true };
  }
  if (!spans.length) return { label: "Save: no place names" };
  const staysComplete = !setup.experts || (message.status === "complete" && before.length);
  return { label: staysComplete ? "Save these names" : "Save, for the experts to geocode" };
}

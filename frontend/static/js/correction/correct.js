// Accept or correct: a model's suggestion for an untagged message, settled with one key.
import { api } from "../api.js";
import { byId, pageData } from "../dom.js";
import { count } from "../geocoding/wording.js";
import { lastLook, MOST_SKIPPED, stat } from "../review/corrections.js";
import { Editor } from "../review/editor.js";
import { Places } from "./places.js";

const setup = pageData("setup");
const skipped = [];
let last = null;

const url = (call) => `${setup.calls}${call}?${new URLSearchParams({ layer: setup.layer })}`;
const candidates = (message) => url(`messages/${message.number}/candidates`);
const places = new Places({ candidates, changed: () => editor.message && editor.replan() });

function drawEmpty(title, text) {
  byId("empty-title").textContent = title;
  byId("empty-text").textContent = text;
  byId("skipped").hidden = !skipped.length;
}

function drawFigures({ accepted, corrected, left, unpredicted }) {
  byId("figures").hidden = byId("onward").hidden = false;
  byId("figures").replaceChildren(
    stat(left, "left to settle"),
    stat(accepted, "accepted with the suggested names"),
    stat(corrected, "with the names corrected"),
  );
  const notes = [
    left && `${count(left, "message")} left: skipped, or with workers or other experts now.`,
    unpredicted && `This layer has no suggestion for ${count(unpredicted, "other untagged message")}.`,
    accepted + corrected && "Only an audit can tell you how good the corpus is.",
  ];
  drawEmpty("Nothing is left for you", notes.filter(Boolean).join(" "));
}

function show(message) {
  byId("empty").hidden = Boolean(message);
  places.forget();
  editor.show(message, message?.spans);
  if (!message) return;
  Object.assign(byId("message-id"), { textContent: message.id, href: `${setup.pages}${message.number}/` });
  if (byId("naming").getBoundingClientRect().top < 0) byId("naming").scrollIntoView();
}

function take(task) {
  last = task.last;
  lastLook(last);
  drawFigures(task.figures);
  show(task.message);
}

async function advance() {
  try {
    take(await api(url("next"), { skipped: skipped.slice(-MOST_SKIPPED) }));
  } catch (error) {
    // The message on screen has been dealt with, and must not be answered again.
    show(null);
    drawEmpty("The next message did not arrive", "Your answers are saved. Reload the page to go on.");
    throw error;
  }
}

function plan(message, spans) {
  const isSuggested = JSON.stringify(spans) === JSON.stringify(message.spans);
  const verb = isSuggested ? "Accept" : "Save";
  byId("none").disabled = !spans.length;
  if (setup.placing) places.follow(message, spans);
  if (!spans.length) return { label: `${verb}: no place names` };
  if (!setup.placing) return { label: `${verb} these names` };
  if (places.isLoading) return { label: "Looking for places…", waits: true };
  return places.needsMap ? { label: "Choose places", toMap: true } : { label: `${verb} names and places` };
}

async function save(message, { spans = [], choices = null }) {
  const fromList = !choices && setup.placing && spans.length;
  const chosen = fromList ? places.seen() : choices;
  if (fromList && !chosen) return;
  const mentions = chosen ? { choices: chosen } : { spans };
  try {
    await api(url(`messages/${message.number}/answer`), { ...mentions, state: message.state });
  } catch (error) {
    if ([404, 409].includes(error.status)) await advance();
    throw error;
  }
  await advance();
}

const actions = {
  undo: () => last && editor.act(async () => take(await api(url(`${last.edit}/undo`), {}))),
  pass: () =>
    editor.message && editor.act(() => {
      skipped.push(editor.message.number);
      return advance();
    }),
  none: () => editor.message && editor.mark([]),
  "to-map": () => editor.message && setup.map && editor.toMap(),
};
const keys = { u: actions.undo, k: actions.pass, 0: actions.none, m: actions["to-map"] };
const editor = new Editor({ setup, candidates, plan, save, keys });
for (const [id, action] of Object.entries(actions)) byId(id)?.addEventListener("click", action);
byId("choices-of-mode")?.addEventListener("change", (event) => event.currentTarget.submit());
editor.act(advance);

// The review queue: the most doubted message, the reasons for the doubt, and what looking yields.
import { api } from "../api.js";
import { byId, element, pageData } from "../dom.js";
import { flagName } from "../geocoding/wording.js";
import { voteBars } from "./case.js";
import { callUrl, lastLook, MOST_SKIPPED, planCorrection, spansOf, stat, whole } from "./corrections.js";
import { Editor, sameSpan } from "./editor.js";

const POLL_MS = 1000;
const DECIDED = {
  majority: "Accepted by the majority",
  adaptive: "Accepted by the adaptive policy",
  adjudicated: "Settled as a dispute",
  assisted: "Settled from a model’s suggestion",
  imported: "Imported",
};
const setup = pageData("setup");
const skipped = [];
let last = null, poll;

function drawFigures(figures) {
  byId("figures").hidden = !figures;
  if (!figures) return;
  const { recent_looks, looks, errors, checks } = figures;
  byId("figures").replaceChildren(
    stat(
      figures.errors_per_hundred,
      `errors found per hundred looks${recent_looks ? `, in the last ${recent_looks}` : ""}`,
    ),
    stat(figures.expected_per_hundred, "expected per hundred in the looks to come"),
    stat(figures.expected_remaining, `of ${whole(figures.accepted)} accepted messages expected to be still wrong`),
    stat(looks, `reviewed so far, of which ${whole(errors)} corrected`),
  );
  byId("basis").textContent = checks
    ? `What is expected has been recalibrated on ${whole(checks)} of this project’s checks. Only an audit measures it.`
    : "What is expected rests on other corpora until you have reviewed some messages. Only an audit measures it.";
}

/** The reason's remedy: the map for a place, or else marking or unmarking its words. */
function remedy({ start, end, about_place }) {
  if (about_place) return { label: "Open the map", apply: () => editor.toMap() };
  const marked = editor.spans.some((span) => sameSpan(span, [start, end]));
  return end ? { label: marked ? "Unmark it" : "Mark it", apply: () => editor.toggle([start, end]) } : null;
}

function drawReasons(message) {
  byId("reasons").replaceChildren(...message.reasons.map((reason, index) => {
    const { label, apply } = remedy(reason) ?? {};
    return element(
      "li",
      {},
      element("span", {}, reason.text),
      label && element("button", { class: "small", onclick: apply }, label, element("kbd", {}, `${index + 1}`)),
    );
  }));
}

/** Underline the doubted words, without touching the elements that the tagger draws. */
function underline({ text, reasons }) {
  const letters = Array.from(text), root = byId("names").querySelector(".tagger-text");
  const position = (offset) => {
    let left = letters.slice(0, offset).join("").length;
    const nodes = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (nodes.nextNode() && left > nodes.currentNode.nodeValue.length) left -= nodes.currentNode.nodeValue.length;
    return { node: nodes.currentNode, at: left };
  };
  const ranges = reasons.filter(({ end }) => end).map(({ start, end }) => {
    const [from, to] = [start, end].map(position);
    return new StaticRange({
      startContainer: from.node,
      startOffset: from.at,
      endContainer: to.node,
      endOffset: to.at,
    });
  });
  CSS.highlights?.set("doubted", new Highlight(...ranges));
}

function show(message) {
  byId("empty").hidden = Boolean(message);
  byId("voting").hidden = !message?.answers;
  editor.show(message, message ? spansOf(message) : []);
  if (!message) return;
  byId("doubt").hidden = message.doubt === null;
  byId("doubt").textContent = `Doubt ${message.doubt < 0.005 ? "under 1" : Math.round(100 * message.doubt)}%`;
  byId("decided").textContent = DECIDED[message.policy] ?? "Decided by an expert";
  Object.assign(byId("message-id"), { textContent: message.id, href: `${setup.pages}${message.number}/` });
  byId("votes").replaceChildren(...voteBars({ ...message, disputed: [] }));
  const described = message.mentions.filter((each) => each.place || each.label || each.flags.length);
  byId("places").replaceChildren(...described.flatMap(({ text, place, label, flags }) => [
    element("dt", {}, element("bdi", {}, text)),
    element("dd", {}, [place, label, ...flags.map(flagName)].filter(Boolean).join(" · ")),
  ]));
}

function drawEmpty({ assessing, problem, figures }) {
  const none = figures?.accepted ? "Every accepted message has been checked." : "No message has been accepted yet.";
  byId("empty-title").textContent = assessing ? "Assessing the messages…" : "Nothing is left to review";
  byId("empty-text").textContent = problem ||
    (assessing ? "The queue appears here in a moment." : skipped.length ? "" : none);
  byId("skipped").hidden = !skipped.length;
}

/** Show the next message or, after an undo, the one that came back. */
async function advance(restored = null) {
  clearTimeout(poll);
  let task;
  try {
    task = await api(setup.next, { skipped: skipped.slice(-MOST_SKIPPED) });
  } catch (error) {
    // The message on screen has been dealt with, and must not be confirmed again.
    show(restored);
    drawEmpty({ problem: "Reload the page to go on.", assessing: false, figures: null });
    throw error;
  }
  last = task.last;
  lastLook(last);
  drawFigures(task.figures);
  drawEmpty(task);
  show(restored ?? task.message);
  if (!editor.message && task.assessing) poll = setTimeout(() => editor.act(advance), POLL_MS);
}

const undo = () => last && editor.act(async () => advance(await api(`${setup.edits}/${last.edit}/undo`, {})));

const skip = () =>
  editor.message && editor.act(() => {
    skipped.push(editor.message.number);
    return advance();
  });

function applyRemedy(index) {
  const reason = editor.message?.reasons[index];
  if (reason) remedy(reason)?.apply();
}

const editor = new Editor({
  setup,
  candidates: (message) => callUrl(setup, message, "candidates"),
  plan(message, spans) {
    drawReasons(message);
    underline(message);
    return planCorrection(setup, message, spans);
  },
  async save(message, mentions) {
    try {
      await api(callUrl(setup, message, "correct"), { ...mentions, state: message.state, queued: true });
    } catch (error) {
      if ([404, 409].includes(error.status)) await advance();
      throw error;
    }
    await advance();
  },
  keys: {
    u: undo,
    k: skip,
    m: () => editor.message && editor.toMap(),
    ...Object.fromEntries([0, 1, 2].map((index) => [index + 1, () => applyRemedy(index)])),
  },
});
byId("undo").onclick = undo;
byId("pass").onclick = skip;
byId("to-map").onclick = () => editor.toMap();
editor.act(advance);

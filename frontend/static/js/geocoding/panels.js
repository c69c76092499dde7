// The message, its mentions and the candidate list. Each function draws one of them afresh.
import { byId, element } from "../dom.js";
import { adviceOn, chosenIds, hasPlace, isDoubtful } from "./draft.js";
import { labelOf, lacksLabel } from "./labels.js";
import { describe, details, flagName, nameOf, sourceOf, when, within } from "./wording.js";

const SKETCH_HELP = {
  pin: ["Click the place."],
  line: ["Click where the line starts.", "Click along the line, and twice at its end."],
  area: ["Click a corner of the area.", "Click each corner, and the last one twice."],
  circle: ["Click the circle's centre.", "Click its edge."],
};
const hovering = (on, value) => ({ onpointerenter: () => on(value), onpointerleave: () => on(null) });

export function drawMessage(draft, on) {
  const { created_at, author_location, keyword, language, dir } = draft.task.message;
  const parts = [];
  let reached = 0;
  for (const [index, mention] of draft.mentions.entries()) {
    const attributes = {
      class: index === draft.active && "active",
      "data-mention": index,
      onclick: () => on.activate(index),
    };
    parts.push(
      draft.slice({ start: reached, end: mention.start }),
      element("mark", { ...attributes, ...hovering(on.hoverMention, index) }, mention.text),
    );
    reached = mention.end;
  }
  byId("text").replaceChildren(...parts, draft.slice({ start: reached }));
  Object.assign(byId("text"), { lang: language ?? "", dir: dir ?? "auto" });
  const facts = [["Posted", created_at && when(created_at)], ["Author's location", author_location], [
    "Keyword",
    keyword,
  ]];
  byId("about").replaceChildren(
    ...facts.filter(([, value]) => value).map(([name, value]) =>
      element("span", {}, `${name} `, element("b", {}, element("bdi", {}, value)))
    ),
  );
}

function isChanged(mention) {
  const said = ({ place, pin, stand_ins }) => JSON.stringify([place?.id, pin, stand_ins.map((each) => each.id)]);
  return said(mention) !== said(mention.imported) || !mention.place !== !mention.imported.place;
}

/** A mention's place in words, with its label and flags. */
export function choiceSummary(mention) {
  const lacking = !mention.candidates
    ? "Looking for candidates…"
    : !mention.candidates.length && "No candidates: search, or drop a pin";
  return element(
    "span",
    { class: "place" },
    mention.undecided
      ? element("span", { class: "badge bad" }, "To decide")
      : (!hasPlace(mention) && !mention.picked && lacking) || describe(mention),
    !mention.undecided && mention.place && element("small", {}, ` ${mention.place.feature_type}`),
    mention.place && !mention.guideline && isDoubtful(mention) && element("span", { class: "badge" }, "unsure"),
    labelOf(mention) && element("span", { class: "badge info" }, labelOf(mention)),
    lacksLabel(mention) && element("span", { class: "badge bad" }, "needs a label"),
    mention.flags.map((flag) => element("span", { class: "badge warn" }, flagName(flag))),
    mention.guideline && element("span", { class: "badge info" }, "guideline"),
    mention.imported && isChanged(mention) && element("span", { class: "badge bad" }, "changed"),
  );
}

export function drawMentions(draft, on) {
  const rows = draft.mentions.map((mention, index) => {
    const attributes = {
      type: "button",
      "aria-current": index === draft.active && "true",
      "data-mention": index,
      onclick: () => on.activate(index),
    };
    return element(
      "li",
      {},
      element(
        "button",
        { ...attributes, ...hovering(on.hoverMention, index) },
        element("b", {}, element("bdi", {}, mention.text)),
        choiceSummary(mention),
      ),
    );
  });
  byId("mentions").replaceChildren(
    ...(rows.length ? rows : [
      element(
        "li",
        { class: "hint" },
        "No place names are marked. Add any under Spans, or submit to say that there are none.",
      ),
    ]),
  );
}

export function drawTools(draft, mode) {
  const { mention, namesakes } = draft;
  for (const button of document.querySelectorAll("#tools [data-action], [data-action=reject]")) {
    button.disabled = !mention;
    if (button.dataset.flag) button.ariaPressed = Boolean(mention?.flags.includes(button.dataset.flag));
    if (button.dataset.label) button.ariaPressed = Boolean(mention) && labelOf(mention) === button.dataset.label;
    if (button.dataset.mode) button.ariaPressed = mode === button.dataset.mode;
  }
  byId("none").ariaPressed = Boolean(mention && !mention.undecided && !hasPlace(mention));
  byId("repeats").hidden = namesakes.length < 2;
  byId("repeats").ariaPressed = draft.repeats;
  byId("repeat-count").textContent = namesakes.length;
  const advised = mention && adviceOn(mention);
  // Imported gold is the default, so it needs no saying until the expert has left it.
  byId("guideline").hidden = !advised || (advised === mention.imported && !isChanged(mention));
  if (advised) {
    const whose = advised === mention.imported
      ? "The imported corpus has:"
      : "The last time this name had no place in the gazetteer, the experts settled on:";
    byId("guideline-text").textContent = mention.guideline ? `Guideline: ${mention.guideline.text}` : whose;
    const parts = [describe(advised), advised.label, ...advised.flags.map(flagName)];
    byId("guideline-place").textContent = parts.filter(Boolean).join(" · ");
  }
  byId("standing-in").hidden = mode !== "stand-in";
}

export function drawSketchHelp({ kind, points, canFinish }) {
  byId("pinning").hidden = !kind;
  byId("map").classList.toggle("pinning", Boolean(kind));
  byId("sketch-step").textContent = SKETCH_HELP[kind]?.at(points.length ? -1 : 0) ?? "";
  byId("sketch-done").hidden = !canFinish;
}

export function drawCandidates(listed, mention, on) {
  const chosen = chosenIds(mention);
  const rows = listed.map((place, index) => {
    const [isChosen, id] = [chosen.has(place.id), place.id];
    const tabindex = isChosen || (!index && !listed.some((each) => chosen.has(each.id))) ? 0 : -1;
    // The badge says as much for a place that is only nearby.
    const why = place.match === "nearby" ? "" : place.reason.replace(/^same name(; |$)/, "");
    const source = sourceOf(place);
    const renamed = place.name && nameOf(place) !== place.name;
    return element(
      "li",
      { "data-place": id, ...hovering(on.hover, place) },
      element(
        "button",
        { type: "button", tabindex, "aria-pressed": String(isChosen), onclick: () => on.pick(place) },
        element("span", { class: `candidate${isChosen ? " chosen" : ""}` }, String(index + 1)),
        element(
          "span",
          {},
          element("b", {}, element("bdi", {}, nameOf(place))),
          " ",
          renamed && [element("bdi", {}, place.name), " "],
          element("small", {}, details(place)),
          Boolean(place.match) &&
            element("span", { class: "badge warn" }, place.match === "nearby" ? "nearby only" : "similar name only"),
          element(
            "span",
            { class: "within" },
            element("bdi", {}, within(place)),
            " ",
            why && element("small", {}, `(${why})`),
          ),
        ),
      ),
      source
        ? element("a", {
          href: source.url,
          target: "_blank",
          rel: "noreferrer",
          tabindex,
          "aria-label": `${place.name} in ${source.name}`,
        }, source.name)
        : Boolean(place.local_id) && element("small", { class: "source" }, "Local"),
    );
  });
  byId("candidates").replaceChildren(...rows);
}

/** Scroll a list or the text, but never the page, to something in it. */
export function reveal(row) {
  const list = row?.closest("ol, #text");
  if (!list) return;
  const [outer, inner] = [list, row].map((node) => node.getBoundingClientRect());
  list.scrollTop += Math.min(inner.top - outer.top, Math.max(inner.bottom - outer.bottom, 0));
}

export function light(attribute, value) {
  for (const node of document.querySelectorAll(`[${attribute}]`)) {
    node.classList.toggle("lit", node.getAttribute(attribute) === String(value));
  }
}

// The message, its mentions and the candidate list. Each function draws one of them afresh.
import { byId, element } from "../dom.js";
import { pointsOf } from "./draft.js";
import { describe, details, when } from "./wording.js";

const hovering = (on, value) => ({ onpointerenter: () => on(value), onpointerleave: () => on(null) });

export function drawMessage(draft, on) {
  const { created_at, author_location, keyword } = draft.task.message;
  const parts = [];
  let reached = 0;
  for (const [index, mention] of draft.mentions.entries()) {
    const attributes = { class: index === draft.active && "active", "data-mention": index, onclick: () => on.activate(index) };
    parts.push(draft.slice({ start: reached, end: mention.start }), element("mark", { ...attributes, ...hovering(on.hoverMention, index) }, mention.text));
    reached = mention.end;
  }
  byId("text").replaceChildren(...parts, draft.slice({ start: reached }));
  const facts = [["Posted", created_at && when(created_at)], ["Author's location", author_location], ["Keyword", keyword]];
  byId("about").replaceChildren(...facts.filter(([, value]) => value).map(([name, value]) => element("span", {}, `${name} `, element("b", {}, element("bdi", {}, value)))));
}

export function drawMentions(draft, on) {
  const rows = draft.mentions.map((mention, index) => {
    const lacking = !mention.candidates ? "Looking for candidates…" : !mention.candidates.length && "No candidates: search, or drop a pin";
    const attributes = { type: "button", "aria-current": index === draft.active && "true", "data-mention": index, onclick: () => on.activate(index) };
    return element("li", {}, element("button", { ...attributes, ...hovering(on.hoverMention, index) },
      element("b", {}, element("bdi", {}, mention.text)),
      element("span", { class: "place" },
        mention.undecided ? element("span", { class: "badge bad" }, "To decide") : (!pointsOf(mention).length && lacking) || describe(mention),
        !mention.undecided && mention.place && element("small", {}, ` ${mention.place.feature_type}`),
        mention.flags.map((flag) => element("span", { class: "badge warn" }, flag.replaceAll("_", " "))),
        mention.guideline && element("span", { class: "badge info" }, "guideline"),
      ),
    ));
  });
  byId("mentions").replaceChildren(...(rows.length ? rows : [element("li", { class: "hint" }, "No place names are left. Submit to say that the message has none.")]));
}

export function drawTools(draft, mode) {
  const { mention, namesakes } = draft;
  for (const button of document.querySelectorAll("#tools [data-action], [data-action=reject]")) {
    button.disabled = !mention;
    if (button.dataset.flag) button.ariaPressed = Boolean(mention?.flags.includes(button.dataset.flag));
    if (button.dataset.mode) button.ariaPressed = mode === button.dataset.mode;
  }
  byId("none").ariaPressed = Boolean(mention && !pointsOf(mention).length);
  byId("repeats").hidden = namesakes.length < 2;
  byId("repeats").ariaPressed = draft.repeats;
  byId("repeat-count").textContent = namesakes.length;
  byId("guideline").hidden = !mention?.guideline;
  if (mention?.guideline) {
    byId("guideline-text").textContent = mention.guideline.text;
    byId("guideline-place").textContent = describe(mention.guideline.choice);
  }
  byId("pinning").hidden = mode !== "pin";
  byId("standing-in").hidden = mode !== "stand-in";
  byId("map").classList.toggle("pinning", mode === "pin");
  if (byId("wording")) byId("wording").value = mention?.wording ?? "";
}

export function drawCandidates(listed, mention, on) {
  const chosen = new Set(mention && !mention.undecided ? pointsOf(mention).map((each) => each.geonames_id) : []);
  const rows = listed.map((place, index) => {
    const [isChosen, id] = [chosen.has(place.geonames_id), place.geonames_id];
    const tabindex = isChosen || (!index && !chosen.size) ? 0 : -1;
    const within = place.hierarchy.startsWith(place.name) ? place.hierarchy.slice(place.name.length) : `, ${place.hierarchy}`;
    return element("li", { "data-place": id, ...hovering(on.hover, place) },
      element("button", { type: "button", tabindex, "aria-pressed": String(isChosen), title: place.reason || null, onclick: () => on.pick(place) },
        element("span", { class: `candidate${isChosen ? " chosen" : ""}` }, String(index + 1)),
        element("span", {}, element("b", {}, place.name), within, element("small", {}, details(place))),
      ),
      element("a", { href: `https://www.geonames.org/${id}`, target: "_blank", rel: "noreferrer", tabindex, "aria-label": `${place.name} in GeoNames` }, "GeoNames"),
    );
  });
  byId("candidates").replaceChildren(...rows);
}

/** Scroll a list, but never the page, to one of its rows. */
export function reveal(row) {
  const list = row?.closest("ol");
  if (!list) return;
  const [outer, inner] = [list, row].map((node) => node.getBoundingClientRect());
  list.scrollTop += Math.min(inner.top - outer.top, Math.max(inner.bottom - outer.bottom, 0));
}

export function light(attribute, value) {
  for (const node of document.querySelectorAll(`[${attribute}]`)) node.classList.toggle("lit", node.getAttribute(attribute) === String(value));
}

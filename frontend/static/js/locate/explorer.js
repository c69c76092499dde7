// The explorer. Each view asks the API, then gives its status line, map layers and list of results.
import { api } from "../api.js";
import { byId, element, formValues } from "../dom.js";
import { beside, createMap, fitPlaces, viewBox } from "../map/base.js";
import { AREA_STYLE, boxOf, drawBoxes } from "./drawing.js";
import { grid, surface } from "./layers.js";

const { api: root, bandwidth } = byId("explorer").dataset;
const AMBER = [230, 150, 0];
const MAGENTA = [200, 30, 160];
const KINDS = {
  term: "used near here",
  region: "favours the region",
  gazetteer: "place name",
  language: "its language",
  profile: "profile location",
  cluster: "history",
  "other texts": "other texts",
  neighbours: "other posts",
};

const map = createMap(byId("map"), { label: "Estimated locations" });
const drawn = L.layerGroup().addTo(map);
const fields = (id) => formValues(byId(id));
const percent = (share) => `${Math.round(100 * share)}%`;
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const here = (place) => beside(place, map.getCenter().lng);
const dot = (place, radius, colour) =>
  L.circleMarker(here(place), { radius, color: colour, weight: 1.5, fillOpacity: 0.35 });
let area, offset = 0, pending, timer;

function bar(share) {
  const filled = element("span");
  filled.style.width = percent(share);
  return element("span", { class: "bar", role: "img", "aria-label": percent(share) }, filled);
}

function guessRow(guess, number, radius) {
  const reasons = guess.reasons.flatMap(({ kind, text, weight }) => [
    element("span", { class: "post" }, text),
    element("span", { class: "hint" }, KINDS[kind]),
    bar(weight),
  ]);
  const show = () => map.setView(here(guess), 9);
  return element(
    "div",
    { class: "result" },
    element(
      "div",
      { class: "row" },
      element("button", { class: "peak", "aria-label": `Show guess ${number}`, onclick: show }, `${number}`),
      element("span", { class: "grow" }, element("b", {}, percent(guess.confidence)), ` within ${radius} km`),
      element("span", { class: "hint" }, `${guess.lat.toFixed(2)}, ${guess.lon.toFixed(2)}`),
    ),
    guess.near && element("p", { class: "hint" }, `Near ${guess.near}`),
    element("div", { class: "reasons" }, reasons),
  );
}

const VIEWS = {
  async message(options) {
    const { text, author, author_location, method, guesses, radius_km } = fields("message-view");
    if (!text.trim() && !author.trim()) return { status: "Type a message to see where it may have been written." };
    const asked = {
      messages: [{ text, author, author_location }],
      method,
      guesses: guesses || 1,
      radius_km,
      explain: true,
      surface: true,
    };
    const [reply, clusters] = await Promise.all([
      api(`${root}/estimate`, asked, options),
      author.trim() ? api(`${root}/clusters`, { author }, options) : [],
    ]);
    const { guesses: found, unfamiliar } = reply.estimates[0];
    const doubt = unfamiliar > 0.5 ? "This message is unlike those that the model learned from." : "";
    fitPlaces(map, found, { padding: [70, 70] });
    const history = !author.trim()
      ? ""
      : clusters.length
      ? `This author has ${count(clusters.length, "location cluster")}, in blue.`
      : "This author has no history.";
    return {
      status: `${found.length ? doubt : "No estimate: the model knows nothing that bears on this message."} ${history}`,
      layers: [
        surface(reply.surface, +bandwidth, MAGENTA),
        ...clusters.map((each) =>
          dot(each, 5 + 10 * Math.sqrt(each.share), "#2f6fd0").bindTooltip(count(each.messages, "message"))
        ),
        ...found.map((guess, n) =>
          L.marker(here(guess), {
            icon: L.divIcon({ className: "peak", html: `${n + 1}`, iconSize: 24 }),
            keyboard: false,
            zIndexOffset: -n,
          })
        ),
      ],
      results: found.map((guess, n) => guessRow(guess, n + 1, radius_km)),
    };
  },

  async terms(options) {
    const ask = (term) => term.trim() && api(`${root}/terms?${new URLSearchParams({ term })}`, null, options);
    const maps = await Promise.all(Object.values(fields("terms-view")).map(ask));
    const high = maps.flatMap((each) => each.surface ?? []).filter((point) => point[2] > 0.15);
    fitPlaces(map, high.map(([lat, lon]) => ({ lat, lon })), { padding: [50, 50] });
    const told = (each) => `“${each.term}”: ${count(each.uses, "use")}.`;
    return {
      status: maps.filter(Boolean).map(told).join(" "),
      layers: maps.map((each, n) => surface(each.surface ?? [], +bandwidth, [AMBER, MAGENTA][n])),
    };
  },

  async grid(options) {
    const { leaves, boxes } = await api(`${root}/grid?box=${viewBox(map)}`, null, options);
    const merged = boxes.length < leaves ? " Zoom in to see the finest." : "";
    return { status: `${count(leaves, "cell")} in view.${merged}`, layers: [grid(boxes)] };
  },

  async area(options) {
    if (!area) return {};
    const query = new URLSearchParams({
      box: boxOf(area),
      offset: String(offset),
      min_confidence: fields("area-form").min_confidence || "0",
    });
    const { count: total, next, messages } = await api(`${root}/estimates?${query}`, null, options);
    const more = element("button", { onclick: () => refresh(next) }, "Next");
    return {
      status: `${count(total, "message")} in this area${total ? ", most confident first" : ""}.`,
      layers: [
        L.rectangle(area, AREA_STYLE),
        ...messages.map((each) =>
          dot(each, 5, "#c81ea0").bindTooltip(element("span", { class: "post" }, each.text.slice(0, 80)))
        ),
      ],
      results: [
        ...messages.map((each) =>
          element(
            "div",
            { class: "result" },
            element("p", { class: "post" }, each.text),
            element("a", { class: "hint", href: each.url }, `${percent(each.confidence)} within 161 km`),
          )
        ),
        ...(next ? [more] : []),
      ],
    };
  },
};

const current = () => (Object.hasOwn(VIEWS, location.hash.slice(1)) ? location.hash.slice(1) : "message");

async function refresh(from = 0) {
  offset = from;
  pending?.abort();
  const { signal } = (pending = new AbortController());
  const slow = setTimeout(() => signal.aborted || (byId("status").textContent = "Asking the model…"), 400);
  const shown = await VIEWS[current()]({ signal }).catch((error) => ({ status: error.message }));
  clearTimeout(slow);
  if (signal.aborted) return;
  drawn.clearLayers();
  for (const layer of shown.layers ?? []) drawn.addLayer(layer);
  byId("status").textContent = shown.status?.trim() ?? "";
  byId("results").replaceChildren(...(shown.results ?? []));
}

function switchView() {
  for (const name of Object.keys(VIEWS)) {
    byId(`${name}-view`).hidden = name !== current();
    document.querySelector(`a[href="#${name}"]`).ariaCurrent = name === current() ? "true" : null;
  }
  refresh();
}

function retrieve(bounds) {
  area = bounds;
  refresh();
}

for (const id of ["message-view", "terms-view", "area-form"]) {
  byId(id).addEventListener("submit", (event) => event.preventDefault());
  byId(id).addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(refresh, 200);
  });
}
drawBoxes(map, byId("draw"), retrieve);
byId("use-view").addEventListener("click", () => retrieve(map.getBounds()));
map.on("moveend", () => current() === "grid" && refresh());
addEventListener("hashchange", switchView);
switchView();

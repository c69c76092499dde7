// The adjudication queue: what is on screen, what each key does, and the calls behind them.
import { api } from "../api.js";
import { byId, element, pageData } from "../dom.js";
import { Tagger } from "../tagger.js";
import { oneAtATime } from "./turns.js";
import { labelList, names, readingButton, voteBars } from "./case.js";

const url = byId("filters").dataset.api;
const { category, names: categories, queue, last, pages } = pageData("start");
const waiting = queue.messages;
/** What can be undone. After a reload only the id of the last one is known. */
const settled = last ? [{ id: last }] : [];
let cursor = waiting.at(-1)?.cursor ?? 0;
let choices = [], tagger = null;
const act = oneAtATime(byId("problem"));

function drawFilters() {
  const link = (code, label, count) =>
    element(
      "a",
      {
        class: "button small",
        href: code ? `?category=${code}` : "?",
        "aria-current": code === category && "true",
      },
      label,
      element("span", { class: "muted" }, count.toLocaleString()),
    );
  const used = Object.entries(queue.categories).filter(([code, count]) => count || code === category);
  byId("filters").replaceChildren(
    link("", "All", queue.total),
    ...used.map(([code, count]) => link(code, categories[code], count)),
  );
}

function drawLabels() {
  byId("labels").replaceChildren(...labelList(waiting[0], categories, drawLabels));
}

function draw() {
  const message = waiting[0], left = category ? queue.categories[category] : queue.total;
  drawFilters();
  byId("undo").disabled = !settled.length;
  byId("case").hidden = !message;
  byId("empty").hidden = Boolean(message);
  byId("empty-title").textContent = left ? "You have reached the end of the queue" : "No disputes are waiting";
  byId("skipped").hidden = !left;
  if (!message) return;
  let number = 0;
  choices = message.readings.map((reading) => ({
    ...reading,
    key: reading.spans.length ? ++number < 10 && `${number}` : "0",
  }));
  if (!choices.some(({ key }) => key === "0")) choices.push({ spans: [], count: 0, key: "0" });
  choices.sort((a, b) => Number(a.key === "0") - Number(b.key === "0"));
  byId("votes").replaceChildren(...voteBars(message));
  byId("votes-hint").textContent = `Bars show how many of ${message.answers} workers marked each word.`;
  Object.assign(byId("message-id"), { textContent: message.id, href: `${pages}${message.cursor}/` });
  byId("readings").replaceChildren(...choices.map((choice) => readingButton(message, choice, settle)));
  byId("note").value = message.note ?? "";
  drawLabels();
  edit(false);
}

function edit(open) {
  const { text, tokens } = waiting[0];
  byId("editor").hidden = !open;
  byId("readings").hidden = open;
  byId("edit").setAttribute("aria-pressed", open);
  tagger = open ? new Tagger(byId("tagger"), { text, tokens, spans: choices[0].spans }) : null;
  tagger?.focus();
}

function count(message, step) {
  queue.total += step;
  for (const code of new Set(message.labels.filter((label) => label.suggested).map((label) => label.category))) {
    queue.categories[code] += step;
  }
}

async function advance() {
  waiting.shift();
  try {
    if (!waiting.length) {
      Object.assign(queue, await api(`${url}?${new URLSearchParams({ category, after: cursor })}`));
      waiting.push(...queue.messages);
      cursor = waiting.at(-1)?.cursor ?? cursor;
    }
  } finally {
    document.querySelector(":focus")?.blur();
    draw();
  }
}

const settle = (spans) =>
  act(async () => {
    const message = waiting[0];
    const confirmed = message.labels.filter((label) => label.confirmed);
    message.note = byId("note").value;
    try {
      await api(`${url}/settle`, { id: message.id, spans, confirmed, note: message.note });
    } catch (error) {
      // Someone else got there first.
      if (error.status === 409) await advance();
      throw error;
    }
    settled.push(message);
    count(message, -1);
    byId("last").replaceChildren(
      `Settled ${message.id}: `,
      element("span", { class: "names" }, names(message.text, spans)),
    );
    await advance();
  });

const undo = () =>
  settled.length &&
  act(async () => {
    let message = settled.at(-1);
    try {
      message = { ...await api(`${url}/undo`, { id: message.id }), ...message };
    } catch (error) {
      if (error.status === 400) settled.pop();
      throw error;
    }
    settled.pop();
    waiting.unshift(message);
    count(message, 1);
    byId("last").textContent = `Undone: ${message.id} is back in the queue.`;
    draw();
  });

const actions = {
  undo,
  edit: () => edit(!tagger),
  skip: () => act(advance),
  save: () => settle(tagger.spans),
  confirm() {
    for (const label of waiting[0].labels) label.confirmed = true;
    drawLabels();
  },
};
for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const key = event.key.toLowerCase();
  const target = /** @type {HTMLElement} */ (event.target);
  if (target.matches("textarea, select")) return key === "escape" && target.blur();
  const choice = !tagger && choices.find((each) => each.key === key);
  const keys = { e: actions.edit, k: actions.skip, c: actions.confirm, n: () => byId("note").focus() };
  if (tagger) Object.assign(keys, { escape: actions.edit, enter: !target.matches("button, a") && actions.save });
  const action = key === "u" ? undo : waiting.length && (choice ? () => settle(choice.spans) : keys[key]);
  if (!action) return;
  event.preventDefault();
  action();
});

draw();

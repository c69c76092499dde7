import { api } from "../api.js";
import { byId, element, pageData } from "../dom.js";
import { Tagger } from "../tagger.js";

const { token, open } = pageData("sitting");
let task = null, cards = [], total = null, busy = false;

// Unsent work outlives a reload. Storage is refused inside some frames, and then only that is lost.
const draftKey = `geoloom-${token.slice(-8)}`;
const draft = {
  load() {
    try { return JSON.parse(localStorage.getItem(draftKey)); } catch { return null; }
  },
  save(value) {
    try { localStorage.setItem(draftKey, JSON.stringify(value)); } catch { /* see above */ }
  },
};

function tell(problem) {
  byId("problem").hidden = !problem;
  byId("problem").textContent = problem ?? "";
}

/** Call until the server answers. Every call here is safe to repeat. */
async function persist(name, body = {}) {
  for (let pause = 500; ; pause = Math.min(pause * 2, 8000)) {
    try {
      const reply = await api(`/api/tagging/${name}`, body, { token });
      tell(null);
      return reply;
    } catch (error) {
      if (error.status >= 400 && error.status < 500 && error.status !== 429) throw error;
      tell("No connection. Keep this page open: your work is kept and will be sent.");
      await new Promise((resume) => {
        window.ononline = resume;
        setTimeout(resume, pause);
      });
    }
  }
}

function answers() {
  return {
    task: task.task,
    answers: cards.map(({ id, tagger, none }) => ({ id, spans: tagger.spans, none: none.checked })),
  };
}

function card(message, number, saved) {
  const none = element("input", { type: "checkbox", checked: saved?.none });
  const body = element("div");
  const node = element("section", { class: "card stack" },
    element("div", { class: "row spread" },
      element("h2", { class: "hint" }, `Message ${number + 1} of ${task.messages.length}`),
      element("label", { class: "none" }, none, "No place names")),
    body);
  const changed = () => {
    node.classList.remove("unanswered");
    tell(null);
    draft.save(answers());
  };
  const tagger = new Tagger(body, {
    ...message,
    spans: saved?.spans ?? [],
    onchange: () => changed((none.checked = false)),
  });
  none.onchange = () => changed((tagger.spans = []));
  node.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    const onward = () => cards[number + 1]?.tagger.focus();
    if (event.key.toLowerCase() === "n") {
      none.click();
      if (none.checked) onward();
    } else if (event.key === "Enter" && event.target.tagName !== "BUTTON") {
      cards[number + 1] ? onward() : submit();
    }
  };
  return { id: message.id, node, tagger, none };
}

async function advance() {
  task = await persist("next");
  byId("finished").hidden = Boolean(task);
  byId("buttons").hidden = !task;
  const saved = draft.load();
  const restored = (id) => (saved?.task === task.task ? saved.answers.find((each) => each.id === id) : null);
  cards = task?.messages.map((message, number) => card(message, number, restored(message.id))) ?? [];
  byId("task").replaceChildren(...cards.map(({ node }) => node));
  if (!task) {
    byId("help").open = false;
    byId("progress").value = 1;
    byId("tally").textContent = "All done";
    return;
  }
  total = Math.max(total ?? task.answered + open, task.answered + cards.length);
  byId("progress").value = task.answered / total;
  byId("tally").textContent = `${task.answered} of ${total.toLocaleString("en")} done`;
}

/** Do one step with the page held still, then show the next task. */
async function step(action) {
  if (busy) return;
  busy = byId("task").inert = byId("buttons").inert = true;
  try {
    await action();
    await advance();
  } catch (error) {
    tell(error.message);
  }
  busy = byId("task").inert = byId("buttons").inert = false;
  if (!byId("help").open) begin();
}

function begin() {
  byId("help").open = false;
  scrollTo(0, 0);
  cards[0]?.tagger.focus();
}

async function send(work) {
  draft.save({ ...work, submitted: true });
  try {
    await persist("answer", work);
  } finally {
    draft.save(null);
  }
}

function submit() {
  const unanswered = cards.filter(({ tagger, none }) => !tagger.spans.length && !none.checked);
  if (unanswered.length) {
    unanswered.forEach(({ node }) => node.classList.add("unanswered"));
    unanswered[0].tagger.focus();
    unanswered[0].node.scrollIntoView({ block: "center" });
    return tell("In each message, mark a place or tick “No place names”.");
  }
  byId("help").open = false;
  step(() => send(answers()));
}

byId("submit").onclick = submit;
byId("skip").onclick = () => step(() => persist("skip", { task: task.task }));
byId("begin").onclick = begin;
const unsent = draft.load();
step(() => unsent?.submitted && send(unsent).catch(() => {}));

// Editing a message in two steps: its names on the page, then if need be their places on the map.
// The page has #naming, #names, #save, #save-label and #problem, and includes "review/placing.html".
import { api } from "../api.js";
import { byId } from "../dom.js";
import { openBench } from "../geocoding/bench.js";
import { Draft } from "../geocoding/draft.js";
import { Tagger } from "../tagger.js";
import { oneAtATime } from "./turns.js";

export const sameSpan = (one, other) => one[0] === other[0] && one[1] === other[1];

export class Editor {
  /** What is on screen, or null. */
  message = null;
  /** Runs a change to the page, such as a save or an undo. */
  act = oneAtATime(byId("problem"));
  #page;
  #bench;
  #tagger;

  /**
   * `page` has `setup`, candidates(message), which gives a URL, and save(message, mentions).
   * Its plan(message, spans) gives the `label` of the main button, `toMap` if places are needed,
   * and `waits` while there is nothing to save yet.
   * `keys` are the page's own actions, by key.
   */
  constructor(page) {
    this.#page = page;
    this.#bench = openBench({
      setup: page.setup,
      follows: true,
      candidates: () => page.candidates(this.message),
      submit: (draft) => this.act(() => page.save(this.message, { choices: draft.answer().choices })),
      undo: () => this.#toNames(),
    });
    byId("save").onclick = (event) => event.detail < 2 && this.#finish();
    byId("back").onclick = () => this.#toNames();
    document.addEventListener("keydown", (event) => this.#press(event));
  }

  /** A message has `text` and `tokens`. Null hides the editor. */
  show(message, spans = []) {
    this.message = message;
    byId("naming").hidden = !message;
    this.#tagger = message && new Tagger(byId("names"), { ...message, spans, onchange: () => this.replan() });
    this.#toNames();
    if (message) this.replan();
  }

  get spans() {
    return this.#tagger.spans;
  }

  /** Unmark the span, or mark it in place of whatever it touches. */
  toggle(span) {
    const apart = this.spans.filter(([start, end]) => end <= span[0] || span[1] <= start);
    this.mark(this.spans.some((each) => sameSpan(each, span)) ? apart : [...apart, span]);
  }

  mark(spans) {
    this.#tagger.spans = spans;
    this.#rest();
    this.replan();
  }

  toMap() {
    return this.act(async () => {
      const spans = this.spans.map(([start, end]) => ({ start, end }));
      const task = await api(this.#page.candidates(this.message), { spans });
      byId("placing").hidden = false;
      this.#bench.show(new Draft(task));
    });
  }

  #toNames() {
    byId("placing").hidden = true;
    this.#bench.show(null);
    this.#rest();
  }

  /** Not on a word, whose ring would seem to point at it. An arrow key then moves to the words. */
  #rest() {
    byId("naming").tabIndex = -1;
    byId("naming").focus({ preventScroll: true });
  }

  replan() {
    const plan = this.#page.plan(this.message, this.spans);
    byId("save-label").textContent = plan.label;
    return plan;
  }

  #finish() {
    const { toMap, waits } = this.replan();
    if (waits) return;
    if (toMap) return this.toMap();
    return this.act(() => this.#page.save(this.message, { spans: this.spans }));
  }

  #press(event) {
    const { target } = event;
    if (target.matches("select")) return;
    if (this.#bench.draft || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    // By position, so that every keyboard layout has the letters.
    const key = /^[!-~]$/.test(event.key) ? event.key : event.code.match(/^(?:Key|Digit)(.)$/)?.[1] ?? event.key;
    const finish = this.message && !target.matches("button, a, summary") && (() => this.#finish());
    const toWords = target === byId("naming") && (() => this.#tagger.focus());
    const keys = { ...this.#page.keys, arrowleft: toWords, arrowright: toWords };
    const action = key === "Enter" ? finish : !target.matches("input") && keys[key.toLowerCase()];
    if (!action || event.isComposing) return;
    event.preventDefault();
    if (!event.repeat) action();
  }
}

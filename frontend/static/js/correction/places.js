// The places that one key would accept, listed under the message so that none is accepted unseen.
import { api } from "../api.js";
import { byId, element } from "../dom.js";
import { Draft } from "../geocoding/draft.js";
import { lacksLabel } from "../geocoding/labels.js";
import { choiceSummary } from "../geocoding/panels.js";
import { READING_MS } from "../review/turns.js";

const keyOf = (message, spans) => JSON.stringify([message.number, spans]);

export class Places {
  #page;
  #key = null;
  #draft = null;
  #failed = false;
  #drawnAt = 0;

  /** `page` has candidates(message), which gives a URL, and changed(), for when places arrive. */
  constructor(page) {
    this.#page = page;
  }

  /** Show the places of these spans, fetching them unless they are the suggested ones. */
  follow(message, spans) {
    const key = keyOf(message, spans);
    if (key === this.#key) return;
    const isSuggested = message.placing && key === keyOf(message, message.spans);
    this.#key = key;
    this.#failed = false;
    this.#draw(isSuggested ? new Draft(message.placing) : null);
    if (spans.length && !isSuggested) this.#fetch(message, spans, key);
  }

  forget() {
    this.#key = null;
  }

  get isLoading() {
    return !this.#draft && !this.#failed;
  }

  /** Whether some name has no default that is safe to accept, so that the map must open. */
  get needsMap() {
    const isOpen = (each) => each.undecided || !(each.place || each.picked) || lacksLabel(each);
    return this.#failed || this.#draft.mentions.some(isOpen);
  }

  /** The choices on screen. Null if they have only just appeared, or if some had to be scrolled to. */
  seen() {
    if (performance.now() < this.#drawnAt + READING_MS) return null;
    const fold = Math.min(byId("save").getBoundingClientRect().top, innerHeight);
    const hiddenBelow = byId("places").getBoundingClientRect().bottom - fold;
    if (hiddenBelow <= 0) return this.#draft.answer().choices;
    // By less than a screen at a time, so that each place passes through it.
    scrollBy(0, Math.min(hiddenBelow + 24, 0.7 * innerHeight));
    this.#drawnAt = performance.now();
    return null;
  }

  async #fetch(message, spans, key) {
    const body = { spans: spans.map(([start, end]) => ({ start, end })) };
    const task = await api(this.#page.candidates(message), body).catch(() => null);
    if (key !== this.#key) return;
    // The map then asks again, and says what is wrong.
    this.#failed = !task;
    this.#draw(task && new Draft(task));
    this.#page.changed();
  }

  #draw(draft) {
    this.#draft = draft;
    this.#drawnAt = performance.now();
    const rows = (draft?.mentions ?? []).flatMap((mention) => [
      element("dt", {}, element("bdi", {}, mention.text)),
      element("dd", {}, choiceSummary(mention)),
    ]);
    byId("places").replaceChildren(...rows);
  }
}

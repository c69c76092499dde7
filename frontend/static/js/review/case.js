// The parts of the adjudication page that show one message. Offsets count code points.
import { element } from "../dom.js";

export const slicer = (text) => {
  const letters = Array.from(text);
  return (start, end) => letters.slice(start, end).join("");
};

/** The text with a bar under each word: the share of workers who marked it. */
export function voteBars({ text, tokens, readings, answers, disputed }) {
  const slice = slicer(text);
  const edges = [...new Set(readings.flatMap(({ spans }) => spans.flat()))].sort((a, b) => a - b);
  const words = tokens.flatMap(([start, end]) => {
    const cuts = [start, ...edges.filter((at) => start < at && at < end), end];
    return cuts.slice(1).map((cut, n) => [cuts[n], cut]);
  });
  const covers = (spans, at) => spans.some(([start, end]) => start <= at && at < end);
  let reached = 0;
  return words.flatMap(([start, end]) => {
    const gap = slice(reached, start);
    reached = end;
    const marks = readings.reduce((sum, { spans, count }) => sum + count * covers(spans, start), 0);
    const tone = covers(disputed, start) ? "warn" : 2 * marks > answers ? "good" : "few";
    const title = `${marks} of ${answers} marked this`;
    const word = element("span", { class: `voted ${tone}`, title, "data-marks": marks || null }, slice(start, end));
    word.style.setProperty("--share", `${(100 * marks) / (answers || 1)}%`);
    return [gap, word];
  });
}

/** A reading's names, each apart, so that "New York" differs from "New" and "York". Repeats are numbered. */
export function names(text, spans) {
  const slice = slicer(text);
  const name = ([start, end]) => {
    const words = slice(start, end), times = (part) => part.split(words).length - 1;
    const which = times(text) > 1 && element("small", {}, ` (${times(slice(0, start)) + 1} of ${times(text)})`);
    return element("mark", { dir: "auto" }, words, which);
  };
  return spans.length ? spans.map(name) : ["No place names"];
}

export function readingButton(message, { spans, count, key }, choose) {
  const given = count ? `${count} of ${message.answers}` : spans.length ? "combined" : "nobody";
  return element(
    "button",
    { class: "reading", onclick: (event) => event.detail < 2 && choose(spans) },
    key ? element("kbd", {}, key) : element("span"),
    element("span", { class: "names" }, names(message.text, spans)),
    element("span", { class: "hint" }, given),
  );
}

/** Each disputed span with its labels to confirm, and a list from which to add another. */
export function labelList(message, categories, changed) {
  const slice = slicer(message.text);
  return message.disputed.map(([start, end]) => {
    const labels = message.labels.filter((label) => label.start === start);
    const box = (label) =>
      element(
        "label",
        { class: "cause" },
        element("input", {
          type: "checkbox",
          checked: label.confirmed,
          onchange: () => (label.confirmed = !label.confirmed),
        }),
        element(
          "span",
          {},
          element("b", {}, categories[label.category]),
          label.suggested && element("span", { class: "hint" }, `Suggested: ${label.reason}`),
        ),
      );
    const add = ({ target }) => {
      message.labels.push({ start, end, category: target.value, confirmed: true });
      changed();
    };
    const others = Object.entries(categories).filter(([code]) => !labels.some((label) => label.category === code));
    return element(
      "div",
      { class: "causes" },
      element("h3", { dir: "auto" }, slice(start, end)),
      labels.map(box),
      element(
        "select",
        { "aria-label": `Add a category for ${slice(start, end)}`, onchange: add },
        element("option", { value: "" }, "Add a category…"),
        others.map(([code, name]) => element("option", { value: code }, name)),
      ),
    );
  });
}

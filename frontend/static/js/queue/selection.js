// Ticking messages on the Messages page: a whole page, or all that the search finds.
import { byId } from "../dom.js";

const form = byId("moving");
const every = /** @type {HTMLInputElement} */ (byId("every"));
const found = /** @type {HTMLInputElement | null} */ (document.getElementById("found"));
const boxes = [...form.querySelectorAll("input")].filter((box) => box.name === "message");

function show() {
  const count = boxes.filter((box) => box.checked).length;
  every.checked = count > 0 && count === boxes.length;
  every.indeterminate = count > 0 && count < boxes.length;
  byId("selected").textContent = count ? `${count} on this page` : "Select this page";
  for (const button of form.querySelectorAll("button")) button.disabled = !count && !found?.checked;
}

form.addEventListener("change", (event) => {
  const changed = /** @type {HTMLInputElement} */ (event.target);
  if (changed === every || changed === found) {
    for (const box of boxes) box.checked = changed.checked;
  }
  if (found && !changed.checked) found.checked = false;
  show();
});
// Going back in the browser restores the ticks.
addEventListener("pageshow", show);
show();

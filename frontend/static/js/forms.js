// For every signed-in page: a form asks first if it has `data-ask`, and is sent once however it is clicked.
// Long enough for any double click, and short enough for a form whose reply is a download.
const RESTING_MS = 3000;
const sentAt = new WeakMap();

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.getAttribute("method") !== "post" || event.defaultPrevented) return;
  const question = event.submitter?.dataset.ask ?? form.dataset.ask;
  const resting = performance.now() - (sentAt.get(form) ?? -Infinity) < RESTING_MS;
  if (resting || (question && !confirm(question))) event.preventDefault();
  else sentAt.set(form, performance.now());
});

// A field that is folded away cannot show why it stops the form.
document.addEventListener("invalid", (event) => {
  /** @type {Element} */ (event.target).closest("details")?.setAttribute("open", "");
}, true);

// The server would cut such an upload off without a page.
const MOST_UPLOAD_BYTES = 2 * 1024 ** 3;

document.addEventListener("change", (event) => {
  const input = /** @type {HTMLInputElement} */ (event.target);
  if (input.type !== "file") return;
  const tooLarge = [...input.files].reduce((sum, file) => sum + file.size, 0) > MOST_UPLOAD_BYTES;
  const remedy = "Compress it, or ask the administrator to put it among the server's collections.";
  input.setCustomValidity(tooLarge ? `That is over 2 GB. ${remedy}` : "");
  input.reportValidity();
});

for (const form of document.querySelectorAll("form[data-upload]")) {
  const input = form.elements.file;
  const label = form.querySelector("[data-chosen]");
  const status = form.querySelector("[data-uploading]");
  const prompt = label.textContent;
  input.addEventListener("change", () => {
    label.textContent = [...input.files].map((file) => file.name).join(", ") || prompt;
  });
  for (const name of ["dragenter", "dragleave", "drop"]) {
    input.addEventListener(name, () => input.parentElement.classList.toggle("over", name === "dragenter"));
  }
  form.addEventListener("submit", () => (status.textContent = input.files.length ? "Uploading…" : ""));
  addEventListener("pageshow", () => (status.textContent = ""));
}

// The preview follows each choice.
for (const form of document.querySelectorAll("form[data-refresh]")) {
  form.addEventListener("change", ({ target }) => {
    const chosen = [...new FormData(form)].filter(([name, value]) => value && name !== "csrfmiddlewaretoken");
    const query = new URLSearchParams(chosen.map(([name, value]) => [name, `${value}`]));
    const unanswered = [...form.querySelectorAll("[role=radiogroup]")].some((group) =>
      !group.querySelector(":checked")
    );
    if (target.type === "radio" && unanswered) return;
    // Until the new preview is here, the button would import something that nobody has seen.
    form.elements.start.disabled = true;
    location.replace(`?${query}`);
  });
}

for (const button of document.querySelectorAll("button[data-preset]")) {
  button.addEventListener("click", () => {
    for (const name of ["keywords", "per_keyword", "require"]) button.form.elements[name].value = button.dataset[name];
    const { exact, in_all, prefer } = button.form.elements;
    [exact.checked, in_all.checked, prefer.value] = [true, false, ""];
  });
}

// Waits for a newer analysis, then swaps it in without moving the reader.
import { api } from "../api.js";
import { byId } from "../dom.js";

async function follow() {
  const job = await api(byId("renewing").dataset.job).catch((error) => (error.status === 404 ? { state: "done" } : {}));
  if (job.error) byId("renewing").textContent = job.error;
  if (["failed", "cancelled"].includes(job.state)) return;
  if (job.state !== "done") return setTimeout(follow, 500);
  const html = await fetch(location.href).then((reply) => reply.ok && reply.text()).catch(() => null);
  if (!html) return setTimeout(follow, 2000);
  const page = new DOMParser().parseFromString(html, "text/html");
  document.querySelector("main").replaceWith(page.querySelector("main"));
}

if (byId("renewing")) follow();

import { api } from "./api.js";
import { byId } from "./dom.js";

const bar = document.querySelector("progress[data-job]");

async function follow() {
  const job = await api(bar.dataset.job).catch(() => null);
  if (job && !["queued", "running"].includes(job.state)) return location.reload();
  if (job?.total) bar.value = job.done / job.total;
  if (job?.error) byId("job-note").textContent = `${job.error} Trying again shortly.`;
  else if (job?.state === "running") byId("job-note").textContent = job.note || "Working…";
  setTimeout(follow, 400);
}

if (bar) follow();

"""Every page, on a phone and on a laptop, with long names and texts."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.test import Client

from corpus.ingest.storage import store
from corpus.jobs import queue
from corpus.layers.runs import plan_run
from corpus.models import Job, Project
from corpus.publish.releases.builder import release_job
from corpus.scoring.runs import scoring_job
from corpus.text.records import MentionRecord, Record
from geoloom.site.demo import demo_job
from tests.site.routes import fill, routes
from tests.support.projects import add_user, run_jobs

LONG = "Überschwemmungskatastrophenvorsorge" * 2
TEXT = f"Flood in Paris https://example.org/{LONG} " + "فيضان في الشارع الرئيسي " * 5
# With nothing to do, these go on to another page by themselves.
LEAVING = ("/audit/label/",)
# A map's labels lie over a canvas, whose colours the checker cannot see.
CHECKED = {"exclude": [[".leaflet-labels-pane"]]}
# What a page says in its own words: not code, a user's text or the name of their model.
PROSE = """() => {
  const main = document.body.cloneNode(true);
  const others = "code, pre, script, textarea, .post, #swagger-ui, option[value^='spacy:']";
  for (const each of main.querySelectorAll(others)) each.remove();
  return [...main.querySelectorAll("*")].flatMap((each) => [...each.childNodes])
    .filter((node) => node.nodeType === Node.TEXT_NODE).map((node) => node.data).join(" ");
}"""
JARGON = re.compile(
    r"\b(?:slug|[a-z]+(?:_[a-z0-9]+)+|PPL[A-Z0-9]*|ADM\d|PCLI|FAM|MTN)\b|\s--[a-z-]+"
)
SIDEWAYS = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


def fill_site(admin):
    queue.start(demo_job(admin))
    run_jobs()
    project = Project.objects.get()
    project.name = LONG
    project.save()
    add_user(project, LONG.lower(), "expert")
    paris = MentionRecord(9, 14, geonames_id=2988507, name="Paris", lat=48.85, lon=2.35)
    store(project, [Record(id=LONG, text=TEXT, author=LONG, meta={LONG: LONG}, mentions=[paris])])
    queue.start(release_job(project, "1", allow_skew=True))
    queue.start(scoring_job(project, None, built_in="untrained", name=LONG))
    queue.start(plan_run(project, "long-" * 10, {}).job())
    run_jobs()
    assert not Job.objects.exclude(state="done")
    return project


def pages_of(project, admin):
    """The addresses that answer with a page, for the first row of each kind and the long one."""
    client = Client()
    client.force_login(admin)
    keys = [project.messages.latest("pk").pk]
    for rows in (
        project.messages,
        project.workers,
        project.evaluations,
        project.locators,
        project.layers,
        Job.objects,
    ):
        keys.append(rows.earliest("pk").pk)
    for route, _ in routes():
        if not route.startswith("api/"):
            for url in dict.fromkeys(fill(route, project.slug, key) for key in [*keys, 1]):
                reply = client.get(url)
                if reply.status_code == 200 and "text/html" in reply["Content-Type"]:
                    yield url
                    break


@pytest.mark.parametrize("width", [390, 1280])
def test_no_page_scrolls_sideways_shows_a_code_or_breaks_a_rule_of_accessibility(
    live_server, new_page, admin_user, width
):
    urls = list(pages_of(fill_site(admin_user), admin_user))
    # Some pages start a job, and would reload when it ends.
    run_jobs()
    page = new_page(admin_user, viewport={"width": width, "height": 800})
    faults = []

    for url in urls:
        page.goto(live_server.url + url)
        if url.endswith(LEAVING):
            page.wait_for_url(lambda now, url=url: not now.endswith(url))
        if page.evaluate(SIDEWAYS) > 0:
            faults.append(f"{url} scrolls sideways")
        if jargon := set(JARGON.findall(page.evaluate(PROSE))):
            faults.append(f"{url} says {sorted(jargon)}")
        for found in Axe().run(page, CHECKED).response["violations"]:
            faults.append(f"{url} {found['id']}: {found['nodes'][0]['html'][:100]}")

    assert len(urls) > 35
    assert not faults, "\n".join(faults)

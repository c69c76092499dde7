import pytest

from annotate.models import Audit
from annotate.review import review_queue
from corpus.models import Mention, Project
from corpus.store import status_machine
from geoloom.site.demo_texts import OVERLOOKED, plain
from tests.support.projects import run_jobs


@pytest.mark.django_db(transaction=True)
def test_the_demo_button_leaves_something_waiting_at_every_stage(client, admin_user):
    client.force_login(admin_user)
    assert "Load the demo" in client.get("/").text

    job_page = client.post("/demo/").url
    run_jobs()
    overview = client.get(job_page, follow=True).text

    counts = status_machine.counts(Project.objects.get(slug="demo").pk)
    assert {stage for stage, count in counts.items() if not count} == {"alternates", "withdrawn"}
    assert "Everything here is made up" in overview
    for step in (
        "Get 11 messages tagged",
        "Label 11",
        "Settle",
        "Geocode",
        "Review",
        "Rule on 1 message",
    ):
        assert step in overview
    audit = Audit.objects.get().report
    assert (audit["audited"], audit["wrong"]) == (counts["complete"], 3)
    doubted = review_queue.waiting(Project.objects.get())[:3]
    assert {each.message.text for each in doubted} == set(map(plain, OVERLOOKED))
    street = Mention.objects.filter(message__status="complete").exclude(geometry=None).first()
    assert (street.geometry["type"], street.message.text[:8]) == ("LineString", "La calle")


def test_deleting_the_demo_takes_its_name_and_leaves_other_projects_alone(geoloom):
    geoloom("demo")
    geoloom("demo")
    before = geoloom("export", "demo-2", "--all", "--answers").stdout

    assert (
        "Nothing was deleted"
        in geoloom("project", "delete", "demo", "--confirm", "y", check=False).stderr
    )
    geoloom("project", "delete", "demo", "--confirm", "demo")

    assert "found: demo-2" in geoloom("status", "demo", check=False).stderr
    assert geoloom("export", "demo-2", "--all", "--answers").stdout == before

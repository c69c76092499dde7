import pytest
from playwright.sync_api import expect

from tests.agreement.crowd import add_disputed, add_reviewed, do_chores, ready
from tests.support.browser import PHONE
from tests.support.projects import run_jobs


@pytest.fixture
def queue(project, expert, live_server, new_page):
    def open_queue(**options):
        do_chores()
        page = new_page(expert, **options)
        page.goto(f"{live_server.url}/projects/floods/disputes/")
        return page

    return open_queue


def spans(message):
    return [(mention.start, mention.end) for mention in message.mentions.order_by("start")]


def test_one_key_settles_a_dispute_and_one_takes_it_back(project, queue):
    first, second = add_disputed(project), add_disputed(project, "a<b in <i>[Bergen]</i>")
    page = queue()
    expect(page.locator(".voted[data-marks='5']")).to_have_text("Leeds")

    ready(page).keyboard.press("1")
    expect(page.locator("#votes")).to_have_text("a<b in <i>Bergen</i>")
    assert spans(first) == [(9, 14)]

    ready(page).keyboard.press("u")
    expect(page.locator("#votes")).to_have_text("Flood in Leeds")
    assert spans(first) == []

    ready(page).keyboard.press("k")
    expect(page.locator("#votes")).to_contain_text("Bergen")
    ready(page).keyboard.press("0")
    expect(page.get_by_text("See those you skipped")).to_be_visible()
    assert list(project.messages.order_by("pk").values_list("status", flat=True)) == [
        "disputed",
        "complete",
    ]
    assert second.revisions.get().policy == "adjudicated"


def test_a_double_click_or_a_bouncing_key_settles_one_message(project, queue):
    for name in ("Leeds", "Oslo", "Lima"):
        add_disputed(project, f"Flood in [{name}]")
    page = queue()

    page.locator(".reading").first.dblclick(delay=120)
    expect(page.locator("#votes")).to_have_text("Flood in Oslo")
    ready(page).keyboard.press("1")
    page.locator("#votes", has_text="Lima").wait_for()
    page.keyboard.press("1")

    expect(ready(page).locator("#votes")).to_have_text("Flood in Lima")
    assert project.messages.filter(status="disputed").count() == 1


def test_a_span_inside_a_japanese_word_is_shown_and_kept_as_it_was_given(project, queue):
    message = add_disputed(project, "[北海]道で地震")
    page = queue()

    page.keyboard.press("e")
    expect(page.locator("#tagger .word")).to_have_text(["北海", "道", "で", "地震"])
    page.keyboard.press("Enter")

    expect(page.get_by_text("No disputes are waiting")).to_be_visible()
    assert spans(message) == [(0, 2)]


def test_an_expert_edits_confirms_and_leaves_a_note(project, queue):
    message = add_disputed(project, "🔥🔥 Fire near [Paris] and Lyon")
    page = queue()

    page.keyboard.press("c")
    page.get_by_label("Add a category for Paris").select_option("ORG")
    page.keyboard.press("n")
    page.keyboard.type("Both 1 and 2")
    page.keyboard.press("Escape")
    page.keyboard.press("e")
    page.locator("#tagger").get_by_text("Lyon").click()
    page.keyboard.press("Enter")

    expect(page.get_by_text("No disputes are waiting")).to_be_visible()
    assert spans(message) == [(13, 18), (23, 27)]
    assert message.revisions.get().note == "Both 1 and 2"
    confirmed = message.disputes.exclude(confirmed_by=None)
    assert set(confirmed.values_list("category", flat=True)) == {"FAM", "ORG"}


def test_on_a_phone_a_filtered_queue_runs_past_its_first_page(project, queue):
    add_disputed(project)
    for number in range(11):
        add_disputed(project, f"[#prayforleeds] {number}")
    page = queue(**PHONE)

    page.get_by_role("link", name="Hashtag").tap()
    for number in range(11):
        expect(page.locator("#votes")).to_have_text(f"#prayforleeds {number}")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        ready(page).locator(".reading").first.tap()

    expect(page.get_by_text("No disputes are waiting")).to_be_visible()
    assert project.messages.filter(status="disputed").count() == 1


def test_a_lost_connection_keeps_the_message_and_a_lost_race_moves_on(project, queue):
    first = add_disputed(project)
    add_disputed(project, "Rain in [Oslo]")
    page = queue()

    page.context.set_offline(True)
    ready(page).keyboard.press("1")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    expect(page.locator("#votes")).to_contain_text("Leeds")

    page.context.set_offline(False)
    project.messages.filter(pk=first.pk).update(status="complete")
    ready(page).keyboard.press("1")
    expect(page.get_by_role("alert")).to_contain_text("no longer disputed")
    expect(page.locator("#votes")).to_contain_text("Oslo")


def test_the_analysis_appears_when_it_is_ready(project, manager, live_server, new_page):
    add_reviewed(project, *["Rain in [Oslo]"] * 5, keyword="<b>rain</b>")
    add_disputed(project)
    page = new_page(manager)
    page.goto(f"{live_server.url}/projects/floods/analysis/")
    expect(page.get_by_text("Counting the answers")).to_be_visible()

    run_jobs()

    expect(page.locator("#agreement .stat").first).to_contain_text("50.0%")
    expect(page.get_by_role("row", name="<b>rain</b>")).to_contain_text("100.0%")


def test_choosing_a_resolution_settles_the_messages_it_fits(project, manager, client):
    message = add_reviewed(project, *["[Oslo], [Oslo]"] * 3, *["[Oslo], Oslo"] * 2)
    client.force_login(manager)

    page = client.post("/projects/floods/disputes/resolutions/", {"repeat": "on"}, follow=True)

    assert page.context["chosen"] == {"repeat"}
    assert message.revisions.get().resolutions == ["repeat"]

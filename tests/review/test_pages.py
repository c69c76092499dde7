import pytest
from playwright.sync_api import expect

from annotate.models import AuditItem, Edit
from corpus.models import Worker
from tests.agreement.crowd import add_disputed, add_reviewed, ready
from tests.geocoding.panel import LYON, PARIS, PARIS_TEXAS, Expert, find_candidates, places, stage
from tests.review.desk import add_geocoded, assess, names
from tests.support.browser import PHONE, open_from_sidebar
from tests.support.projects import run_jobs


@pytest.fixture
def visit(project, expert, live_server, new_page):
    def open_page(path, user=expert, **options):
        page = new_page(user, **options)
        page.goto(f"{live_server.url}/projects/floods/{path}")
        return page

    return open_page


def press(page, *keys):
    for key in keys:
        ready(page).keyboard.press(key)


def test_review_takes_a_key_a_message_and_its_undo_outlives_a_reload(project, visit):
    missed = add_reviewed(project, "a<b in [Leeds]", *["a<b in Leeds"] * 4)
    for number in range(3):
        add_reviewed(project, *[f"what a day {number}"] * 5)
    page = visit("review/")
    expect(page.get_by_text("Assessing the messages")).to_be_visible()
    run_jobs()
    expect(page.locator("#reasons")).to_contain_text("“Leeds” was left out")

    press(page, "1", "Enter")
    page.locator("#names", has_text="what a day").wait_for()
    page.keyboard.press("Enter")
    ready(page).locator("#save").dblclick(delay=120)
    expect(page.locator("#figures")).to_contain_text("2reviewed so far, of which 1 corrected")
    assert (names(missed), Edit.objects.count()) == (["Leeds"], 2)

    page.reload()
    expect(page.locator("#last")).to_contain_text("you confirmed it")
    press(page, "u", "u")
    expect(page.locator("#names .tagger-text")).to_have_text("a<b in Leeds")
    assert names(missed) == []


def test_an_expert_corrects_a_place_on_the_messages_page_and_undoes_it(project, visit):
    message = add_geocoded(project, "From [Paris] to Lyon", PARIS_TEXAS)
    page = visit(f"messages/{message.pk}/")

    press(page, "e")
    page.locator("#names").get_by_text("Lyon").click()
    press(page, "Enter")
    page.locator("#mentions button", has_text="Paris, ").click()
    page.locator("#candidates li", has_text="France").first.get_by_role("button").click()
    page.wait_for_timeout(450)
    page.keyboard.press("Enter")

    expect(page.locator("#history")).to_contain_text("added “Lyon” as Lyon")
    assert (stage(message), places(message)) == ("complete", [PARIS, LYON])
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#history")).to_contain_text("Undone by expert")
    assert places(message) == [PARIS_TEXAS]


def test_on_a_phone_an_answer_is_excluded_and_a_message_reopened(project, visit):
    message = add_reviewed(project, *["Flood in [Leeds]"] * 5)
    page = visit(f"messages/{message.pk}/", **PHONE)

    page.get_by_role("button", name="Exclude").first.tap()
    expect(page.get_by_role("button", name="Count again")).to_be_visible()
    page.get_by_text("Reopen this message").tap()
    page.get_by_role("button", name="Put it among the disputes").tap()

    expect(page.get_by_role("status")).to_contain_text("Its status is disputed")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_settled_dispute_is_undone_after_a_reload(project, visit):
    message = add_disputed(project)
    page = visit("disputes/")
    press(page, "0")
    expect(page.get_by_text("No disputes are waiting")).to_be_visible()

    page.reload()
    press(page, "u")

    expect(page.locator("#votes")).to_have_text("Flood in Leeds")
    assert stage(message) == "disputed"


def test_an_audit_is_drawn_labelled_without_a_default_and_reported(project, manager, visit):
    add_geocoded(project, "Flood in [Paris]", PARIS_TEXAS)
    add_reviewed(project, *["Rain again"] * 5)
    assess(project)
    page = visit("audit/", manager)
    page.get_by_role("button", name="Draw the sample").dblclick()
    page.wait_for_url("**/jobs/**")
    run_jobs()
    page.get_by_role("link", name="Label messages").click()

    for item in AuditItem.objects.order_by("pk"):
        expect(page.locator("#names .tagger-text")).to_have_text(item.message.text)
        expect(page.locator("#names mark")).to_have_count(0)
        if "Paris" in item.message.text:
            page.locator("#names").get_by_text("Paris").click()
            press(page, "Enter")
            expect(page.locator("#mentions")).to_contain_text("To decide")
            press(page, "1")
        press(page, "Enter")

    expect(page.locator(".stat", has_text="Place accuracy")).to_contain_text("0.0%")
    open_from_sidebar(page, "Analysis")
    expect(page.locator(".stat", has_text="Span recall")).to_contain_text("100.0%")


def test_an_expert_sees_no_identity_no_blind_choice_and_no_managers_button(project, expert, client):
    message = add_reviewed(project, *["Flood in [Paris]"] * 5, author="SECRET-AUTHOR", lat=1, lon=2)
    worker = Worker.objects.create(project=project, provider="mturk", external_id="SECRET-WORKER")
    message.answers.filter(pk=message.answers.first().pk).update(worker=worker)
    find_candidates()
    Expert(project, "ana").answer(PARIS_TEXAS)
    client.force_login(expert)

    shown = [
        client.get("/projects/floods/messages/"),
        client.get(f"/projects/floods/messages/{message.pk}/"),
        client.get("/api/projects/floods/edits", {"id": message.source_id}),
    ]

    for reply in shown:
        assert message.source_id in reply.text
        for secret in ("SECRET", "Texas", str(PARIS_TEXAS), "Sent from", "Erase the text"):
            assert secret not in reply.text

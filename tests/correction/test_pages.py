import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from annotate.models import Edit
from tests.agreement.crowd import add_disputed, ready
from tests.correction.layers import add_suggested
from tests.geocoding.panel import LYON, PARIS, PARIS_TEXAS, places, stage
from tests.review.test_pages import press

LAPTOP = {"viewport": {"width": 1280, "height": 800}}


@pytest.fixture
def visit(project, expert, live_server, new_page):
    def open_page(path="correct/"):
        page = new_page(expert, **LAPTOP)
        page.goto(f"{live_server.url}/projects/floods/{path}")
        return page

    return open_page


def shows(page, words):
    page.locator("#names .tagger-text", has_text=words).wait_for()
    return ready(page)


def test_a_key_settles_a_message_once_and_undo_outlives_a_reload(project, visit):
    paris, rain, snow = add_suggested(project, "a<b in [Paris]", "Rain", "Snow")
    page = shows(visit(), "a<b in Paris")
    expect(page.locator("#places")).to_contain_text("France")
    assert Axe().run(page).response["violations"] == []

    page.keyboard.down("Enter")
    shows(page, "Rain").keyboard.down("Enter")
    page.keyboard.up("Enter")
    assert (places(paris), stage(rain)) == ([PARIS], "tagging")
    page.locator("#save").dblclick(delay=120)
    shows(page, "Snow")
    assert (stage(rain), stage(snow)) == ("complete", "tagging")

    page.reload()
    press(shows(page, "Snow"), "u", "u")
    shows(page, "Paris")
    assert stage(paris) == stage(rain) == "tagging"


def test_no_place_is_accepted_before_it_is_on_screen(project, visit):
    [message] = add_suggested(project, "From [Paris] to Lyon")
    page, asked = shows(visit(), "Paris"), []
    page.route("**/candidates?*", lambda route: asked.append(route))

    page.locator("#names").get_by_text("Lyon").click()
    press(page, "Enter")
    expect(page.locator("#save")).to_contain_text("Looking for places")
    assert not Edit.objects.exists()
    asked[0].continue_()
    expect(page.locator("#places dd")).to_have_count(2)
    page.wait_for_timeout(450)
    press(page, "Enter")

    expect(page.get_by_text("Nothing is left for you")).to_be_visible()
    assert places(message) == [PARIS, LYON]


def test_places_below_the_fold_are_scrolled_to_first(project, visit):
    [message] = add_suggested(project, "Rain in [Paris] today. " * 25)
    page = shows(visit(), "Paris")
    expect(page.locator("#save")).to_be_in_viewport(ratio=1)

    press(page, "Enter")
    assert stage(message) == "tagging"
    assert ready(page).evaluate("scrollY") > 0
    for _ in range(4):
        press(page, "Enter")

    assert places(message) == [PARIS] * 25


def test_the_map_changes_a_place_and_opens_for_a_name_without_a_default(project, visit):
    paris, unknown = add_suggested(project, "In [Paris]", "In [Zzyxqland]")
    page = shows(visit(), "Paris")

    press(page, "m")
    page.locator("#candidates li", has_text="Texas").first.get_by_role("button").click()
    page.wait_for_timeout(450)
    press(page, "Enter")
    expect(shows(page, "Zzyxqland").locator("#save")).to_contain_text("Choose places")

    assert (places(paris), stage(unknown)) == ([PARIS_TEXAS], "tagging")


def test_a_second_tab_cannot_overrule_the_first(project, visit):
    paris, _ = add_suggested(project, "In [Paris]", "Rain")
    one, other = (shows(visit(), "Paris") for _ in range(2))

    press(one, "Enter")
    shows(one, "Rain")
    press(other, "0", "Enter")

    expect(shows(other, "Rain").locator("#problem")).to_contain_text("has changed")
    assert places(paris) == [PARIS]


def test_places_can_be_left_to_the_workbench(project, visit):
    [message] = add_suggested(project, "In [Paris]")
    page = shows(visit(), "Paris")

    with page.expect_navigation():
        page.get_by_label("Places", exact=True).select_option("later")
    press(shows(page, "Paris"), "Enter")

    expect(page.get_by_role("link", name="Go to the workbench")).to_be_visible()
    assert (stage(message), places(message)) == ("alternates", [None])


def test_a_long_dispute_is_settled_above_the_fold(project, visit):
    add_disputed(project, "Flood in [Leeds] " + "and more rain to come " * 12)
    page = visit("disputes/")

    expect(page.locator("button.reading").last).to_be_in_viewport(ratio=1)
    page.keyboard.press("e")
    expect(page.locator("#save")).to_be_in_viewport(ratio=1)

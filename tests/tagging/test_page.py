import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from annotate.tagging.workers import invite
from corpus.models import Answer
from tests.support.browser import PHONE
from tests.support.projects import add_message
from tests.tagging.gestures import centre, mouse_drag, touch_drag, word


@pytest.fixture
def work(live_server, new_page, project):
    def open_page(*texts, **options):
        for text in texts:
            add_message(project, text)
        page = new_page(**options)
        page.goto(f"{live_server.url}/work/{invite(project, 1)[0].rpartition('/')[2]}")
        page.locator(".tagger").first.wait_for()
        page.get_by_role("button", name="Got it").click()
        return page

    return open_page


def stored(page):
    expect(page.get_by_text("Nothing is left for you")).to_be_visible(timeout=20_000)
    return list(Answer.objects.order_by("message").values_list("spans", flat=True))


def submit(page):
    page.get_by_role("button", name="Submit").click()
    return stored(page)


def test_click_marks_drag_joins_and_double_click_splits(work):
    page = work("Flood in New York City now")
    marks = page.locator(".tagger mark")
    word(page, "Flood").click()
    word(page, "Flood").click()
    word(page, "New").click()
    mouse_drag(page, "New", "York")
    mouse_drag(page, "City", "York")
    expect(marks).to_have_text(["New York City"])
    page.mouse.dblclick(*centre(page, "York"))
    expect(marks).to_have_text(["New", "York", "City"])
    word(page, "City").click()
    mouse_drag(page, "New", "York")

    assert submit(page) == [[[9, 17]]]
    assert page.context.cookies() == []


@pytest.mark.parametrize(
    ("text", "name", "span"),
    [
        ("🔥🔥 Fire near Paris", "Paris", [13, 18]),
        ("👨‍👩‍👧 🇫🇷 safe in Marseille now", "Marseille", [17, 26]),
        ("Flood\r\nwarning\r\nfor  Leeds today", "Leeds", [21, 26]),
        ("temp a<b in Oslo and <i>Bergen</i>", "Bergen", [24, 30]),
        ("زلزال في القاهرة اليوم", "القاهرة", [9, 16]),
    ],
)
def test_offsets_are_code_points_and_the_text_stays_as_it_is(work, text, name, span):
    page = work(text)

    def order_on_screen():
        boxes = [each.bounding_box() for each in page.locator(".word").all()]
        return sorted(range(len(boxes)), key=lambda n: (round(boxes[n]["y"] / 20), boxes[n]["x"]))

    before = order_on_screen()
    word(page, name).click()

    assert page.locator(".tagger-text").text_content() == text
    assert order_on_screen() == before
    assert submit(page) == [[span]]


def test_parts_of_unspaced_text_and_of_a_hashtag_can_be_marked(work):
    page = work("今日東京で地震", "#PrayForSerbiaAndBosnia")
    mouse_drag(page, "東", "京")
    word(page, "PrayForSerbiaAndBosnia").click()
    for first, last in [(7, 12), (16, 21)]:
        page.get_by_role("button", name="Mark part of the word").last.click()
        page.locator(".tagger-letters button").nth(first).click()
        page.locator(".tagger-letters button").nth(last).click()

    assert submit(page) == [[[2, 4]], [[8, 14], [17, 23]]]


def test_a_phone_joins_and_splits_by_touch_with_submit_in_view(work):
    page = work("Flood in New York now", "Nothing to see. " * 30, **PHONE)
    word(page, "New").tap()
    touch_drag(page, "New", "York")
    expect(page.locator(".tagger mark")).to_have_text(["New York"])
    page.get_by_role("button", name="Split").first.tap()
    expect(page.locator(".tagger mark")).to_have_text(["New", "York"])
    touch_drag(page, "York", "New")
    expect(page.get_by_role("button", name="Submit")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.get_by_label("No place names").last.tap()
    page.get_by_role("button", name="Submit").tap()

    assert stored(page) == [[[9, 17]], []]


def test_the_keyboard_does_everything(work):
    page = work("Flood in New York #gooslo", "Nothing here")
    keys = "ArrowRight ArrowRight Space Shift+ArrowRight s Shift+ArrowLeft End p "
    keys += "ArrowRight ArrowRight Space ArrowRight ArrowRight ArrowRight Enter Enter n Enter"
    for key in keys.split():
        page.keyboard.press(key)

    assert stored(page) == [[[9, 17], [21, 25]], []]


def test_an_untouched_message_is_not_taken_for_no_place_names(work):
    page = work("Flood in Leeds")
    page.get_by_role("button", name="Submit").click()

    expect(page.get_by_role("alert")).to_contain_text("No place names")
    page.get_by_role("button", name="Skip").click()
    assert stored(page) == []


def test_work_outlives_a_reload_and_a_dropped_network(work):
    page = work("Flood in Leeds")
    word(page, "Leeds").click()
    page.reload()
    expect(page.locator(".tagger mark")).to_have_text(["Leeds"])
    page.context.set_offline(True)
    page.get_by_role("button", name="Submit").click()
    expect(page.get_by_role("alert")).to_contain_text("No connection")
    page.context.set_offline(False)

    assert stored(page) == [[[9, 14]]]


def test_work_submitted_offline_is_sent_when_the_link_is_opened_again(work):
    page = work("Flood in Leeds")
    word(page, "Leeds").click()
    page.route("**/answer", lambda route: route.abort())
    page.get_by_role("button", name="Submit").click()
    expect(page.get_by_role("alert")).to_contain_text("No connection")
    context, url = page.context, page.url
    page.close()

    again = context.new_page()
    again.goto(url)

    assert stored(again) == [[[9, 14]]]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_page_is_light_and_accessible(work, scheme):
    page = work("Flood in Leeds", color_scheme=scheme, reduced_motion="reduce")
    word(page, "Leeds").click()
    page.get_by_text("Instructions").click()
    sizes = page.evaluate("performance.getEntriesByType('resource').map(r => r.decodedBodySize)")

    assert 10_000 < sum(sizes) < 60_000
    results = Axe().run(page)
    assert results.violations_count == 0, results.generate_report()

"""The workbench in Chromium."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from annotate.models import Comment, Seat
from corpus.gazetteer.additions import add_file
from corpus.models import Project
from tests.geocoding.panel import (
    LYON,
    PARIS,
    PARIS_TEXAS,
    TEXAS,
    add_gold,
    add_ready,
    exported,
    places,
    square,
    stage,
)
from tests.geocoding.test_gold_review import GOLD, TEXT, changed
from tests.support.browser import PHONE
from tests.support.processes import wait_for

pytestmark = pytest.mark.django_db(transaction=True)
expect.set_options(timeout=20_000)


@pytest.fixture
def bench(live_server, new_page):
    def open_bench(expert, path="geocode/", **options):
        page = new_page(expert.user, **options)
        page.goto(f"{live_server.url}/projects/floods/{path}")
        expect(page.locator("#text")).to_be_visible()
        return page

    return open_bench


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def pick(page, geonames_id):
    """By the number that the list gives it."""
    press(page, page.locator(f"[data-place='{geonames_id}'] .candidate").inner_text())


def submit_last(page):
    # Escape changes nothing, but shows that the message has been seen.
    press(page, "Escape", "Enter")
    expect(page.locator("#idle")).to_contain_text("Nothing awaits you")


def search(page, name, first):
    press(page, "/")
    page.keyboard.type(name)
    press(page, "Enter")
    # The place may have been chosen already; the search is over when the box gives up the keys.
    expect(page.locator("#search [name=q]")).not_to_be_focused()
    expect(page.locator("#candidates [aria-pressed=true]").first).to_contain_text(first)


def check_accessible(page):
    results = Axe().run(page)
    assert results.violations_count == 0, results.generate_report()


def test_two_experts_agree_with_one_key_each_and_markup_stays_text(project, ana, ben, bench):
    text = "🔥🔥 a<b in [Oslo] and <i>[Bergen]</i>"
    message = add_ready(
        project, text, author_location="<b>Norge</b>", created_at="2015-01-21T15:05Z"
    )
    for expert in (ana, ben):
        page = bench(expert)
        expect(page.locator("#text")).to_have_text(message.text)
        expect(page.locator("#text mark")).to_have_text(["Oslo", "Bergen"])
        expect(page.locator("#about")).to_contain_text(re.compile("21 Jan 2015.*<b>Norge</b>"))
        press(page, "Enter")
        expect(page.locator("#idle")).to_contain_text("Nothing awaits you")

    assert (stage(message), places(message)) == ("complete", [3143244, 3161732])
    assert set(Seat.objects.values_list("keystrokes", "clicks", "defaults_kept")) == {(1, 0, 2)}
    assert all(seat.seconds > 0 for seat in Seat.objects.all())


def test_a_difference_is_shown_discussed_and_corrected(project, ana, ben, bench):
    message = add_ready(project, "Flood in [Paris]")
    first, second = bench(ana), bench(ben)
    submit_last(first)
    pick(second, PARIS_TEXAS)
    press(second, "Enter")

    expect(second.locator("#differences")).to_contain_text(re.compile(r"7,7\d\d km apart"))
    expect(second.locator("#map .opinion")).to_have_text(["ana", "You"])
    first.reload()
    expect(first.locator("#round")).to_be_visible()
    press(first, "d")
    first.keyboard.type("The Seine <3\n")
    expect(first.locator("#thread")).to_contain_text("The Seine <3")
    check_accessible(first)
    submit_last(first)
    expect(second.locator("#thread")).to_contain_text("The Seine <3")
    press(second, "o")
    submit_last(second)

    assert (stage(message), places(message)) == ("complete", [PARIS])


def test_a_flagged_message_gets_a_ruling_and_a_guideline(project, ana, ben, boss, bench):
    message = add_ready(project, "Flood in [Paris]")
    ana.answer(PARIS)
    ben.answer(PARIS_TEXAS)
    first, second = bench(ana), bench(ben)
    submit_last(first)
    submit_last(second)
    assert stage(message) == "flagged"

    page = bench(boss, f"flagged/{message.pk}/")
    press(page, "Enter")
    expect(page.locator("#hint")).to_contain_text("Choose a place")
    press(page, "y", "n")
    page.keyboard.type("This project is about Texas.\n\n")
    expect(page.locator("table")).to_contain_text("This project is about Texas.")
    assert (stage(message), places(message)) == ("complete", [PARIS_TEXAS])

    add_ready(project, "[Paris] in [France]")
    first.reload()
    expect(first.locator("#guideline")).to_contain_text("This project is about Texas.")
    press(first, "0", "g")
    expect(first.locator("#mentions li").first).to_contain_text("Texas")


def test_spans_are_rejected_and_added_by_one_expert_and_taken_over_by_the_other(
    project, ana, ben, bench
):
    message = add_ready(project, "[Nice] day in New York")
    ben.answer()
    page = bench(ana)
    press(page, "x", "c", "End", "Space", "Shift+ArrowLeft", "Enter")
    expect(page.locator("#mentions li")).to_have_text(re.compile("New York.*United States"))
    press(page, "Enter")
    expect(page.locator("#differences li")).to_have_count(2)

    other = bench(ben)
    for side in other.locator("#differences .side", has_text="ana").all():
        side.click()
    submit_last(other)
    submit_last(page)

    assert list(message.mentions.values_list("text", "country")) == [("New York", "US")]
    assert stage(message) == "complete"


def test_a_pin_dropped_by_mouse_is_taken_over_by_the_other_expert(project, ana, ben, bench):
    message = add_ready(project, "Camp [Zzyx] near [Lyon]")
    first = bench(ana)
    expect(first.locator("#mentions")).to_contain_text("No candidates")
    box = first.locator("#map").bounding_box()
    press(first, "t", "p")
    first.mouse.click(box["x"] + box["width"] / 2 + 45, box["y"] + box["height"] / 2)
    submit_last(first)
    first.close()
    second = bench(ben)
    press(second, "p", "ArrowUp", "Enter")
    expect(second.locator("#mentions")).to_contain_text("Pin at 46.3")
    press(second, "Enter")
    expect(second.locator("#round")).to_be_visible()
    press(second, "o")
    submit_last(second)

    pinned = message.mentions.get(start=5)
    assert (stage(message), places(message)) == ("complete", [None, LYON])
    assert (pinned.lat, pinned.lon) == pytest.approx((45.75, 5.85), abs=0.1)
    assert pinned.flags == ["not_in_geonames"]


@pytest.mark.usefixtures("alone")
def test_the_keyboard_searches_flags_repeats_and_undoes(project, ana, bench):
    message = add_ready(project, "[Paris], [paris], [Paris] and [TX] or the [Riviera]", "[Oslo]")
    page = bench(ana)
    press(page, "?")
    expect(page.locator("#keys")).to_be_visible()
    check_accessible(page)
    press(page, "Escape")
    page.locator("#text mark").first.click()
    pick(page, PARIS_TEXAS)
    press(page, "w", "q", "u", "a", "ArrowRight", "0", "ArrowRight", "ArrowRight")
    search(page, "Texas", "Texas")
    press(page, "ArrowRight", "i")
    search(page, "Nice", "Nice")
    search(page, "Marseille", "Marseille")
    press(page, "Enter")
    expect(page.locator("#text")).to_have_text("Oslo")
    press(page, "u")
    expect(page.locator("#text")).to_have_text(message.text)
    assert stage(message) == "geocoding"
    press(page, "e", "Enter")
    expect(page.locator("#text")).to_have_text("Oslo")
    press(page, "s")
    page.keyboard.type("Too short\n")
    expect(page.locator("#idle")).to_contain_text("Nothing awaits you")

    mentions = list(message.mentions.order_by("start"))
    assert places(message) == [PARIS_TEXAS, None, PARIS_TEXAS, TEXAS, None]
    assert [each.flags for each in mentions[:4]] == [["vague"]] * 3 + [None]
    assert mentions[4].flags == ["overlapping_ambiguous"]
    assert [each["name"] for each in mentions[4].stand_ins] == ["Nice", "Marseille"]
    assert Seat.objects.filter(skip_reason="Too short").exists()


def test_list_and_map_follow_each_other_and_markers_never_overlap(project, ana, bench):
    add_ready(project, "Storm in [Springfield]")
    page = bench(ana, color_scheme="dark")
    press(page, "f", "-", "-", "-")
    markers = page.locator("#map .candidate")
    expect(markers).to_have_count(page.locator("#candidates li").count())
    boxes = [marker.bounding_box() for marker in markers.all()]
    apart = [abs(complex(a["x"] - b["x"], a["y"] - b["y"])) for a in boxes for b in boxes if a != b]
    assert min(apart) >= 25

    page.locator("#candidates li").nth(2).hover()
    expect(page.locator("#map .candidate.lit")).to_have_text("3")
    markers.get_by_text("4").hover()
    expect(page.locator("#candidates .lit .candidate")).to_have_text("4")
    markers.get_by_text("4").click()
    expect(page.locator("#candidates [aria-pressed=true] .candidate")).to_have_text("4")
    check_accessible(page)


@pytest.mark.usefixtures("alone")
def test_the_next_message_needs_no_network_and_the_answer_is_not_lost(project, ana, bench):
    message = add_ready(project, "[Paris]", "[Oslo]")
    page = bench(ana)
    expect(page.locator("#left")).to_contain_text("2 to geocode")
    page.context.set_offline(True)
    press(page, "Enter")
    expect(page.locator("#text")).to_have_text("Oslo")
    expect(page.locator("#trouble")).to_contain_text("kept")
    page.context.set_offline(False)
    wait_for(lambda: stage(message) == "complete")


@pytest.mark.usefixtures("alone")
def test_it_works_by_touch_on_a_phone(project, ana, bench):
    message = add_ready(project, "From [Paris] to [Zzyx]")
    page = bench(ana, **PHONE)
    submit = page.get_by_role("button", name="Submit")
    expect(submit).to_be_in_viewport()
    page.locator("#mentions button").first.tap()
    page.locator(f"[data-place='{PARIS_TEXAS}'] button").tap()
    page.locator("#text mark").last.tap()
    page.get_by_role("button", name="Pin", exact=True).tap()
    expect(page.locator("#map")).to_be_in_viewport(ratio=0.9)
    page.locator("#map").tap(position={"x": 250, "y": 150})
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    submit.tap()
    wait_for(lambda: stage(message) == "complete")
    assert places(message) == [PARIS_TEXAS, None]
    assert message.mentions.get(text="Zzyx").lat is not None


@pytest.mark.usefixtures("alone")
def test_it_opens_on_the_doubtful_name_and_takes_typed_coordinates(project, ana, bench):
    message = add_ready(project, "[Nepal] fears for [Zzyx]")
    page = bench(ana)
    expect(page.locator("#text .active")).to_have_text("Zzyx")
    press(page, "/")
    page.keyboard.type("26.5°S 86.9°E\n")
    submit_last(page)
    assert message.mentions.values_list("lat", "lon").get(text="Zzyx") == (-26.5, 86.9)


@pytest.mark.usefixtures("alone")
def test_not_in_geonames_drops_the_default_and_a_second_enter_settles_nothing(project, ana, bench):
    first = add_ready(project, "[Paris]")
    second = add_ready(project, "[Oslo]")
    page = bench(ana)
    expect(page.locator("#left")).to_contain_text("2 to geocode")
    press(page, "t")
    # In one call, so that a busy machine cannot slow the second one down.
    page.evaluate(
        "for (const _ of [1, 2]) document.body.dispatchEvent("
        "new KeyboardEvent('keydown', {key: 'Enter', bubbles: true}))"
    )
    expect(page.locator("#left")).to_contain_text("1 to geocode")

    expect(page.locator("#text")).to_have_text("Oslo")
    mention = first.mentions.get()
    assert (mention.lat, mention.stand_ins, mention.flags) == (None, None, ["not_in_geonames"])
    assert stage(second) == "geocoding"


def test_a_ruling_shows_a_name_that_only_the_second_expert_added(project, ana, ben, boss, bench):
    message = add_ready(project, "[Paris] and Lyon")
    ana.answer({"geonames_id": PARIS, "flags": ["vague"]})
    choices = [
        {"start": 0, "end": 5, "geonames_id": PARIS_TEXAS, "flags": ["uncertain_semantics"]},
        {"start": 10, "end": 14, "geonames_id": LYON},
    ]
    ben.post("answer", task=ben.next()["task"], choices=choices, corrects_spans=True)
    page = bench(boss, f"flagged/{message.pk}/")

    press(page, "o", "Enter")
    expect(page.locator("#hint")).to_contain_text("Lyon")
    press(page, "y", "d")
    page.keyboard.type("Typed, not sent")
    page.get_by_role("button", name="Rule").dblclick()
    page.wait_for_url("**/flagged/")

    assert places(message) == [PARIS, LYON]
    assert message.mentions.get(start=0).flags == ["uncertain_semantics", "vague"]
    assert Comment.objects.get().text == "Typed, not sent"


@pytest.mark.usefixtures("alone")
def test_enter_keeps_imported_gold_of_every_kind(project, ana, bench):
    message = add_gold(project, TEXT, GOLD)
    page = bench(ana)
    expect(page.locator("#mentions li").first).to_contain_text(re.compile("Texas.*Vague"))
    press(page, "2")
    expect(page.locator("#guideline")).to_contain_text("The imported corpus has")
    press(page, "g")
    submit_last(page)
    assert (stage(message), changed(project)) == ("complete", [])


@pytest.mark.usefixtures("alone")
def test_shapes_are_drawn_by_mouse_and_keyboard_and_labels_take_one_key(project, ana, bench):
    Project.objects.update(labels="types")
    add_ready(project, "[Zzyx], [Qqq], [Jjj] in [Lyon]")
    page = bench(ana)
    box = page.locator("#map").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    press(page, "h")
    page.mouse.click(x - 80, y + 40)
    page.mouse.dblclick(x + 80, y + 40)
    expect(page.locator("#map .shape.line")).to_have_count(1)
    press(page, "Shift+R", "ArrowRight", "j", "Space", "ArrowUp", "Space", "ArrowLeft", "Space")
    press(page, "Enter", "ArrowRight", "k", "Enter", "ArrowDown", "Enter", "Shift+B", "Enter")
    expect(page.locator("#hint")).to_contain_text("Label “Qqq”")
    check_accessible(page)
    press(page, "Shift+A")
    submit_last(page)

    road, area, site, _ = mentions = exported(project)[0]["mentions"]
    assert [each["label"] for each in mentions] == ["road", "area", "building", "town"]
    assert (len(road["geometry"]["coordinates"]), area["geometry"]["type"]) == (2, "Polygon")
    # One press of an arrow, on a map of the region.
    assert 10 < site["radius_km"] < 100


@pytest.mark.usefixtures("alone")
def test_a_place_added_while_the_message_is_open_is_offered_with_its_shape(
    project, ana, add_place, bench
):
    message = add_ready(project, "[Camp Zzyx]")
    page = bench(ana)
    add_place("Camp Zzyx", square(2, 48))
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator("#candidates li").first).to_contain_text("Camp Zzyx")
    press(page, "1")
    expect(page.locator("#map .shape.area.chosen")).to_be_visible()
    submit_last(page)
    assert message.mentions.get().local_id


MADE_UP_EXTRACT = """<osm version="0.6">
  <node id="1" lat="45.750" lon="4.840"/><node id="2" lat="45.751" lon="4.846"/>
  <way id="7"><nd ref="1"/><nd ref="2"/>
    <tag k="highway" v="residential"/><tag k="name" v="Rue Zzyx"/></way>
</osm>"""


@pytest.mark.usefixtures("alone", "add_place")
def test_a_street_is_shown_on_the_loaded_streets_and_arabic_runs_from_the_right(
    project, ana, bench, tmp_path
):
    (tmp_path / "lyon.osm").write_text(MADE_UP_EXTRACT)
    add_file(tmp_path / "lyon.osm")
    message = add_ready(project, "RT @someone: سيول جارفة هذا الصباح في [Rue Zzyx]")
    page = bench(ana)

    expect(page.locator("#map .shape.line.chosen")).to_be_visible()
    expect(page.locator("#map canvas.streets")).to_be_visible()
    expect(page.locator("#map")).to_contain_text("OpenStreetMap contributors")
    expect(page.locator("#text")).to_have_css("direction", "rtl")
    expect(page.locator("#text")).to_have_css("unicode-bidi", "isolate")
    submit_last(page)
    assert message.mentions.values_list("geonames_id", "osm_id").get() == (None, "way/7")

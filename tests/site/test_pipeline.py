"""The whole way in a browser, against `geoloom serve`: by mouse, by touch and by keyboard."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, open_from_sidebar
from tests.tagging.gestures import mouse_drag, touch_drag, word

POSTS = "tweet_id,full_text\n1234567890123456789,🔥 Flood in New York\n2,Nothing to see\n"
PASSWORD = "a made-up password"
PATIENCE = {"timeout": 60_000}


class Mouse:
    device = {}
    drag = staticmethod(mouse_drag)

    def use(self, control):
        control.click()

    def tag(self, page):
        self.use(word(page, "New"))
        self.drag(page, "New", "York")
        self.use(page.get_by_label("No place names").last)
        self.use(page.get_by_role("button", name="Submit"))

    def geocode(self, page):
        self.use(page.locator("#candidates [data-place='5128581'] button").first)
        self.use(page.get_by_role("button", name="Submit"))


class Touch(Mouse):
    device = PHONE
    drag = staticmethod(touch_drag)

    def use(self, control):
        control.tap()


class Keyboard(Mouse):
    def use(self, control):
        control.press("Enter")

    def tag(self, page):
        for key in ("ArrowRight", "ArrowRight", "Space", "Shift+ArrowRight", "Enter", "n", "Enter"):
            page.keyboard.press(key)

    def geocode(self, page):
        page.keyboard.press(page.locator("[data-place='5128581'] .candidate").inner_text())
        page.keyboard.press("Enter")


@pytest.mark.parametrize("hands", [Mouse(), Touch(), Keyboard()], ids=["mouse", "touch", "keys"])
def test_from_first_start_to_a_geocoded_download(geoloom, new_page, hands):
    def visit(url):
        page = new_page(**hands.device)
        page.goto(url)
        return page

    def use(page, role, name):
        hands.use(page.get_by_role(role, name=name, exact=True).first)

    def choose_password(page, button):
        for field in page.locator("[type=password]").all():
            field.fill(PASSWORD)
        use(page, "button", button)

    server = geoloom.serve()
    owner = visit(re.search(r"http://\S+/welcome/\S+", server.log.read_text())[0])
    owner.get_by_label("Username").fill("researcher")
    choose_password(owner, "Create account")
    use(owner, "link", "New project")
    owner.get_by_label("Name", exact=True).fill("floods")
    use(owner, "button", "Create project")

    use(owner, "link", "Import")
    posts = {"name": "posts.csv", "mimeType": "text/csv", "buffer": POSTS.encode()}
    owner.locator("[type=file]").set_input_files(posts)
    use(owner, "button", "Upload and preview")
    use(owner, "button", "Import")
    expect(owner.locator(".stat", has_text="added")).to_contain_text("2", **PATIENCE)

    open_from_sidebar(owner, "Workers", hands.use)
    owner.locator("#id_count").fill("5")
    use(owner, "button", "Make links")
    for link in owner.locator("#links").input_value().split():
        worker = visit(link)
        worker.locator(".tagger").first.wait_for()
        use(worker, "button", "Got it")
        hands.tag(worker)
        expect(worker.get_by_text("Nothing is left for you")).to_be_visible(**PATIENCE)
        worker.close()

    open_from_sidebar(owner, "People", hands.use)
    owner.get_by_label("User name").fill("colleague")
    use(owner, "button", "Add")
    colleague = visit(owner.locator(".notice code").inner_text())
    choose_password(colleague, "Save and sign in")
    hands.use(colleague.get_by_role("link", name="floods"))
    for expert in (owner, colleague):
        open_from_sidebar(expert, "Workbench", hands.use)
        expect(expert.locator("#text mark")).to_have_text(["New York"], **PATIENCE)
        hands.geocode(expert)
        expect(expert.locator("#idle")).to_contain_text("Nothing awaits you", **PATIENCE)

    open_from_sidebar(owner, "Download", hands.use)
    with owner.expect_download() as download:
        use(owner, "button", "Download")
    first, second = map(json.loads, download.value.path().read_text().splitlines())
    [mention] = first["mentions"]
    assert (first["id"], first["status"], second["mentions"]) == (
        "1234567890123456789",
        "complete",
        [],
    )
    assert (mention["start"], mention["end"], mention["geonames_id"]) == (11, 19, 5128581)

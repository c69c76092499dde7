"""The system's Chromium, kept to loopback. A script error or a broken policy fails the test."""

import os
import shutil
from urllib.parse import urlsplit

import pytest
from django.test import Client
from playwright.sync_api import Locator, sync_playwright

from tests.support.required import missing

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
]
PHONE = {"viewport": {"width": 390, "height": 760}, "has_touch": True, "is_mobile": True}


def find_chromium():
    names = (
        os.environ.get("GEOLOOM_TEST_CHROMIUM", "chromium"),
        "chromium-browser",
        "google-chrome",
    )
    return next(filter(None, map(shutil.which, names)), None)


@pytest.fixture(scope="session")
def browser():
    if not (path := find_chromium()):
        missing("Chromium", "install it, or set GEOLOOM_TEST_CHROMIUM to its path")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def new_page(browser):
    """`new_page(user=None, **context options)`. A user is signed in to `live_server`."""
    contexts, faults = [], []

    def check_request(request):
        url = urlsplit(request.url)
        if url.scheme.startswith("http") and url.hostname not in ("localhost", "127.0.0.1"):
            faults.append(f"request to {request.url}")

    def check_console(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def open_page(user=None, **options):
        context = browser.new_context(**{"viewport": {"width": 1360, "height": 860}, **options})
        contexts.append(context)
        context.on("request", check_request)
        context.on("console", check_console)
        context.on("weberror", lambda error: faults.append(str(error.error)))
        if user:
            client = Client()
            client.force_login(user)
            session = client.cookies["sessionid"].value
            context.add_cookies(
                [{"name": "sessionid", "value": session, "url": "http://localhost"}]
            )
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


def open_from_sidebar(page, label, use=Locator.click):
    """Follow a link of the side bar, unfolding its step first if need be."""
    link = page.locator(".sidebar a").filter(has_text=label)
    link.wait_for(state="attached")
    if not link.is_visible():
        use(link.locator("xpath=ancestor::details/summary"))
    use(link)

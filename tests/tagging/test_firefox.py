"""The worker's page in Firefox, whose selection, focus and pointer events are its own.

Playwright drives only its own build of Firefox, so this uses Selenium.
"""

import shutil

import pytest
from selenium import webdriver
from selenium.common import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from annotate.tagging.workers import invite
from corpus.models import Answer
from tests.support.projects import add_message
from tests.support.required import missing


@pytest.fixture
def firefox():
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not (program and (driver := shutil.which("geckodriver"))):
        missing("Firefox", "install it and geckodriver, which conda-forge has")
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("--headless")
    # Every name stands for loopback, so that Firefox's own services reach nobody.
    options.set_preference("network.dns.forceResolve", "127.0.0.1")
    options.set_preference("network.proxy.type", 0)
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
        browser.implicitly_wait(20)
        yield browser


def word(browser, text):
    return browser.find_element(By.XPATH, f"//*[@role='button'][text()='{text}']")


def wait_for(browser, selector, texts):
    def shown(browser):
        return [each.text for each in browser.find_elements(By.CSS_SELECTOR, selector)] == texts

    WebDriverWait(browser, 20, ignored_exceptions=[StaleElementReferenceException]).until(shown)


def test_a_worker_tags_by_mouse_and_keyboard_and_keeps_marks_over_a_reload(
    live_server, firefox, project
):
    add_message(project, "👨‍👩‍👧 Flood in New York City and القاهرة")
    add_message(project, "Paris is dry")
    firefox.get(f"{live_server.url}/work/{invite(project, 1)[0].rpartition('/')[2]}")
    word(firefox, "Flood")
    firefox.find_element(By.ID, "begin").click()

    ActionChains(firefox).drag_and_drop(word(firefox, "New"), word(firefox, "City")).perform()
    word(firefox, "القاهرة").click()
    firefox.refresh()
    wait_for(firefox, ".tagger mark", ["New York City", "القاهرة"])
    word(firefox, "is").send_keys(Keys.LEFT)
    ActionChains(firefox).send_keys(Keys.SPACE).perform()
    wait_for(firefox, ".tagger mark", ["New York City", "القاهرة", "Paris"])
    ActionChains(firefox).send_keys(Keys.ENTER).perform()

    WebDriverWait(firefox, 20).until(lambda _: Answer.objects.count() == 2)
    spans = Answer.objects.order_by("message").values_list("spans", flat=True)
    assert list(spans) == [[[15, 28], [33, 40]], [[0, 5]]]

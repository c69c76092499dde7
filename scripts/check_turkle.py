"""Take a csv batch through real Turkle, with Chromium as its requester and its workers.

Turkle pins an older Django, so it needs an environment of its own:

    python3 -m venv /tmp/turkle && /tmp/turkle/bin/pip install turkle==3.1.0
    .venv/bin/python -m scripts.check_turkle /tmp/turkle
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import Browser, Page, expect, sync_playwright

from benchmarks.server import Server, free_port, scratch_home
from tests.support.browser import FLAGS, find_chromium
from tests.tagging.gestures import word

# Made up, with what tends to break on the way: markup, emoji, line ends and placeholders.
PLACES = {
    "🔥🔥 Fire near New York": [(13, 21)],
    'temp a<b in Oslo and <i>Bergen</i> & "x" </script> ${hit}': [(12, 16), (24, 30)],
    "Flood\r\nwarning\r\nfor Leeds today": [(20, 25)],
    "زلزال في القاهرة اليوم": [(9, 16)],
    "No place at all": [],
}
WORKERS = ["first", "second", "third"]
PASSWORD = "only-for-this-check"
SETTINGS = """
SECRET_KEY, DEBUG, USE_TZ = "only-for-this-check", True, True
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "turkle.sqlite3"}}
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
_DJANGO = "admin auth contenttypes sessions messages staticfiles humanize".split()
INSTALLED_APPS = ["turkle", *(f"django.contrib.{name}" for name in _DJANGO)]
INSTALLED_APPS += ["guardian", "djaa_list_filter2", "rest_framework", "rest_framework.authtoken"]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
AUTHENTICATION_BACKENDS = [
    "django.contrib.auth.backends.ModelBackend", "guardian.backends.ObjectPermissionBackend"
]
TEMPLATES = [{
    "BACKEND": "django.template.backends.django.DjangoTemplates",
    "APP_DIRS": True,
    "OPTIONS": {"context_processors": [
        "django.template.context_processors.request",
        "django.contrib.auth.context_processors.auth",
        "django.contrib.messages.context_processors.messages",
        "turkle.utils.turkle_vars",
    ]},
}]
ROOT_URLCONF, STATIC_URL, LOGIN_REDIRECT_URL = "site_urls", "/static/", "/"
TURKLE_AUTO_ACCEPT_DEFAULT = True
"""
URLS = """
from django.contrib import admin
from django.urls import include, path
urlpatterns = [
    path("admin/", admin.site.urls),
    path("", include("turkle.urls")),
    path("", include("django.contrib.auth.urls")),
]
"""
USERS = f"""
from django.contrib.auth.models import User
User.objects.create_superuser("requester", password="{PASSWORD}")
for name in {WORKERS}:
    User.objects.create_user(name, password="{PASSWORD}")
"""


def start_turkle(environment: Path, folder: Path) -> Server:
    (folder / "site_settings.py").write_text(SETTINGS)
    (folder / "site_urls.py").write_text(URLS)
    django = [str(environment / "bin/python"), "-m", "django"]
    env = {**os.environ, "DJANGO_SETTINGS_MODULE": "site_settings", "PYTHONPATH": str(folder)}
    for command in (["migrate", "-v0"], ["shell", "-c", USERS]):
        subprocess.run(django + command, cwd=folder, env=env, check=True)
    port = free_port()
    line = [*django, "runserver", "--noreload", f"127.0.0.1:{port}"]
    return Server(line, port, "/login/", cwd=folder, env=env)


def sign_in(browser: Browser, url: str, name: str) -> Page:
    page = browser.new_page(base_url=url)
    page.goto("/login/")
    page.fill("[name=username]", name)
    page.fill("[name=password]", PASSWORD)
    page.keyboard.press("Enter")
    page.wait_for_url(f"{url}/")
    return page


def upload(page: Page, files: Path) -> None:
    page.goto("/admin/turkle/project/add/")
    page.fill("[name=name]", "Places")
    page.set_input_files("[name=template_file_upload]", files / "template.html")
    expect(page.locator("[name=html_template]")).not_to_have_value("")
    page.click("[name=_save]")
    page.wait_for_url("**/project/")
    page.goto("/admin/turkle/batch/add/?project=1")
    page.fill("[name=name]", "Floods")
    page.fill("[name=assignments_per_task]", str(len(WORKERS)))
    page.set_input_files("[name=csv_file]", files / "input.csv")
    page.get_by_role("button", name="Review Batch").click()
    page.get_by_role("button", name="Publish").click()
    page.wait_for_url("**/batch/")


def work(page: Page) -> None:
    frame = page.frame_locator("iframe")
    page.goto("/batch/1/preview_next_task/")
    expect(frame.get_by_role("alert")).to_contain_text("This is a preview")
    page.goto("/batch/1/accept_next_task/")
    while "/assignment/" in page.url:
        expect(frame.get_by_role("button", name="Submit")).to_be_enabled()
        for card in frame.locator("#task section").all():
            text = str(card.locator(".tagger-text").text_content())
            for start, end in PLACES[text]:
                first, *others = text[start:end].split()
                word(card, first).click()
                for _ in others:
                    page.keyboard.press("Shift+ArrowRight")
            card.get_by_label("No place names").set_checked(not PLACES[text])
        with page.expect_navigation():
            frame.get_by_role("button", name="Submit").click()


def main() -> None:
    with scratch_home() as home, sync_playwright() as playwright:
        folder = home.folder
        (folder / "posts.jsonl").write_text(
            "\n".join(json.dumps({"text": text}) for text in PLACES)
        )
        home.run("project", "create", "floods", "--min-answers", len(WORKERS))
        home.run("import", "floods", folder / "posts.jsonl")
        home.run("batch", "create", "floods", "--provider", "csv", "-o", folder)
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=FLAGS)
        with start_turkle(Path(sys.argv[1]).absolute(), folder) as turkle:
            requester = sign_in(browser, turkle.url, "requester")
            upload(requester, folder)
            for name in WORKERS:
                work(sign_in(browser, turkle.url, name))
            requester.reload()
            with requester.expect_download() as download:
                requester.get_by_role("link", name="CSV results").click()
            download.value.save_as(folder / "results.csv")
        for _ in range(2):
            print(home.run("batch", "results", "floods", folder / "results.csv"), end="")
        exported = map(json.loads, home.run("export", "floods", "--all").splitlines())
        found = {r["text"]: [(m["start"], m["end"]) for m in r["mentions"]] for r in exported}
    if found != PLACES:
        sys.exit(f"Expected {PLACES}\nbut got {found}")
    print(f"All {len(PLACES)} messages came back from Turkle with the right places.")


if __name__ == "__main__":
    main()

"""When something fails, the page says why in its own words and leads back with nothing lost."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from playwright.sync_api import expect

from corpus.base.home import home
from corpus.models import Job, Role
from corpus.web.wording import for_api, for_page
from tests.support.projects import add_message, add_user, api_client, run_jobs

LOCATE = "/projects/floods/locate/"
BROWSER = {"Accept": "text/html"}
TWO_COLUMNS = b"number,remark,wording\n1,wet,Flood in Paris\n2,dry,Fire in Lisbon\n"


def finish_job(page):
    page.wait_for_url("**/jobs/*/")
    run_jobs()
    page.reload()


def test_a_failed_job_leads_back_to_its_form_with_its_choices_and_its_file(
    live_server, new_page, manager
):
    page = new_page(manager)
    page.goto(live_server.url + LOCATE)
    form = page.locator("form", has_text="Locate a file without a model")
    upload = {"name": "posts.csv", "mimeType": "text/csv", "buffer": TWO_COLUMNS}
    form.locator("[name=file]").set_input_files(upload)
    form.locator("[name=radius_km]").select_option("20")
    form.locator("[name=explain]").check()
    form.get_by_role("button", name="Locate", exact=True).click()
    finish_job(page)

    expect(page.locator(".notice.error")).to_contain_text("with “Text”")
    page.get_by_role("link", name="Back to the form").click()

    expect(form.get_by_role("alert")).to_contain_text("posts.csv has no text column")
    expect(form.locator("[name=radius_km]")).to_have_value("20")
    expect(form.locator("[name=explain]")).to_be_checked()
    expect(form.get_by_label("Use posts.csv again")).to_be_checked()
    form.get_by_label("Text", exact=True).fill("wording")
    form.get_by_role("button", name="Locate", exact=True).click()
    finish_job(page)
    failed, done = Job.objects.filter(kind="predict_files").order_by("pk")
    assert (done.state, done.arguments["paths"]) == ("done", failed.arguments["paths"])
    assert done.arguments["asking"]["radius_km"] == 20


def test_only_whoever_sent_a_form_gets_its_values_and_files_back(client, project, manager):
    sent_from = {"Referer": f"http://testserver{LOCATE}"}
    url = "/api/projects/floods/locate/predictions"
    client.force_login(manager)
    upload = SimpleUploadedFile("secret-name.csv", TWO_COLUMNS)
    job = client.post(url, {"file": upload}, headers=sent_from).json()["id"]
    run_jobs()
    again = {"refill": job, "keep_files": "file", "text_field": "wording"}
    assert "secret-name.csv" in client.get(f"{LOCATE}?refill={job}").text
    assert client.post(url, again, headers=sent_from).status_code == 202

    client.force_login(add_user(project, "colleague", Role.MANAGER))

    assert f'href="{LOCATE}">Back to the form' in client.get(f"/jobs/{job}/").text
    assert "secret-name.csv" not in client.get(f"{LOCATE}?refill={job}").text
    assert client.post(url, again, headers=sent_from).json() == {"detail": "Choose a file."}


def test_a_refused_form_comes_back_as_it_was_typed(live_server, new_page, manager):
    page = new_page(manager)
    page.goto(live_server.url + "/projects/floods/settings/")
    page.locator("[name=confirm]").evaluate(
        "field => field.closest('details')?.toggleAttribute('open')"
    )
    page.locator("[name=confirm]").fill("flods")

    page.locator("[name=confirm]").press("Enter")

    expect(page.locator(".notice.error")).to_contain_text("Nothing was deleted")
    expect(page.locator("[name=confirm]")).to_have_value("flods")
    page.reload()
    expect(page.locator("#refill")).to_have_count(0)


@pytest.mark.parametrize(
    ("said", "on_a_page", "in_the_api"),
    [
        ("Name it with --text-field.", "Name it with “Text”.", "Name it with text_field."),
        ("--as gold takes it", "“Read it as: Gold” takes it", "read_as=gold takes it"),
        ("Allow the skew (--allow-skew).", "Allow the skew.", "Allow the skew (allow_skew)."),
        ("Use --sheet or --nonsense", "Use “Sheet to read” or --nonsense", None),
        ("No space left: '/tmp/a/b/posts.csv'", "No space left: 'posts.csv'", None),
        ("See https://example.org/tmp/a and/or /projects/floods/x", None, None),
    ],
)
def test_advice_names_what_each_interface_offers_and_no_folder(said, on_a_page, in_the_api):
    assert for_page(said) == (on_a_page or said)
    if in_the_api:
        assert for_api(said) == in_the_api


def test_no_page_or_call_shows_where_the_server_keeps_a_file(client, project, manager):
    error = f"[Errno 28] No space left on device: '{home('uploads', 'abc')}/posts.csv'"
    job = Job.objects.create(
        kind="import_files", arguments={}, project=project, state="failed", error=error
    )
    client.force_login(manager)

    shown = [client.get(url).text for url in (job.get_absolute_url(), "/jobs/")]
    shown.append(api_client(manager).get(f"/api/jobs/{job.pk}").json()["error"])

    assert all("posts.csv" in each and str(home()) not in each for each in shown)


def test_a_download_with_nothing_in_it_says_why(client, project, manager):
    client.force_login(manager)
    page = "/projects/floods/export/?format=jsonl"
    assert "the project has no messages" in client.get(page).text

    add_message(project, "Flood in Paris")

    assert "no message is complete yet" in client.get(page).text
    assert "no message’s mentions are decided" in client.get(f"{page[:-5]}conll&all=true").text
    assert b"Flood in Paris" in b"".join(client.get(f"{page}&all=true", follow=True))


def test_a_link_to_a_download_that_is_gone_gives_a_page_and_a_script_gets_json(client, manager):
    url = "/api/projects/floods/releases/9.9"
    assert client.get(url, headers=BROWSER).url.startswith("/sign-in/")
    client.force_login(manager)

    page = client.get(url, headers=BROWSER)

    assert (page.status_code, "That did not work" in page.text) == (404, True)
    assert "detail" in api_client(manager).get(url, headers=BROWSER).json()

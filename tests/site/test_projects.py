import json

import pytest

from annotate.decisions import review
from corpus.base.errors import Refusal
from corpus.models import Project
from geoloom.site.projects import create_project
from tests.support.projects import add_answered, add_message, api_client


@pytest.fixture
def site(client, manager):
    client.force_login(manager)
    return client


def test_commands_work_on_an_empty_home_and_explain_mistakes(geoloom):
    geoloom("project", "create", "floods", "--min-answers", 3, "--agreement", 0.6)
    token = geoloom("user", "add", "first", "--project", "floods", "--role", "expert").stdout
    status = json.loads(geoloom("status", "floods", "--json").stdout)

    assert token.splitlines()[-1].startswith("gl_")
    assert (status["messages"], status["status"]["tagging"]) == (0, 0)
    for mistake, cause in [
        (["project", "create", "floods"], "already exists"),
        (["project", "create", "b", "--agreement", "70"], "agreement"),
        (["status", "flods"], "found: floods"),
    ]:
        done = geoloom(*mistake, check=False)
        assert done.returncode in (1, 2), done.stderr
        assert cause in done.stderr


def test_the_api_creates_and_changes_a_project(manager, expert):
    client = api_client(manager)

    assert client.post("/api/projects", {"slug": "fires", "max_answers": 5}).status_code == 201
    assert client.patch("/api/projects/fires", {"per_task": 4}).json()["max_answers"] == 5
    assert client.patch("/api/projects/fires", {"min_answers": 7}).status_code == 400
    assert Project.objects.get(slug="fires").per_task == 4
    assert api_client(expert).post("/api/projects", {"slug": "mine"}).status_code == 403


def test_fewer_answers_a_message_applies_to_those_already_waiting(manager, project):
    message = add_message(project, "Flood in Leeds")

    api_client(manager).patch("/api/projects/floods", {"min_answers": 3})

    message.refresh_from_db()
    assert message.wanted == 3


@pytest.mark.databases
def test_messages_are_found_by_words_id_and_stage(site, project):
    add_message(project, "Flood in Leeds", source_id="a")
    add_message(project, "Пожар: Москва 100%", source_id="b", status="disputed")

    def found(**search):
        page = site.get("/projects/floods/messages/", search)
        return [message.source_id for message in page.context["messages"]]

    assert found() == ["a", "b"]
    assert found(q="leeds FLOOD") == ["a"]
    assert found(q="москва") == found(q="%") == found(q="b") == found(status="disputed") == ["b"]


def test_the_list_pages_through_every_message(site, project):
    for _ in range(60):
        add_message(project, "Flood")

    first = site.get("/projects/floods/messages/").context
    second = site.get("/projects/floods/messages/", {"after": first["after"]}).context

    assert (len(first["messages"]), len(second["messages"]), second["after"]) == (50, 10, None)


def test_a_message_page_shows_answers_and_history_and_markup_as_text(site, project):
    message = add_answered(project, *["temp a<b in [Oslo] and <i>Bergen</i>"] * 5)
    review(project, [message.pk])
    shown = "temp a&lt;b in <mark>Oslo</mark> and &lt;i&gt;Bergen&lt;/i&gt;"

    page = site.get(f"/projects/floods/messages/{message.pk}/").text

    assert page.count(shown) == 6
    assert "majority of 5 answers" in page
    assert shown in site.get("/projects/floods/messages/").text


def test_the_overview_says_what_to_do_next(site, project):
    assert "Import messages" in site.get("/projects/floods/").text
    add_message(project, "Flood in Leeds")
    assert "Get 1 message tagged" in site.get("/projects/floods/").text


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("typed", "code"), [("de", "de"), (" German", "de"), ("pt-BR", "pt"), ("AUTO", "")]
)
def test_a_language_is_given_by_its_code_or_its_name(typed, code):
    assert create_project(slug="floods", language=typed).language == code


@pytest.mark.django_db
def test_an_unknown_language_is_refused():
    with pytest.raises(Refusal, match="“germn” is not a language"):
        create_project(slug="floods", language="Germn")


@pytest.mark.parametrize(
    ("name", "short_name", "made"),
    [
        ("Floods in València, 2026", "", ("Floods in València, 2026", "floods-in-valencia-2026")),
        ("", "My study", ("My study", "my-study")),
        ("Наводнение", "", ("Наводнение", "navodnenie")),
        ("Floods", "Study_B", ("Floods", "Study_B")),
        (" ", "", None),
    ],
)
def test_any_name_typed_on_the_page_gives_a_short_name(admin_client, name, short_name, made):
    form = admin_client.get("/new-project/").context["form"]
    defaults = {field.name: field.value() or "" for field in form}

    page = admin_client.post("/new-project/", defaults | {"name": name, "slug": short_name})

    assert Project.objects.values_list("name", "slug").first() == made
    assert made or "Give the project a name" in page.text

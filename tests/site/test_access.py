"""Every route, in every role. A route is for the project's managers unless it is listed here."""

from fnmatch import fnmatch

import pytest
from django.contrib.auth.models import User
from django.test import Client

from annotate.tagging.workers import invite
from corpus.models import Job, Project, Role, Token
from corpus.web.tokens import issue
from tests.site.routes import fill, routes
from tests.support.projects import add_answered, add_user

OPEN_TO = {
    "public": ["healthz", "sign-in/", "welcome/*", "api/schema/", "api/docs/"],
    "worker": ["work/*", "enter/*", "api/tagging/*"],
    "user": [
        # A job checks its own project or owner.
        "*jobs/<int:pk>*",
        *("", "account/", "sign-out/", "api/projects", "api/map/labels", "api/map/streets"),
        *("gazetteer/", "api/gazetteer", "api/gazetteer/search", "parse/", "api/parse"),
    ],
    "any manager": [
        "new-project/",
        "demo/",
        "jobs/",
        "*gazetteer/changes*",
        "*gazetteer/local*",
        "*gazetteer/extracts*",
    ],
    "admin": ["*gazetteer/load*"],
    "expert": [
        *(
            f"projects/<slug:slug>/{page}"
            for page in "messages/ messages/<int:pk>/ edits/* review/ audit/ audit/label/".split()
        ),
        *(f"api/projects/<slug:slug>/{call}" for call in ("review*", "edits*", "auditing/*")),
        *(f"projects/<slug:slug>/{page}" for page in ("", "geocode/", "map/", "disputes/")),
        *(f"api/projects/<slug:slug>/{call}" for call in ("status", "disputes*")),
        *("projects/<slug:slug>/correct/", "api/projects/<slug:slug>/correction/*"),
        *(
            f"api/projects/<slug:slug>/geocoding/{call}"
            for call in """next answer skip undo queue search shapes edition places mentions
                */candidates */thread""".split()
        ),
    ],
}
ADMITTED = {
    "public": {"stranger", "worker", "expert", "other manager", "manager", "admin"},
    "worker": {"worker"},
    "user": {"expert", "other manager", "manager", "admin"},
    "any manager": {"other manager", "manager", "admin"},
    "expert": {"expert", "manager", "admin"},
    "manager": {"manager", "admin"},
    "admin": {"admin"},
}
METHODS = ("get", "post", "put", "patch", "delete")
SECRET = "Flood at the made-up secret address"


def rule_for(route):
    for rule, patterns in OPEN_TO.items():
        if any(fnmatch(route, pattern) for pattern in patterns):
            return rule
    return "manager" if "projects/<slug:slug>" in route else "unlisted"


@pytest.fixture
def visitor(project, manager, expert):
    other = Project.objects.create(slug="fires")
    users = {
        "expert": expert,
        "manager": manager,
        "other manager": add_user(other, "other", Role.MANAGER),
        "admin": User.objects.create_superuser("admin"),
    }
    tokens = {role: issue(user, Token.Kind.API) for role, user in users.items()}
    tokens["worker"] = invite(project, 1)[0].rpartition("/")[2]

    def visit(role, method, path):
        client = Client()
        if path.startswith("/api/") and role in tokens:
            client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {tokens[role]}"
        elif role in users:
            client.force_login(users[role])
        return getattr(client, method)(path)

    return visit


def turned_away(reply):
    to_sign_in = reply.status_code == 302 and reply.url.startswith("/sign-in/?next=")
    no_project = reply.status_code == 404 and "/floods" in reply.request["PATH_INFO"]
    return to_sign_in or no_project or reply.status_code in (401, 403)


def test_every_route_names_the_rule_that_this_file_expects():
    assert {route: rule for route, rule in routes() if rule != rule_for(route)} == {}


@pytest.mark.parametrize("role", sorted(ADMITTED["public"]))
def test_each_role_reaches_what_it_may_and_nothing_else(visitor, role):
    for route, _ in routes():
        path, rule = fill(route, "floods"), rule_for(route)
        # A worker's page takes its token from the path, and nobody holds this made-up one.
        admitted = role in ADMITTED[rule] or route.startswith(("work/", "enter/"))
        for method in METHODS[:2] if admitted else METHODS:
            reply = visitor(role, method, path)
            if not admitted:
                assert turned_away(reply), (role, method, path, reply.status_code)
            elif "<" not in route.replace("<slug:slug>", "") and route != "api/projects":
                assert not turned_away(reply), (role, method, path, reply.status_code)
            assert reply.status_code < 500, (role, method, path)


def test_a_manager_cannot_reach_another_projects_rows_through_their_own(visitor, project, manager):
    message = add_answered(project, SECRET)
    job = Job.objects.create(project=project, title=SECRET, arguments={}, key="k")
    numbers = {message.pk, job.pk, project.workers.get().pk, manager.memberships.get().pk}
    own = Project.objects.get(slug="fires").memberships.get().pk

    for route in (route for route, _ in routes() if "<int:" in route):
        for path in (fill(route, "fires", number) for number in numbers - {own}):
            for method in METHODS:
                reply = visitor("other manager", method, path)
                assert reply.status_code in (302, 400, 403, 404, 405), (method, path)
                assert SECRET not in reply.text

    message.refresh_from_db()
    assert (message.text, Job.objects.get(pk=job.pk).state) == (SECRET, "queued")
    assert project.memberships.count() == 2
    assert not project.workers.get().blocked


def test_pages_forbid_inline_scripts_and_only_workers_pages_may_be_framed(visitor, project):
    link = "/work/" + invite(project, 1)[0].rpartition("/")[2]
    pages = [route for route, rule in routes() if rule != "worker" and not route.startswith("api/")]

    for path in [link, "/api/docs/", *(fill(route, "floods") for route in pages)]:
        reply = visitor("admin", "get", path)
        policy = reply["Content-Security-Policy"]
        assert policy.startswith("default-src 'self';")
        assert "script-src" not in policy
        assert (
            ("frame-ancestors 'none'" in policy) == ("X-Frame-Options" in reply) == (path != link)
        )


def test_an_oversized_request_is_refused_unread(client, db):
    reply = client.post("/sign-in/", CONTENT_LENGTH=str(3 * 1024**3))
    assert (reply.status_code, "2 GB" in reply.json()["detail"]) == (413, True)

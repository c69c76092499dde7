"""A form whose job failed, or that was refused, comes back as it was filled in.

What was sent is kept with the job or, until the next page, in the session. `js/refill.js` puts it
back into the form. Uploads stay on the server, and count as sent again unless others are chosen.
"""

from contextlib import suppress
from typing import Any, TypedDict
from urllib.parse import urlsplit, urlunsplit

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse, QueryDict
from django.urls import Resolver404, resolve

from corpus.base.errors import Refusal
from corpus.models import Job
from corpus.store import uploads
from corpus.web import wording

# In a page's address and in its form, the number of the job whose form this is.
REFILL = "refill"
MOST_CHARACTERS = 100_000


class SentForm(TypedDict):
    page: str
    action: str
    values: dict[str, list[str]]
    # The handles of each field's uploads.
    files: dict[str, list[str]]


def sending_page(request: HttpRequest) -> str | None:
    """The address, within this site, of the page that made the request."""
    referrer = request.headers.get("Referer", "")
    if not referrer.startswith(request.build_absolute_uri("/")):
        return None
    parts = urlsplit(referrer)
    query = QueryDict(parts.query, mutable=True)
    query.pop(REFILL, None)
    return urlunsplit(("", "", "/" + parts.path.lstrip("/\\"), query.urlencode(), ""))


def keep_for_next_page(request: HttpRequest) -> None:
    if request.user.is_authenticated:
        request.session[REFILL] = _sent(request)


def keep_with_job(request: HttpRequest, response: HttpResponse) -> None:
    """If the response leads to a job that the request's form has started."""
    with suppress(Resolver404):
        target = resolve(response.headers.get("Location", ""))
        if target.url_name == "job" and request.path != response["Location"]:
            jobs = Job.objects.filter(pk=target.kwargs["pk"], user=request.user.pk)
            if sent := _sent(request):
                jobs.filter(form__isnull=True).update(form=sent)


def way_back(job: Job, user: User) -> str | None:
    """The address of the job's form. Only whoever filled it in gets it back filled in."""
    if not job.form:
        return None
    page = job.form["page"]
    if job.user_id != user.pk:
        return page
    return f"{page}{'&' if '?' in page else '?'}{REFILL}={job.pk}"


def for_script(request: HttpRequest) -> dict[str, Any] | None:
    """What the page's script is to put back, if anything."""
    if (job := _job(request, request.GET)) and job.form:
        names = {field: [file.name for file in files] for field, files in _files(job.form).items()}
        return {**job.form, "files": names, "job": job.pk, "error": wording.for_page(job.error)}
    if sent := request.session.pop(REFILL, None):
        return {**sent, "files": {}}
    return None


def add_kept_files(request: HttpRequest) -> None:
    """Put the failed job's uploads into the request, in each field that says to keep them."""
    if (job := _job(request, request.POST)) and job.form:
        for field, files in _files(job.form).items():
            if field in request.POST.getlist("keep_files") and field not in request.FILES:
                request.FILES.setlist(field, files)


def _job(request: HttpRequest, given: QueryDict) -> Job | None:
    number = given.get(REFILL, "")
    if not (number.isdecimal() and len(number) < 10 and request.user.is_authenticated):
        return None
    return Job.objects.filter(pk=number, user=request.user).first()


def _files(form: SentForm) -> dict[str, list[UploadedFile]]:
    """Of the fields whose uploads are all still here."""
    found = {}
    for field, handles in form["files"].items():
        with suppress(Refusal):
            found[field] = [uploads.kept(handle) for handle in handles]
    return found


def _sent(request: HttpRequest) -> SentForm | None:
    values = {
        name: given
        for name, given in request.POST.lists()
        if name != "csrfmiddlewaretoken" and "password" not in name
    }
    page, typed = sending_page(request), str(values)
    # PostgreSQL stores no NUL in JSON.
    if not page or len(typed) > MOST_CHARACTERS or "\\x00" in typed:
        return None
    files = {
        field: [handle for file in some if (handle := uploads.handle_given(file))]
        for field, some in request.FILES.lists()
    }
    files = {field: handles for field, handles in files.items() if handles}
    return SentForm(page=page, action=request.path, values=values, files=files)

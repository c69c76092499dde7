"""Creating, finding and changing projects."""

from typing import Any

from django.conf import settings as site
from django.contrib.auth.models import User
from django.db import transaction
from django.utils.module_loading import import_string

from corpus import status
from corpus.errors import Refusal
from corpus.models import Membership, Project, Role
from corpus.validation import refuse_invalid

_RULES = ("min_answers", "max_answers", "agreement", "policy")
SETTINGS: tuple[str, ...] = (
    *("name", *_RULES, "per_task", "lease_minutes", "experts"),
    *("tag", "do_not_tag", "hard_cases"),
)


def find_project(slug: str) -> Project:
    if project := Project.objects.filter(slug=slug).first():
        return project
    known = ", ".join(Project.objects.values_list("slug", flat=True)[:20]) or "none"
    raise Refusal(
        f'There is no project "{slug}" (found: {known}).\n'
        f"Create it with: geoloom project create {slug}"
    )


@transaction.atomic
def create_project(manager: User | None = None, **settings: Any) -> Project:
    project = Project()
    if "max_answers" not in settings:
        settings["max_answers"] = max(project.max_answers, settings.get("min_answers", 0))
    elif "min_answers" not in settings:
        settings["min_answers"] = min(project.min_answers, settings["max_answers"])
    _save(project, settings)
    if manager:
        Membership.objects.create(project=project, user=manager, role=Role.MANAGER)
    return project


def change_project(project: Project, **settings: Any) -> None:
    before = [getattr(project, rule) for rule in _RULES]
    _save(project, settings)
    if before != [getattr(project, rule) for rule in _RULES]:
        import_string(site.RULES_CHANGED)(project)


def status_report(project: Project) -> dict[str, Any]:
    counts = status.counts(project.pk)
    return {"project": project.slug, "messages": sum(counts.values()), "status": counts}


def _save(project: Project, settings: dict[str, Any]) -> None:
    for name, value in settings.items():
        setattr(project, name, value)
    refuse_invalid(project)
    project.save()

"""Creating, finding and changing projects."""

from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction

from corpus.errors import Refusal
from corpus.models import Membership, Project, Role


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


def _save(project: Project, settings: dict[str, Any]) -> None:
    for name, value in settings.items():
        setattr(project, name, value)
    try:
        project.full_clean()
    except ValidationError as error:
        problems = (f"{name}: {' '.join(lines)}" for name, lines in error.message_dict.items())
        raise Refusal("\n".join(problems)) from None
    project.save()

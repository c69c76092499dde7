"""A project from its row, for paths where building the model anew costs more than the query."""

from functools import lru_cache
from typing import Any

from corpus.models import Project


@lru_cache(maxsize=64)
def project_of(row: tuple[Any, ...]) -> Project:
    """The project whose `SELECT p.*` gave this row. It is shared, so do not change it.

    The whole row is the key, so that any change to the project is seen at once.
    """
    return Project.objects.get(pk=row[0])

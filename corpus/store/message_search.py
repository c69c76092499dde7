"""Finding a project's messages by their words, ids, fields and status."""

from collections.abc import Sequence
from functools import reduce
from operator import or_

from django.db.models import Q, QuerySet

from corpus.base.chunks import chunks
from corpus.base.errors import Refusal
from corpus.models import Message, Project
from corpus.store.meta_search import any_field_has, field_is

LONGEST_SEARCH = 500
MOST_IDS = 30_000
_MOST_WORDS = 10
_MOST_NAMED = 10


def matching(
    project: Project, search: str = "", status: str = "", *, own_fields: bool = True
) -> QuerySet[Message]:
    """`search` is an id, or `field=value`, or else words that must all occur.

    The user's own fields may be personal, so only managers search them.
    """
    found = project.messages.filter(status=status) if status else project.messages.all()
    if not (search := search.strip()):
        return found
    if (by_id := found.filter(source_id=search)).exists():
        return by_id
    field, _, value = search.partition("=")
    by_field = found.filter(field_is(field.strip(), value.strip()))
    if own_fields and value and by_field.exists():
        return by_field
    for word in search.split()[:_MOST_WORDS]:
        # SQLite ignores case in ASCII alone.
        spellings = {word} if word.isascii() else {word, word.lower(), word.title(), word.upper()}
        places = [Q(text__icontains=each) for each in spellings]
        places += map(any_field_has, spellings if own_fields else ())
        found = found.filter(reduce(or_, places))
    return found


def named(project: Project, ids: Sequence[str]) -> QuerySet[Message]:
    """The messages with these record ids, all of which must exist."""
    if len(ids) > MOST_IDS:
        raise Refusal(f"That is {len(ids):,} ids. Name at most {MOST_IDS:,} at a time.")
    keys: dict[str, int] = {}
    for chunk in chunks(ids, 5000):
        keys.update(project.messages.filter(source_id__in=chunk).values_list("source_id", "pk"))
    if unknown := [each[:100] for each in dict.fromkeys(ids) if each not in keys]:
        more = f" and {len(unknown) - _MOST_NAMED:,} more" if len(unknown) > _MOST_NAMED else ""
        raise Refusal(
            f"{project.slug} has no message with the id {', '.join(unknown[:_MOST_NAMED])}{more}."
            " Nothing was changed."
        )
    return project.messages.filter(pk__in=keys.values())

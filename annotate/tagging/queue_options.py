"""Which messages a manager moves to the front of the queue, or back."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import QuerySet

from corpus.base.errors import Refusal
from corpus.base.options import option
from corpus.models import Message, Project, Status
from corpus.store.message_search import LONGEST_SEARCH, matching, named


@dataclass(frozen=True)
class Selection:
    search: str = option(
        "",
        "Every message that this search on the Messages page finds: words, or field=value.",
        metavar="WORDS",
        longest=LONGEST_SEARCH,
    )
    status: str = option("", "Only messages in this status.", choices=Status.values)
    all: bool = option(False, "Every message.")

    def messages(self, project: Project, ids: Sequence[str] = ()) -> QuerySet[Message]:
        searches = bool(self.search.strip() or self.status)
        if bool(ids) + searches + self.all != 1:
            raise Refusal("Choose the messages in one way: by their ids, by a search, or all.")
        return named(project, ids) if ids else matching(project, self.search, self.status)

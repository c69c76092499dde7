"""A message's state before an edit, whole enough to bring it back with the experts' work on it."""

from hashlib import blake2b
from typing import Any

import msgspec
from django.core import serializers
from django.db.models import QuerySet
from django.utils import timezone

from annotate import decisions
from annotate.doubt import versions
from annotate.models import Candidates, Case, Comment, Precedent, Reopening, Seat
from annotate.recounts import reconsider
from corpus.models import ACCEPTED, UNDECIDED, WITH_EXPERTS, Message, Status
from corpus.store import status_machine


def take(message: Message) -> dict[str, Any]:
    """The caller holds the message's lock, as for `restore`."""
    rows = [row for table in _tables(message) for row in table]
    newest = message.revisions.order_by("number").last()
    return {
        "content": content(message),
        "status": message.status,
        "revision": newest and newest.number,
        "assisted_by": Message.objects.values_list("assisted_by", flat=True).get(pk=message.pk),
        "rows": msgspec.to_builtins(serializers.serialize("python", rows)),
    }


def restore(message: Message, snapshot: dict[str, Any], reason: str) -> None:
    for table in _tables(message):
        table.delete()
    for row in serializers.deserialize("python", snapshot["rows"], ignorenonexistent=True):
        row.save()
    Message.objects.filter(pk=message.pk).update(assisted_by=snapshot.get("assisted_by", ""))
    # The message may have been moved in the queue since.
    Case.objects.filter(message=message).update(front=message.front)
    newest = message.revisions.order_by("number").last()
    if newest and snapshot["status"] in ACCEPTED and newest.number != snapshot["revision"]:
        # Revisions are never taken back, so the earlier one is stored again as the newest.
        earlier = message.revisions.get(number=snapshot["revision"])
        earlier.pk, earlier.number, earlier.at = None, newest.number + 1, timezone.now()
        earlier.save(force_insert=True)
    status_machine.move_back(message.pk, message.status, Status(snapshot["status"]), reason)
    if snapshot["status"] in UNDECIDED:
        reconsider(message.project, [message.pk])
        decisions.explain_again([message.pk])


def _tables(message: Message) -> list[QuerySet[Any]]:
    return [
        message.mentions.all(),
        message.disputes.all(),
        Reopening.objects.filter(message=message),
        Candidates.objects.filter(mention__message=message),
        Precedent.objects.filter(mention__message=message),
        Case.objects.filter(message=message),
        Seat.objects.filter(case__message=message),
        Comment.objects.filter(case__message=message),
    ]


def content(message: Message) -> str:
    """A digest of what the message says. It stays while the message only waits for the experts."""
    message.refresh_from_db(fields=["status"])
    stage = "with experts" if message.status in WITH_EXPERTS else message.status
    version = versions.current([message.pk]).get(message.pk)
    excluded = message.answers.exclude(excluded__in=["", "late"]).order_by("pk")
    return digest(stage, version and version.mentions, list(excluded.values_list("pk")))


def state(message: Message) -> str:
    """As `content`, but changed by every edit too. A page sends it back to show what it saw."""
    return digest(
        content(message), list(message.edits.order_by("pk").values_list("pk", "undone_at"))
    )


def digest(*parts: Any) -> str:
    return blake2b(msgspec.json.encode(parts), digest_size=16).hexdigest()

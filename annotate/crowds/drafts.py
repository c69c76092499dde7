"""Choosing a batch's messages: the Input Generator of Wallgrün et al. 2014, §2.2."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet

from annotate.batch_options import Terms
from annotate.crowds.prices import votes_an_assignment
from annotate.crowds.providers import provider_of, questions
from annotate.crowds.providers.base import Provider
from annotate.models import Assignment, Batch, Hit, Lease
from annotate.tagging.answers import claim
from annotate.tagging.queue import next_in_queue
from corpus.base.chunks import chunks
from corpus.base.errors import Refusal
from corpus.models import Message, Project
from corpus.models.validation import refuse_invalid
from corpus.web.tokens import new_token

TERMS = tuple(Terms.__dataclass_fields__)
# No letter or digit that is easily taken for another.
_CODE_SIGNS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"
# Room for a class, however few the messages. Without a limit, made-up ids could go on for ever.
FEWEST_UNPAID_SLOTS = 50


def draft_batch(
    project: Project, provider: str, *, among: QuerySet[Message] | None = None, **given: Any
) -> Batch:
    """Plan and price a batch. A draft of HITs reserves its messages; nothing is on offer yet.

    `given` holds any of TERMS, and `live`, which takes Mechanical Turk out of its sandbox.
    """
    terms = {name: value for name, value in given.items() if value not in (None, "")}
    batch = Batch(project=project, provider=provider)
    service = provider_of(batch)
    for name, value in (service.defaults(terms) | terms).items():
        setattr(batch, name, value)
    refuse_invalid(batch)
    service.check_terms()
    wanting = (project.messages.all() if among is None else among).filter(wanted__gt=0)
    return (_plan_hosted if batch.hosted else _plan_hits)(batch, service, wanting)


def interrupted(project: Project, provider: str, **given: Any) -> Batch | None:
    """The batch that this same request left half published. Repeating it must not buy another."""
    halfway = (Batch.State.PUBLISHING, Batch.State.HALTED)
    if not (batch := project.batches.filter(provider=provider, state__in=halfway).first()):
        return None
    terms = {name: value for name, value in given.items() if value not in (None, "")}
    asked = Batch(project=project, provider=provider)
    asked_sandbox = provider_of(asked).defaults(terms).get("sandbox", False)
    # A batch is smaller than was asked when fewer messages are waiting.
    too_large = batch.size > terms.pop("size", asked.size)
    differs = any(terms.get(name) and terms[name] != getattr(batch, name) for name in TERMS)
    if too_large or differs or asked_sandbox != batch.sandbox:
        raise Refusal(
            f"{batch}, on other terms, is not yet wholly published. Publish or stop it first."
        )
    return batch


def top_up(batch: Batch) -> Batch:
    """Draft a batch on the same terms for those of this one's messages that want more answers.

    It has HITs of its own: Mechanical Turk cannot extend a HIT from nine assignments to ten.
    """
    terms = {name: getattr(batch, name) for name in TERMS if name != "slots"}
    if batch.provider == Batch.Provider.PROLIFIC:
        del terms["completion_code"]
    live = not batch.sandbox
    return draft_batch(batch.project, batch.provider, among=undecided(batch), live=live, **terms)


def undecided(batch: Batch) -> QuerySet[Message]:
    """The batch's messages that want answers which nobody has taken on."""
    wanting = batch.project.messages.filter(wanted__gt=0)
    again = wanting.filter(reopened__gt=0)
    if batch.hosted:
        # Every message that its workers were shown, including those that they gave back.
        shown = Lease.objects.filter(
            worker__assignments__batch=batch, started__gte=F("worker__assignments__started")
        )
        # While it is open, its own workers will come to the others.
        left = wanting if batch.state == Batch.State.CLOSED else again
        return left.filter(pk__in=shown.values("message"))
    own = {pk for ids in batch.hits.values_list("message_ids", flat=True) for pk in ids}
    return again.filter(pk__in=own.intersection(again.values_list("pk", flat=True)))


def _nothing_wanted(project: Project) -> Refusal:
    return Refusal(
        f"No message in {project.slug} wants an answer that a batch or a worker has not already"
        " taken on. Import messages, collect or stop a batch, or discard a draft."
    )


def _plan_hosted(batch: Batch, service: Provider, wanting: QuerySet[Message]) -> Batch:
    wanted = [count for (count,) in next_in_queue(wanting, batch.size, "wanted")]
    if not wanted:
        raise _nothing_wanted(batch.project)
    batch.size = len(wanted)
    if not batch.slots:
        # Nobody answers a message twice, so even one message needs several people.
        batch.slots = max(-(-sum(wanted) // votes_an_assignment(batch)), *wanted)
        if batch.reward_cents:
            _check_not_bought(batch, sum(wanted))
        else:
            batch.slots = max(batch.slots, FEWEST_UNPAID_SLOTS)
    same = {name: getattr(batch, name) for name in TERMS}
    if not batch.completion_code:
        del same["completion_code"]
    batch.entry_token = new_token()
    batch.completion_code = batch.completion_code or "".join(
        secrets.choice(_CODE_SIGNS) for _ in range(8)
    )
    batch.cost_cents = service.price_cents(batch.slots)
    # A repeat of a request that was cut off must not leave a second study on Prolific.
    drafts = batch.project.batches.filter(state=Batch.State.DRAFT, cost_cents=batch.cost_cents)
    if batch.spends_money and (earlier := drafts.filter(provider=batch.provider, **same).first()):
        provider_of(earlier).prepare()
        return earlier
    batch.save()
    try:
        service.prepare()
    except Refusal:
        batch.delete()
        raise
    return batch


def _check_not_bought(batch: Batch, answers: int) -> None:
    """A hosted batch reserves no messages, so two paid ones could buy the same answers."""
    coming = sum(
        votes_an_assignment(other)
        * max(0, other.slots - other.assignments.filter(work=Assignment.Work.DONE).count())
        for other in batch.project.batches.filter(
            state__in=[Batch.State.PUBLISHING, Batch.State.OPEN], reward_cents__gt=0
        )
        if other.hosted
    )
    if coming:
        counts = batch.project.messages.filter(wanted__gt=0).values_list("wanted", flat=True)
        if sum(counts[: coming + answers]) < coming + answers:
            raise Refusal(
                f"Open batches will still bring {coming:,} answers, which leaves too few messages"
                " for this one. Choose a smaller size, or give the number of participants yourself."
            )


def _plan_hits(batch: Batch, service: Provider, wanting: QuerySet[Message]) -> Batch:
    chosen = next_in_queue(wanting, batch.size, "pk", "wanted", "text")
    if chosen and batch.provider == Batch.Provider.CSV:
        # Turkle has one number of assignments for a whole batch.
        urgent = next_in_queue(wanting.filter(front__lt=0), batch.size, "pk", "wanted")
        usual = Counter(row[1] for row in urgent or chosen).most_common(1)[0][0]
        chosen = next_in_queue(wanting.filter(wanted=usual), batch.size, "pk", "wanted", "text")
    planned = list(_pack(batch, chosen))
    # All of a batch's assignments cost the same, so that any number of them has an exact price.
    prices = [service.price_cents(slots) // slots for slots, _ in planned]
    planned = [hit for hit, price in zip(planned, prices, strict=True) if price == prices[0]]
    batch.size = batch.slots = 0
    batch.save()
    for part in chunks(planned, max(1, 500 // batch.per_assignment)):
        _reserve(batch, service, part)
    batch.refresh_from_db()
    if not batch.size:
        batch.delete()
        if chosen and not planned:
            raise Refusal("These messages are too long for a HIT. Use an entry link or Prolific.")
        raise _nothing_wanted(batch.project)
    return batch


def _pack(batch: Batch, chosen: Sequence[tuple[int, int, str]]) -> Iterator[tuple[int, list[int]]]:
    """Slots and message ids for each HIT. Its messages all want the same number of answers."""
    room = questions.room_bytes(batch.project)
    alike = defaultdict(list)
    for pk, wanted, text in chosen:
        alike[wanted].append((pk, questions.bytes_needed(text, room // batch.per_assignment)))
    for slots, messages in alike.items():
        ids: list[int] = []
        used = 0
        for pk, needed in messages:
            if needed > room:
                continue
            if len(ids) == batch.per_assignment or used + needed > room:
                yield slots, ids
                ids, used = [], 0
            ids.append(pk)
            used += needed
        if ids:
            yield slots, ids


@transaction.atomic
def _reserve(batch: Batch, service: Provider, planned: Sequence[tuple[int, list[int]]]) -> None:
    # In the order of their ids, as everything that locks messages does.
    wishes = sorted((pk, slots) for slots, ids in planned for pk in ids)
    won = {pk for pk, slots in wishes if claim(pk, slots)}
    hits = Hit.objects.bulk_create(
        Hit(batch=batch, message_ids=kept, slots=slots, owed=slots)
        for slots, ids in planned
        if (kept := [pk for pk in ids if pk in won])
    )
    Batch.objects.filter(pk=batch.pk).update(
        size=F("size") + len(won),
        slots=F("slots") + sum(hit.slots for hit in hits),
        cost_cents=F("cost_cents") + sum(service.price_cents(hit.slots) for hit in hits),
    )

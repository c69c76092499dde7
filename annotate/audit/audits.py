"""Drawing an audit, finishing it and discarding it."""

import random
import secrets
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from typing import Any

import msgspec
from django.db import transaction
from django.db.models import Count, F
from django.urls import reverse
from django.utils import timezone

from annotate.audit import estimates, strata
from annotate.audit.estimates import Stratum, Tally
from annotate.audit.options import FEWEST_LABELS, AuditOptions
from annotate.audit.pool import Fraction, PoolStratum, pool_ratio
from annotate.decisions import CHUNK, lock_messages
from annotate.doubt import survey, versions
from annotate.models import Audit, AuditItem, Doubt, Fit
from corpus.base.chunks import chunks
from corpus.base.errors import Refusal
from corpus.jobs.queue import JobRequest
from corpus.jobs.runner import RunningJob
from corpus.models import Mention, Message, Project, Status
from corpus.store.messages import id_pages

# For a message that was completed while the doubts were being assessed.
_USUAL_DOUBT = 0.1


def open_audit(project: Project) -> Audit | None:
    return project.audits.filter(finished_at=None).first()


def draw_job(project: Project, options: AuditOptions) -> JobRequest:
    if open_audit(project):
        raise Refusal("An audit is already under way. Finish or discard it before drawing another.")
    if not project.messages.filter(status=Status.COMPLETE).exists():
        raise Refusal("No message is complete yet, so there is no corpus to audit.")
    key = f"audit-{project.pk}"
    return JobRequest(draw_audit, "Drawing an audit", asdict(options), project=project, key=key)


def draw_audit(job: RunningJob, size: int, seed: int | None) -> dict[str, Any]:
    project = job.row.project
    assert project
    if not (audit := open_audit(project)):
        survey.refresh(project, job.progress)
        audit = _draw(project, size, secrets.randbelow(2**31) if seed is None else seed)
    url = reverse("audits", args=[project.slug])
    return {"url": url, "audit": audit.pk, "messages": audit.items.count()}


def _draw(project: Project, size: int, seed: int) -> Audit:
    drawn_at, units = timezone.now(), strata.by_standing(list(_units(project)))
    drawn = strata.draw(units, size, random.Random(seed))
    placed = Mention.objects.filter(message__project=project, message__status=Status.COMPLETE)
    with_places = placed.exclude(lat=None, geonames_id=None, osm_id="").exists()
    with transaction.atomic():
        frozen: dict[int, versions.Version] = {}
        for ids in chunks(sorted(unit.key for unit in drawn.sample), CHUNK):
            statuses = lock_messages(project, ids)
            frozen |= versions.current([pk for pk in ids if statuses.get(pk) == Status.COMPLETE])
        if not frozen:
            raise Refusal("No message is complete any more, so there is no corpus to audit.")
        audit = Audit.objects.create(
            project=project,
            seed=seed,
            strata=drawn.strata,
            posts=strata.posts_of(units) or None,
            with_places=with_places,
            drawn_at=drawn_at,
        )
        AuditItem.objects.bulk_create(
            AuditItem(
                audit=audit,
                message_id=unit.key,
                stratum=unit.stratum,
                weight=unit.weight,
                drawn=msgspec.to_builtins(frozen[unit.key].mentions),
                policy=frozen[unit.key].policy,
            )
            for unit in drawn.sample
            if unit.key in frozen
        )
    return audit


def _units(project: Project) -> Iterator[strata.Unit]:
    for ids in id_pages(project, [Status.COMPLETE]):
        doubts = dict(Doubt.objects.filter(message__in=ids).values_list("message", "chance"))
        naming = set(Mention.objects.filter(message__in=ids).values_list("message", flat=True))
        weights = dict(Message.objects.filter(pk__in=ids).values_list("pk", "weight"))
        for pk in ids:
            yield strata.Unit(pk, pk in naming, doubts.get(pk, _USUAL_DOUBT), weights.get(pk) or 0)


def progress(audit: Audit) -> dict[str, int]:
    return audit.items.aggregate(messages=Count("pk"), labelled=Count("labelled_at"))


@transaction.atomic
def finish(audit: Audit) -> Audit:
    """Work out the figures from the labels so far, and reveal them. No more labels are taken.

    Nobody has seen a figure before this, so stopping early cannot favour a good one.
    """
    audit = held(audit)
    if audit.finished_at:
        return audit
    tallies, drawn = defaultdict(list), Counter[str]()
    pool = {name: PoolStratum[Tally](posts) for name, posts in sorted((audit.posts or {}).items())}
    for item in audit.items.order_by("pk"):
        drawn[item.stratum] += 1
        if item.labelled_at:
            mine, theirs = versions.load(item.drawn), versions.load(item.labelled)
            tallies[item.stratum].append(tally := estimates.compare(mine, theirs))
            if item.weight:
                pool[item.stratum].add(tally, item.weight)
    labelled = sum(map(len, tallies.values()))
    if not drawn or labelled < min(FEWEST_LABELS, drawn.total()) or set(drawn) - set(tallies):
        raise Refusal(
            f"Only {labelled} messages are labelled. An audit needs at least {FEWEST_LABELS},"
            " and some of every kind that it drew. Label more, or discard it."
        )
    # A stratum is left out only if all that was drawn from it has been withdrawn.
    sampled = {
        name: Stratum(audit.strata[name], each, strata.has_mentions(name))
        for name, each in sorted(tallies.items())
    }
    measures = estimates.estimate(list(sampled.values()), audit.seed)
    audit.report = {
        "population": sum(each.size for each in sampled.values()),
        "audited": labelled,
        "wrong": sum(not tally.is_right for each in tallies.values() for tally in each),
        "own_work": _own_work(audit),
        "level": estimates.LEVEL,
        **{name: found and found._asdict() for name, found in measures.items()},
        "pool": _for_pool({name: pool[name] for name in sampled if name in pool}),
        "strata": [
            {
                "name": name,
                "messages": each.size,
                "audited": len(each.tallies),
                "wrong": sum(not tally.is_right for tally in each.tallies),
            }
            for name, each in sampled.items()
        ],
    }
    audit.finished_at = timezone.now()
    audit.save()
    audit.items.filter(labelled_at=None).delete()
    Fit.objects.filter(project=audit.project).update(adjudications=F("adjudications") + labelled)
    return audit


def _for_pool(pool: dict[str, PoolStratum[Tally]]) -> dict[str, Any] | None:
    """The same measures, with each message counted by its weight."""

    def fraction(measure: str, tally: Tally) -> Fraction:
        good, bad = estimates.outcome_for(measure, tally)
        return good, good + bad

    if not pool:
        return None
    report: dict[str, Any] = {"posts": round(sum(each.posts for each in pool.values()))}
    for measure in estimates.MEASURES:
        bearing = [estimates.bears_on(measure, strata.has_mentions(name)) for name in pool]
        found = pool_ratio(list(pool.values()), partial(fraction, measure), bearing)
        report[measure] = found and found._asdict()
    return report


def _own_work(audit: Audit) -> int:
    """How many messages were labelled by someone who had decided, geocoded or checked them."""
    pairs = audit.items.exclude(labelled_at=None).values_list("message", "auditor")
    return sum(
        len(set(some) & versions.makers([message for message, _ in some]))
        for some in chunks(list(pairs), CHUNK)
    )


@transaction.atomic
def discard(audit: Audit) -> None:
    if held(audit).finished_at:
        raise Refusal("A finished audit stays on record, so that nobody keeps only the best.")
    audit.delete()


def held(audit: Audit) -> Audit:
    """The audit as it is now, locked until the transaction ends."""
    if found := Audit.objects.select_for_update().filter(pk=audit.pk).first():
        return found
    raise Refusal("This audit has been discarded.")

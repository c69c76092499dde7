"""Keeping the weights of a project's messages right as samples are drawn and undone."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence

import msgspec
from django.db import connection, transaction
from django.db.models import Count, Q, QuerySet

from corpus.base.chunks import chunks
from corpus.database import execute, fetch, marks
from corpus.ingest.sampler.blending import Stratum, Weights, blend
from corpus.ingest.sampler.picks import Pick
from corpus.models import Message, Project, Sample, Status, Weighting
from corpus.store.withdrawal import hold

CHUNK = 500
# Digits enough for any sum, and few enough that a weight of 20 is written as 20.
_DIGITS = 9

InPool = Callable[[QuerySet[Message]], list[int]]
"""The keys of those of the messages that are in a sample's pool."""


def weigh(sample: Sample, picks: Sequence[Pick], pool: str, scheme: str, in_pool: InPool) -> int:
    """Give a stored sample's messages their weights. Returns how many earlier ones lose theirs."""
    project = sample.project
    own = Weights(pool, scheme, len(picks), _strata(project, picks))
    while True:
        standing = list(_weightings(project).values_list("pk", flat=True))
        own.covered = in_pool(project.messages.exclude(weight=None))
        with transaction.atomic():
            hold(project)
            # Otherwise another sample has just finished, whose messages may be in this pool too.
            if list(_weightings(project).values_list("pk", flat=True)) != standing:
                continue
            before = _current(project)
            own.imported = _imported(own.covered, list(_samples(project).values()), before)
            Weighting.objects.filter(sample=sample).delete()
            Weighting.objects.create(sample=sample, weights=msgspec.to_builtins(own, str_keys=True))
            after = blend(list(_samples(project).values()))
            _write(after, before)
        return sum(bool(before.get(key)) and not weight for key, weight in after.items())


def unweigh(project: Project, sample_id: int | None) -> None:
    """Leave the weights as they would be without this sample. The project is held."""
    if not Weighting.objects.filter(sample=sample_id or 0).exists():
        return
    samples = _samples(project)
    gone = samples.pop(sample_id or 0)
    Weighting.objects.filter(sample=sample_id).delete()
    freed = {key: gone.imported.get(key) for key in (*gone.drawn(), *gone.covered)}
    _write(freed | blend(list(samples.values())), _current(project))


def drawn_by_others(project: Project, sample_id: int | None) -> dict[int, int]:
    """For each message that a sample other than this one drew, the oldest such sample."""
    samples = reversed(_samples(project).items())
    return {key: other for other, own in samples if other != sample_id for key in own.drawn()}


def caveats(project: Project) -> list[str]:
    """What a reader of estimates for the pool must know about the project's weights."""
    counts = project.messages.exclude(status=Status.WITHDRAWN).aggregate(
        weighted=Count("weight"),
        unweighted=Count("pk", Q(weight=None)),
        replaced=Count("pk", Q(weight=0)),
    )
    if not counts["weighted"]:
        return []
    samples = list(_samples(project).values())
    pools, known = {sample.pool for sample in samples}, blend(samples)
    lost = sum(sample.size - len(list(sample.drawn())) for sample in samples)
    imported = sum(key not in known for key in _current(project))
    said = {
        "Samples of the same pool are blended, so that no post counts twice.": (
            len(samples) > len(pools)
        ),
        f"The samples come from {len(pools)} pools, which count as one. Where they overlap, the"
        " later one's messages stand for the overlap.": len(pools) > 1,
        f"Messages with a weight of 0, which stand for no post: {counts['replaced']:,}.": (
            counts["replaced"]
        ),
        f"Messages whose weight came with an imported file: {imported:,}. Geoloom cannot check"
        " those weights, nor that no other message stands for the same posts.": imported,
        "Messages that have no weight, since their chance of being chosen is not known, and that"
        f" the estimates leave out: {counts['unweighted']:,}.": counts["unweighted"],
        f"Messages that were drawn but refused or withdrawn: {lost:,}. The posts that they"
        " stood for are left out of the pool.": lost,
    }
    return [sentence for sentence, applies in said.items() if applies]


def _weightings(project: Project) -> QuerySet[Weighting]:
    return Weighting.objects.filter(sample__project=project).order_by("pk")


def _samples(project: Project) -> dict[int, Weights]:
    """In the order in which they finished. A withdrawn post is in no pool, and so in no sample."""
    rows = _weightings(project).values_list("sample", "weights")
    samples = {key: msgspec.convert(weights, Weights, str_keys=True) for key, weights in rows}
    gone = set(project.messages.filter(status=Status.WITHDRAWN).values_list("pk", flat=True))
    for sample in samples.values() if gone else ():
        for stratum in sample.strata.values():
            stratum.messages = [key for key in stratum.messages if key not in gone]
    return samples


def _current(project: Project) -> dict[int, float]:
    sql = "SELECT id, weight FROM corpus_message WHERE project_id = %s AND weight IS NOT NULL"
    return dict(fetch(sql, [project.pk]))


def _strata(project: Project, picks: Sequence[Pick]) -> dict[str, Stratum]:
    """Without the messages that were refused, or withdrawn."""
    members: dict[str, list[tuple[int, float]]] = defaultdict(list)
    for some in chunks(picks, CHUNK):
        ids = [each.record.id for each in some]
        rows = fetch(
            "SELECT source_id, text, id FROM corpus_message"
            f" WHERE project_id = %s AND source_id IN ({marks(ids)})",
            [project.pk, *ids],
        )
        keys = {(source_id, text): key for source_id, text, key in rows}
        for each in some:
            if key := keys.get((each.record.id, each.record.text)):
                members[each.stratum].append((key, each.weight))
    return {
        name: Stratum(sum(weight for _, weight in held) / len(held), [key for key, _ in held])
        for name, held in members.items()
    }


def _imported(
    keys: Collection[int], samples: Sequence[Weights], current: Mapping[int, float]
) -> dict[int, float]:
    """The weights that these messages came with, before any sample changed them."""
    changed = blend(samples)
    given = {key: weight for key, weight in current.items() if key not in changed}
    for sample in samples:
        given |= sample.imported
    return {key: given[key] for key in keys if key in given}


def _write(weights: Mapping[int, float | None], current: Mapping[int, float]) -> None:
    changes = defaultdict(list)
    for key, exact in sorted(weights.items()):
        if (weight := exact and round(exact, _DIGITS)) != current.get(key):
            changes[weight].append(key)
    if connection.vendor == "postgresql":
        # Rows are locked in the order of their ids everywhere, or two writers could deadlock.
        fetch(
            "SELECT 1 FROM corpus_message WHERE id = ANY(%s) ORDER BY id FOR NO KEY UPDATE",
            [[key for keys in changes.values() for key in keys]],
        )
    for weight, keys in changes.items():
        for some in chunks(keys, CHUNK):
            execute(
                "UPDATE corpus_message SET weight = %s"
                f" WHERE id IN ({marks(some)}) AND status <> 'withdrawn'",
                [weight, *some],
            )

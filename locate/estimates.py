"""Asking where messages were written. Their own coordinates are never looked at."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from corpus.base.chunks import weighed_chunks
from corpus.base.errors import Refusal
from corpus.gazetteer.service import open_gazetteer
from corpus.geo import sphere
from corpus.text.records import Record
from locate.methods.candidates import CandidatePoints
from locate.methods.estimator import Estimator
from locate.methods.model import NO_AUTHOR, Questions
from locate.methods.neighbours import FEWEST_POSTS
from locate.methods.network import prepare_process
from locate.methods.stream import Stream
from locate.methods.tables import places_in_runs, run_starts
from locate.options import PAPER_METHODS, RADII_KM, GuessOptions
from locate.reasons import reasons
from locate.store import identity
from locate.store.model import StoredModel

# An author's other texts are those in the same window of the input.
WINDOW, WINDOW_CHARACTERS = 200_000, 50_000_000
BATCH = 1500
# A run is unlike the training data when more than this share is, and more than this many.
UNLIKE_SHARE, FEW_MESSAGES = 0.3, 2


def windows(records: Iterable[Record]) -> Iterator[list[Record]]:
    return weighed_chunks(records, lambda record: len(record.text), WINDOW_CHARACTERS, WINDOW)


def estimators(
    model: StoredModel | None, records: Sequence[Record]
) -> Iterator[tuple[NDArray, Estimator]]:
    """The records in batches that keep an author's messages together, and the rows of each."""
    authors = identity.hash_authors([each.author for each in records], model.key if model else b"")
    times = identity.seconds(records)
    _, first, which = np.unique(authors, return_index=True, return_inverse=True)
    groups = np.where(authors == NO_AUTHOR, np.arange(len(records)), first[which])
    order = np.lexsort((times, groups))
    langs, profiles = [r.lang for r in records], [r.author_location for r in records]
    questions = Questions([record.text for record in records], authors, times, langs, profiles)
    edges, start = np.append(run_starts(groups[order]), len(order)), 0
    while start < len(order):
        # A few left-over messages could not show what kind of input they are part of.
        size = BATCH if len(order) - start > 1.5 * BATCH else 2 * BATCH
        edge = int(edges.take(edges.searchsorted(start + size), mode="clip"))
        rows = order[start : min(edge, start + 4 * BATCH)]
        yield rows, Estimator(model.knowledge if model else None, questions[rows])
        start += len(rows)


class Guessed(NamedTuple):
    """Some rows of the input, and their guesses by one set of options."""

    rows: NDArray
    estimator: Estimator
    options: GuessOptions
    found: CandidatePoints


def guess_all(
    model: StoredModel | None,
    records: Sequence[Record],
    asked: Sequence[GuessOptions],
    progress: Callable[[int], None],
    done: int = 0,
) -> Iterator[Guessed]:
    """A batch at a time. A model's `best` comes last, since it hears the whole input first.

    `progress` counts on from `done`.
    """
    listening = model and any(options.method == "best" for options in asked)
    stream = Stream(in_time(records)) if listening and len(records) >= FEWEST_POSTS else None
    waiting = []
    for rows, estimator in estimators(model, records):
        for options in asked:
            guessed = Guessed(rows, estimator, options, estimator.guess(options))
            if stream and options.method == "best":
                waiting.append(guessed._replace(estimator=estimator.emptied()))
            else:
                yield guessed
        if stream:
            stream.add(rows, estimator)
        progress(done := done + len(rows))
    while stream and waiting:
        rows, estimator, options, found = waiting.pop()
        yield Guessed(rows, estimator, options, stream.revised(rows, found, options))


def in_time(records: Sequence[Record]) -> NDArray:
    """The rows in order of time. Ids that count upwards order those of one moment, or of none."""
    ids = [record.id or "" for record in records]
    keys = list(zip(identity.seconds(records).tolist(), map(len, ids), ids, strict=True))
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), np.intp)


def confidences(found: CandidatePoints, radius_km: int) -> NDArray[np.float64]:
    """Never lower for a wider radius, and never higher for a later guess."""
    chance = found.chance[:, : RADII_KM.index(radius_km) + 1].max(1).astype(np.float64)
    rank = places_in_runs(found.owner)
    for later in range(1, rank.max(initial=0) + 1):
        rows = np.flatnonzero(rank == later)
        chance[rows] = np.minimum(chance[rows], chance[rows - 1])
    # No amount of held-out messages shows that a guess is certain.
    return np.minimum(chance, 0.999).round(4)


def check_method(model: StoredModel | None, options: GuessOptions) -> None:
    if not model and options.method in PAPER_METHODS:
        raise Refusal(f"The method “{options.method}” needs a trained model. Use best or text.")


def estimate(
    model: StoredModel | None,
    records: Sequence[Record],
    options: GuessOptions,
    progress: Callable[[int], None] = lambda done: None,
) -> list[dict[str, Any]]:
    """One result a record, in order."""
    check_method(model, options)
    prepare_process()
    results: list[dict[str, Any]] = [
        {"id": record.id, "guesses": [], "radius_km": options.radius_km} for record in records
    ]
    for rows, estimator, _, found in guess_all(model, records, [options], progress):
        confidence = confidences(found, options.radius_km)
        kept = confidence >= options.min_confidence
        made = _guesses(found := found[kept], confidence[kept])
        if options.explain:
            for each, why in zip(made, reasons(estimator, found, options.method), strict=True):
                each["reasons"] = why
        for row, each in zip(rows[found.owner].tolist(), made, strict=True):
            results[row]["guesses"].append(each)
        if model:
            chances = estimator.elsewhere(options.method).astype(float).round(3).tolist()
            for row, chance in zip(rows.tolist(), chances, strict=True):
                results[row]["unfamiliar"] = chance
    return results


def _guesses(found: CandidatePoints, confidence: NDArray) -> list[dict[str, Any]]:
    lat, lon = (axis.round(4).tolist() for axis in sphere.degrees(found.xyz))
    towns = open_gazetteer().towns_at(found.xyz)
    return [
        {"lat": north, "lon": east, "confidence": sure, "near": town and town.hierarchy}
        for north, east, sure, town in zip(lat, lon, confidence.tolist(), towns, strict=True)
    ]


def unfamiliar_warning(unfamiliar: float, read: int) -> str:
    """What to say of a run, given the sum of its results' `unfamiliar`."""
    if unfamiliar <= max(read * UNLIKE_SHARE, FEW_MESSAGES):
        return ""
    return (
        f"About {unfamiliar / read:.0%} of these messages are unlike those that the model learned"
        " from. Their confidences are low, except where they name a place. Train on posts from"
        " their region, or locate them without a model."
    )

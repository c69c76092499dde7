"""Choosing the messages to tune on. The choice depends on neither sharding nor the authors' key.

A model is used on later messages, so the latest are held out. They are the latest of each part
of the world, or an input of several events would be tuned on its last event alone.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from corpus.geo import sphere
from locate.methods.model import NO_AUTHOR, NO_TIME, Questions
from locate.methods.tables import places_in_runs, run_starts
from locate.store.arrays import Arrays
from locate.training.shard_counts import MESSAGE, packed, texts_at

HELD_OUT = 30_000
MOST_FOLDS = 8
# A trial is also denied the fold before its own, as a gap between learning and asking.
WITHHELD_FOLDS = 2
# A few prolific authors must not decide the tuning.
MOST_BY_ONE_AUTHOR = 20
# A part of the world is a quadkey of depth 5, about 1,000 by 600 km.
_PART_SHIFT, _PARTS = 22, 1024
_HELD = np.dtype([("message", MESSAGE), ("chunk", "<i4"), ("row", "<i4")])


@dataclass(frozen=True)
class Fold:
    """The messages that a trial must not know, and those of them that it is asked about."""

    withheld: NDArray
    texts: list[str]
    questions: Questions
    xyz: NDArray


def hold_out(
    chunks: Sequence[Arrays], totals: Iterable[NDArray], known_before: int, target: Arrays
) -> None:
    """Save the latest of the chunks' messages. `totals` are the pieces of their counts by cell."""
    sizes = sum(np.bincount(rows["cell"] >> _PART_SHIFT, rows["count"], _PARTS) for rows in totals)
    share, count = _cut(int(np.sum(sizes)), known_before)
    held, ages = np.zeros(0, _HELD), np.zeros(0)
    # Most inputs run forwards in time, and then little of the earlier chunks needs sorting.
    too_early = np.full(_PARTS, NO_TIME)
    for number, chunk in reversed(list(enumerate(chunks))):
        messages = chunk.array("messages")
        late = messages["visit"]["time"] >= too_early[messages["cell"] >> _PART_SHIFT]
        more = np.zeros(len(rows := np.flatnonzero(late)), _HELD)
        more["message"], more["chunk"], more["row"] = messages.take(rows), number, rows
        held, ages = _by_age(np.concatenate([held, more]), np.asarray(sizes))
        kept = ages < share * (count + 1)
        dropped = held["message"].compress(~kept)
        np.maximum.at(too_early, dropped["cell"] >> _PART_SHIFT, dropped["visit"]["time"])
        held, ages = held.compress(kept), ages[kept]
    texts = np.empty(len(held), object)
    for number in np.unique(held["chunk"]).tolist():
        here = held["chunk"] == number
        texts[here] = texts_at(chunks[number], held["row"][here])
    target.save(messages=held["message"], ages=ages, texts=packed(list(texts)))


def _cut(new: int, known_before: int) -> tuple[float, int]:
    """The share of the new messages that a fold has, and how many folds there are."""
    count = max(1, min(MOST_FOLDS, MOST_FOLDS * HELD_OUT // (new + known_before)))
    return min(1 / MOST_FOLDS, HELD_OUT / new), count


def folds_of(held: Arrays, new: int, known_before: int) -> list[Fold]:
    """One fold of a large input. A small one is cut into several, so that all of it serves."""
    share, count = _cut(new, known_before)
    messages, age = held.array("messages"), held.array("ages")
    texts = np.array(texts_at(held, np.arange(len(age))), object)
    folds = []
    for number in range(count):
        withheld = (age // share >= number) & (age // share < number + WITHHELD_FOLDS)
        asked = np.flatnonzero(age // share == number)
        if len(asked) and withheld.sum() < new + known_before:
            folds.append(_fold(messages, texts, withheld, asked))
    # With a message or two there is nothing to hold out, and one fold of one question fits nothing.
    return folds or [_fold(messages, texts, np.zeros(len(age), bool), np.arange(len(age))[:1])]


def _by_age(held: NDArray, sizes: NDArray) -> tuple[NDArray, NDArray]:
    """Each part's messages from the latest, and how far back in its part each lies, from 0 to 1."""
    visits, parts = held["message"]["visit"], held["message"]["cell"] >> _PART_SHIFT
    order = np.lexsort((visits["print"], -visits["time"], parts))
    parts = parts[order]
    # Each part rounds its own way, so that those with few messages get their turn.
    age = (places_in_runs(parts) + parts * 0.6180339887 % 1) / sizes[parts]
    return held.take(order), age


def _fold(messages: NDArray, texts: NDArray, withheld: NDArray, asked: NDArray) -> Fold:
    visits, authors = messages["visit"][asked], messages["author"][asked]
    order = np.lexsort((visits["print"], visits["time"], authors))
    asked, visits, authors = asked[order], visits[order], authors[order]
    # An author's messages stay together, under the fingerprint of the first.
    firsts = run_starts(authors)
    groups = np.repeat(visits["print"][firsts], np.diff(firsts, append=len(asked)))
    groups = np.where(authors == NO_AUTHOR, visits["print"], groups)
    kept = (places_in_runs(authors) < MOST_BY_ONE_AUTHOR) | (authors == NO_AUTHOR)
    order = np.flatnonzero(kept)[np.argsort(groups[kept], kind="stable")]
    unstated = [None] * len(order)
    questions = Questions(
        list(texts[asked[order]]), authors[order], visits["time"][order], unstated, unstated
    )
    xyz = sphere.vectors(visits["lat"][order], visits["lon"][order])
    return Fold(messages[withheld], list(texts[withheld]), questions, xyz)

"""The geoparser: a recogniser finds the mentions in texts, and the gazetteer places them."""

import random
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from heapq import nlargest
from itertools import chain, islice
from math import isnan

from msgspec.structs import replace

from corpus.base.chunks import weighed_chunks
from corpus.base.processes import process_pool
from corpus.base.progress import Progress, unwatched
from corpus.gazetteer.area import StudyArea
from corpus.gazetteer.service import open_gazetteer
from corpus.geoparser.known_places import KnownPlaces
from corpus.geoparser.model import UNTRAINED, ParserModel
from corpus.geoparser.placing import (
    FoundSpans,
    ParsedMention,
    RankedMention,
    place_spans,
    rank_spans,
    texts_to_rank,
)
from corpus.geoparser.recogniser.finder import LEAST_CHANCE, BuiltInRecogniser
from corpus.geoparser.recognisers import PREDICTED_BY, External
from corpus.text.detection import language_of
from corpus.text.records import Record

BATCH_CHARACTERS = 400_000
# Other recognisers are slower by far, and their results should not wait for minutes.
EXTERNAL_BATCH_CHARACTERS = 20_000
# How many messages a study area is learnt from.
SAMPLED_FOR_AREA = 5000


def batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    return weighed_chunks(records, _size, BATCH_CHARACTERS)


def _size(record: Record) -> int:
    return len(record.text) + 20


def find_spans(
    records: Sequence[Record],
    recogniser: BuiltInRecogniser,
    language: str | None = None,
    least_chance: float = LEAST_CHANCE,
) -> list[FoundSpans]:
    """`language` is for the messages that state none. Without it, theirs is detected."""
    languages = [language_of(each.text, each.lang, language) for each in records]
    found = recogniser.find([each.text for each in records], languages, least_chance)
    return list(map(FoundSpans, records, languages, found))


def ranked_mentions(
    records: Iterable[Record],
    model: ParserModel = UNTRAINED,
    *,
    top: int = 1,
    least_chance: float = LEAST_CHANCE,
) -> Iterator[list[RankedMention]]:
    """For each record, its mentions with their `top` likeliest places."""
    for batch in batches(records):
        found = find_spans(batch, model.recogniser, least_chance=least_chance)
        yield from rank_spans(found, top, model.places.chosen)


def study_area(
    written: str,
    records: Callable[[], Iterable[Record]],
    model: ParserModel = UNTRAINED,
    language: str | None = None,
) -> StudyArea | None:
    """What `--area` asks for. `records` is called only to learn an area from them."""
    from corpus.gazetteer.area_reader import area_for

    def found() -> Iterator[FoundSpans]:
        chance = random.Random(0).random
        for batch in batches(nlargest(SAMPLED_FOR_AREA, records(), key=lambda _: chance())):
            yield from find_spans(batch, model.recogniser, language)

    return area_for(open_gazetteer(), written, lambda: texts_to_rank(found()), language)


def parse(
    records: Iterable[Record],
    model: ParserModel = UNTRAINED,
    progress: Progress = unwatched,
    cores: int = 1,
    *,
    language: str | None = None,
    area: StudyArea | None = None,
    external: External | None = None,
) -> Iterator[Record]:
    """Each record with the mentions found in it, in place of any labels that it had.

    It has none, not even an empty list, if an `external` recogniser gave no answer about it.
    """
    open_gazetteer(progress)
    done = 0
    for batch in parsed_batches(records, model, cores, language, area, external):
        yield from batch
        done += len(batch)
        progress(done, None, f"Parsed {done:,} messages")


def parsed_batches(
    records: Iterable[Record],
    model: ParserModel,
    cores: int,
    language: str | None,
    area: StudyArea | None,
    external: External | None,
) -> Iterator[list[Record]]:
    if external:
        small = weighed_chunks(records, _size, EXTERNAL_BATCH_CHARACTERS)
        return (_parse_externally(batch, external, language, area) for batch in small)
    work = partial(_parse_batch, model=model, language=language, area=area)
    return _in_order(work, batches(records), cores)


def _in_order(
    work: Callable[[list[Record]], list[Record]], waiting: Iterator[list[Record]], cores: int
) -> Iterator[list[Record]]:
    # Starting a process costs about as much as two batches.
    first = list(islice(waiting, 5 * cores))
    if (cores := min(cores, len(first) // 5)) < 2:
        yield from map(work, chain(first, waiting))
        return
    with process_pool(cores) as pool:
        pending = deque(pool.submit(work, batch) for batch in first)
        while pending:
            yield pending.popleft().result()
            pending.extend(pool.submit(work, batch) for batch in islice(waiting, 1))


def _parse_batch(
    batch: list[Record], model: ParserModel, language: str | None, area: StudyArea | None
) -> list[Record]:
    placed = place_spans(find_spans(batch, model.recogniser, language), model.places, area)
    learnt = model.has_learnt(batch).tolist()
    return [_predicted(*each, PREDICTED_BY) for each in zip(batch, placed, learnt, strict=True)]


def _parse_externally(
    batch: list[Record], external: External, language: str | None, area: StudyArea | None
) -> list[Record]:
    languages = [language_of(each.text, each.lang, language) for each in batch]
    answers = external.recogniser.find([each.text for each in batch], languages, LEAST_CHANCE)
    found = list(map(FoundSpans, batch, languages, (each or () for each in answers)))
    placed = place_spans(found, KnownPlaces(), area)
    for mention in chain.from_iterable(placed):
        if mention.confidence and isnan(mention.confidence):
            mention.confidence = None
    return [
        _predicted(
            record,
            None if answer is None else mentions,
            record.text in external.shown,
            external.name,
        )
        for record, answer, mentions in zip(batch, answers, placed, strict=True)
    ]


def _predicted(
    record: Record, mentions: list[ParsedMention] | None, learnt: bool, by: str
) -> Record:
    return replace(
        record,
        status=None,
        answers=None,
        assisted_by=None,
        predicted_by=by,
        seen_in_training=learnt,
        mentions=None if mentions is None else list(mentions),
    )

"""Rating posts for a sample, by the recogniser alone: no place is ranked. Free of Django."""

from collections.abc import Iterator, Sequence
from functools import partial
from hashlib import sha256
from importlib.metadata import version

from corpus.base.processes import CORES, process_pool
from corpus.base.progress import Progress, unwatched
from corpus.gazetteer.service import open_gazetteer
from corpus.geoparser.model import UNTRAINED, ParserModel
from corpus.geoparser.parser import batches
from corpus.geoparser.recogniser.finder import BuiltInRecogniser
from corpus.text.detection import language_of
from corpus.text.records import Record

# Starting a process costs about as much as two batches.
_BATCHES_A_PROCESS = 4


class RecogniserRater:
    """A `corpus.pipeline.Rater`."""

    def __init__(self, model: ParserModel = UNTRAINED, progress: Progress = unwatched) -> None:
        self._progress = progress
        self._recogniser, self.trained_on = model.recogniser, model.messages
        learnt = sha256(model.learnt.tobytes())
        for array in model.recogniser.weights.arrays().values():
            learnt.update(array.tobytes())
        self.model = learnt.hexdigest()[:16]
        self.edition = f"{version('geoloom')} {open_gazetteer(progress).edition}"

    def rate(self, records: Sequence[Record], prefer: str, language: str) -> list[float]:
        # A pool's own labels go no further than here.
        texts = batches(Record(text=each.text, lang=each.lang) for each in records)
        ratings: list[float] = []
        for some in self._rated(list(texts), prefer, language):
            ratings += some
            self._progress(len(ratings), len(records), "Looking for places")
        return ratings

    def _rated(self, work: list[list[Record]], prefer: str, language: str) -> Iterator[list[float]]:
        rate = partial(_rate_batch, self._recogniser, prefer, language)
        if (cores := min(CORES, len(work) // _BATCHES_A_PROCESS)) < 2:
            yield from map(rate, work)
            return
        with process_pool(cores) as pool:
            yield from pool.map(rate, work)


def _rate_batch(
    recogniser: BuiltInRecogniser, prefer: str, language: str, batch: list[Record]
) -> list[float]:
    languages = [language_of(each.text, each.lang, language) for each in batch]
    expected = recogniser.expect([each.text for each in batch], languages)
    return (expected.mentions if prefer == "places" else expected.uncertainty).tolist()

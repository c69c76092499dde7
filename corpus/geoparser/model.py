"""What a geoparser has learnt, and its file. The file holds arrays and JSON, and never code."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import msgspec
import numpy as np
from numpy.typing import NDArray

from corpus.base.errors import Refusal
from corpus.base.files import replacing
from corpus.geoparser.known_places import KnownPlaces
from corpus.geoparser.recogniser.arrays import positions
from corpus.geoparser.recogniser.features import WIDTH
from corpus.geoparser.recogniser.finder import BuiltInRecogniser, Weights, shipped_weights
from corpus.geoparser.recogniser.memory import ROLES, Memory
from corpus.text.hashes import Hashes
from corpus.text.records import MentionRecord, Record

FORMAT = 2


@dataclass(frozen=True, slots=True)
class ParserModel:
    recogniser: BuiltInRecogniser = field(default_factory=BuiltInRecogniser)
    places: KnownPlaces = field(default_factory=KnownPlaces)
    messages: int = 0
    # The `fingerprints` of the messages that it learnt from, sorted.
    learnt: Hashes = field(default_factory=lambda: np.empty(0, np.uint64))

    def has_learnt(self, records: Sequence[Record]) -> NDArray[np.bool_]:
        if not len(self.learnt):
            return np.zeros(len(records), bool)
        return positions(self.learnt, fingerprints(records)) >= 0

    def save(self, path: Path) -> None:
        recogniser, places = self.recogniser, self.places
        details = recogniser.details
        cuts = {word: list(edges) for word, edges in recogniser.cuts.items()}
        about = _About(FORMAT, self.messages, places.chosen, places.copies, cuts)
        arrays: dict[str, Any] = {
            "about": np.frombuffer(msgspec.json.encode(about), np.uint8),
            "details": np.zeros(WIDTH, np.float32) if details is None else details,
            "learnt": self.learnt,
            "remembered": recogniser.memory.hashes,
            "counts": recogniser.memory.counts,
            **recogniser.weights.arrays(),
        }
        with replacing(path) as draft, draft.open("wb") as file:
            np.savez_compressed(file, **arrays)


UNTRAINED = ParserModel()


def fingerprints(records: Sequence[Record]) -> Hashes:
    """Hashes by which a message is known again, and from which it cannot be read."""
    digests = (sha256(f"{each.id}\n{each.text}".encode()).digest()[:8] for each in records)
    return np.frombuffer(b"".join(digests), "<u8")


class _About(msgspec.Struct):
    format: int
    messages: int = 0
    chosen: dict[str, dict[int, int]] = {}
    copies: dict[str, MentionRecord] = {}
    cuts: dict[str, list[int]] = {}


def load_model(path: Path) -> ParserModel:
    try:
        with np.load(path, allow_pickle=False) as stored:
            about = msgspec.json.decode(stored["about"].tobytes(), type=_About)
            if about.format > FORMAT:
                raise Refusal(f"{path} was trained by a later Geoloom. Upgrade, or train again.")
            recogniser = _recogniser(stored, about)
            learnt = np.array(stored.get("learnt", []), np.uint64)
    except (ValueError, KeyError, TypeError, EOFError, BadZipFile, zlib.error):
        raise Refusal(f"{path} is not a model from `geoloom parser train`.") from None
    return ParserModel(recogniser, KnownPlaces(about.chosen, about.copies), about.messages, learnt)


def _recogniser(stored: Mapping[str, NDArray[Any]], about: _About) -> BuiltInRecogniser:
    details = stored["details"].astype(np.float32).reshape(WIDTH)
    if about.format == 1:
        # What it learnt of its corpus's words still applies, on top of the shipped weights.
        return BuiltInRecogniser(details=details)
    shaped = {
        name: stored[name].reshape(like.shape) for name, like in shipped_weights().arrays().items()
    }
    hashes = stored["remembered"].astype(np.uint64)
    memory = Memory(hashes, stored["counts"].reshape(len(hashes) + 1, ROLES))
    return BuiltInRecogniser(Weights.from_arrays(shaped), details, memory, about.cuts)

"""The places that Geoloom's geoparser finds in posts and in their authors' profiles."""

import re
from collections.abc import Sequence
from itertools import islice, pairwise

import numpy as np
from numpy.typing import NDArray

from corpus.base.chunks import weighed_chunks
from corpus.gazetteer.gazetteer import LEXICON_AMONG
from corpus.gazetteer.index.embedded import drop_pages
from corpus.gazetteer.index.place_arrays import Kind, PlaceArray
from corpus.gazetteer.rank.names import MOST_PROFILE_PARTS
from corpus.gazetteer.service import open_gazetteer
from corpus.geoparser.model import UNTRAINED
from corpus.geoparser.parser import BATCH_CHARACTERS
from corpus.geoparser.placing import RANKED_AT_ONCE
from corpus.geoparser.recogniser.listed import ListedNames, listed_names
from corpus.geoparser.recogniser.place_names import load_names, place_names
from corpus.geoparser.recogniser.vocabulary import vocabulary
from corpus.geoparser.recogniser.words import is_place
from corpus.text.commonness import zipf_values
from corpus.text.detection import detect
from corpus.text.folding import name_key
from locate.methods.speakers import spoken_in
from locate.methods.tables import expand, run_starts

# Doubtful names and second readings are kept: a model's other evidence may speak for them.
LEAST_CHANCE = 0.02
READINGS = 10
LEAST_SCORE = 0.001
LEAST_IN_PROFILE = 0.33
MOST_CHARACTERS, MOST_PROFILE_CHARACTERS = 2000, 200
SITE, TOWN, CITY, COUNTY, STATE, COUNTRY = LEVELS = range(6)
# For each level, how much of such a place lies within each scale of its point.
EXTENTS = np.array(
    [
        [0.8, 0.95, 1, 1, 1],
        [0.55, 0.9, 1, 1, 1],
        [0.15, 0.65, 0.95, 1, 1],
        [0.08, 0.35, 0.85, 1, 1],
        [0.02, 0.08, 0.27, 0.7, 1],
        [0.004, 0.02, 0.08, 0.27, 0.86],
    ],
    np.float32,
)
# 200,000 people.
CITY_SIZE = 53
_LEVEL_OF_KIND = {
    Kind.COUNTRY: COUNTRY,
    Kind.STATE: STATE,
    Kind.REGION: STATE,
    Kind.COUNTY: COUNTY,
    Kind.QUARTER: SITE,
}
_PROFILE_PART = re.compile(r"[^,/|\s](?:[^,/|]*[^,/|\s])?")
# One reading of one mention.
READING = np.dtype(
    [
        ("owner", "<i8"),
        ("start", "<i8"),
        ("end", "<i8"),
        # The chances that the words are a place name, and that they mean this place.
        ("named", "<f4"),
        ("meant", "<f4"),
        # Whether they are only a part of a longer name, which the gazetteer lacks.
        ("part", "?"),
        ("level", "<i8"),
        ("population", "<f4"),
        # The share of the place's country that speaks the post's language.
        ("spoken", "<f4"),
        ("lat", "<f4"),
        ("lon", "<f4"),
    ],
    align=True,
)


def read_places(texts: Sequence[str], languages: Sequence[str]) -> NDArray:
    """The likely readings of each text's mentions, in the order of the texts."""
    asked = list(zip(languages, (text[:MOST_CHARACTERS] for text in texts), strict=True))
    # A repeated text is read once, and each language's texts together, since they share words.
    distinct = sorted(set(asked))
    numbers = dict(zip(distinct, range(len(distinct)), strict=True))
    rows = np.fromiter(map(numbers.__getitem__, asked), np.int64, len(asked))
    return of_texts(_read(distinct), rows)


def unload() -> None:
    """Free the geoparser's largest tables, about 120 MB. They load again when next needed."""
    for loader in (vocabulary, load_names, zipf_values):
        loader.cache_clear()
    drop_pages()


def of_texts(readings: NDArray, rows: NDArray) -> NDArray:
    """The readings of some of the texts, which are numbered anew."""
    spans = readings["owner"].searchsorted(np.stack([rows, rows + 1], 1))
    some = readings.take(expand(spans))
    some["owner"] = np.arange(len(rows)).repeat(spans[:, 1] - spans[:, 0])
    return some


def _read(asked: Sequence[tuple[str, str]]) -> NDArray:
    gazetteer = open_gazetteer()
    # The recogniser's table of names leaves out the least prominent places of a large gazetteer.
    unlisted = gazetteer.geonames.about.places > LEXICON_AMONG
    parts, done = [np.zeros(0, READING)], 0
    # Large batches are faster, but a small input should not need the memory of a large one.
    eighth = sum(len(text) for _, text in asked) // 8
    characters = min(max(eighth, BATCH_CHARACTERS // 4), BATCH_CHARACTERS)
    for batch in weighed_chunks(asked, lambda pair: len(pair[1]) + 20, characters):
        languages, texts = zip(*batch, strict=True)
        names = listed_names(UNTRAINED.recogniser, texts, languages, LEAST_CHANCE, unlisted)
        parts.append(_ranked(names, texts, languages))
        parts[-1]["owner"] += done
        done += len(batch)
    return np.concatenate(parts)


def _ranked(names: ListedNames, texts: Sequence[str], languages: Sequence[str]) -> NDArray:
    spans = list(zip(names.start.tolist(), names.end.tolist(), strict=True))
    marked = (
        (texts[number], spans[at : min(at + RANKED_AT_ONCE, end)], None, languages[number])
        for number, (first, end) in enumerate(
            pairwise(names.text.searchsorted(np.arange(len(texts) + 1)).tolist())
        )
        for at in range(first, end, RANKED_AT_ONCE)
    )
    span, facts, belief = open_gazetteer().ranker.bearers(marked, READINGS)
    # The points of continents and seas say nothing of where a post is.
    vast = (facts["kind"] == Kind.REGION) & (facts["feature_class"] == ord("H"))
    kept = (belief >= LEAST_SCORE) & (facts["kind"] != Kind.CONTINENT) & ~vast
    span, facts, rows = span[kept], facts[kept], np.zeros(kept.sum(), READING)
    rows["owner"], rows["start"], rows["end"] = names.text[span], names.start[span], names.end[span]
    rows["named"], rows["part"], rows["meant"] = names.chance[span], names.part[span], belief[kept]
    rows["level"], rows["population"] = _levels(facts), 10 ** (facts["size"] / 10) - 1
    rows["lat"], rows["lon"] = facts["lat"], facts["lon"]
    pairs = zip(rows["owner"].tolist(), facts["country"].tolist(), strict=True)
    rows["spoken"] = [spoken_in(languages[owner]).get(country, 0) for owner, country in pairs]
    return rows


def _levels(facts: PlaceArray) -> NDArray:
    kind = facts["kind"]
    levels = np.where(facts["size"] >= CITY_SIZE, CITY, TOWN)
    levels[np.isin(facts["feature_class"], (ord("S"), ord("R")))] = SITE
    for each, level in _LEVEL_OF_KIND.items():
        levels[kind == each] = level
    return levels


def read_profiles(locations: Sequence[str | None]) -> NDArray:
    """For each profile that names places, the narrowest, with `named` as the belief in it."""
    stated = [(location or "")[:MOST_PROFILE_CHARACTERS] for location in locations]
    distinct = sorted(set(stated) - {""})
    if not distinct:
        return np.zeros(0, READING)
    languages = list(map(detect, distinct))
    by_parts = _ranked(_named_parts(distinct), distinct, languages)
    others = np.setdiff1d(np.arange(len(distinct)), by_parts["owner"])
    in_sentences = read_places([distinct[at] for at in others], [languages[at] for at in others])
    in_sentences["owner"] = others[in_sentences["owner"]]
    read = np.concatenate([by_parts, in_sentences[in_sentences["named"] >= LEAST_IN_PROFILE]])
    # Most jokes in a profile, such as "Earth" or "Hell", are also the name of some village.
    is_village = (read["level"] == TOWN) & (read["population"] < 5000)
    read["named"] *= read["meant"] * np.where(is_village, 0.4, 1)
    read = read[np.lexsort((-EXTENTS.sum(1)[read["level"]] * read["named"], read["owner"]))]
    numbers = dict(zip(distinct, range(len(distinct)), strict=True))
    rows = np.array([numbers.get(location, len(distinct)) for location in stated])
    return of_texts(read[run_starts(read["owner"])], rows)


def _named_parts(locations: Sequence[str]) -> ListedNames:
    """A profile has no sentence to show that its words are a name, so a whole part must be one."""
    parts = [
        (number, *part.span())
        for number, location in enumerate(locations)
        for part in islice(_PROFILE_PART.finditer(location), MOST_PROFILE_PARTS)
    ]
    keys = [name_key(locations[number][start:end]) for number, start, end in parts]
    named = np.array(parts, np.intp).reshape(-1, 3)[is_place(place_names().find_keys(keys))]
    number, start, end = named.T
    return ListedNames(number, start, end, np.ones(len(named)), np.zeros(len(named), bool))

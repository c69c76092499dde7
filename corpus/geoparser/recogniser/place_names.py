"""The gazetteer's names as a sorted table of hashes, to look up whole arrays of them at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from corpus.base.chunks import chunks
from corpus.base.files import cached_file
from corpus.base.home import home
from corpus.gazetteer.countries import country_names
from corpus.gazetteer.gazetteer import LEXICON_AMONG
from corpus.gazetteer.index.place_arrays import Kind, PlaceArray, join, prominence, unit_number
from corpus.gazetteer.index.protocol import Index
from corpus.gazetteer.index.terms import WIDTH, TermField, pack
from corpus.gazetteer.place_ids import FIRST_LOCAL_ID
from corpus.gazetteer.service import open_gazetteer
from corpus.gazetteer.street_words import SHORT_FORMS, short_form
from corpus.geoparser.recogniser.arrays import HashTable, Indices
from corpus.text.folding import name_key, name_words
from corpus.text.hashes import Hashes, hash_strings, mix
from corpus.text.languages import DATA

VERSION = 5
# A place that is filed under one key in several ways counts as the first of them.
FIELDS = "".join(
    [
        *(TermField.NAME, TermField.SHORT, TermField.POSTAL, TermField.CORE),
        *(TermField.ALTERNATE, TermField.STREET, TermField.DEMONYM),
    ]
)
# Begins a key that is made of words' short forms, as "stmalo" is.
SHORTENED = " "
# The index keeps a longer key as its beginning and a checksum. This much of it always remains.
STUB_BYTES = 13
_WORLD = "001"
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue"})

# The most prominent place of a name. `size`, `fame`, `kind` and `country` are as in the index.
NAME = np.dtype(
    [
        ("country", "u4"),
        *((name, "u1") for name in ("size", "fame", "kind", "words")),
        # The letter of its `TermField`, or 0 for a key that is no name.
        ("field", "u1"),
        # Whether any place has it as its main name, is the site's own, or has a people so called.
        *((name, "?") for name in ("main", "added", "demonym")),
    ]
)
Names = NDArray[np.void]


@dataclass(frozen=True, slots=True)
class PlaceNames:
    hashes: HashTable
    # One row more than there are hashes: the last stands for no place.
    rows: Names
    # How the long keys begin, as `stub_hashes`.
    stubs: HashTable
    has_added: bool

    def find(self, hashes: Hashes) -> Names:
        return self.rows.take(self.hashes.find(hashes))

    def find_keys(self, keys: Sequence[str]) -> Names:
        """Slower than `find`, but it also knows the long keys."""
        found = self.find(hash_strings(keys)[0])
        sizes = np.fromiter(map(len, map(str.encode, keys)), np.intp, len(keys))
        long = np.flatnonzero(sizes >= WIDTH).tolist()
        for field in TermField.ALTERNATE + TermField.NAME if long else "":
            more = self.find_long(field, [keys[at] for at in long])
            found[long] = np.where(more["field"], more, found[long])
        return found

    def find_long(self, field: str, keys: Sequence[str]) -> Names:
        return self.find(hash_strings([pack(field + key).decode() for key in keys])[0])


def place_names() -> PlaceNames:
    """The table for the gazetteer in use, made the first time that an edition is seen."""
    gazetteer = open_gazetteer()
    folder, key = home("cache", "geoparser"), f"{VERSION} {gazetteer.edition}"
    return load_names(cached_file(folder, key, ".npz", lambda path: _save(gazetteer.index, path)))


@lru_cache(1)
def load_names(path: Path) -> PlaceNames:
    with np.load(path) as stored:
        hashes, rows, stubs = stored["hashes"], stored["rows"], stored["stubs"]
    stubs = np.sort(stub_hashes(stubs.tobytes(), np.arange(len(stubs)) * STUB_BYTES))
    return PlaceNames(HashTable(hashes), rows, HashTable(stubs), bool(rows["added"].any()))


def stub_hashes(letters: bytes, starts: Indices) -> Hashes:
    """Of the `STUB_BYTES` bytes at each start, which are read as two overlapping integers."""
    padded = letters + bytes(STUB_BYTES)
    integers: Hashes = np.ndarray(len(padded) - 7, "<u8", padded, strides=1)
    return mix(integers[starts], integers[starts + STUB_BYTES - 8])


def _save(index: Index, path: Path) -> None:
    terms, facts = index.leaders(FIELDS, 0, LEXICON_AMONG)
    _, first, place_of = np.unique(facts["id"], return_index=True, return_inverse=True)
    names = index.columns(facts[first])[1]
    respelt, translated = list(_respellings(names)), list(_translations(facts[first]))
    more = respelt + translated
    place_of = np.r_[place_of, [place for place, _ in more]].astype(np.intp)
    facts = join(facts, facts.take(first[place_of[len(terms) :]]))
    keys = [*map(_key, terms), *(key for _, key in more)]

    rows = np.zeros(len(keys), NAME)
    for column in ("country", "size", "fame", "kind"):
        rows[column] = facts[column]
    fields = TermField.NAME * len(respelt) + TermField.ALTERNATE * len(translated)
    rows["field"] = [term[0] for term in terms] + list(fields.encode())
    words = [1 + sum(map(name.count, " -'’")) for name in names]
    rows["words"] = np.minimum(words, 99)[place_of]
    hashes = np.concatenate([hash_strings(some)[0] for some in chunks(keys, 5000)])
    stubs = np.unique(np.array([term[1:] for term in terms if b"~" in term], f"S{STUB_BYTES}"))
    hashes, rows = _merged(hashes, rows, facts)
    np.savez(path, hashes=hashes, rows=np.concatenate([rows, np.zeros(1, NAME)]), stubs=stubs)


def _key(term: bytes) -> str:
    text = term.decode()
    if "~" in text:
        return text
    return SHORTENED + text[1:] if text[0] == TermField.STREET else text[1:]


def _respellings(names: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Keys for St Malo and Koenigsbrunn, each with its name's number."""
    for number, name in enumerate(names):
        if " " in name or "-" in name:
            words = list(map(short_form, name_words(name)))
            if not SHORT_FORMS.isdisjoint(words):
                yield number, SHORTENED + "".join(words)
        if not name.isascii() and (spelt := name.translate(_SPELT_OUT)) != name:
            yield number, name_key(spelt)


def _translations(places: PlaceArray) -> Iterator[tuple[int, str]]:
    """Keys for countries and parts of the world in each language, from the Unicode CLDR."""
    wide = np.flatnonzero(places["kind"] <= Kind.COUNTRY)
    numbers = dict(zip(places["unit"][wide].tolist(), wide.tolist(), strict=True))
    for code in sorted(path.name.partition(".")[0] for path in (DATA / "derived").glob("*.xz")):
        for territory, name in country_names(code).items():
            # Parts of the world have numbers, and any continent can stand for them.
            unit = 0 if territory.isdigit() and territory != _WORLD else unit_number(territory)
            if unit in numbers:
                yield numbers[unit], name_key(name.partition("(")[0])


def _merged(hashes: Hashes, rows: Names, facts: PlaceArray) -> tuple[Hashes, Names]:
    """One row for each hash."""
    rank = np.zeros(256, np.int16)
    rank[list(FIELDS.encode())] = range(len(FIELDS))
    demonym = rows["field"] == ord(TermField.DEMONYM)
    order = np.lexsort((rank[rows["field"]], -prominence(facts), demonym, hashes))
    distinct, first = np.unique(hashes[order], return_index=True)
    merged = rows.take(order[first])
    flags = {
        "main": rows["field"] == ord(TermField.NAME),
        "added": facts["id"] >= FIRST_LOCAL_ID,
        "demonym": demonym,
    }
    for name, values in flags.items():
        merged[name] = np.logical_or.reduceat(values[order], first)
    return distinct, merged

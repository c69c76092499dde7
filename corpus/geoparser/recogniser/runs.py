"""The runs of words in a passage, and the places that the gazetteer lists under them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from corpus.gazetteer.index.terms import WIDTH, TermField
from corpus.geoparser.recogniser.arrays import Indices, Singles, total
from corpus.geoparser.recogniser.passage import Passage
from corpus.geoparser.recogniser.place_names import SHORTENED, Names, stub_hashes
from corpus.geoparser.recogniser.vocabulary import KINDS_OF_PLACE, WordClass
from corpus.geoparser.recogniser.words import CLASS_TRAITS, FUNCTION_WORD, Shape, take_better_forms
from corpus.text.hashes import hash_strings
from corpus.text.languages import language

# In tokens, of which a hyphen or a dot is one.
LONGEST_RUN = 16
_JOINING = (Shape.HYPHEN, Shape.APOSTROPHE, Shape.JOINER, Shape.CLITIC)
_LONGEST_ABBREVIATION, _LONGEST_INFLECTED = 5, 4


class Listed(NamedTuple):
    """Runs that are names: the first and last token, the place, and the base form's chance."""

    first: Indices
    last: Indices
    place: Names
    form: Singles


class Runs:
    """Every run that could be a listed name: words, with at most a dot or a dash between two."""

    def __init__(self, passage: Passage) -> None:
        self._passage = p = passage
        abbreviation = (p.shape == Shape.DOT) & (np.roll(p.length, 1) <= _LONGEST_ABBREVIATION)
        # C/ Mayor is Calle Mayor.
        slash = np.array([each == "/" for each in p.pieces])[p.piece]
        abbreviation |= slash & (np.roll(p.length, 1) == 1)
        after_word = np.roll(p.wordy | (p.shape == Shape.DOT), 1)
        inside = p.wordy | (np.isin(p.shape, _JOINING) & after_word) | (abbreviation & p.glued)
        first = last = np.flatnonzero(p.wordy)
        found = []
        for _ in range(LONGEST_RUN):
            whole = p.wordy[last]
            found.append((first[whole], last[whole]))
            going = inside[last + 1]
            first, last = first[going], last[going] + 1
        self.first, self.last = map(np.concatenate, zip(*found, strict=True))
        self.key = p.key(self.first, self.last)

    def listed(self) -> Listed:
        p, first, last = self._passage, self.first, self.last
        places, forms = p.names.find(self.key), np.ones(len(first), np.float32)
        single = np.flatnonzero(first == last)
        places[single], forms[single] = p.place[first[single]], p.form[first[single]]
        self._fill_long(places, p.keys, TermField.NAME + TermField.ALTERNATE)
        self._fill_shortened(places)
        if p.names.has_added:
            self._fill_long(places, p.short_keys, TermField.STREET)
        self._fill_inflected(places, forms)
        named = np.flatnonzero(places["field"])
        return Listed(first[named], last[named], places[named], forms[named])

    def _fill_shortened(self, places: Names) -> None:
        """Add the names in which the text or the gazetteer abbreviates a word."""
        p = self._passage
        possible = p.names.has_added or total(p.shortens, self.first, self.last) > 0
        at = np.flatnonzero(possible & ~places["added"])
        first, last = self.first[at], self.last[at]
        seed, shift = hash_strings([SHORTENED])
        found = p.names.find(seed + shift * p.short_key(first, last))
        # One word is no abbreviation of two: "Most" is not Mo Street.
        known = (found["field"] > 0) & ((first < last) | (found["words"] == 1))
        known &= found["added"] | (places["field"][at] == 0)
        places[at[known]] = found[known]

    def _fill_inflected(self, places: Names, forms: Singles) -> None:
        """Add the names of several words that carry endings: в Нижнем Новгороде."""
        p, first, last = self._passage, self.first, self.last
        at = np.flatnonzero(p.capital[first] & (first < last) & (last - first < _LONGEST_INFLECTED))
        first, last = first[at], last[at]
        classes = p.traits[:, CLASS_TRAITS]
        is_kind = (classes[:, KINDS_OF_PLACE].max(1) > 0.4)[p.piece[last]]
        is_person = (classes[:, WordClass.PERSON] > 0.6)[p.piece[first]]
        # Only its last word may be in lower case, as the sea of Чёрное море is.
        possible = (
            total(p.capital, first, last)
            >= total(p.wordy, first, last) - is_kind * ~p.capital[last]
        )
        possible &= (p.inflects[first] | p.inflects[last]) & (places["field"][at] == 0)
        possible &= (p.zipf[first] < FUNCTION_WORD) & ~is_person
        edges = (
            each[possible].tolist() for each in (at, p.text[first], p.start[first], p.end[last])
        )
        found = [
            (number, key, chance)
            for number, text, start, end in zip(*edges, strict=True)
            for key, chance in language(p.languages[text]).name_forms(p.texts[text][start:end])
        ]
        if found:
            take_better_forms(places, forms, found, p.names)

    def _fill_long(self, places: Names, keys: Sequence[str], fields: str) -> None:
        """Add the names that are too long to be in the table whole."""
        p, encoded = self._passage, list(map(str.encode, keys))
        letters = b"".join(map(encoded.__getitem__, p.piece.tolist()))
        offsets = np.r_[0, np.fromiter(map(len, encoded), np.intp)[p.piece].cumsum()]
        begins = p.names.stubs.find(stub_hashes(letters, offsets[:-1])) >= 0
        at = np.flatnonzero(begins[self.first] & (places["field"] == 0))
        at = at[offsets[self.last[at] + 1] - offsets[self.first[at]] >= WIDTH]
        edges = offsets[self.first[at]].tolist(), offsets[self.last[at] + 1].tolist()
        long = [letters[start:end].decode() for start, end in zip(*edges, strict=True)]
        for field in reversed(fields):
            found = p.names.find_long(field, long)
            places[at] = np.where(found["field"], found, places[at])

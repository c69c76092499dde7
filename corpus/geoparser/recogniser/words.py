"""What can be said of a word without its neighbours, by the same evidence in every language."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from corpus.gazetteer.index.terms import TermField
from corpus.gazetteer.street_words import SHORT_FORMS, short_form
from corpus.geoparser.recogniser.arrays import Singles, columns
from corpus.geoparser.recogniser.pieces import CLITIC, HANDLE, LINK, is_unspaced
from corpus.geoparser.recogniser.place_names import NAME, Names, PlaceNames
from corpus.geoparser.recogniser.vocabulary import KINDS_OF_PLACE, LEVELS, WordClass, vocabulary
from corpus.text.folding import name_key
from corpus.text.hashes import Letters
from corpus.text.hashtags import HASHTAG_SIGNS
from corpus.text.languages import Generic, Language


# Stored models depend on these numbers.
class Shape(IntEnum):
    EDGE = 0
    LOWER = 1
    TITLE = 2
    UPPER = 3
    MIXED = 4
    CASELESS = 5
    NUMBER = 6
    SIGN = 7
    LINK = 8
    HANDLE = 9
    CLITIC = 10
    COMMA = 11
    DOT = 12
    HYPHEN = 13
    HASH = 14
    APOSTROPHE = 15
    STOP = 16
    BRACKET = 17
    JOINER = 18


_SIGNS = {
    Shape.LINK: LINK,
    Shape.HANDLE: HANDLE,
    Shape.CLITIC: CLITIC,
    Shape.COMMA: ",،，、",
    Shape.DOT: ".",
    Shape.HYPHEN: "-‐‑–—－",
    Shape.HASH: HASHTAG_SIGNS,
    Shape.APOSTROPHE: "'’`",
    Shape.STOP: "\r\n!?:;…|。！？：；؟؛।",
    Shape.BRACKET: '"“”„«»‘()[]（）「」『』《》【】',
    Shape.JOINER: "_・·=＝",
}
_SHAPE_OF_SIGN = {sign: shape for shape, signs in _SIGNS.items() for sign in signs}
# What takes the place of a piece's lower case, by its first character.
_STAND_INS = {LINK: "://", HANDLE: "@", "\r": "\n", "\n": "\n"}
_CLASS_OF_GENERIC = {
    **dict.fromkeys([Generic.COUNTRY, Generic.STATE, Generic.COUNTY, Generic.TOWN], WordClass.AREA),
    Generic.NATURE: WordClass.NATURE,
    Generic.STREET: WordClass.STREET,
    Generic.BUILDING: WordClass.BUILDING,
    Generic.PART: WordClass.PART,
    Generic.LINK: WordClass.OF,
    Generic.IN: WordClass.IN,
}
# Zipf values. Lists end at different depths, so all are cut at one.
RAREST, _COMMON_WORD, FUNCTION_WORD = 2.5, 4.0, 5.7
# The traits that say how clearly a word is of each `WordClass`.
CLASS_TRAITS = slice(len(WordClass))

WORD = np.dtype(
    [
        # Hashes of its key, that key's short form, its lower case, its beginning and its ending.
        *((name, np.uint64) for name in ("key", "short", "lower", "prefix", "suffix")),
        *((name, np.int64) for name in ("length", "short_length")),
        ("shape", np.uint8),
        ("unspaced", np.bool_),
        ("zipf", np.float32),
        # Above 0 if it is mostly written with a capital, and below if mostly without.
        ("proper", np.float32),
        # The best place that it names by itself, and the chance of the base form that does so.
        ("place", NAME),
        ("form", np.float32),
        ("inflects", np.bool_),
        # Whether it has an abbreviation, or is one.
        ("shortens", np.bool_),
    ]
)


def shape_of(word: str) -> Shape:
    if not word[:1].isalnum():
        return _SHAPE_OF_SIGN.get(word[0], Shape.SIGN) if word else Shape.EDGE
    if word[0].isdigit():
        return Shape.NUMBER
    if word.islower():
        return Shape.LOWER
    if word.isupper():
        return Shape.UPPER
    if word.istitle():
        return Shape.TITLE
    return Shape.CASELESS if word.lower() == word.upper() else Shape.MIXED


def has_capital(shape: NDArray[np.uint8]) -> NDArray[np.bool_]:
    return (shape >= Shape.TITLE.value) & (shape <= Shape.MIXED.value)


def is_place(names: Names) -> NDArray[np.bool_]:
    return (names["field"] > 0) & (names["field"] != ord(TermField.DEMONYM))


def standing(names: Names, form: Singles | float = 1.0) -> Singles:
    """From 0 for no place to about 1 for a large country that is named as the gazetteer has it."""
    return is_place(names) * (0.2 + names["size"] / np.float32(100)) * np.float32(form) ** 0.1


class Words:
    """Distinct pieces in one language. The empty one stands for the edge of a text."""

    def __init__(self, pieces: Sequence[str], language: Language, names: PlaceNames) -> None:
        self.rows = rows = np.zeros(len(pieces), WORD)
        rows["shape"] = list(map(shape_of, pieces))
        self._written = written = [piece.removeprefix(CLITIC) for piece in pieces]
        lowers = [_STAND_INS.get(word[:1]) or word.lower() for word in written]
        self.keys = list(map(_key, pieces, lowers))
        self.short_keys = list(map(short_form, self.keys))
        self._lowers = Letters(lowers)
        rows["lower"] = self._lowers.whole()
        rows["prefix"], rows["suffix"] = self._lowers.beginnings(5), self._lowers.endings(3)
        keys, short_keys = Letters(self.keys), Letters(self.short_keys)
        rows["key"], rows["short"] = keys.whole(), short_keys.whole()
        rows["length"] = keys.lengths
        rows["short_length"] = short_keys.lengths
        rows["shortens"] = list(map(SHORT_FORMS.__contains__, self.short_keys))
        rows["shortens"] |= rows["key"] != rows["short"]
        rows["unspaced"] = [word > "\u0e00" and bool(is_unspaced(word)) for word in written]
        rows["zipf"] = np.maximum(language.commonness(self.keys), RAREST)

        usage, place_if_capitalised = self._usage(language)
        self._find_places(language, names, place_if_capitalised)
        self.traits = columns(usage, self._spelling(language))

    def _usage(self, language: Language) -> tuple[Singles, Singles]:
        """Traits from the vocabulary, and how much like a place each would be with a capital."""
        rows, known, shape = self.rows, vocabulary(), self.rows["shape"]
        lowers, titles = self._lowers, Letters(list(map(str.title, self._written)))
        unspaced, cased = rows["unspaced"], titles.whole() != rows["lower"]
        title_entry, title_cover = known.heads(titles, ~unspaced)
        lower_entry, lower_cover = known.heads(lowers, cased | ~unspaced)
        entry, cover = np.stack([title_entry, lower_entry], 1), columns(title_cover, lower_cover)
        # A compound in lower case is no name.
        in_lower_case = np.fromiter(map(str.islower, self._written), bool, len(rows))
        compound = (rows["length"] > 5) & ~(in_lower_case & cased)
        tails = known.tails(lowers, np.where(unspaced, rows["length"] > 1, 3 * compound))
        classes = known.classes[entry] * (cover**2 / LEVELS)[:, :, None]
        better = (np.arange(len(cover)), cover.argmax(1))
        rows["proper"] = known.proper[entry[better]] / 8 * cover[better] ** 3
        if not language.rarest:
            # Without a list of the language's words, the vocabulary gives a rough idea.
            zipf = (10.2 - known.rarity[entry[better]] / 4.6) * (cover[better] == 1)
            rows["zipf"] = zipf.clip(RAREST)

        lower_case = shape == Shape.LOWER
        own = np.where(lower_case[:, None], classes[:, 1], classes[:, 0])
        # "In", "Street" and "POLICE" are what they are in lower case.
        common = slice(WordClass.AREA, None)
        own[:, common] = np.maximum(own[:, common], classes[:, 1, common])
        kind_of = language.generic.get
        for at, key in enumerate(self.keys):
            if generic := kind_of(key or self._written[at]):
                own[at, _CLASS_OF_GENERIC[generic]] = 1
        tail = known.classes[tails] / np.float32(LEVELS)
        as_place = classes[:, 0, WordClass.PLACE]
        usage = columns(
            own,
            as_place,
            classes[:, 0, WordClass.PERSON],
            np.where(lower_case, cover[:, 1], cover[:, 0]) ** 2,
            rows["proper"],
            tail[:, KINDS_OF_PLACE].max(1),
            tail[:, [WordClass.PLACE, WordClass.ORGANISATION]],
        )
        return usage, as_place.astype(np.float32)

    def _find_places(self, language: Language, names: PlaceNames, as_place: Singles) -> None:
        rows, shape = self.rows, self.rows["shape"]
        rows["place"], rows["form"] = names.find_keys(self.keys), 1
        # The gazetteer's words for peoples are English: in Finnish, Latvian means "of Latvia".
        rows["place"]["demonym"] &= language.code == "en"
        # Base forms take time, so they are asked only of words that could be a name.
        possible = has_capital(shape) | (as_place > 0.1)
        possible |= (shape == Shape.CASELESS) & (rows["zipf"] < _COMMON_WORD)
        possible &= (rows["zipf"] < FUNCTION_WORD) & (rows["length"] > 2)
        forms = [
            (at, form.key, form.chance)
            for at in np.flatnonzero(possible).tolist()
            for form in language.base_forms(self._written[at])
        ]
        if forms:
            rows["inflects"][[at for at, _, _ in forms]] = True
            take_better_forms(rows["place"], rows["form"], forms, names)

    def _takes_article(self, language: Language) -> Singles:
        """How usual each word is with the article joined on. The floods take it, and Seoul not."""
        if not language.article:
            return np.zeros(len(self.keys), np.float32)
        joined = np.array(language.commonness([language.article + key for key in self.keys]))
        return (joined - self.rows["zipf"] + 1).clip(0, 1.5) * (self.rows["length"] > 1)

    def _spelling(self, language: Language) -> Singles:
        rows, shape, place = self.rows, self.rows["shape"], self.rows["place"]
        first_letters = np.array([word[:1] for word in self._written], "U1")
        size = standing(place, rows["form"])
        # Links and handles are alike.
        shown = [each for each in Shape if each not in (Shape.HANDLE, Shape.SIGN)]
        return columns(
            np.where(shape == Shape.HANDLE, Shape.LINK, shape)[:, None] == np.array(shown),
            rows["unspaced"],
            # Japanese writes its grammar in hiragana, and foreign names in katakana.
            (first_letters >= "ぁ") & (first_letters <= "ゟ"),
            (first_letters >= "ァ") & (first_letters <= "ヿ"),
            has_capital(shape) & language.capitalises_nouns,
            np.log1p(rows["length"].clip(0, 20)) / 2,
            (rows["zipf"] - RAREST) / 2.5,
            (rows["zipf"] == RAREST) & (rows["length"] > 0),
            self._takes_article(language),
            size,
            (size - 0.6).clip(0) * 3,
            place["main"],
            np.isin(place["field"], (ord(TermField.SHORT), ord(TermField.POSTAL))),
            place["demonym"],
        )


def take_better_forms(
    places: Names, chances: Singles, forms: Sequence[tuple[int, str, float]], names: PlaceNames
) -> None:
    """Replace each place, and the chance of its form, where a base form names a clearly better one.

    Each form is a position, a key and a chance.
    """
    numbers, keys, given = zip(*forms, strict=True)
    at, chance, found = np.array(numbers), np.array(given, np.float32), names.find_keys(keys)
    # An ending is never cut off to reach a code or a word for a people.
    whole = np.isin(found["field"], list((TermField.NAME + TermField.ALTERNATE).encode()))
    worth = standing(found, chance) * whole
    better = np.flatnonzero((worth > standing(places[at]) + 0.1) & ~places["added"][at])
    better = better[np.argsort(worth[better], kind="stable")]
    demonym = places["demonym"].copy()
    places[at[better]], chances[at[better]] = found[better], chance[better]
    places["demonym"] |= demonym


def _key(piece: str, lower: str) -> str:
    if piece.isascii() and piece.isalnum():
        return lower
    return name_key(piece) if piece[:1].isalnum() or piece == "&" else ""

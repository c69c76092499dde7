"""The second pass: what speaks for and against each possible span as a whole."""

from functools import cache
from itertools import chain

import numpy as np
from babel.core import get_global
from numpy.typing import NDArray

from corpus.gazetteer.index.place_arrays import Kind, unit_number
from corpus.gazetteer.index.terms import TermField
from corpus.geoparser.recogniser.arrays import Indices, Singles, columns, highest, ranges, total
from corpus.geoparser.recogniser.features import hashed
from corpus.geoparser.recogniser.spans import PossibleSpans
from corpus.geoparser.recogniser.words import Shape, is_place, standing
from corpus.text.hashes import mix

_KIND_GROUPS = (
    (Kind.CONTINENT, Kind.COUNTRY),
    (Kind.STATE,),
    (Kind.COUNTY, Kind.COMMUNE),
    (Kind.CAPITAL,),
    (Kind.REGION, Kind.NATURE),
)
_FIELDS = TermField.NAME + TermField.SHORT + TermField.POSTAL + TermField.CORE
# A word of this Zipf value says nothing about whether a match with a name is by chance.
_COMMONEST = 7.5
_LEAST_SURPRISE = 3.5


class SpanEvidence:
    def __init__(self, spans: PossibleSpans) -> None:
        self._spans, self._passage = spans, spans.passage
        chances = spans.chances
        # As chances, and as log odds for telling the small ones apart.
        self._chances = columns(chances, np.log(chances[:, 1] + 1e-3) / 7 + 1)
        # The neighbours, seen past a hashtag's sign.
        self._before = spans.first - 1 - (self._passage.shape[spans.first - 1] == Shape.HASH)
        self._after = spans.last + 1
        self._own = columns(
            self._gazetteer(),
            self._extent(),
            self._other_names(),
            spans.tokens.memory.of_names(spans.key),
        )

    def values(self, some: slice = slice(None)) -> Singles:
        """A row for each of some spans. No value says which word or language it is about."""
        spans = self._spans
        first, last = spans.first[some], spans.last[some]
        counts = last - first + 1
        inside = columns(*self._of_tokens(ranges(first, counts)[1]))
        mean = np.add.reduceat(inside, counts.cumsum() - counts) / counts[:, None].astype("f4")
        edges = (
            self._before[some],
            spans.first_word[some],
            spans.last_word[some],
            self._after[some],
        )
        return columns(*chain.from_iterable(map(self._of_tokens, edges)), mean, self._own[some])

    def _of_tokens(self, at: Indices) -> tuple[Singles, Singles]:
        return self._spans.tokens.values.take(at, 0), self._chances.take(at, 0)

    def given_odds(self) -> Singles:
        """Log odds that are not learnt: the site's own places are there because they are wanted.

        So they are found unless their words could as well have met by chance.
        """
        spans = self._spans
        surprise = self.surprise() - _LEAST_SURPRISE + 1.5 * (spans.place["kind"] == Kind.STREET)
        # It goes on rising, so that a name beats a shorter one inside it.
        odds = np.minimum(2.5 * surprise, 8 + surprise).clip(0, 30)
        return (spans.added * odds).astype(np.float32)

    def _gazetteer(self) -> Singles:
        s, place = self._spans, self._spans.place
        listed, size, phrase = is_place(place), standing(place, s.form), s.words > 1
        spaced = ~self._passage.unspaced[s.first_word] & ~self._passage.hashtag[s.first]
        return columns(
            listed,
            size,
            (size - 0.6).clip(0) * 3,
            listed * place["fame"] / 50,
            place["main"],
            place["demonym"],
            place["field"][:, None] == np.array(list(_FIELDS.encode())),
            *(listed & np.isin(place["kind"], kinds) for kinds in _KIND_GROUPS),
            listed & self._spoken_there(),
            s.form < 1,
            listed & phrase,
            size * phrase,
            # "A bridge" has the key of Abridge.
            listed & spaced & (s.words > place["words"]),
            listed * (self.surprise() / 8).clip(0, 2),
            # The name without its first word, and without its last.
            standing(*s.listed(s.next_word[s.first_word + 1], s.last_word)),
            standing(*s.listed(s.first_word, s.previous_word[s.last_word - 1])),
        )

    def _spoken_there(self) -> NDArray[np.bool_]:
        """Whether the text's language is an official one in the place's country."""
        codes, languages = np.unique(np.array(self._passage.languages, str), return_inverse=True)
        spoken, language = np.zeros(len(self._spans.text), bool), languages[self._spans.text]
        for number, code in enumerate(codes.tolist()):
            these = language == number
            spoken[these] = np.isin(self._spans.place["country"][these], _countries_of(code))
        return spoken

    def surprise(self) -> NDArray[np.float64]:
        """Minus the decimal log of how often these words would come together by chance."""
        p = self._passage
        return total((_COMMONEST - p.zipf).clip(0) * p.wordy, self._spans.first, self._spans.last)

    def _extent(self) -> Singles:
        s, p = self._spans, self._passage
        first, last = s.first, s.last
        span, token = ranges(first, last - first + 1)
        opens, inside, closes = s.chances[token].T
        count = len(first)
        return columns(
            s.words[:, None] == np.arange(1, 4),
            np.log(s.words),
            np.log(total(p.length, first, last)) / 2,
            total(p.shape == Shape.COMMA, first, last) > 0,
            ~p.wordy[first],
            ~p.wordy[last],
            s.chances[first, 0],
            s.chances[last, 2],
            highest(span, 1 - inside, count),
            highest(span, opens * (token > first[span]), count),
            highest(span, closes * (token < last[span]), count),
            p.glued[first] & p.wordy[first - 1] & ~p.unspaced[first],
        )

    def _other_names(self) -> Singles:
        s, p, tokens = self._spans, self._passage, self._spans.tokens
        first, last, before, after = s.first, s.last, self._before, self._after
        worth = standing(tokens.place) * np.sqrt(s.chances[tokens.first, 1])
        starting, ending = (highest(at, worth, p.size + 2) for at in (tokens.first, tokens.last))
        # The gaps between tokens that some listed name spans.
        which, continued = ranges(tokens.first + 1, tokens.last - tokens.first)
        bridged = highest(continued, worth[which], p.size)
        beyond = after + 1 + (p.shape[after + 1] == Shape.HASH)
        # A town and a division of its country, side by side: "Erie PA".
        names = is_place(tokens.place) & (tokens.place["size"] > 0)
        countries = np.zeros((2, p.size + 2), np.uint32)
        state = names & (tokens.place["kind"] == Kind.STATE)
        countries[0, tokens.last[names]] = tokens.place["country"][names]
        countries[1, tokens.first[state]] = tokens.place["country"][state]
        country = np.where(is_place(s.place), s.place["country"], 1)
        previous = before - (p.shape[before] == Shape.COMMA)
        following = after + (p.shape[after] == Shape.COMMA)
        after_its_town = (countries[0, previous] == country) & (s.place["kind"] == Kind.STATE)
        before_its_state = countries[1, following] == country
        # The same words elsewhere in the text.
        _, same = np.unique(mix(s.text, s.key), return_inverse=True)
        rough = s.chances[first, 0] * s.chances[last, 2]
        others = np.bincount(same)[same] - 1
        return columns(
            bridged[first],
            bridged[after],
            ending[before],
            starting[after],
            ending[before - 1],
            starting[beyond],
            ending[before - 1] * (p.shape[before] == Shape.COMMA),
            starting[beyond] * (p.shape[after] == Shape.COMMA),
            s.chances[before - 1, 1],
            s.chances[after + 1, 1],
            p.capital[before - 1],
            p.capital[after + 1],
            after_its_town,
            before_its_state,
            others > 0,
            (np.bincount(same, rough)[same] - rough) / others.clip(1),
        )

    def details(self) -> NDArray[np.int32]:
        """For each span, hashed columns for its words and their neighbours, which training weighs.

        Stored models depend on these and on their numbers.
        """
        s, p, before, after = self._spans, self._passage, self._before, self._after
        single = s.words == 1
        return hashed(
            {
                0: (s.key,),
                1: (s.key, p.shape[s.first]),
                2: (p.lower[s.first], single),
                3: (p.lower[s.last], single),
                6: (p.suffix[s.last], single),
                7: (p.lower[before],),
                8: (p.lower[after],),
                9: (p.lower[before - 1], p.lower[before]),
                10: (p.lower[after], p.lower[after + 1]),
            }
        )


@cache
def _countries_of(language: str) -> list[int]:
    return [
        unit_number(country)
        for country, languages in get_global("territory_languages").items()
        for code, use in languages.items()
        if code.partition("_")[0] == language and use["official_status"]
    ]

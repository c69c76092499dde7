"""What a post suggests without any trained model: its places, language, profile and siblings.

Two shipped networks weigh the first two and the last. `scripts/fit_locate.py` fits them.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from corpus.gazetteer.service import open_gazetteer
from corpus.geo import sphere
from locate.methods import candidates, mentions
from locate.methods.candidates import SAME_POINT_KM, TO_RADII, CandidatePoints, together
from locate.methods.model import Questions
from locate.methods.network import Array, columns, scaled_log, shipped
from locate.methods.siblings import closeness, sibling_points
from locate.methods.speakers import heartland
from locate.methods.term_stats import SCALES

MOST_PLACES = 4
# How often someone posts from the place in their profile, at each scale. Set by judgement: the
# geotagged data that the networks were fitted on has no profiles.
AT_HOME = np.array([0.4, 0.55, 0.68, 0.75, 0.85], np.float32)
_LEVELS = np.eye(len(mentions.LEVELS), dtype=np.float32)
_SOURCES = np.eye(candidates.LANGUAGE + 1, dtype=np.float32)


class PlaceEvidence:
    def __init__(self, questions: Questions) -> None:
        self.questions, self.size = questions, len(questions)
        self.networks = shipped().networks

    @property
    def readings(self) -> NDArray:
        return self.questions.readings

    @cached_property
    def claims(self) -> CandidatePoints:
        """Each reading, with the chance that the post is about a point within each scale."""
        read = self.readings
        chance = mentions.EXTENTS[read["level"]] * (read["named"] * read["meant"])[:, None]
        xyz = sphere.vectors(read["lat"], read["lon"])
        return self._points(candidates.NAME, read["owner"], xyz, chance)

    @cached_property
    def reading_features(self) -> Array:
        read, claims = self.readings, self.claims
        others = np.maximum(claims.support(claims)[0] - claims.chance, 0)
        clear = read["named"] * read["meant"]
        lengths = np.fromiter(map(len, self.questions.texts), np.float32, self.size)[read["owner"]]
        return columns(
            np.ones(len(read)),
            _LEVELS[read["level"]],
            2 * columns(read["named"], read["meant"], clear, np.sqrt(read["spoken"])),
            scaled_log(columns(read["named"], read["meant"], read["spoken"])),
            np.log1p(read["population"]) / 6 - 1,
            2 * np.sqrt(others[:, 1:]),
            np.sqrt(np.maximum(np.bincount(read["owner"], clear)[read["owner"]] - clear, 0)),
            np.log(read["end"] - read["start"]) - 2,
            np.log(lengths) / 2 - 2,
            columns(read["start"], read["end"]) / lengths[:, None],
            read["part"],
        )

    def place_inputs(self) -> tuple[CandidatePoints, Array]:
        return replace(self.claims, chance=0.6 * self.claims.chance), self.reading_features

    @cached_property
    def place_points(self) -> CandidatePoints:
        """Each reading, with the chance that the post was written within each scale of it."""
        return candidates.judged(self.networks["places"], *self.place_inputs())

    @cached_property
    def language_points(self) -> CandidatePoints:
        """The largest town of the country in which most of the language's speakers live."""
        gazetteer = open_gazetteer()
        placed = [
            (owner, *heart)
            for owner, language in enumerate(self.questions.languages)
            if (heart := heartland(language, gazetteer))
        ]
        owners, points, shares = zip(*placed, strict=True) if placed else ((), (), ())
        chance = np.outer(shares, mentions.EXTENTS[mentions.COUNTRY])
        found = self._points(candidates.LANGUAGE, np.array(owners, int), np.array(points), chance)
        # A detector that has no words to go by still names a language.
        return found[self.questions.word_counts[found.owner] >= 3]

    @cached_property
    def profile_points(self) -> CandidatePoints:
        homes = self.questions.homes
        chance = mentions.EXTENTS[homes["level"]] * homes["named"][:, None] * AT_HOME
        xyz = sphere.vectors(homes["lat"], homes["lon"])
        return self._points(candidates.PROFILE, homes["owner"], xyz, chance)

    @cached_property
    def sibling_points(self) -> CandidatePoints:
        return sibling_points(self.questions, self.place_points.best(1, 0))

    def guess_inputs(self, with_siblings: bool = True) -> tuple[CandidatePoints, Array]:
        places, spoken, siblings = self.place_points, self.language_points, self.sibling_points
        siblings = siblings[np.full(len(siblings.owner), with_siblings)]
        close = replace(siblings, chance=siblings.chance * closeness(self.questions, siblings))
        agreed = siblings.support(siblings)[0][:, 1:4].sum(1) + close.chance.sum(1)
        found = together(
            [
                places.best(MOST_PLACES, SAME_POINT_KM),
                siblings.best(3, SAME_POINT_KM, agreed),
                spoken,
            ]
        )
        read, language = found.support(places)[1], found.support(spoken)[1]
        heard, loudest = found.support(siblings)
        voices = np.bincount(siblings.owner, siblings.chance[:, 3], self.size)[found.owner]
        features = columns(
            np.ones(len(read)),
            _SOURCES[found.source],
            2 * np.sqrt(columns(read, loudest, found.support(close)[0], language[:, 3:])),
            2 * heard / (voices[:, None] + 1 + heard),
            np.sqrt(voices),
            np.log1p(self.questions.word_counts[found.owner]) / 2,
            found.highest(read[:, 3], loudest[:, 3]),
        )
        chance = np.maximum(np.maximum(read, 0.5 * loudest), 0.3 * language)
        return replace(found, chance=chance @ TO_RADII), features

    @cached_property
    def text(self) -> CandidatePoints:
        """From the post's own words."""
        return candidates.judged(self.networks["guesses"], *self.guess_inputs(with_siblings=False))

    @cached_property
    def best(self) -> CandidatePoints:
        """From the author's other posts too. `with_witness` adds the profile."""
        return candidates.judged(self.networks["guesses"], *self.guess_inputs())

    def _points(
        self, source: int, owner: NDArray, xyz: NDArray, chance: NDArray
    ) -> CandidatePoints:
        count = len(owner)
        return CandidatePoints(
            self.size,
            np.ascontiguousarray(owner),
            xyz.reshape(-1, 3).astype(np.float32),
            leaf=np.full(count, -1),
            source=np.full(count, source),
            origin=np.arange(count),
            chance=chance.reshape(-1, SCALES).astype(np.float32),
        )

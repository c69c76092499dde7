"""Each method's guesses, from a trained model where a post is familiar to it, and else without."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from locate.methods import candidates, familiarity, paper
from locate.methods.candidates import TO_RADII, CandidatePoints, together, with_witness
from locate.methods.model import LocationModel, Questions
from locate.methods.network import shipped
from locate.methods.place_evidence import PlaceEvidence
from locate.methods.ranker import Ranker
from locate.options import PAPER_METHODS, GuessOptions

# Chances below this are stated as they are, for any post.
_MODEST = 0.4


class Estimator:
    """For one batch of messages. `knowledge` is None when there is no model."""

    def __init__(self, knowledge: LocationModel | None, questions: Questions) -> None:
        self.knowledge, self.questions, self.size = knowledge, questions, len(questions)
        self._ranked: dict[str, CandidatePoints] = {}
        self._elsewhere: dict[str, NDArray[np.float32]] = {}

    @cached_property
    def ranker(self) -> Ranker | None:
        return Ranker(self.knowledge, self.questions) if self.knowledge else None

    @cached_property
    def places(self) -> PlaceEvidence | None:
        return self.ranker.places if self.ranker else PlaceEvidence(self.questions)

    def emptied(self) -> "Estimator":
        """The same, without the evidence that takes memory. It is gathered again if asked for."""
        fresh = Estimator(self.knowledge, replace(self.questions))
        fresh._elsewhere = dict(self._elsewhere)
        return fresh

    def guess(self, options: GuessOptions) -> CandidatePoints:
        """Each message's guesses, best first, with their chances at each radius."""
        if self.ranker and options.method in PAPER_METHODS:
            found = _as_in_the_paper(self.ranker, options)
            return found.scaled(1 - self.elsewhere(options.method))
        ranked = self.ranked(options.method)
        if options.guesses == 1 or not self.ranker:
            return ranked.best(options.guesses, options.inhibition_km)
        # The candidates crowd around the likeliest places, so further guesses draw on regions too.
        hubs = len(self.ranker.atlas.hubs)
        spare = self.ranker.region_points(options.guesses, options.inhibition_km, hubs)
        spare = replace(spare, chance=spare.chance @ TO_RADII, source=spare.source * 0 - 1)
        top = np.zeros(self.size, np.float32)
        np.maximum.at(top, ranked.owner, ranked.chance.sum(1))
        spare = spare[top[spare.owner] > 0].scaled(1 - self.elsewhere(options.method))
        every = together([ranked, spare])
        merit = np.minimum(
            every.chance.sum(1), np.where(every.source < 0, top[every.owner] / 2, np.inf)
        )
        every = replace(every, source=np.where(every.source < 0, candidates.REGION, every.source))
        return every.best(options.guesses, options.inhibition_km, merit)

    def ranked(self, method: str) -> CandidatePoints:
        """All the candidates of `text` or `best`."""
        if method not in self._ranked:
            self._ranked[method] = self._rank(method)
        return self._ranked[method]

    def _rank(self, method: str) -> CandidatePoints:
        if not self.ranker:
            assert self.places
            ranked = getattr(self.places, method)
        else:
            elsewhere = self.elsewhere(method)
            ranked = getattr(self.ranker, method).scaled(1 - elsewhere)
            if self.places:
                unaided = getattr(self.places, method)
                # Where the model has no guess of its own, it has nothing to say against these.
                weight = np.where(np.diff(ranked.starts) > 0, elsewhere, np.maximum(elsewhere, 0.2))
                ranked = candidates.mixed(ranked, understated(unaided).scaled(weight))
        if method == "best" and self.places:
            profiles = self.places.profile_points
            ranked = with_witness(ranked, replace(profiles, chance=profiles.chance @ TO_RADII))
        return ranked

    def elsewhere(self, method: str) -> NDArray[np.float32]:
        """Each message's chance of coming from outside the model's world."""
        if method not in self._elsewhere:
            self._elsewhere[method] = self._weigh_worlds(method)
        return self._elsewhere[method]

    def _weigh_worlds(self, method: str) -> NDArray[np.float32]:
        ranker = self.ranker
        assert ranker
        odds = self._word_odds
        if method in ("text", "best") and self.places:
            odds = odds + familiarity.place_odds(ranker.knowledge.familiar, ranker.naming)
        if method == "best" and self.places:
            profiles = self.places.profile_points
            far = ranker.atlas.beyond(profiles.xyz)
            ratio = np.where(far, familiarity.FAR_PROFILE, familiarity.NEAR_PROFILE)
            belief = profiles.chance[:, -1]
            odds = odds + np.bincount(profiles.owner, np.log(ratio) * belief, self.size)
        known_authors = (ranker.history_sizes[:, 0] > 0) & (method not in ("text", "density"))
        return familiarity.from_elsewhere(odds, known_authors)

    @cached_property
    def _word_odds(self) -> NDArray:
        assert self.ranker
        questions, known = self.questions, self.ranker.knowledge.familiar
        unknown = self.ranker.unknown_words
        return familiarity.word_odds(known, unknown, questions.word_counts, questions.languages)


def understated(unaided: CandidatePoints) -> CandidatePoints:
    """For posts that surprise a model: its user did not expect them, and may not look twice.

    Such a guess claims even odds only from the chance `sure_abroad`. That was fitted so that fewer
    than one such post in 150 gets a wrong guess at even odds. Low chances stay as they are.
    """
    chance = np.interp(unaided.chance, [0, _MODEST, shipped().sure_abroad, 1], [0, _MODEST, 0.5, 1])
    return replace(unaided, chance=chance.astype(np.float32))


def _as_in_the_paper(ranker: Ranker, options: GuessOptions) -> CandidatePoints:
    most, found = options.guesses, []
    if options.method in ("history", "combined"):
        found.append(ranker.judged("history", *paper.cluster_inputs(ranker, most)))
    if options.method in ("density", "combined"):
        proposed = paper.peak_inputs(ranker, ranker.knowledge.floor, most, options.inhibition_km)
        peaks = ranker.judged("density", *proposed)
        found.append(peaks[~np.isin(peaks.owner, found[0].owner)] if found else peaks)
    return together(found)

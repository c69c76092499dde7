"""An input as a stream in time: `best`'s guesses once each post has heard its neighbours."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from locate.methods import candidates
from locate.methods.candidates import SAME_POINT_KM, CandidatePoints, together
from locate.methods.estimator import Estimator
from locate.methods.neighbours import SHORTLIST, Neighbours
from locate.methods.network import shipped
from locate.methods.tables import expand, places_in_runs
from locate.options import GuessOptions


class Stream:
    """Add every batch of the input, and then revise each batch's guesses."""

    def __init__(self, order: NDArray) -> None:
        """`order` has the input's rows in order of time."""
        self._order, self._shortlists = order, list[CandidatePoints]()
        self._authors = np.zeros(len(order), np.uint64)

    def add(self, rows: NDArray, estimator: Estimator) -> None:
        own = estimator.ranked("best").best(SHORTLIST, SAME_POINT_KM)
        # Only a model's own posts were shown to be written where its guesses say.
        own = own[estimator.elsewhere("best")[own.owner] < 0.5]
        self._shortlists.append(replace(own, owner=rows[own.owner]))
        self._authors[rows] = estimator.questions.authors

    @cached_property
    def listeners(self) -> NDArray:
        """The rows that hear and are heard, in order of time."""
        placed = np.concatenate([own.owner for own in self._shortlists])
        return self._order[np.isin(self._order, placed)]

    @cached_property
    def _turns(self) -> NDArray:
        """Each row's position among the listeners, or -1."""
        turns = np.full(len(self._order), -1)
        turns[self.listeners] = np.arange(len(self.listeners))
        return turns

    def neighbours(self) -> Neighbours:
        own = [
            replace(each, messages=len(self.listeners), owner=self._turns[each.owner])
            for each in self._shortlists
        ]
        return Neighbours(together(own), self._authors[self.listeners])

    @cached_property
    def _heard(self) -> CandidatePoints | None:
        if not (neighbours := self.neighbours()).gain:
            return None
        network = shipped().networks["neighbours"]
        return together([candidates.judged(network, *inputs) for inputs in neighbours.inputs()])

    def revised(
        self, rows: NDArray, found: CandidatePoints, options: GuessOptions
    ) -> CandidatePoints:
        if not self._heard:
            return found
        turns = self._turns[rows]
        spans = self._heard.starts[np.c_[turns, turns + 1]] * (turns >= 0)[:, None]
        owner = np.arange(len(rows)).repeat(spans[:, 1] - spans[:, 0])
        heard = replace(self._heard[expand(spans)], messages=len(rows), owner=owner)
        # Later guesses that were not weighed again keep their order, and never come first.
        rest = found[found.support(heard)[1][:, 0] == 0]
        highest = np.zeros(len(rows))
        np.maximum.at(highest, owner, heard.chance.sum(1))
        ceiling = np.where(turns >= 0, highest / 2, 1)[rest.owner]
        merit = np.r_[heard.chance.sum(1), ceiling / (1 + places_in_runs(rest.owner))]
        order = np.argsort(np.r_[owner, rest.owner], kind="stable")
        return together([heard, rest]).best(options.guesses, options.inhibition_km, merit[order])

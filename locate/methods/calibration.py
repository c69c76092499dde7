"""Fitting the networks on held-out messages, each on the output of those before it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import starmap
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from corpus.geo import sphere
from locate.methods import familiarity, paper
from locate.methods.candidates import CandidatePoints, judged
from locate.methods.familiarity import Familiar
from locate.methods.model import LocationModel, Questions
from locate.methods.network import Array, Batch, Network, fit, limits_of, logit, shipped, sigmoid
from locate.methods.ranker import Ranker
from locate.methods.regions import SCALES_KM
from locate.options import RADII_KM

PART = 256
ROWS = 1024
# The rows of this many parts are shuffled together.
PARTS_MIXED = 8
# One part in this many is kept from each fit, to tell when it stops helping.
CHECK_EVERY = 5
HIDDEN, GATE_HIDDEN = 48, 16
# The most passes over its rows for a network that sets out from the shipped weights.
# More make it too sure of later posts, but Adam needs some steps to settle.
MOST_PASSES, FEWEST_STEPS = 4, 100
# With fewer messages, fitting all of a network's weights does more harm than good.
FEW = 2000
# The gate learns from a part at each step, and so from no more parts than this.
GATE_PARTS = 64
# Before any message is held out: how far a shipped network's log odds may be off for a new source.
LIKELY_SHIFT = 0.2


@dataclass(frozen=True)
class Trial:
    """Held-out messages, where they were written, and knowledge that owes them nothing."""

    knowledge: LocationModel
    questions: Questions
    xyz: NDArray


Evidence = TypeVar("Evidence")
Item = TypeVar("Item")
Propose = Callable[[Evidence], tuple[CandidatePoints, Array]]
Part = tuple[Ranker, NDArray]


def parts_of(trials: Sequence[Trial]) -> list[Part]:
    size = min(PART, max(sum(len(trial.xyz) for trial in trials) // CHECK_EVERY, 1))
    return [
        (Ranker(trial.knowledge, trial.questions[rows]), trial.xyz[rows])
        for trial in trials
        for rows in np.array_split(np.arange(len(trial.xyz)), -(-len(trial.xyz) // size))
    ]


def score(trials: Sequence[Trial], guess: Callable[[Ranker], CandidatePoints]) -> int:
    """How many guesses lie within each radius, summed, of a function that makes one a message."""
    found = ((guess(Ranker(trial.knowledge, trial.questions)), trial.xyz) for trial in trials)
    return sum(int(_hits(guesses, xyz, RADII_KM).sum()) for guesses, xyz in found)


def fit_networks(
    parts: list[Part],
    mapped: list[Part],
    floor: float | None,
    step: Callable[[str], None],
    effort: int = 1,
) -> None:
    """Fill in the `networks` that all the knowledge shares. Only `mapped` has density maps.

    Each network sets out from the shipped one of its name, unless that is being fitted anew.
    Without a `floor`, each part's knowledge has its own.
    """
    starts = shipped().networks
    networks = parts[0][0].knowledge.networks
    few = "gate" in starts and sum(len(xyz) for _, xyz in parts) < FEW
    step("Weighing terms")
    some = parts[:: len(parts) // (GATE_PARTS * effort) + 1]
    networks["gate"] = starts["gate"] if few else _fit_gate(some, starts.get("gate"), 160 * effort)

    def peaks(ranker: Ranker) -> tuple[CandidatePoints, Array]:
        return paper.peak_inputs(ranker, ranker.knowledge.floor if floor is None else floor, 2)

    stages: list[tuple[str, Propose[Ranker], Sequence[int], int]] = [
        ("terms", Ranker.term_inputs, SCALES_KM, 600),
        ("mentions", Ranker.name_inputs, SCALES_KM, 400),
        ("text", Ranker.text_inputs, RADII_KM, 700),
        ("best", Ranker.best_inputs, RADII_KM, 700),
        ("density", peaks, RADII_KM, 100),
        ("history", partial(paper.cluster_inputs, most=3), RADII_KM, 100),
    ]
    for name, propose, radii, steps in stages:
        step(f"Calibrating {name}")
        fitted_on = mapped if name == "density" else parts
        if name == "mentions" and not parts[0][0].places:
            continue
        if not few:
            networks[name] = fit_chances(
                fitted_on, propose, radii, steps * effort, starts.get(name)
            )
        elif radii == RADII_KM:
            networks[name] = _shifted(starts[name], fitted_on, propose)
        else:
            networks[name] = starts[name]


def _shifted(network: Network, parts: list[Part], propose: Propose[Ranker]) -> Network:
    """Move the log odds towards where the first guesses are right as often as they claim.

    The shift is the likeliest one under a normal prior, so a few messages move them little.
    """
    logits, hits = [], []
    for ranker, xyz in parts:
        first = judged(network, *propose(ranker)).best(1, 0)
        logits.append(logit(first.chance))
        hits.append(_hits(first, xyz, RADII_KM))
    claimed, right = np.concatenate(logits), np.concatenate(hits).sum(0)
    shifts = np.linspace(-4, 4, 161, dtype=np.float32)
    expected = np.array([sigmoid(claimed + shift).sum(0) for shift in shifts])
    slopes = right - expected - shifts[:, None] / LIKELY_SHIFT**2
    return network.shifted(shifts[np.abs(slopes).argmin(0)])


def describe_familiar(parts: list[Part]) -> Familiar:
    rankers = [ranker for ranker, _ in parts]
    return familiarity.describe(
        np.concatenate([ranker.unknown_words for ranker in rankers]),
        np.concatenate([ranker.questions.word_counts for ranker in rankers]),
        [language for ranker in rankers for language in ranker.questions.languages],
        np.concatenate([ranker.naming for ranker in rankers]),
    )


def _hits(found: CandidatePoints, xyz: NDArray, radii: Sequence[int]) -> Array:
    km = sphere.between_km(found.xyz, xyz[found.owner])
    return (km[:, None] <= radii).astype(np.float32)


def fit_chances(
    parts: Sequence[tuple[Evidence, NDArray]],
    propose: Propose[Evidence],
    radii: Sequence[int],
    steps: int,
    start: Network | None = None,
) -> Network:
    def judge(base: Array, hits: Array, output: Array) -> tuple[float, Array]:
        error = sigmoid(base + output) - hits
        return -float(np.log(1.000001 - np.abs(error)).sum()), error

    def example(evidence: Evidence, xyz: NDArray) -> tuple[Array, Array, Array]:
        found, features = propose(evidence)
        return features, logit(found.chance), _hits(found, xyz, radii)

    def batches(some: Sequence[tuple[Evidence, NDArray]]) -> Iterator[Batch]:
        groups = -(-len(some) // PARTS_MIXED)
        for group in range(groups):
            examples = starmap(example, some[group::groups])
            features, base, hits = map(np.concatenate, zip(*examples, strict=True))
            order = np.random.default_rng(0).permutation(len(hits))
            for first in range(0, max(len(order), 1), ROWS):
                rows = order[first : first + ROWS]
                yield features[rows], partial(judge, base[rows], hits[rows])

    learn, checks = ([*batches(some)] for some in _split(parts))
    return _fitted(start, learn, checks, (len(radii), HIDDEN), steps)


def _fit_gate(parts: list[Part], start: Network | None, steps: int) -> Network:
    """Term weights that make the true region as likely as can be."""

    def judge(ranker: Ranker, base: Array, truth: NDArray, output: Array) -> tuple[float, Array]:
        weights = np.exp(np.minimum(base + output[:, 0], 2))
        belief, rows = ranker.belief_from(weights), np.arange(len(truth))
        loss = -float(np.log(belief[rows, truth]).sum())
        belief[rows, truth] -= 1
        return loss, (ranker.agreement(belief) * weights)[:, None]

    batches: list[Batch] = []
    for ranker, xyz in parts:
        features, base = ranker.gate_inputs()
        truth = ranker.atlas.leaves["region"][ranker.atlas.nearest(xyz)]
        batches.append((features, partial(judge, ranker, base, truth)))
    return _fitted(start, *_split(batches), (1, GATE_HIDDEN), steps)


def _split(items: Sequence[Item]) -> tuple[list[Item], list[Item]]:
    """Those to learn from, and those to check the fit on."""
    return [item for n, item in enumerate(items) if n % CHECK_EVERY], list(items[::CHECK_EVERY])


def _fitted(
    start: Network | None,
    learn: list[Batch],
    checks: list[Batch],
    shape: tuple[int, int],
    steps: int,
) -> Network:
    if start and not (learn and checks):
        return start
    limits = limits_of([features for features, _ in learn])
    if not start:
        return fit(Network.blank(limits, *shape), learn, checks, steps)
    both = np.concatenate([limits, start.limits])
    start = replace(start, limits=np.array([both.min(0), both.max(0)]))
    return fit(start, learn, checks, min(steps, max(MOST_PASSES * len(learn), FEWEST_STEPS)))

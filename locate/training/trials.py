"""Self-tuning: models that lack the held-out messages, and the settings that do best on those."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from corpus.base.errors import Refusal
from locate.methods import calibration, counts, density, history, mentions, paper, terms
from locate.methods.calibration import Trial
from locate.methods.familiarity import Familiar
from locate.methods.model import NO_AUTHOR, LocationModel
from locate.methods.network import Network
from locate.methods.tables import KeyedRows, distinct, empty, joined, key_range
from locate.store.arrays import Arrays
from locate.store.folder import COMBINATIONS, Settings
from locate.store.identity import among
from locate.store.model import floor_of
from locate.training import totals
from locate.training.blocks import maps_of
from locate.training.folds import Fold
from locate.training.runs import VISIT_ROWS, Hashes

# A tie, which is usual with a handful of messages, goes to the first.
BANDWIDTHS_KM = (25, 10, 4, 1.5, 50)
CLUSTER_RADII_KM = (5, 2, 15)
# The paper's few settings are chosen on about this many messages.
SAMPLE = 3000
# The networks set out from shipped weights, and gain little from more messages than this.
CALIBRATED_ON = 10_000


class Chosen(NamedTuple):
    """The paper's settings, and the trials on which the networks have yet to be fitted."""

    settings: Settings
    trials: list[Trial]
    # Fewer messages, whose trials also have density maps.
    mapped: list[Trial]


def prepare(shared: Arrays, folds: Sequence[Fold], messages: int) -> None:
    """Leave in the shared folder what the sections need to build each trial's tables."""
    for number, fold in enumerate(folds):
        mapped = distinct(fold.questions[_sample(fold, folds)].terms.keys)
        asked = distinct(np.append(fold.questions[_calibrating(fold, folds)].terms.keys, mapped))
        withheld = counts.count_terms(terms.cut(fold.texts), fold.withheld)
        cells = totals.pieces_of(shared, less=counts.count_cells(fold.withheld["cell"]))
        (shared / f"trial-{number}").save(
            atlas=totals.atlas_of(cells, messages - len(fold.withheld)),
            **{name: table.only(asked) for name, table in withheld.items()},
            asked=asked,
            mapped=mapped[mapped & terms.KIND_BITS == terms.WORD],
        )


def _sample(fold: Fold, folds: Sequence[Fold]) -> NDArray:
    return np.arange(0, len(fold.xyz), -(-sum(len(each.xyz) for each in folds) // SAMPLE))


def _calibrating(fold: Fold, folds: Sequence[Fold]) -> NDArray:
    """A fold's authors stand in a random order, so its first messages are a sample of them."""
    share = min(CALIBRATED_ON / sum(len(each.xyz) for each in folds), 1)
    return np.arange(ceil(share * len(fold.xyz)))


def _asking(trial: Trial, fold: Fold, rows: NDArray) -> Trial:
    # On their own, or the geoparser would read the whole fold.
    return Trial(trial.knowledge, replace(fold.questions[rows], whole=None), fold.xyz[rows])


def choose_settings(
    shared: Arrays,
    folds: Sequence[Fold],
    sources: Sequence[Arrays],
    sections: Sequence[Arrays],
    gazetteer: bool,
    earlier: KeyedRows,
    given: Settings,
    step: Callable[[str], None],
) -> Chosen:
    networks: dict[str, Network] = {}
    trials, words = [], []
    for number, fold in enumerate(folds):
        own = shared / f"trial-{number}"
        words.append([section / own.folder.name for section in sections])
        modes, accents = (_whole(name, words[-1], own) for name in ("modes", "accents"))
        maps, clusters = empty(density.MAP), history.NO_CLUSTERS
        knowledge = LocationModel(own.atlas(), modes, accents, maps, clusters, networks, gazetteer)
        # Histories are judged first, and need no words.
        wordless = replace(fold.questions, texts=[""] * len(fold.xyz))
        trials.append(Trial(knowledge, wordless, fold.xyz))

    step("Choosing the cluster radius")
    k2 = given.k2 or history.K2
    k1_km, trials = _choose_radius(trials, folds, sources, earlier, given.k1_km, k2)
    pairs = list(zip(trials, folds, strict=True))
    samples = [_asking(trial, fold, _sample(fold, folds)) for trial, fold in pairs]
    given = Settings(given.h_km, given.combine, k1_km, k2)
    settings, mapped = _choose_bandwidth(samples, words, given, shared.atlas().xyz, step)
    trials = [_asking(trial, fold, _calibrating(fold, folds)) for trial, fold in pairs]
    return Chosen(settings, trials, mapped)


def calibrate(chosen: Chosen, step: Callable[[str], None]) -> tuple[dict[str, Network], Familiar]:
    settings, trials, mapped = chosen
    if trials[0].knowledge.gazetteer:
        # Before the rankers are made, which can then use the memory that the geoparser had.
        step("Finding place names")
        for trial in trials:
            _ = trial.questions.readings
        if sum(len(trial.xyz) for trial in trials) >= CALIBRATED_ON:
            mentions.unload()
    parts = calibration.parts_of(trials)
    calibration.fit_networks(parts, calibration.parts_of(mapped), floor_of(settings), step)
    return trials[0].knowledge.networks, calibration.describe_familiar(parts)


def _whole(name: str, sections: Sequence[Arrays], trial: Arrays) -> KeyedRows:
    trial.delete(name)
    trial.join(name, sections)
    return trial.table(name)


def _pasts(fold: Fold, sources: Sequence[Arrays]) -> Iterator[tuple[Hashes, KeyedRows]]:
    """The visits of a fold's authors that its trial may know, a block at a time."""
    authors = np.setdiff1d(fold.questions.authors, np.uint64(NO_AUTHOR))
    size = sum(int(np.diff(source.table("visits").spans(authors)).sum()) for source in sources)
    withheld = np.sort(fold.withheld["visit"]["print"])
    for block in Hashes().blocks(VISIT_ROWS * size):
        some = authors[key_range(authors, *block)]
        visits = history.merge_visits([source.table("visits").only(some) for source in sources])
        kept = ~among(visits.rows["print"], withheld)
        yield block, KeyedRows.grouped(visits.keys[visits.owners[kept]], visits.rows[kept])


def _choose_radius(
    trials: list[Trial],
    folds: Sequence[Fold],
    sources: Sequence[Arrays],
    earlier: KeyedRows,
    given_km: float | None,
    k2: int,
) -> tuple[float, list[Trial]]:
    radii = [given_km] if given_km else CLUSTER_RADII_KM
    options: dict[float, list[Trial]] = {km: [] for km in radii}
    for trial, fold in zip(trials, folds, strict=True):
        before = earlier.only(distinct(fold.questions.authors))
        blocks = [
            [history.cluster(past, km, k2, before.between(*block)) for km in options]
            for block, past in _pasts(fold, sources)
        ]
        for km, clusters in zip(options, zip(*blocks, strict=True), strict=True):
            options[km].append(_knowing(trial, clusters=joined(clusters)))
    best = max(
        options, key=lambda km: calibration.score(options[km], partial(paper.clusters, most=1))
    )
    return best, options[best]


def _choose_bandwidth(
    samples: list[Trial],
    words: list[list[Arrays]],
    given: Settings,
    xyz: NDArray,
    step: Callable[[str], None],
) -> tuple[Settings, list[Trial]]:
    """Start sum and product at one bandwidth, and walk outwards with each while that helps."""
    widths = bandwidths(xyz, given.h_km)

    @lru_cache(1)
    def kernels(h_km: float) -> list[Any]:
        return [density.splats(sample.knowledge.atlas.xyz, h_km) for sample in samples]

    # The score, the settings and the maps of the best attempt. Maps are large, so no others stay.
    best: tuple[int, Settings, list[Trial]] = -1, given, []

    def attempt(h_km: float, combine: str) -> int:
        nonlocal best
        step("Choosing the bandwidth")
        settings, mapped = Settings(h_km, combine, given.k1_km, given.k2), []
        for sample, sections, kernel in zip(samples, words, kernels(h_km), strict=True):
            maps = [m for each in sections for m in maps_of(each, kernel, combine == "product")]
            mapped.append(_knowing(sample, maps=joined(maps)))
        score = calibration.score(mapped, partial(paper.peaks, floor=floor_of(settings), most=1))
        if score > best[0]:
            best = score, settings, mapped
        return score

    combinations = [given.combine] if given.combine else COMBINATIONS
    starts = {combine: attempt(widths[0], combine) for combine in combinations}
    for combine, reached in starts.items():
        if reached < 0.9 * max(starts.values()):
            continue
        for side in ([w for w in widths if w < widths[0]], [w for w in widths if w > widths[0]]):
            for h_km in side:
                if (score := attempt(h_km, combine)) <= reached:
                    break
                reached = score
    return best[1:]


def bandwidths(xyz: NDArray, given_km: float | None) -> list[float]:
    """Those to try: the given one, or else all that the grid is not too fine for."""
    if given_km and not density.affordable(xyz, given_km):
        raise Refusal(f"A bandwidth of {given_km:g} km is too wide for data this dense. Lower it.")
    found = [given_km] if given_km else [km for km in BANDWIDTHS_KM if density.affordable(xyz, km)]
    return found or [0.5]


def _knowing(trial: Trial, **tables: Any) -> Trial:
    return replace(trial, knowledge=replace(trial.knowledge, **tables))

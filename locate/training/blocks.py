"""Deriving the model's tables from the runs, in sections that any machine can take.

A section is a range of hashes. It is read and written a block at a time, so memory depends on the
size of a block and not of the input.
"""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from corpus.base.progress import Progress, unwatched
from locate.methods import counts, density, history, term_stats, terms
from locate.methods.network import prepare_process
from locate.methods.regions import Regions
from locate.methods.tables import KeyedRows, empty
from locate.store.arrays import Arrays
from locate.store.identity import among
from locate.training import runs
from locate.training.usage import usage_of
from locate.training.work import made_once

SECTION_ROWS = 32_000_000
# Describing a term takes about 200 bytes, and its map up to 9,000.
TERMS_AT_ONCE, MAPS_AT_ONCE = 100_000, 3000
# A term has an accent of its own once it was used in this many cells.
ACCENT_CELLS = 3
FINISHING = "Splatting maps and clustering histories"


class Plan(msgspec.Struct):
    """What the sections of one training share."""

    # The folder of the atlas, and of what each trial withholds.
    shared: str
    sources: list[str]
    # The arrays of the model that is being added to.
    base: str | None
    messages: int
    trials: int
    sections: int

    @property
    def least_uses(self) -> int:
        """The paper's 1,000 uses in 700 million messages, in proportion."""
        return max(1, round(self.messages / 700_000))

    def hashes(self, section: int) -> runs.Hashes:
        return runs.Hashes().cut(self.sections)[section]


def merge_block(plan: dict[str, Any], section: int, progress: Progress = unwatched) -> str:
    """Sum a section's counts, and describe its terms for the model and for each trial."""
    prepare_process()
    planned = Plan(**plan)
    shared = Arrays(Path(planned.shared))
    sources = [Arrays(Path(folder)) for folder in filter(None, [*planned.sources, planned.base])]

    def fill(target: Arrays) -> None:
        with target.appending() as into:
            runs.merge_counts(sources, planned.hashes(section), into, progress)
        _describe_section(target, shared, planned, progress)

    return str(made_once(shared, "section", [plan, section], fill).folder)


def _describe_section(merged: Arrays, shared: Arrays, plan: Plan, progress: Progress) -> None:
    names, done = [f"trial-{number}" for number in range(plan.trials)], 0
    with ExitStack() as stack:
        into = stack.enter_context(merged.appending())
        trials = [(shared / n, stack.enter_context((merged / n).appending())) for n in names]
        for table in merged.blocks("counts", runs.BLOCK_ROWS, TERMS_AT_ONCE):
            progress(done, len(merged.array("counts.keys")), "Describing terms")
            voices = merged.table("voices").key_slice(done, done + len(table.keys))
            done += len(table.keys)
            into.add(**_describe(table, empty(counts.COUNT), voices, shared.atlas(), plan))
            for trial, into_trial in trials:
                asked = voices.only(trial.array("asked"))
                known = counts.add([asked, counts.negated(trial.table("voices").only(asked.keys))])
                less, mapped = trial.table("counts"), trial.array("mapped")
                into_trial.add(**_describe(table, less, known, trial.atlas(), plan, mapped))


def _describe(
    table: KeyedRows,
    less: KeyedRows,
    voices: KeyedRows,
    atlas: Regions,
    plan: Plan,
    sampled: NDArray | None = None,
) -> dict[str, KeyedRows | NDArray]:
    """The tables of the terms in `voices`, with `less` taken from their counts.

    A trial needs the maps of its `sampled` words alone.
    """
    # Rare terms are what beats the paper, so they are dropped more slowly than its maps are.
    if (least := round(plan.least_uses**0.5)) > 1:
        voices = voices.where(counts.uses(voices) >= least)
    usage = usage_of(voices.keys, table, less, atlas)
    spread = usage.cells >= max(ACCENT_CELLS, round(plan.least_uses**0.75))
    is_word = voices.keys & terms.KIND_BITS == terms.WORD
    mapped = is_word & (counts.uses(voices) >= plan.least_uses)
    if sampled is not None:
        mapped &= among(voices.keys, sampled)
    return {
        "modes": term_stats.find_modes(usage.drawn, usage.cells, voices),
        "accents": term_stats.find_accents(usage.by_leaf, usage.weights, spread, atlas),
        # The bandwidth is not chosen yet, so the words wait as counts by leaf.
        "words": usage.by_leaf.where(mapped),
        "word_cells": usage.cells[mapped],
    }


def finish_blocks(
    plan: dict[str, Any],
    section: int,
    merged: str,
    kernel: str,
    settings: dict[str, Any],
    progress: Progress = unwatched,
) -> str:
    """Build the density maps and the histories of a section, once their settings are known."""
    prepare_process()
    planned, words = Plan(**plan), Arrays(Path(merged))
    sources = [Arrays(Path(folder)) for folder in planned.sources]
    bases = [Arrays(Path(planned.base))] if planned.base else []
    people = runs.rows_in(sources, "visits.rows") + runs.rows_in(bases, "clusters.rows")
    authors = planned.hashes(section).blocks(runs.VISIT_ROWS * people)
    splats = _read_kernel(Arrays(Path(kernel)))

    def fill(target: Arrays) -> None:
        with target.appending() as into:
            for maps in maps_of(words, splats, settings["combine"] == "product", progress):
                into.add(maps=maps)
            for hashes in authors:
                visits = history.merge_visits([s.table("visits").between(*hashes) for s in sources])
                earlier = [base.table("clusters").between(*hashes) for base in bases]
                into.add(
                    clusters=history.cluster(visits, settings["k1_km"], settings["k2"], *earlier)
                )

    return str(made_once(Arrays(Path(planned.shared)), "finished", [merged, settings], fill).folder)


def write_kernel(shared: Arrays, h_km: float) -> str:
    """The leaves' Gaussians, which all the workers of a machine then map as one copy."""

    def fill(target: Arrays) -> None:
        kernel = density.splats(shared.atlas().xyz, h_km)
        target.save(data=kernel.data, indices=kernel.indices, indptr=kernel.indptr)
        target.save(shape=np.array(kernel.shape))

    return str(made_once(shared, "kernel", h_km, fill).folder)


def _read_kernel(stored: Arrays) -> sparse.bsr_array:
    parts = tuple(stored.array(name) for name in ("data", "indices", "indptr"))
    return sparse.bsr_array(parts, shape=tuple(stored.array("shape")))


def maps_of(
    section: Arrays, kernel: sparse.bsr_array, product: bool, progress: Progress = unwatched
) -> Iterator[KeyedRows]:
    """The density maps of a section's words, a block at a time."""
    cells, done = section.array("word_cells"), 0
    for words in section.blocks("words", runs.BLOCK_ROWS, MAPS_AT_ONCE):
        progress(done, len(cells) + 1, FINISHING)
        most = density.strips_kept(words, product, cells[done : done + len(words.keys)])
        yield density.build_maps(words, words.rows["cell"].astype(np.int64), kernel, most)
        done += len(words.keys)

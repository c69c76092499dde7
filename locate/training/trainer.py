"""Training from end to end: count, hold out, merge, tune, finish and publish. Free of Django."""

import shutil
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from corpus.base.chunks import chunks as chunks_of
from corpus.base.errors import Refusal
from corpus.base.progress import Progress, unwatched
from corpus.gazetteer.service import open_gazetteer
from corpus.readers.context import Columns
from corpus.readers.deletions import deleted_ids
from corpus.readers.shards import Shard, merge_reports
from locate.methods import counts, density, history
from locate.methods.network import prepare_process
from locate.methods.tables import distinct
from locate.store import identity
from locate.store.arrays import Arrays
from locate.store.folder import (
    ModelManifest,
    Settings,
    is_model,
    new_version,
    private_folder,
    publish,
)
from locate.store.model import FAMILIAR, StoredModel, open_model
from locate.training import blocks, runs, totals, trials
from locate.training.blocks import Plan, merge_block
from locate.training.folds import Fold, folds_of, hold_out
from locate.training.shard_counts import COUNTING, count_shard
from locate.training.work import made_once

# At most how often each half of the tuning says what it does next.
CHOOSING_STEPS, CALIBRATING_STEPS = 11, 9
_MERGED, _FINISHED = (*counts.TABLES, "seen", "modes", "accents"), ("maps", "clusters")


@dataclass
class Runner:
    """How steps are carried out: by default here, one after another, in silence."""

    # Calls a function with each set of arguments, anywhere, and returns the results in order.
    spread: Callable[[Callable[..., Any], Sequence[dict[str, Any]], str], list[Any]] | None = None
    progress: Progress = unwatched

    def run(
        self, function: Callable[..., Any], calls: Sequence[dict[str, Any]], note: str
    ) -> list[Any]:
        """A lone call needs no other process, and here it can tell how far it has come."""
        if self.spread and len(calls) > 1:
            return self.spread(function, calls, note)
        return [function(**arguments, progress=self.progress) for arguments in calls]

    def steps(self, total: int) -> Callable[[str], None]:
        """A function to call at the start of each step of a stage."""
        done = count(1)
        return lambda note: self.progress(min(next(done), total), total + 1, note)


class Counted(NamedTuple):
    chunks: list[Arrays]
    messages: int
    # About how many rows their tables have.
    rows: int


def train(
    shards: Sequence[Shard],
    folder: Path,
    work: Path,
    *,
    columns: Columns | None = None,
    update: bool = False,
    given: Settings = Settings(),  # noqa: B008
    gazetteer: bool = True,
    barred: Collection[str] = (),
    runner: Runner | None = None,
) -> dict[str, Any]:
    """Publish a model in `folder`, adding to the one there if `update`. Returns a report.

    `barred` holds the `name_digest` of each author to leave out.
    `work` is a folder that every worker can reach. A second try with the same one keeps its key,
    so that the shards which the first had finished still fit.
    """
    prepare_process()
    runner = runner or Runner()
    with new_version(folder) as target:
        base = open_model(folder) if update else None
        own = Arrays(work) / "training"
        _begin(own, folder, shards, barred, runner)
        source = str(base.arrays.folder) if base else None
        calls = [
            {"work": str(own.folder), "shard": shard, "columns": columns or {}, "base": source}
            for shard in shards
        ]
        counted = runner.run(count_shard, calls, COUNTING)
        tally: Counter[str] = Counter(learned=0)
        for each in counted:
            tally.update(each["tally"])
        problems = merge_reports([report for each in counted for report in each["reports"]])
        chunks = [own / name for each in counted for name in each["chunks"]]
        if chunks:
            # A model is added to as it was made: with the gazetteer's names or without.
            wanted = base.manifest.gazetteer if base else gazetteer
            edition = open_gazetteer(runner.progress).edition if wanted else ""
            new = Counted(chunks, tally["learned"], sum(each["rows"] for each in counted))
            manifest = _build(own, new, base, edition, given, runner, Arrays(target))
            if not private_folder(folder) and (key := identity.key_file(own.folder)):
                shutil.copy(key, target)
            publish(folder, manifest)
        elif base:
            manifest = base.manifest
        else:
            raise Refusal(" ".join([_nothing_learned(tally), *problems.summary(3, 1)]))
    model = msgspec.to_builtins(manifest)
    return {**tally, "refused": problems.refused, "problems": problems.summary(), "model": model}


def _nothing_learned(tally: Counter[str]) -> str:
    return (
        f"Nothing to learn from: of {tally['read']:,} messages, {tally['without_point']:,} have no "
        f"point and {tally['automatic']:,} are automatic. Training needs latitude and longitude; "
        "--lat-field and --lon-field name their columns."
    )


def _begin(
    work: Arrays, folder: Path, shards: Sequence[Shard], barred: Collection[str], runner: Runner
) -> None:
    """A model keeps its key and its forgotten authors, even when trained afresh."""
    before = open_model(folder).arrays if is_model(folder) else None
    forgotten = before.array("forgotten") if before else np.zeros(0, np.uint64)
    if key := identity.key_file(private_folder(folder), before.folder if before else None):
        shutil.copy(key, work.folder)
    elif not before:
        identity.make_key(work.folder)
    paths, deleted = {piece["path"] for shard in shards for piece in shard}, []
    for done, path in enumerate(paths):
        runner.progress(done, len(paths), "Looking for deleted posts")
        deleted.append(identity.hash_texts(deleted_ids([path])))
    work.save(forgotten=forgotten, deleted=distinct(np.concatenate([forgotten[:0], *deleted])))
    (work.folder / "barred.json").write_bytes(msgspec.json.encode(list(barred)))


def _build(
    work: Arrays,
    new: Counted,
    base: StoredModel | None,
    edition: str,
    given: Settings,
    runner: Runner,
    target: Arrays,
) -> ModelManifest:
    sources = _few_sources(work, new.chunks, runner)
    shared, folds = _survey(work, new, sources, base, runner)
    bases = [base.arrays] if base else []
    rows = new.rows + runs.rows_in(bases, "counts.rows") + runs.rows_in(bases, "seen")
    plan = Plan(
        shared=str(shared.folder),
        sources=[str(source.folder) for source in sources],
        base=str(base.arrays.folder) if base else None,
        messages=new.messages + (base.manifest.messages if base else 0),
        trials=len(folds),
        sections=rows // blocks.SECTION_ROWS + 1,
    )
    calls = [{"plan": msgspec.to_builtins(plan), "section": n} for n in range(plan.sections)]
    merged = [Arrays(Path(path)) for path in runner.run(merge_block, calls, runs.MERGING)]
    for source in sources:
        source.delete(*counts.TABLES, "seen")

    earlier, atlas = base.knowledge.clusters if base else history.NO_CLUSTERS, shared.atlas()
    if base:
        settings, networks = base.manifest.settings, base.knowledge.networks
        familiar, tuned_on = base.knowledge.familiar, base.manifest.tuned_on
        # Clusters that were made with one radius cannot be carried on with another.
        given = Settings(None, None, settings.k1_km, settings.k2)
        if not density.affordable(atlas.xyz, settings.h_km or 0):
            settings = replace(settings, h_km=trials.bandwidths(atlas.xyz, None)[0])
    if folds:
        step, tuned_on = runner.steps(CHOOSING_STEPS), sum(len(fold.xyz) for fold in folds)
        tuning = trials.choose_settings(
            shared, folds, sources, merged, bool(edition), earlier, given, step
        )
        settings = tuning.settings
        del folds

    assert settings.h_km
    kernel = blocks.write_kernel(shared, settings.h_km)
    chosen = {"kernel": kernel, "settings": msgspec.to_builtins(settings)}
    calls = [call | chosen | {"merged": str(merged[n].folder)} for n, call in enumerate(calls)]
    finished = runner.run(blocks.finish_blocks, calls, blocks.FINISHING)
    if plan.trials:
        # Last, since it takes the most memory, and no worker runs beside it.
        networks, familiar = trials.calibrate(tuning, runner.steps(CALIBRATING_STEPS))

    tick = partial(runner.steps(len(_MERGED + _FINISHED) * plan.sections), "Writing the model")
    for name in _MERGED:
        target.join(name, merged, tick)
    for name in _FINISHED:
        target.join(name, [Arrays(Path(folder)) for folder in finished], tick)
    target.join("totals", [shared])
    target.save(atlas=atlas, forgotten=work.array("forgotten"))
    target.save(**{f"net-{name}": network for name, network in networks.items()})
    (target.folder / FAMILIAR).write_bytes(msgspec.json.encode(familiar))
    return ModelManifest(
        arrays=target.folder.name,
        key_check=identity.key_check(identity.read_key(work.folder)),
        messages=plan.messages,
        authors=len(target.array("clusters.keys")),
        terms=len(target.array("modes.keys")),
        leaves=len(atlas.leaves),
        gazetteer=edition,
        settings=settings,
        tuned_on=tuned_on,
    )


def _few_sources(work: Arrays, sources: list[Arrays], runner: Runner) -> list[Arrays]:
    while len(sources) > runs.FAN_IN:
        folders = [str(source.folder) for source in sources]
        calls = [
            {"work": str(work.folder), "folders": some} for some in chunks_of(folders, runs.FAN_IN)
        ]
        merged = runner.run(runs.merge_run, calls, "Merging counts into runs")
        sources = [Arrays(Path(folder)) for folder in merged]
    return sources


def _survey(
    work: Arrays, new: Counted, sources: list[Arrays], base: StoredModel | None, runner: Runner
) -> tuple[Arrays, list[Fold]]:
    """The folder of the grid and the trials, which the sections share; and the trials' folds."""
    before, bases = (base.manifest.messages, [base.arrays]) if base else (0, [])
    step = runner.steps(3)

    def fill(target: Arrays) -> None:
        step("Building the grid")
        with target.appending() as into:
            for piece in runs.summed([*sources, *bases], "totals", runs.Hashes()):
                into.add(totals=piece)
        target.save(atlas=totals.atlas_of(totals.pieces_of(target), new.messages + before))
        step("Holding out the latest messages")
        cells = (rows for source in sources for rows in totals.pieces_of(source))
        hold_out(new.chunks, cells, before, target)

    shared = made_once(work, "shared", [str(each.folder) for each in (*sources, *bases)], fill)
    for chunk in new.chunks:
        chunk.delete("messages", "texts")
    folds = folds_of(shared, new.messages, before)
    if base and sum(len(fold.xyz) for fold in folds) < base.manifest.tuned_on / 2:
        return shared, []
    step("Preparing the trials")
    trials.prepare(shared, folds, new.messages + before)
    return shared, folds

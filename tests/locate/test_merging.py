"""Counting and merging in pieces, against plain counting; and training that is tried again."""

import json
import random
from collections import Counter

import numpy as np
import pytest

from corpus.readers.shards import plan_shards
from locate.demo import made_up
from locate.methods import counts, density, grid, terms
from locate.methods.regions import leaf_limit, survey
from locate.methods.tables import KeyedRows
from locate.store.arrays import Arrays
from locate.store.model import open_model
from locate.training import blocks, runs, shard_counts, totals, trainer
from locate.training.usage import usage_of
from tests.locate.making import VENICE, at, learn, write

pytestmark = pytest.mark.usefixtures("quick_fits")


def table_of(uses):
    pairs = sorted(uses)
    rows = np.array([(cell, uses[key, cell]) for key, cell in pairs], counts.COUNT)
    return KeyedRows.grouped(np.array([key for key, _ in pairs], np.uint64), rows)


def uses_in(table):
    keys = np.repeat(table.keys, table.sizes).tolist()
    return [((key, cell), n) for key, (cell, n) in zip(keys, table.rows.tolist(), strict=True)]


def random_uses(chance, size, cells):
    """Half are of one common term."""
    keys = [0, 7, 2**63, 2**64 - 1, *(chance.getrandbits(64) for _ in range(9))]
    return Counter(
        (chance.choice([7, chance.choice(keys)]), chance.choice(cells)) for _ in range(size)
    )


def random_cells(seed, size):
    points = np.random.default_rng(seed).normal(0, 1, (2, size)) ** 3
    return grid.cells_of(points[0].clip(-89, 89), points[1])


@pytest.mark.parametrize("seed", range(8))
def test_a_sum_in_pieces_is_the_plain_sum_and_no_piece_is_large(tmp_path, seed):
    chance, cells = random.Random(seed), [0, 2**32 - 1, *range(5, 500)]
    parts = [random_uses(chance, chance.choice([0, 3, 300]), cells) for _ in range(seed + 1)]

    with Arrays(tmp_path).appending() as into:
        for piece in counts.add_in_pieces([table_of(part) for part in parts], 20):
            assert len(piece.rows) <= 20
            into.add(sum=piece)

    stored, expected = Arrays(tmp_path).table("sum"), sum(parts, Counter())
    assert uses_in(stored) == sorted(expected.items())
    assert stored.keys.tolist() == sorted({key for key, _ in expected})
    in_blocks = [use for block in Arrays(tmp_path).blocks("sum", 9, 4) for use in uses_in(block)]
    assert in_blocks == uses_in(stored)


def test_terms_are_counted_by_cell_and_by_voice():
    cut, chance = terms.cut([r.text for r in made_up(300)]), np.random.default_rng(0)
    messages = {"cell": chance.choice([0, 9, 2**32 - 1], 300), "voice": chance.integers(0, 32, 300)}

    tables = counts.count_terms(cut, messages)

    for name, field in (("counts", "cell"), ("voices", "voice")):
        plain = Counter(zip(cut.keys.tolist(), messages[field][cut.owners].tolist(), strict=True))
        assert uses_in(tables[name]) == sorted(plain.items())


def test_usage_leaves_out_what_is_withheld_and_sums_the_rest_by_leaf():
    cells = random_cells(0, 500)
    atlas, chance = survey(counts.count_cells(cells)), random.Random(0)
    known = random_uses(chance, 900, cells.tolist())
    withheld = random_uses(chance, 200, [*cells.tolist(), 3])
    keys = table_of(known).keys

    usage = usage_of(keys, table_of(known + withheld), table_of(withheld), atlas)

    by_leaf = Counter()
    for (key, cell), count in known.items():
        by_leaf[key, int(atlas.leaf_of(np.uint32(cell)))] += count
    assert uses_in(usage.by_leaf) == sorted(by_leaf.items())
    assert usage.cells.tolist() == table_of(known).sizes.tolist()
    drawn = usage.drawn.rows
    assert all(
        (keys[n], cell) in known for n, cell in zip(usage.drawn.owners, drawn["cell"], strict=True)
    )
    assert (drawn["leaf"] == atlas.leaf_of(drawn["cell"])).all()
    assert np.bincount(usage.drawn.owners, drawn["share"]) == pytest.approx(1)


@pytest.mark.parametrize("at_once", [1, 37, 10**6])
def test_the_grid_from_pieces_is_the_grid_from_all_cells(tmp_path, monkeypatch, at_once):
    monkeypatch.setattr(totals, "CELLS_AT_ONCE", at_once)
    cells = random_cells(1, 600)
    Arrays(tmp_path).save(totals=counts.count_cells(cells))

    pieces = totals.pieces_of(Arrays(tmp_path), less=counts.count_cells(cells[:100]))
    found = totals.atlas_of(pieces, 500).leaves

    expected = survey(counts.count_cells(cells[100:]), leaf_limit(500)).leaves
    for field in ("first", "depth", "messages"):
        assert found[field].tolist() == expected[field].tolist()
    assert found["xyz"] == pytest.approx(expected["xyz"], abs=1e-6)


def test_a_product_of_hundreds_of_maps_does_not_overflow():
    atlas = survey(counts.count_cells(random_cells(2, 50)))
    word, kernel = table_of({(1, 5): 1}), density.splats(atlas.xyz, 25)
    maps = density.build_maps(word, np.array([5]), kernel, np.array([128]))
    spans, floor = maps.spans(np.ones(300, np.uint64)), density.FLOOR * density.peak_of_one_use(25)

    leaves, heights = density.find_peaks(maps, np.array([0, 300]), spans, atlas.xyz, floor, 1, 0)

    assert leaves.tolist() == [[5]]
    assert heights[0, 0] == pytest.approx(300 * np.log(1 + 1 / density.FLOOR), rel=1e-4)


class KeepingShards:
    """As the job queue does: the results of a function's latest calls outlive a failure."""

    def __init__(self):
        self.kept = {}

    def __call__(self, function, calls, note):
        calls = json.loads(json.dumps(calls))
        if self.kept.get(function, (None,))[0] != calls:
            self.kept[function] = calls, [function(**call) for call in calls]
        return self.kept[function][1]


@pytest.fixture
def in_many_pieces(tmp_path, monkeypatch):
    """A function that trains in two rounds of merging and several sections."""
    monkeypatch.setenv("GEOLOOM_LOCATE_KEY", "shared")
    monkeypatch.setattr(runs, "FAN_IN", 2)
    monkeypatch.setattr(blocks, "SECTION_ROWS", 1000)
    records = list(made_up(120))
    files = [write(tmp_path / f"{n}.jsonl", records[n::6]) for n in range(6)]
    shards = [shard for file in files for shard in plan_shards([file], 1)]

    def train(name, runner):
        (work := tmp_path / f"work-{name}").mkdir(exist_ok=True)
        trainer.train(shards, tmp_path / name, work, gazetteer=False, runner=runner)
        stored = open_model(tmp_path / name).arrays.folder.glob("*.npy")
        return {path.name: path.read_bytes() for path in stored}

    return train


def test_a_training_that_is_stopped_at_every_stage_carries_on_to_the_same_model(in_many_pieces):
    stages = ["Building the grid", "Preparing the trials", "Weighing terms", "Writing the model"]

    def stop(done, total, note):
        if stages and note == stages[0]:
            raise InterruptedError(stages.pop(0))

    runner = trainer.Runner(KeepingShards(), stop)
    while stages:
        with pytest.raises(InterruptedError):
            in_many_pieces("stopped", runner)

    assert in_many_pieces("stopped", runner) == in_many_pieces("straight", None)


def test_the_work_folder_lets_go_of_each_stages_input(in_many_pieces, tmp_path):
    in_many_pieces("m", None)

    def left(kind):
        return {path.name.split(".")[0] for path in tmp_path.glob(f"work-m/*/{kind}-*/*")}

    assert left("chunk") == set()
    assert left("run") == {"totals", "visits"}


def test_progress_moves_within_every_stage(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "TERMS_AT_ONCE", 200)
    monkeypatch.setattr(blocks, "MAPS_AT_ONCE", 20)
    told = []

    runner = trainer.Runner(progress=lambda *said: told.append(said))
    files = [write(tmp_path / f"{n}.jsonl", made_up(100 + n)) for n in range(2)]
    trainer.train(plan_shards(files, 1), tmp_path / "m", tmp_path, gazetteer=False, runner=runner)

    assert len(told) == len(set(told))
    assert all(done <= total for done, total, _ in told)
    notes = Counter(note for _, _, note in told)
    for stage in (shard_counts.COUNTING, runs.MERGING, "Describing terms", blocks.FINISHING):
        assert notes[stage] > 1


def test_a_post_that_a_later_file_deletes_is_not_learned(tmp_path):
    def tweet(number):
        point = {"type": "Point", "coordinates": VENICE[::-1]}
        user = {"id_str": "5", "screen_name": "ana"}
        return {"id_str": str(number), "text": f"tide {number}", "user": user, "coordinates": point}

    deletion = {"delete": {"status": {"id": 2, "id_str": "2"}}}

    report = learn(tmp_path / "m", [tweet(1), tweet(2)], [deletion, tweet(3)], [at(VENICE, "fog")])

    assert (report["learned"], report["forgotten"]) == (3, 1)

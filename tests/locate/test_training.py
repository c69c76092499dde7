import json
import random

import msgspec
import pytest

from corpus.base.errors import Refusal
from locate.demo import made_up
from locate.explorer import clusters_of
from locate.options import METHODS
from locate.store import erasure
from locate.store.erasure import forget
from locate.store.folder import Settings, read_manifest
from locate.store.model import open_model
from locate.training import blocks, runs, totals, trainer
from tests.locate.making import MIAMI, TOKYO, VENICE, ask, at, km_from, learn

pytestmark = pytest.mark.usefixtures("quick_fits")


def contents(folder, pattern="*.npy"):
    return {p.name: p.read_bytes() for p in open_model(folder).arrays.folder.glob(pattern)}


def test_any_sharding_and_order_gives_the_same_model(tmp_path, monkeypatch):
    monkeypatch.setenv("GEOLOOM_LOCATE_KEY", "shared")
    records = list(made_up(500))
    learn(tmp_path / "whole", records)
    random.Random(0).shuffle(records)
    monkeypatch.setattr(runs, "BLOCK_ROWS", 2500)
    monkeypatch.setattr(runs, "FAN_IN", 2)
    monkeypatch.setattr(blocks, "SECTION_ROWS", 6000)
    monkeypatch.setattr(blocks, "TERMS_AT_ONCE", 300)
    monkeypatch.setattr(totals, "CELLS_AT_ONCE", 70)

    learn(tmp_path / "cut", records[:7], records[7:300], records[300:])

    whole, cut = contents(tmp_path / "whole"), contents(tmp_path / "cut")
    assert len(whole) > 30
    assert [name for name in whole if whole[name] != cut[name]] == []


def test_estimates_do_not_depend_on_the_key(tmp_path):
    for name in "ab":
        learn(tmp_path / name, made_up(400))

    assert contents(tmp_path / "a", "clusters.keys*") != contents(tmp_path / "b", "clusters.keys*")
    assert ask(tmp_path / "a", "tram", "author-3") == ask(tmp_path / "b", "tram", "author-3")


def test_adding_messages_gives_the_counts_and_histories_of_training_on_all(tmp_path, monkeypatch):
    monkeypatch.setenv("GEOLOOM_LOCATE_KEY", "shared")
    records, given = list(made_up(400)), Settings(k1_km=5)
    learn(tmp_path / "all", records, given=given)
    learn(tmp_path / "grown", records[:200], given=given)

    report = learn(tmp_path / "grown", records[150:], update=True)

    assert (report["learned"], report["already_known"]) == (200, 50)
    for pattern in ("counts*", "clusters*", "modes*", "seen*"):
        assert contents(tmp_path / "grown", pattern) == contents(tmp_path / "all", pattern)


def test_a_small_addition_keeps_the_tuning_and_adding_it_twice_changes_nothing(own_model):
    networks, news = contents(own_model, "net-*"), [at(MIAMI, "cafecito", "newcomer")]
    learn(own_model, news, update=True)
    manifest = read_manifest(own_model)

    assert learn(own_model, news, update=True)["learned"] == 0

    assert read_manifest(own_model) == manifest
    assert contents(own_model, "net-*") == networks
    assert km_from(ask(own_model, "", "newcomer")[0], MIAMI) < 1
    assert km_from(ask(own_model, "cafecito", method="density")[0], MIAMI) < 1


def test_a_small_addition_to_a_model_of_the_first_format_keeps_its_tuning(own_model):
    next(own_model.rglob("familiar.json")).unlink()
    familiar = open_model(own_model).knowledge.familiar

    learn(own_model, [at(MIAMI, "cafecito", "newcomer")], update=True)

    assert open_model(own_model).knowledge.familiar.unknown == familiar.unknown
    assert km_from(ask(own_model, "", "newcomer")[0], MIAMI) < 1


@pytest.mark.parametrize("count", [1, 2, 9])
def test_a_handful_of_messages_without_times_makes_a_model(tmp_path, count):
    learn(tmp_path / "m", [at((-17, 180), f"kava {n}", "ana") for n in range(count)])

    for method in METHODS:
        assert km_from(ask(tmp_path / "m", "kava", "ana", method=method)[0], (-17, 180)) < 1


def test_texts_without_a_word_still_make_histories(tmp_path):
    learn(tmp_path / "m", [at(VENICE, "!", "ana"), at(TOKYO, "?", "ben")])

    assert km_from(ask(tmp_path / "m", "anything", "ben")[0], TOKYO) < 1
    assert ask(tmp_path / "m", "anything") == []


def test_automatic_and_unplaced_posts_are_left_out_and_nobody_has_no_history(tmp_path):
    check_in = at(TOKYO, "I'm at Blue Cafe https://4sq.com/x", "bot")
    nameless = [at(VENICE, "gondola", author) for author in (None, "", " ")]

    report = learn(tmp_path / "m", [check_in, at((None, None), "lost"), *nameless])

    assert (report["automatic"], report["without_point"], report["learned"]) == (1, 1, 3)
    assert report["model"]["authors"] == 0
    assert ask(tmp_path / "m", "blue cafe", "bot", method="combined") == []
    assert ask(tmp_path / "m", "gondola", "", method="history") == []


def test_input_without_points_is_refused_and_leaves_nothing(tmp_path):
    with pytest.raises(Refusal, match="1 have no point"):
        learn(tmp_path / "m", [at((None, None), "lost")])

    assert not (tmp_path / "m").exists()


@pytest.mark.parametrize("name", ["thesis.tex", "model.json"])
def test_a_folder_that_is_not_a_model_is_never_touched(tmp_path, name):
    (tmp_path / name).write_text('{"format": "another tool", "version": 1}')

    with pytest.raises(Refusal, match="not a location model"):
        learn(tmp_path, made_up(20))

    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_training_that_stops_leaves_the_old_model_in_service(own_model):
    before, files = ask(own_model, "vaporetto"), sorted(own_model.rglob("*"))

    def cancel(done, total, note):
        assert ask(own_model, "vaporetto") == before
        if note == "Writing the model":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        learn(own_model, [at(TOKYO, "vaporetto")], runner=trainer.Runner(progress=cancel))

    assert sorted(own_model.rglob("*")) == files
    assert ask(own_model, "vaporetto") == before


def test_a_newer_or_damaged_model_is_refused_by_name(own_model):
    manifest = msgspec.to_builtins(read_manifest(own_model))
    (own_model / manifest["arrays"] / "modes.rows.npy").write_bytes(b"")
    with pytest.raises(Refusal, match="damaged"):
        open_model(own_model)

    (own_model / "model.json").write_text(json.dumps(manifest | {"version": 99}))
    with pytest.raises(Refusal, match="format 99"):
        open_model(own_model)


def test_a_model_holds_no_name_and_no_word(trained):
    everything = b"".join(path.read_bytes() for path in trained.rglob("*") if path.is_file())

    assert b"author-" not in everything
    assert b"vaporetto" not in everything


def test_a_key_that_the_user_holds_stays_out_of_the_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GEOLOOM_LOCATE_KEY", "mine")
    learn(tmp_path / "m", [at(VENICE, "gondola", "ana")])
    monkeypatch.setenv("GEOLOOM_LOCATE_KEY", "guess")

    assert not list(tmp_path.rglob("*.key"))
    with pytest.raises(Refusal, match="GEOLOOM_LOCATE_KEY"):
        open_model(tmp_path / "m")


def test_a_forgotten_author_is_gone_from_disk_and_from_later_training(own_model, monkeypatch):
    monkeypatch.setattr(erasure, "CLUSTERS_AT_ONCE", 7)
    model = open_model(own_model)
    others, own = clusters_of(model, "author-8"), clusters_of(model, "author-7")
    before = {row.tobytes() for row in model.knowledge.clusters.rows}

    assert forget(own_model, "author-7") == len(own) > 0

    erased = before - {row.tobytes() for row in open_model(own_model).knowledge.clusters.rows}
    everything = b"".join(path.read_bytes() for path in own_model.rglob("*.npy"))
    assert len(erased) == len(own)
    assert not any(row in everything for row in erased)
    assert clusters_of(open_model(own_model), "author-8") == others
    for update in (True, False):
        news = [at(MIAMI, f"back {update}", "author-7"), at(MIAMI, f"hello {update}", "ana")]
        assert learn(own_model, news, update=update)["forgotten"] == 1
        assert ask(own_model, "", "author-7", method="history") == []

import json
import sqlite3
from contextlib import closing

from corpus.text.records import Record
from locate.demo import made_up
from tests.gazetteer.maps import Map
from tests.locate.making import TOKYO, VENICE, km_from, write
from tests.support.processes import wait_for


def test_a_model_trained_in_one_home_predicts_in_another_and_forgets(geoloom, tmp_path):
    write(tmp_path / "train.jsonl", made_up(400))
    (tmp_path / "ask.csv").write_text(
        "id,author,text,lat,lon\n1,author-13,hello,junk,junk\n2,,vaporetto,0,0\n3,,qqq,,\n"
    )
    assert "400 messages" in geoloom("locate", "train", "train.jsonl", "--model", "m").stderr
    geoloom.env["GEOLOOM_HOME"] = str(tmp_path / "elsewhere")

    def predict():
        done = geoloom("locate", "predict", "ask.csv", "--model", "m", "--method", "combined")
        assert done.stderr == ""
        return [json.loads(line)["guesses"] for line in done.stdout.splitlines()]

    by_author, by_word, by_nothing = predict()
    assert km_from(by_author[0], TOKYO) < 60
    assert km_from(by_word[0], VENICE) < 60
    assert by_nothing == []
    geoloom("locate", "forget", "author-13", "--model", "m")
    assert predict()[0] == []


def test_evaluation_prints_the_papers_tables(geoloom, trained, tmp_path):
    write(tmp_path / "new.jsonl", made_up(100, seed=1))

    done = geoloom("locate", "evaluate", "new.jsonl", "--model", trained, "--area", "London")

    for expected in ("Where it was written (100 messages)", "8,000 km", "known authors", "London"):
        assert expected in done.stdout


def test_a_queued_prediction_is_done_by_a_worker(geoloom, trained, tmp_path):
    write(tmp_path / "new.jsonl", made_up(30, seed=1))
    geoloom("locate", "predict", "new.jsonl", "--model", trained, "--queue", "-o", "out.jsonl")
    assert not (tmp_path / "out.jsonl").exists()

    geoloom.start("worker")

    wait_for((tmp_path / "out.jsonl").exists)
    assert len((tmp_path / "out.jsonl").read_text().splitlines()) == 30


def test_mistakes_are_named(geoloom, tmp_path):
    (tmp_path / "a.csv").write_text("text\nhello\n")

    def error(*arguments):
        done = geoloom("locate", *arguments, check=False)
        assert done.returncode
        return done.stderr

    assert "not a location model" in error("train", "a.csv", "--model", ".")
    assert "holds no location model" in error("predict", "a.csv", "--model", "nowhere")
    assert "--model DIR" in error("train", "a.csv")


def test_a_worker_on_redis_finishes_a_training_killed_amid_its_shards(geoloom, tmp_path, redis_url):
    geoloom.env["CELERY_BROKER_URL"] = redis_url
    records = list(made_up(300))
    # Blank padding makes each file large enough to be a shard of its own.
    for number in range(3):
        path = write(tmp_path / f"{number}.jsonl", records[number::3])
        path.write_bytes(path.read_bytes().replace(b"}\n", b" " * 70_000 + b"}\n"))
    files = [f"{number}.jsonl" for number in range(3)]

    def sql(statement):
        try:
            with closing(sqlite3.connect(geoloom.home / "geoloom.sqlite3")) as database, database:
                return database.execute(statement).fetchall()
        except sqlite3.OperationalError:
            return []

    command = geoloom.start("locate", "train", *files, "--model", "m", "--shards", 3)
    wait_for(lambda: sql("SELECT 1 FROM corpus_job WHERE parent_id AND state = 'running'"))
    geoloom.kill(command)
    assert not (tmp_path / "m" / "model.json").exists()
    # As if a worker had been running it, since a command's own job is not resumed.
    sql("UPDATE corpus_job SET heartbeat = '2000-01-01', by_command = 0")

    geoloom.start("worker")

    wait_for(
        lambda: sql("SELECT 1 FROM corpus_job WHERE parent_id IS NULL AND state = 'done'"), 180
    )
    assert json.loads((tmp_path / "m" / "model.json").read_text())["messages"] == 300
    assert len(list((tmp_path / "m").glob("arrays-*"))) == 1
    assert list((geoloom.home / "cache" / "locate-work").iterdir()) == []


def test_a_post_is_placed_at_an_added_street(geoloom, tmp_path):
    extract = Map()
    extract.way(1, (0, 1), (5, 1), highway="residential", name="Calle Mayor de la Villa")
    geoloom("gazetteer", "add", extract.write(tmp_path / "map.osm"))
    posts = write(
        tmp_path / "posts.jsonl", [Record(text="Corte de luz en Calle Mayor de la Villa 12")]
    )

    [guess] = json.loads(geoloom("locate", "predict", posts, "--explain").stdout)["guesses"]
    [street] = json.loads(geoloom("parse", posts).stdout)["mentions"]

    assert km_from(guess, (street["lat"], street["lon"])) < 0.1
    assert guess["reasons"][0]["text"] == "Calle Mayor de la Villa"

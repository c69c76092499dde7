"""The tutorial and the worked studies lead where they say."""

import json
import re
import zipfile

import httpx
import pytest

from tests.manual.people import Member, default_choice, reader_of, spans_in, tag_everything
from tests.operations.study import Caller
from tests.support.processes import wait_for

TUTORIAL_PLACES = "Cork,Leeds,New York,Sydney,Paris,Texas,Oregon,California,Jakarta".split(",")
TWEET_PLACES = [
    *TUTORIAL_PLACES,
    *"Dhaka Manila Freetown Kenya Nigeria Tokyo Kathmandu Portland Glasgow Nevada Belgrade".split(),
    *"Madrid Cairo Aleppo Denver Marseille Toronto Springfield Missouri Dallas".split(),
]
FLOOD_PLACES = [
    *"Wiesenau Erlried München Hauptstraße Hauptstr. Lindenweg Mühlbrücke Erlbach".split(),
    "Feuerwehrhaus Wiesenau",
    "Alten Turnhalle",
    "Festplatz",
]
STORM_PLACES = [
    *TWEET_PLACES,
    *"Nairobi Oslo lisbon seattle Dublin Scotland Louisiana".split(),
]


def records(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def files_in(path):
    with zipfile.ZipFile(path) as release:
        return {name.split("/")[-1]: release.read(name).decode() for name in release.namelist()}


def score(printed, name):
    return float(re.search(rf"{name}\s+([\d.]+)", printed)[1])


def test_the_tutorial_leads_to_a_release_and_a_score(follow, tmp_path):
    page = follow("tutorial.md")
    page.run("sample")
    [link] = page.run("invite")
    assert tag_everything(Caller(page.url, link), TUTORIAL_PLACES) == 8
    page.run("status")
    reader_of(page, "first").geocode_everything()

    page.run("release create")
    assert len(records(tmp_path / "corpus.jsonl")) == 8
    page.geoloom("release", "verify", "first-v1.zip")
    _, scores = page.run("evaluate")
    assert score(scores, "F1") > 0.7


def test_a_crowd_builds_an_audited_corpus_of_tweets(follow, tmp_path):
    page = follow("studies/crowd.md")
    page.run("sample")
    reader = reader_of(page, "tweets")
    reader.patch("crowd", consent="I take part freely.")

    [forecast] = page.run("forecast")
    assert 5 * 36 <= score(forecast, "Answers") <= 9 * 36
    _, batch = page.run("batch create")
    arrival = httpx.get(batch.split()[-1], params={"participant": "me"})
    participant = Caller(page.url, arrival.headers["Location"])
    participant.post("tagging/consent", json={"text": "I take part freely."})
    assert tag_everything(participant, TWEET_PLACES) == 6
    *_, owed = page.run("batch owed")
    assert re.search(r"\bme\b.*\$0\.30", owed)
    page.run("--paid")

    disputed = reader.get("disputes")["messages"]
    assert sorted(each["id"] for each in disputed) == ["t19", "t31"]
    for each in disputed:
        reader.post("disputes/settle", id=each["id"], spans=spans_in(each["text"], TWEET_PLACES))
    for token in page.run("user add ana"):
        Member(page.url, token, "tweets").geocode_everything()
    assert reader.counts() == {"complete": 36}

    page.run("review")
    doubted = wait_for(lambda: reader.post("review/next")["message"])
    path = f"edits/messages/{doubted['number']}"
    choices = reader.default_choices(f"{path}/candidates", spans_in(doubted["text"], ["Denver"]))
    reader.post(f"{path}/correct", choices=choices, queued=True)

    _, token = page.run("audit draw")
    Member(page.url, token, "tweets").audit_everything(TWEET_PLACES)
    report, analysis = page.run("audit report")
    assert re.search(r"Span F1 +100.0% \(95% interval 9\d", report)
    assert 0.8 < score(analysis, "alpha, by token") < 1

    page.run("--ids-only")
    files = files_in(tmp_path / "tweets-1.0.zip")
    assert "30 of them were labelled afresh" in files["README.md"]
    assert not any("seems to have the flu" in text for text in files.values())
    joined = {each["id"]: each for each in records(tmp_path / "tweets-1.0.jsonl")}
    assert len(joined) == 36
    assert [each["geonames_id"] for each in joined["t29"]["mentions"]] == [5419384]
    assert joined["t31"]["mentions"] == []


def circle_the_fairground(mention):
    if mention["text"] != "Festplatz":
        return default_choice(mention)
    assert mention["candidates"] == []
    circle = {"pin": {"lat": 47.92, "lon": 11.277}, "radius_km": 0.1, "label": "area"}
    return {"start": mention["start"], "end": mention["end"], **circle}


def test_a_flood_is_mapped_street_by_street_in_german(follow, tmp_path):
    page = follow("studies/flood.md")
    page.run("gazetteer add")
    page.run("project create")
    page.run("sample")
    [links] = page.run("invite")
    assert 'lang="de"' in httpx.get(links.split()[0]).text
    for link in links.split():
        assert tag_everything(Caller(page.url, link), FLOOD_PLACES) == 12
    reader = reader_of(page, "flut")
    reader.geocode_everything(circle_the_fairground)
    assert reader.counts() == {"complete": 12}

    page.run("export")
    features = json.loads((tmp_path / "flut.geojson").read_text())["features"]
    found = [each["properties"] | {"shape": each["geometry"]["type"]} for each in features]
    streets = [each for each in found if each["name"] == "Hauptstraße"]
    assert [(each["osm_id"], each["label"], each["shape"]) for each in streets] == [
        ("way/900000000101", "road", "LineString"),
        ("way/900000000101", "road", "LineString"),
        ("way/900000000103", "road", "LineString"),
    ]
    by_text = {each["text"]: each for each in found}
    assert by_text["Alten Turnhalle"]["name"] == "Alte Turnhalle"
    assert by_text["Festplatz"]["radius_km"] == 0.1

    _, scores = page.run("evaluate")
    assert score(scores, "F1") > 0.7
    assert score(scores, "Right id") == 1
    assert "downstream" in scores
    page.run("gazetteer remove")
    assert "Wiesenau" not in page.geoloom("gazetteer", "search", "Hauptstr.").stdout


def test_one_researcher_corrects_a_model(follow, tmp_path):
    page = follow("studies/model.md")
    page.run("--prefer places")
    page.run("layer run")
    reader = reader_of(page, "storm")
    overruled = reader.correct_everything("first", STORM_PLACES)
    assert any("Turkey sandwich" in text for text in overruled)
    page.run("status")
    assert reader.counts() == {"complete": 40}

    _, token = page.run("audit draw")
    Member(page.url, token, "storm").audit_everything(STORM_PLACES)
    report, analysis = page.run("audit report")
    assert re.search(r"Span precision, for the pool +100.0%", report)
    assert 20 < score(analysis, "posts that name a place") < 30

    _, scores = page.run("layer:first")
    assert 0.7 < score(scores, "Precision") < 1
    [run] = reader.get("releases/1.0/leaderboard", split="all")
    assert run["helped_make_gold"]
    files = files_in(tmp_path / "storm-1.0.zip")
    lines = (files["train.jsonl"] + files["test.jsonl"]).splitlines()
    released = [json.loads(line) for line in lines]
    assert sum(bool(each["mentions"]) for each in released) > 25
    assert sum(each["weight"] for each in released) == pytest.approx(120, abs=0.1)
    assert {each["assisted_by"] for each in released} == {"first"}
    assert "A model proposed" in files["README.md"]

"""Each tool's output, in the shape that its documentation shows, with made-up texts."""

import csv
import json

import pytest

from corpus.readers.predictions import read_predictions
from corpus.readers.questions import Question
from corpus.readers.reader import read
from corpus.readers.report import Report
from corpus.readers.validation import check

TEXT, QUIET = "🔥 Ann fled Paris", "so tired"
PERSON, PLACE = {"start": 2, "end": 5}, {"start": 11, "end": 16}
TOKENS = [{"id": 0, "start": 0, "end": 1, "text": "🔥"}]


def task(text, *predictions, **more):
    return {"id": 7, "data": {"text": text}, "predictions": list(predictions), **more}


def prediction(version, *regions):
    result = [
        {"type": "labels", "score": 0.75, "value": {**span, "labels": [label]}}
        for span, label in regions
    ]
    return {"model_version": version, "score": 0.1, "result": result}


def mordecai(text, *found, **more):
    return {"doc_text": text, "event_location_raw": "", "geolocated_ents": list(found), **more}


PARIS = {"search_name": "Paris", "start_char": 11, "end_char": 16, "no_match": False}
PARIS |= {"geonameid": "2988507", "name": "Paris", "lat": 48.85, "lon": 2.35, "score": 0.99}
LABELLED = [PERSON | {"label": "PERSON"}, PLACE | {"label": "GPE"}]
OUTPUTS = {
    "records": [{"text": TEXT, "mentions": [PLACE]}, {"text": QUIET, "mentions": []}],
    "spacy": [{"text": TEXT, "ents": LABELLED, "tokens": TOKENS}, {"text": QUIET, "ents": []}],
    "prodigy": [
        {"text": TEXT, "spans": LABELLED, "_input_hash": 1},
        {"text": QUIET, "spans": [], "_input_hash": 2, "answer": "accept"},
    ],
    "prodigy without hashes": [
        {"text": TEXT, "tokens": TOKENS, "spans": LABELLED},
        {"text": QUIET, "tokens": TOKENS, "spans": []},
    ],
    "transformers": [
        {"text": TEXT, "entities": [PLACE | {"entity_group": "LOC", "word": "Paris", "score": 1}]},
        {"text": QUIET, "entities": []},
    ],
    "label studio": [
        task(TEXT, prediction("v1", (PERSON, "PER"), (PLACE, "LOC")), annotations=[]),
        task(
            QUIET, prediction("v1"), annotations=[prediction("", ({"start": 0, "end": 2}, "LOC"))]
        ),
    ],
    "mordecai": [mordecai(TEXT, PARIS), mordecai(QUIET)],
    "irchel": {
        "gazetteer": "geonames",
        "documents": [
            {"text": TEXT, "toponyms": [PLACE | {"text": "Paris", "loc_id": "2988507"}]},
            {"text": QUIET, "toponyms": []},
        ],
    },
}


@pytest.fixture
def saved(tmp_path):
    def save(output):
        (tmp_path / "output.json").write_text(json.dumps(output, indent=2))
        return tmp_path / "output.json"

    return save


def spans(records):
    return [
        (each.text, each.mentions and [(m.start, m.end) for m in each.mentions]) for each in records
    ]


@pytest.mark.parametrize("tool", OUTPUTS)
def test_each_tool_gives_its_places_and_says_where_it_found_none(saved, tool):
    assert spans(read_predictions(saved(OUTPUTS[tool]))) == [(TEXT, [(11, 16)]), (QUIET, [])]


@pytest.mark.parametrize("tool", ["mordecai", "irchel", "label studio"])
def test_an_import_takes_none_of_it_for_gold_and_points_to_layers(saved, tool):
    report = Report()
    stored = [check(each, report) for each in read(saved(OUTPUTS[tool]), report=report)]

    assert [(each.text, each.mentions) for each in stored] == [(TEXT, None), (QUIET, None)]
    assert "geoloom layer add" in "".join(report.summary())


def test_places_and_confidences_are_kept_where_they_mean_that(saved):
    def first(output):
        mention = next(read_predictions(saved(output), report=Report())).mentions[0]
        return mention.geonames_id, mention.lat, mention.confidence

    location = {"identifier": "2988507", "data": {"latitude": 48.85, "longitude": 2.35}}
    located = [{"text": TEXT, "toponyms": [PLACE | {"location": location}]}]
    assert first(OUTPUTS["mordecai"]) == first(located) == (2988507, 48.85, None)
    assert first([mordecai(TEXT, PARIS | {"geonameid": "NULL", "lat": 0})]) == (None, None, None)
    assert first(OUTPUTS["label studio"]) == (None, None, 0.75)
    assert first(OUTPUTS["irchel"]) == (2988507, None, None)
    assert first(OUTPUTS["irchel"] | {"gazetteer": "swissnames3d"}) == (None, None, None)


@pytest.mark.parametrize(
    "row",
    [
        mordecai(TEXT, error="Elasticsearch is away"),
        task(TEXT),
        {"text": TEXT, "spans": LABELLED, "_input_hash": 1, "answer": "reject"},
        {"text": TEXT, "spans": LABELLED, "_input_hash": 1, "_is_binary": True},
    ],
)
def test_a_row_that_is_no_whole_prediction_does_not_mean_no_places(saved, row):
    assert spans(read_predictions(saved([row]), report=Report())) == [(TEXT, None)]


@pytest.mark.parametrize("row", [mordecai("", PARIS), task("", prediction("v1", (PLACE, "LOC")))])
def test_a_tools_row_without_its_text_is_refused(saved, row):
    report = Report()
    assert not list(read_predictions(saved([row]), report=report))
    assert report.refusals[0].reason == "the text is empty"


def test_several_models_in_one_export_are_asked_about(saved):
    path = saved([task(TEXT, prediction("old"), prediction("new", (PLACE, "LOC")))])

    for columns in ({}, {"model_version": "newest"}):
        with pytest.raises(Question, match="these models: old, new"):
            list(read_predictions(path, columns=columns))
    assert spans(read_predictions(path, columns={"model_version": "old"})) == [(TEXT, [])]


def test_mordecais_results_may_be_saved_as_a_table(tmp_path):
    with (tmp_path / "out.csv").open("w", newline="") as file:
        table = csv.DictWriter(file, list(mordecai("")))
        table.writeheader()
        table.writerows(OUTPUTS["mordecai"])

    assert spans(read_predictions(tmp_path / "out.csv")) == [(TEXT, [(11, 16)]), (QUIET, [])]

"""spaCy and transformers, on real models."""

import json
from importlib.util import find_spec

import numpy as np
import pytest

import geoloom
from corpus.geoparser.external.entities import tidy_spans
from corpus.geoparser.external.tags import TagSet
from corpus.geoparser.model import ParserModel, load_model
from tests.publishing.corpora import PARIS_TEXAS
from tests.support.required import missing

BERT = "dslim/bert-base-NER"
STORM = "Angela Merkel saw the storm in Paris, Texas, on Monday."


@pytest.fixture
def spacy():
    if not (find_spec("spacy") and find_spec("en_core_web_sm")):
        missing("spaCy", "pip install spacy, and python -m spacy download en_core_web_sm")
    import spacy

    return spacy


@pytest.fixture(scope="module")
def bert():
    """By its folder, so that nothing is asked of the hub."""
    if not (find_spec("transformers") and find_spec("torch")):
        missing("transformers", "pip install '.[transformers]'")
    from huggingface_hub import try_to_load_from_cache

    if not isinstance(weights := try_to_load_from_cache(BERT, "model.safetensors"), str):
        missing("model", f"hf download {BERT}")
    return "hf:" + weights.removesuffix("/model.safetensors")


def names(posts, recogniser, **options):
    parsed = geoloom.parse(posts, recogniser=recogniser, **options)
    return [[mention["text"] for mention in each["mentions"]] for each in parsed]


def test_a_spacy_pipeline_finds_the_names_and_the_ranker_places_them(spacy):
    [parsed, empty] = geoloom.parse([STORM, ""], recogniser="spacy:en_core_web_sm")

    assert [each["text"] for each in parsed["mentions"]] == ["Paris", "Texas"]
    assert parsed["mentions"][0]["geonames_id"] == PARIS_TEXAS["geonames_id"]
    assert (parsed["predicted_by"], empty["mentions"]) == ("spacy:en_core_web_sm", [])


def test_a_pipelines_own_labels_are_asked_about(spacy, tmp_path):
    nlp = spacy.blank("en")
    nlp.to_disk(tmp_path / "blank")
    patterns = [{"label": "SPOT", "pattern": "#Leeds"}, {"label": "PERSON", "pattern": "Ann"}]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    nlp.to_disk(tmp_path / "own")

    for folder, said in [("own", "mark places: SPOT"), ("blank", "no label"), ("x", "cannot load")]:
        with pytest.raises(geoloom.Refusal, match=said):
            names("Ann in #Leeds", f"spacy:{tmp_path / folder}")
    assert names("Ann in #Leeds", f"spacy:{tmp_path / 'own'}", place_labels="SPOT") == [["Leeds"]]


def test_spacys_binary_files_are_read(spacy, tmp_path):
    from spacy.tokens import DocBin

    path = tmp_path / "parsed.spacy"
    DocBin(docs=spacy.load("en_core_web_sm").pipe([STORM, "so tired"])).to_disk(path)
    storm, tired = geoloom.read(path)

    assert [each["text"] for each in storm["mentions"]] == ["Paris", "Texas"]
    assert (storm["predicted_by"], tired["mentions"]) == ("a spaCy pipeline", [])
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(geoloom.Refusal, match="damaged"):
        geoloom.read(path)


def test_a_token_classifier_gives_whole_words_and_its_confidence(bert):
    texts = [STORM, "", "🔥🔥 The fire has reached Ouagadougou and New\nYork."]
    parsed = geoloom.parse(texts, recogniser=bert)

    found = [[mention["text"] for mention in each["mentions"]] for each in parsed]
    assert found == [["Paris", "Texas"], [], ["Ouagadougou", "New\nYork"]]
    assert 0.9 < parsed[0]["mentions"][0]["confidence"] <= 1


def test_a_text_longer_than_the_window_is_read_to_its_end(bert):
    sentence = "After a long and very tiring week of work, the whole family drove to New York. "
    assert names([sentence * 60, STORM], bert) == [["New York"] * 60, ["Paris", "Texas"]]


def test_a_model_that_marks_no_entities_is_refused(bert, tmp_path):
    config = {"model_type": "bert", "architectures": ["BertForMaskedLM"]}
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(geoloom.Refusal, match="not a token classifier"):
        names(STORM, f"hf:{tmp_path}")


@pytest.mark.parametrize(
    ("text", "tokens", "expected"),
    [
        ("Leeds York", "Le:S-LOC eds:O _York:S-LOC", ["Leeds", "York"]),
        ("New York Hull", "New:B-LOC _York:L-LOC _Hull:I-LOC", ["New York", "Hull"]),
        ("in Paris, Ann", "in:O _Paris:LOC ,:O _Ann:PER", ["Paris", "Ann"]),
        ("今東京で", "今:O 東:B-LOC 京:I-LOC で:O", ["東京"]),
    ],
)
def test_every_scheme_of_tags_and_kind_of_tokenizer_gives_entities(text, tokens, expected):
    pieces, tags = zip(*(token.split(":") for token in tokens.split()), strict=True)
    ends = np.cumsum(list(map(len, pieces))).tolist()
    known = sorted(set(tags))
    chances = np.eye(len(known), dtype="f4")[[known.index(tag) for tag in tags]]

    found = TagSet(known).entities(text, list(zip([0, *ends], ends, strict=False)), chances)

    assert [text[each.start : each.end] for each in found] == expected


def test_a_models_spans_become_whole_characters_without_signs():
    assert tidy_spans("#Cafe\u0301 ?!", [(0, 5), (5, 6), (7, 9)]) == [(1, 6), None, None]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"recogniser": "en_core_web_sm"}, "is not a recogniser"),
        ({"recogniser": "llm", "model": "mine.npz"}, "for the built-in recogniser"),
    ],
)
def test_a_wrong_choice_of_recogniser_says_what_to_give(options, said):
    with pytest.raises(geoloom.Refusal, match=said):
        geoloom.parse(STORM, **options)


def test_an_untrained_model_can_be_saved_and_loaded(tmp_path):
    ParserModel().save(path := tmp_path / "untrained.npz")

    assert load_model(path).messages == 0
    assert geoloom.parse(STORM, model=path) == geoloom.parse(STORM)

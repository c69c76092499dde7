"""Without a model, and with one that has seen only another part of the world."""

import random

import pytest

from corpus.base.errors import Refusal
from corpus.text.records import Record
from locate.estimates import estimate, unfamiliar_warning
from locate.options import METHODS, GuessOptions
from locate.store.model import open_model
from tests.locate.making import at, km_from, learn

HOUSTON, NEW_YORK, NAIROBI = (29.76, -95.37), (40.71, -74.01), (-1.29, 36.82)
COLOGNE = (50.93, 6.95)
WORDS = "the rain is so heavy today and my street was wet again this morning we saw a big storm"
GERMAN = (
    "heute wieder sehr kalt draußen aber morgen kommt endlich meine Schwester zurück nach Hause"
)


def made_up(words, count, seed=0):
    chance = random.Random(seed)
    return [" ".join(chance.sample(words.split(), 8)) for _ in range(count)]


@pytest.fixture(scope="module")
def american(tmp_path_factory):
    """Nine in ten of its made-up posts are from Houston."""
    folder = tmp_path_factory.mktemp("locate") / "american"
    texts = enumerate(made_up(WORDS, 600))
    learn(folder, [at(HOUSTON if n % 10 else NEW_YORK, text, f"a{n}") for n, text in texts])
    return open_model(folder)


def first(model, *records, **asking):
    return estimate(model, records, GuessOptions(**asking))[0]["guesses"][0]


def test_a_model_is_sure_at_home(american):
    records = [Record(text=text) for text in made_up(WORDS, 50, seed=1)]

    results = estimate(american, records, GuessOptions())

    assert min(each["guesses"][0]["confidence"] for each in results) > 0.7
    assert not unfamiliar_warning(sum(each["unfamiliar"] for each in results), len(results))


@pytest.mark.parametrize("method", [method for method in METHODS if method != "history"])
def test_no_method_is_sure_of_posts_in_a_language_that_the_model_never_saw(american, method):
    records = [Record(text=f"so {text}") for text in made_up(GERMAN, 50)]

    results = estimate(american, records, GuessOptions(method))

    assert max(guess["confidence"] for each in results for guess in each["guesses"]) < 0.3
    assert "unlike" in unfamiliar_warning(sum(each["unfamiliar"] for each in results), 50)


def test_a_place_that_is_clearly_named_is_a_candidate_anywhere(american):
    guess = first(american, Record(text="the rain is so heavy in Nairobi, Kenya"), explain=True)

    assert km_from(guess, NAIROBI) < 10
    assert guess["near"].startswith("Nairobi")
    assert ("gazetteer", "Nairobi") in [(each["kind"], each["text"]) for each in guess["reasons"]]


@pytest.mark.parametrize("trained", [False, True])
def test_a_profile_places_a_post_and_two_witnesses_beat_one(american, trained):
    model, text = american if trained else None, "my street is wet again"

    alone = first(model, Record(text=text, author_location="Nairobi, Kenya"))
    agreed = first(model, Record(text=f"{text} in Nairobi", author_location="Nairobi, Kenya"))

    assert km_from(alone, NAIROBI) < 10
    assert alone["confidence"] < agreed["confidence"]


def test_without_a_model_a_post_goes_by_its_places_its_siblings_and_its_language():
    named = Record(text="Flooding in Nairobi, Kenya", author="ana")
    silent = Record(text="my street is wet again", author="ana")
    german = Record(text=GERMAN)

    assert km_from(first(None, named), NAIROBI) < 10
    assert km_from(first(None, silent, named), NAIROBI) < 10
    assert first(None, silent, named)["confidence"] < first(None, named)["confidence"]
    assert km_from(first(None, german), COLOGNE) < 600
    assert first(None, german)["confidence"] < 0.3
    assert estimate(None, [Record(text="…")], GuessOptions())[0]["guesses"] == []


def test_the_papers_methods_need_a_model():
    with pytest.raises(Refusal, match="needs a trained model"):
        first(None, Record(text="rain"), method="density")


def test_each_profile_gives_its_narrowest_place_and_a_joke_gives_none():
    profiles = ["Kenya / Nairobi", None, "somewhere over the rainbow", "living in Houston now", ""]

    results = estimate(
        None, [Record(text="…", author_location=p) for p in profiles], GuessOptions()
    )

    guesses = [each["guesses"] for each in results]
    assert km_from(guesses[0][0], NAIROBI) < 10
    assert km_from(guesses[3][0], HOUSTON) < 10
    assert guesses[1] == guesses[4] == []
    assert all(guess["confidence"] < 0.3 for guess in guesses[2])

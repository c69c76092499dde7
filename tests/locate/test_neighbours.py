"""`best` hears the posts of about the same time, but only where the input shows that they agree."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from corpus.text.records import Record
from locate.estimates import estimate
from locate.evaluation.evaluator import evaluate
from locate.options import GuessOptions
from locate.store.model import open_model
from tests.locate.making import MIAMI, TOKYO, VENICE, at, km_from, learn

OWN_WORDS = {VENICE: "gondola vaporetto", TOKYO: "ramen yamanote", MIAMI: "cubano everglades"}
COMMON = "the rain is so heavy today and my street was wet again this morning".split()
START = datetime(2020, 1, 1, tzinfo=UTC)


def made_up(places, seed):
    """A post a minute. Every second one has only words that are used everywhere."""
    chance, records = random.Random(seed), []
    for number, place in enumerate(places):
        words = chance.sample(COMMON, 5) + OWN_WORDS[place].split() * (number % 2)
        record = at(place, " ".join(words), f"author {seed} {number}")
        record.id, record.created_at = str(number), START + timedelta(minutes=number)
        records.append(record)
    return records


EVENTS = [place for place in OWN_WORDS for _ in range(200)]
MIXED = random.Random(0).sample(EVENTS, len(EVENTS))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("locate") / "three"
    learn(folder, made_up(MIXED, 1))
    return open_model(folder)


def share_right(results, places):
    """Of the posts whose own words say nothing."""
    pairs = list(zip(results, places, strict=True))[::2]
    return sum(km_from(each["guesses"][0], place) < 50 for each, place in pairs) / len(pairs)


def test_a_post_that_says_nothing_is_placed_with_the_event_of_its_time(model):
    records = made_up(EVENTS, 2)

    best = estimate(model, records, GuessOptions("best", explain=True))
    text = estimate(model, records, GuessOptions("text"))

    assert share_right(best, EVENTS) > 0.9
    assert share_right(text, EVENTS) < 0.5
    assert "neighbours" in [reason["kind"] for reason in best[300]["guesses"][0]["reasons"]]


def test_neighbours_that_do_not_agree_change_nothing(model):
    records = made_up(MIXED, 2)

    together = estimate(model, records, GuessOptions())[:100]
    too_few_to_listen = estimate(model, records[:100], GuessOptions())

    for heard, alone in zip(together, too_few_to_listen, strict=True):
        first, second = heard["guesses"][0], alone["guesses"][0]
        assert first == second | {"confidence": pytest.approx(second["confidence"], abs=0.02)}


def test_time_counts_and_not_the_order_of_the_file(model):
    records = made_up(EVENTS, 2)

    in_order = estimate(model, records, GuessOptions())
    shuffled = estimate(model, random.Random(0).sample(records, len(records)), GuessOptions())

    by_id = {each["id"]: each["guesses"][0] for each in shuffled}
    for each in in_order:
        guess = each["guesses"][0]
        assert by_id[each["id"]] == guess | {
            "confidence": pytest.approx(guess["confidence"], abs=0.01)
        }


def test_further_guesses_leave_the_first_as_it_is_and_evaluation_hears_the_same(model):
    records = made_up(EVENTS, 2)

    one, three = (estimate(model, records, GuessOptions(guesses=count)) for count in (1, 3))
    methods = evaluate(model, records)["truths"]["geotags"]["methods"]

    assert [each["guesses"][:1] for each in three] == [each["guesses"] for each in one]
    assert {len(each["guesses"]) for each in three} == {3}
    assert methods["best"]["within"]["161"] > 0.9 > methods["text"]["within"]["161"]


def test_a_far_place_and_a_post_without_words_do_not_follow_the_event(model):
    records = made_up(EVENTS, 2)
    records[300].text = "Flooding in Nairobi, Kenya"
    records[302] = Record(id="302", text="…", created_at=records[302].created_at)

    results = estimate(model, records, GuessOptions())

    assert results[300]["guesses"][0]["near"].startswith("Nairobi")
    assert results[302]["guesses"] == []

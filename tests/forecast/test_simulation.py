"""The forecast's model, apart from any project."""

import random
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from annotate.forecast.courses import majority_course
from annotate.forecast.prior import ACCORDS, BANDS, Finished, fit_prior, shipped_prior
from annotate.forecast.simulation import Policy, Range, Seen, Simulation, Waiting, look_at
from annotate.rules.ballots import Ballot
from annotate.rules.majority import Rules
from annotate.rules.verdicts import by_majority

PRIOR = shipped_prior()
MAJORITY, ADAPTIVE = Policy(Rules()), Policy(Rules(), adaptive=True)
WORD = [(0, 4)]


def queue(length, score=0.3, **counters):
    return [Waiting(score, stretch, **counters) for _, stretch in look_at(length)]


def width(draws):
    found = Range.of(draws)
    return (found.high - found.low) / found.likely


@pytest.mark.parametrize("rules", [Rules(), Rules(3, 8, Fraction(3, 5)), Rules(2, 2, Fraction(1))])
def test_the_majority_course_is_what_the_rule_does_to_such_a_crowd(rules):
    chance, endings = random.Random(0), []
    for _ in range(3000):
        ballot = Ballot("1", "Cork")
        while (verdict := by_majority(ballot, rules)).buy:
            for _ in range(verdict.buy):
                ballot.add(WORD if chance.random() < 0.7 else [])
        endings.append((len(ballot.votes), verdict.mentions is None))
    prior = replace(PRIOR, accords=[np.isclose(ACCORDS, 0.7).astype(float).tolist()] * BANDS)

    answers, disputes = majority_course(prior, rules).expect(np.zeros(1), np.zeros(1))

    assert (answers[0], disputes[0]) == pytest.approx(np.mean(endings, 0), rel=0.08)


def test_a_fitted_prior_gives_back_its_data():
    split, whole = [WORD] * 3 + [[]] * 2, [WORD] * 5
    messages = [Finished(0, [[]] * 5, 0, 1, False)] * 600
    messages += [Finished(1, split, 2, 5, True)] * 100 + [Finished(1, whole, 2, 2, False)] * 180
    messages += [Finished(1, [*whole[1:], []], 2, 3, False)] * 120
    prior, scores = fit_prior(messages), np.array([0, 1.0])

    _, disputes = majority_course(prior, Rules(max_answers=5)).expect(scores, np.zeros(2))

    assert prior.places(scores) == pytest.approx([0, 2])
    assert disputes == pytest.approx([0, 0.25], abs=0.02)


def test_a_record_overrules_the_prior_and_narrows_the_range():
    waiting = queue(5000, score=1, wanted=5)
    before = Simulation(PRIOR, MAJORITY, waiting, []).first(1000).places
    after = Simulation(PRIOR, MAJORITY, waiting, [Seen(1, 3, 5)] * 500).first(1000)

    assert Range.of(before).high < 2500
    assert Range.of(after.places).likely == pytest.approx(3000, rel=0.05)
    assert Range.of(after.answers).likely == pytest.approx(5000, rel=0.02)
    assert width(after.places) < width(before) / 2


def test_a_record_of_ordinary_posts_does_not_hide_a_rich_sample():
    record = [Seen(0, 0, 5)] * 900 + [Seen(1, 1, 5)] * 100

    places = Range.of(
        Simulation(PRIOR, MAJORITY, queue(1000, 1, wanted=5), record).first(1000).places
    )

    assert places.low < 1000 < places.high < 1400


def test_messages_that_are_still_open_keep_the_easy_ones_from_looking_typical():
    easy, asked_again = [Seen(1, 1, 1)] * 150, [Seen(1, 1, 2, ended=False)] * 350
    simulation = Simulation(PRIOR, ADAPTIVE, queue(1000, 1, wanted=1), easy + asked_again)

    assert Range.of(simulation.first(1000).answers).likely > 2300


def test_the_warm_up_costs_the_majority_rules_answers():
    simulation = Simulation(PRIOR, ADAPTIVE._replace(warmed_by=(0, 0)), queue(3000, wanted=5), [])

    assert Range.of(simulation.first(100).answers).low >= 500
    assert Range.of(simulation.first(3000).answers).likely < 11_000


def test_a_sample_rich_in_places_costs_the_adaptive_policys_budget():
    simulation = Simulation(PRIOR, ADAPTIVE, queue(1000, 2, wanted=1), [])

    assert Range.of(simulation.first(1000).answers).likely == pytest.approx(2360, rel=0.03)


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.floats(0, 9), st.integers(0, 4), st.integers(1, 3)), max_size=30),
    st.integers(0, 300),
    st.sampled_from([MAJORITY, ADAPTIVE, Policy(Rules(1, 1), True), Policy(Rules(50, 50))]),
)
def test_no_draw_passes_the_budget_or_the_queue(messages, budget, policy):
    waiting = [Waiting(score, 1, given, 0, wanted) for score, given, wanted in messages]

    draws = Simulation(PRIOR, policy, waiting, []).within(budget)

    assert np.min(draws) >= 0
    assert (draws.disputes <= draws.posts).all()
    assert (draws.posts <= np.minimum(draws.answers, len(waiting))).all()
    assert (draws.answers <= budget).all()


@pytest.mark.parametrize("length", [0, 1, 400, 401, 600_000])
def test_the_messages_looked_at_stand_for_the_whole_queue(length):
    looked = look_at(length)

    assert sum(stretch for _, stretch in looked) == length
    assert len({position for position, _ in looked if position < length}) == len(looked) < 2200

import random

import pytest
from scipy.stats import binomtest

from annotate.audit.estimates import Stratum, Tally, compare, estimate
from annotate.audit.pool import PoolSurvey, pool_ratio
from annotate.audit.pool_places import places_in_pool
from annotate.audit.strata import Unit, draw
from corpus.text.records import MentionRecord

RIGHT, SPURIOUS, MISSED, EMPTY = Tally(shared=1), Tally(spurious=1), Tally(missed=1), Tally()


@pytest.mark.parametrize("wrong", [0, 1, 12])
def test_a_simple_sample_of_a_large_corpus_gets_the_clopper_pearson_interval(wrong):
    tallies = [SPURIOUS] * wrong + [RIGHT] * (100 - wrong)

    found = estimate([Stratum(10**7, tallies, True)])["precision"]

    exact = binomtest(100 - wrong, 100).proportion_ci()
    assert found == pytest.approx((1 - wrong / 100, exact.low, exact.high), abs=0.005)


def test_a_census_has_no_uncertainty():
    found = estimate(
        [Stratum(4, [RIGHT, RIGHT, RIGHT, SPURIOUS], True), Stratum(1, [MISSED], False)]
    )

    assert found["precision"] == found["recall"] == (0.75, 0.75, 0.75)
    assert found["place_accuracy"] is None


def test_a_miss_counts_for_all_the_messages_that_it_stands_for():
    strata = [Stratum(100, [RIGHT] * 50, True), Stratum(1000, [MISSED] + [EMPTY] * 9, False)]

    assert estimate(strata)["recall"].value == 0.5


@pytest.mark.parametrize("doubt_is_sound", [True, False])
def test_intervals_cover_the_truth_even_where_the_doubts_mislead(doubt_is_sound):
    chance = random.Random(0)
    corpus = chance.choices([RIGHT, SPURIOUS, MISSED, EMPTY], [24, 1, 1, 74], k=3000)
    units = [
        Unit(n, each in (RIGHT, SPURIOUS), 0.3 if each.is_right != doubt_is_sound else 0.01)
        if chance.random() < 0.3
        else Unit(n, each in (RIGHT, SPURIOUS), 0.01)
        for n, each in enumerate(corpus)
    ]
    truth = corpus.count(RIGHT) / (corpus.count(RIGHT) + corpus.count(MISSED))

    covered = 0
    for _ in range(60):
        sizes, sample = draw(units, 300, chance)
        strata = [
            Stratum(size, [corpus[u.key] for u in sample if u.stratum == name], "with " in name)
            for name, size in sizes.items()
        ]
        found = estimate(strata, measures=["recall"])["recall"]
        covered += found.low <= truth <= found.high

    assert covered >= 56


def test_a_draw_has_its_size_reaches_every_stratum_and_favours_the_doubted():
    units = [Unit(n, n % 2 == 0, 0.6 if n < 100 else 0.001) for n in range(5000)]

    strata, sample = draw(units, 300, random.Random(1))

    assert (len(set(sample)), sum(strata.values())) == (300, 5000)
    assert {unit.stratum for unit in sample} == set(strata)
    assert sum(unit.key < 100 for unit in sample) > 3 * 300 * 100 / 5000
    assert len(draw(units[:7], 300, random.Random(1)).sample) == 7


@pytest.mark.parametrize(
    ("corpus", "auditor", "same"),
    [
        ({"geonames_id": 1, "lat": 0, "lon": 0}, {"geonames_id": 1, "lat": 3, "lon": 3}, 1),
        ({"geonames_id": 1, "lat": 0, "lon": 0}, {"geonames_id": 2, "lat": 0, "lon": 0}, 0),
        ({"osm_id": "way/1", "lat": 0, "lon": 0}, {"geonames_id": 2, "lat": 0.01, "lon": 0}, 1),
        ({"lat": 0, "lon": 0}, {"geonames_id": 2, "lat": 5, "lon": 0}, 0),
        ({}, {"geonames_id": 2, "lat": 5, "lon": 0}, 0),
        ({"geonames_id": 2}, {}, 0),
    ],
)
def test_places_are_compared_by_id_or_else_by_distance(corpus, auditor, same):
    tally = compare([MentionRecord(0, 4, **corpus)], [MentionRecord(0, 4, **auditor)])

    assert tally == Tally(1, 0, 0, same, 1 - same)


def test_undecided_messages_are_taken_to_be_like_the_others_of_their_weight():
    survey = PoolSurvey()
    for weight, places in [(1, 2)] * 10 + [(1, None)] * 10 + [(None, 5), (0, 5), (20, None)]:
        survey.add(weight, places)
    assert places_in_pool(survey, ["0", "more"])["naming"] is None

    for places in (0, 0, 1):
        survey.add(20, places)
    pool = places_in_pool(survey, ["0", "more"])

    assert (pool["posts"], pool["decided"], pool["decided_share"]) == (100, 13, 0.7)
    assert pool["mentions"]["value"] == pytest.approx(20 * 2 + 80 / 3)
    assert pool["shares"]["0"]["value"] == pytest.approx(0.8 * 2 / 3)


def test_equal_weights_give_the_clopper_pearson_interval_for_the_pool():
    survey = PoolSurvey()
    for _ in range(100):
        survey.add(7, False)

    found = pool_ratio(survey.strata, lambda named: (named, 1))
    assert found == pytest.approx((0, 0, 1 - 0.025 ** (1 / 100)), abs=0.004)


def test_f1_is_no_surer_than_its_precision_allows():
    strata = [Stratum(60, [RIGHT] * 31, True), Stratum(4, [EMPTY] * 2, False)]
    found = estimate(strata)
    precision = found["precision"].low

    assert found["f1"].low == pytest.approx(2 * precision / (1 + precision), abs=0.01)

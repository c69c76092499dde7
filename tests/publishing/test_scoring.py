"""Each expected value is worked out by arithmetic."""

from math import log, pi

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus.base.errors import Refusal
from corpus.scoring.metrics import paired_test
from corpus.scoring.pairs import pair_mentions
from corpus.scoring.scorer import score
from corpus.text.records import MentionRecord, Record
from tests.publishing.corpora import LYON, PARIS, PARIS_TEXAS, record

approx = pytest.approx
DEGREE_KM = 6371.0088 * pi / 180


def report(gold, predicted, **options):
    return score(gold, predicted, **options).report


def on_equator(lon, geonames_id=1, **fields):
    return {"geonames_id": geonames_id, "lat": 0.0, "lon": lon, "feature_class": "P", **fields}


def test_recognition_exact_and_overlapping():
    found = report([record(1, "[A] [B] [C c] [D] e f g")], [record(1, "[A] [B] [C] c D [e] [f] g")])

    assert (found["precision"], found["recall"], found["f1"]) == approx((2 / 5, 2 / 4, 4 / 9))
    assert (found["overlap_precision"], found["overlap_recall"]) == approx((3 / 5, 3 / 4))
    assert found["overlap_f1"] == approx(6 / 9)
    assert found["errors"] == {"missed": 1, "spurious": 2, "boundary": 1, "place": 0, "id": 0}
    assert found["id_accuracy"] is found["accuracy_161km"] is found["auc"] is None


def test_a_mention_is_used_once():
    twice = record(1, "[New York]")
    twice.mentions *= 2

    assert report([record(1, "[New York]")], [twice])["precision"] == 1 / 2
    assert report([record(1, "[Hartford], [CT]")], [record(1, "[Hartford, CT]")])[
        "overlap_recall"
    ] == approx(1 / 2)


@pytest.mark.parametrize(
    ("one", "other", "forgiven"),
    [
        ("upper [Manhattan]", "[upper Manhattan]", True),
        ("[island of Sabang]", "island of [Sabang]", True),
        ("southern [Ganges] River", "[southern Ganges River]", True),
        ("New [York]", "[New York]", False),
        ("[Paris], Texas", "[Paris, Texas]", False),
        ("[Lake] Michigan", "[Lake Michigan]", False),
    ],
)
def test_leniency_forgives_only_qualifiers_and_kind_nouns(one, other, forgiven):
    for gold, predicted in ((one, other), (other, one)):
        assert report([record(1, gold)], [record(1, predicted)])["f1"] == 0
        assert report([record(1, gold)], [record(1, predicted)], lenient=True)["f1"] == forgiven


def test_resolution_by_id_and_by_distance():
    gold = record(1, "[A] [B] [C] [D] [E] [F]", *[on_equator(0)] * 6)
    guesses = on_equator(0), on_equator(1, 2), on_equator(2, 3), on_equator(9, 4), {}
    errors = [degrees * DEGREE_KM for degrees in (0, 1, 2, 9)]

    found = report([gold], [record(1, "[A] [B] [C] [D] [E] F", *guesses)])

    assert (found["id_accuracy"], found["accuracy_161km"]) == approx((1 / 5, 2 / 5))
    assert (found["mean_error_km"], found["median_error_km"]) == approx(
        (3 * DEGREE_KM, 1.5 * DEGREE_KM)
    )
    assert found["auc"] == approx(sum(log(1 + km) for km in errors) / 4 / log(1 + 20_039))
    assert (found["end_to_end_f1"], found["end_to_end_f1_161km"]) == approx((2 / 11, 4 / 11))
    assert (found["counts"]["asked_points"], found["counts"]["placed"]) == (5, 4)


def test_errors_cross_the_antimeridian_and_the_median_counts_repeats():
    gold = [record(n, "[A]", on_equator(179.5)) for n in range(3)]
    predicted = [
        record(n, "[A]", on_equator(lon, 2)) for n, lon in enumerate((-179.5, -179.5, 170))
    ]

    assert report(gold, predicted)["median_error_km"] == approx(DEGREE_KM)


def test_a_stand_in_is_a_right_answer_and_a_missing_place_has_no_id_to_get():
    either = {**PARIS, "stand_ins": [PARIS_TEXAS]}
    absent = on_equator(0, flags=["not_in_geonames"])

    found = report(
        [record(1, "[Paris] [Inn]", either, absent)],
        [record(1, "[Paris] [Inn]", PARIS_TEXAS, on_equator(0, 5))],
    )

    assert (found["id_accuracy"], found["counts"]["asked_ids"], found["mean_error_km"]) == (1, 1, 0)


@pytest.mark.parametrize("lat", [None, float("nan"), 999.0])
def test_a_prediction_with_only_an_id_is_placed_by_the_gazetteer(lat):
    found = report([record(1, "[Lyon]", LYON)], [record(1, "[Lyon]", {**LYON, "lat": lat})])

    assert found["accuracy_161km"] == 1


def test_breakdowns_by_keyword_feature_type_and_hashtag():
    france = {"geonames_id": 3017382}
    gold = [
        record(1, "#[Paris] #prayfor[Lyon]", PARIS, LYON, keyword="fire"),
        record(2, "[France]", france, keyword="flood"),
    ]
    predicted = [record(1, "#[Paris] #prayforLyon", PARIS), record(2, "[France]", france)]

    breakdown = report(gold, predicted)["breakdown"]

    assert {k: {row["name"]: row["recall"] for row in rows} for k, rows in breakdown.items()} == {
        "keyword": {"fire": 0.5, "flood": 1},
        "label": {},
        "feature_type": {"populated place": 0.5, "country": 1},
        "hashtag": {"whole hashtag": 1, "part of a hashtag": 0, "plain text": 1},
    }


def test_every_prediction_that_does_not_line_up_is_named():
    gold = [
        record(name, "[Paris] 🔥") for name in ("right", "edited", "absent", "shifted", "right")
    ]
    shifted = Record(id="shifted", text="Paris 🔥", mentions=[MentionRecord(2, 7, "Paris")])
    predicted = [gold[0], gold[0], record("edited", "[Paris]"), record("extra", "x"), shifted]

    found = report([*gold, Record(id="untagged", text="x")], predicted)

    assert {kind: ids for kind, ids in found["mismatches"].items() if ids} == {
        "unknown": ["extra"],
        "repeated": ["right"],
        "text_differs": ["edited"],
        "missing": ["absent"],
        "bad_spans": ["shifted"],
        "unlabelled": ["untagged"],
        "repeated_gold": ["right"],
    }
    assert (found["recall"], found["coverage"]) == (1 / 4, 2 / 4)


def test_files_with_nothing_in_common_are_refused():
    with pytest.raises(Refusal, match=r"id \('b'\) is among the gold's \('a'\)"):
        report([record("a", "[Paris]")], [record("b", "[Paris]")])
    with pytest.raises(Refusal, match='No prediction has a "mentions" list'):
        report([record("a", "[Paris]")], [Record(id="a", text="Paris")])
    with pytest.raises(Refusal, match="No gold message has mentions"):
        report([Record(id="a", text="x")], [])


def test_the_interval_is_the_binomial_one_and_resamples_whole_messages():
    def recall_interval(found, missed):
        gold = [record(n, found) for n in range(400)]
        predicted = [record(n, found if n % 2 else missed) for n in range(400)]
        return report(gold, predicted)["intervals"]["recall"]

    # 1.96 standard errors of a half in 400; mentions that rise and fall together narrow nothing.
    assert recall_interval("[A]", "A") == approx((0.5 - 0.049, 0.5 + 0.049), abs=0.008)
    assert recall_interval("[A] [B] [C]", "A B C") == recall_interval("[A]", "A")


def test_the_paired_test_is_the_sign_test_when_runs_differ_in_one_way():
    def run(hits):
        return np.array([[(n < hits, 2)] * 3 for n in range(100)], np.int32)

    assert paired_test(run(55), run(50)) == approx(2 / 2**5, abs=0.015)
    assert paired_test(run(50), run(50)) == 1
    assert paired_test(run(90), run(50)) < 0.001


spans = st.lists(st.tuples(st.integers(-2, 12), st.integers(-2, 12)), max_size=6)


@settings(max_examples=50)
@given(spans, spans)
def test_scores_stay_in_order_whatever_the_offsets(gold, predicted):
    one, other = (
        [Record(id="1", text="#north Lake", mentions=[MentionRecord(*span) for span in each])]
        for each in (gold, predicted)
    )

    exact, lenient = report(one, other), report(one, other, lenient=True)

    assert 0 <= exact["f1"] <= lenient["f1"] <= lenient["overlap_f1"] <= 1
    assert (exact["counts"]["gold"], exact["counts"]["predicted"]) == (len(gold), len(predicted))


@given(st.sets(st.integers(0, 14), max_size=8), spans)
def test_as_many_overlaps_are_paired_as_can_be(edges, predicted):
    edges = sorted(edges)
    gold = list(zip(edges[::2], edges[1::2], strict=False))

    def most(golds, others):
        if not golds:
            return 0
        (start, end), rest = golds[0], golds[1:]
        fitting = [n for n, (a, b) in enumerate(others) if max(a, start) < min(b, end)]
        taking = (1 + most(rest, others[:n] + others[n + 1 :]) for n in fitting)
        return max([most(rest, others), *taking])

    pairs = pair_mentions(
        "", *([MentionRecord(*s) for s in side] for side in (gold, predicted)), False
    )

    assert sum(bool(pair.gold and pair.predicted) for pair in pairs) == most(gold, predicted)


def test_a_long_prediction_leaves_a_short_one_its_only_partner():
    text = "Roads shut in Leeds, West Yorkshire today"
    gold, predicted = (
        [Record(id="1", text=text, mentions=[MentionRecord(*span) for span in each])]
        for each in ([(14, 19), (21, 35)], [(14, 25), (15, 17)])
    )

    assert report(gold, predicted)["overlap_recall"] == 1


@pytest.mark.parametrize(
    "key", [{"geonames_id": 7}, {"osm_id": "way/7"}, {"local_id": 10**9}, {"wikidata_id": "Q7"}]
)
def test_the_same_id_is_no_error_wherever_two_gazetteers_put_its_point(key):
    gold, predicted = (record(1, "[A]", on_equator(lon, None) | key) for lon in (0, 20))

    found = report([gold], [predicted])

    assert (found["id_accuracy"], found["accuracy_161km"], found["mean_error_km"]) == (1, 1, 0)


SQUARE = {"type": "Polygon", "coordinates": [[[0, -1], [9, -1], [9, 1], [0, 1], [0, -1]]]}


@pytest.mark.parametrize(
    "shape",
    [
        {"box": (0, -1, 9, 1)},
        {"geometry": SQUARE},
        {"geometry": {"type": "LineString", "coordinates": [[0, 0], [9, 0]]}},
        {"radius_km": 9 * DEGREE_KM},
    ],
)
def test_a_point_inside_the_golds_shape_is_right(shape):
    def errors(lon):
        gold = record(1, "[A]", on_equator(0, **shape))
        found = report([gold], [record(1, "[A]", on_equator(lon, None))])
        return found["mean_error_km"], found["end_to_end_f1"], found["errors"]["place"]

    assert errors(8) == (0, 1, 0)
    assert errors(10) == (approx(10 * DEGREE_KM), 0, 1)


def test_a_run_that_resolves_nothing_earns_nothing_end_to_end():
    places = on_equator(0), on_equator(0, None), on_equator(0, flags=["not_in_geonames"]), {}

    found = report([record(1, "[A] [B] [C] [D]", *places)], [record(1, "[A] [B] [C] [D]")])

    assert (found["f1"], found["end_to_end_f1"], found["end_to_end_f1_161km"]) == (1, 0, 0)
    assert found["errors"]["place"] == 3


@pytest.mark.parametrize("own_ids", [{}, {"osm_id": "node/1"}])
def test_a_run_is_not_asked_for_ids_of_a_gazetteer_that_it_does_not_use(own_ids):
    gold = record(1, "[A] [B]", on_equator(0), {})

    found = report([gold], [record(1, "[A] [B]", on_equator(0, None, **own_ids))])

    assert found["id_accuracy"] is None
    assert found["end_to_end_f1"] == found["end_to_end_f1_161km"] == 1


def test_a_run_with_two_gazetteers_is_judged_by_id_only_where_it_used_the_golds():
    gold = record(1, "[A] [B]", *(on_equator(0, None, osm_id=f"way/{n}") for n in (1, 2)))

    found = report([gold], [record(1, "[A] [B]", {"osm_id": "way/1"}, on_equator(0))])

    assert (found["id_accuracy"], found["counts"]["asked_ids"], found["end_to_end_f1"]) == (1, 1, 1)


def test_every_miss_that_a_score_counts_is_listed():
    gold = record(1, "[A] [B] [C] [D]", *[on_equator(0)] * 4)
    guesses = on_equator(0), on_equator(1, 2), on_equator(1, None), on_equator(5, 2)

    found = report([gold], [record(1, "[A] [B] [C] [D]", *guesses)])

    assert (found["end_to_end_f1"], found["end_to_end_f1_161km"]) == (1 / 4, 3 / 4)
    assert (found["errors"]["id"], found["errors"]["place"]) == (2, 1)


def test_predictions_need_no_text():
    bare = Record(id="1", text="", mentions=[MentionRecord(3, 8)])

    assert report([record(1, "In [Paris]")], [bare])["f1"] == 1


def test_a_model_is_not_scored_on_what_it_learnt_from_unless_asked():
    def run(learnt):
        return [record(n, "[A]", seen_in_training=n < learnt) for n in range(40)]

    with pytest.raises(Refusal, match="trained on 3 of these 40"):
        report(run(0), run(3))
    few, asked = report(run(0), run(1)), report(run(0), run(40), allow_training=True)

    assert (few["messages"], few["mismatches"]["learnt"]) == (39, ["0"])
    assert (asked["messages"], len(asked["mismatches"]["trained_on"])) == (40, 40)


def test_scores_by_label_and_by_a_field_of_the_users():
    gold = [
        record(1, "[A] [B]", {"label": "road"}, {"label": "town"}, meta={"event": "Irma"}),
        record(2, "[A]", {"label": "road"}, meta={"event": "Harvey", "label": 1}),
        record(3, "[A]"),
    ]
    predicted = [record(1, "[A] B"), record(2, "[A]"), record(3, "A")]

    breakdown = report(gold, predicted, by=["event", "label"])["breakdown"]

    recalls = {k: {row["name"]: row["recall"] for row in rows} for k, rows in breakdown.items()}
    assert recalls["event"] == {"Irma": 0.5, "Harvey": 1, "(none)": 0}
    assert recalls["label"] == {"road": 1, "town": 0, "(none)": 0}
    assert {row["precision"] for row in breakdown["label"]} == {None}
    assert {row["precision"] for row in report(gold, gold)["breakdown"]["label"]} == {1}
    assert recalls["meta.label"] == {"1": 1, "(none)": approx(1 / 3)}
    with pytest.raises(Refusal, match=r'No message has a field "evnt" .*event'):
        report(gold, predicted, by=["evnt"])


def test_scores_for_the_pool_count_each_message_by_its_weight():
    gold = [record(n, text) for n, text in enumerate(["[A] b", "[A] b", "[A] b", "a b"])]
    predicted = [record(n, text) for n, text in enumerate(["[A] b", "A b", "A b", "[a] b"])]
    assert report(gold, predicted)["pool"] is None

    for each, weight in zip(gold, [0.1, 0.4, None, 0.2], strict=True):
        each.weight = weight
    found = report(gold, predicted)
    pool = found["pool"]

    assert (found["precision"], found["recall"]) == approx((1 / 2, 1 / 3))
    assert (pool["precision"], pool["recall"], pool["f1"]) == approx((1 / 3, 1 / 5, 2 / 8))
    assert (pool["messages"], pool["unweighted"], pool["id_accuracy"]) == (3, 1, None)
    assert pool["intervals"]["recall"][0] < 1 / 5 < pool["intervals"]["recall"][1]

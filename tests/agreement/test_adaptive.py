import msgspec
import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from annotate.adaptive import text_model
from annotate.adaptive.bars import set_bars
from annotate.adaptive.features import Outlook, Skill
from annotate.adaptive.fit import fit
from annotate.adaptive.policy import Bars, Example, PolicyModel, by_confidence, first_weights, read
from annotate.adaptive.replay import Replay
from annotate.adaptive.schedule import WARM_UP_MESSAGES
from annotate.rules.ballots import Ballot, is_checked
from tests.agreement.crowd import PAPER, ballot, gold, made_up, names

MODEL = PolicyModel(first_weights())
LIKELY = Outlook([(9, 14, 0.8)])


def replayed(records, adaptive=True):
    return list(Replay(PAPER, adaptive=adaptive).run(records))


def examples(records, judged=False):
    found = []
    for record in records:
        given = Ballot(record.id, record.text)
        for answer in record.answers:
            given.add(answer.spans, int(answer.worker[1:]))
        found.append(Example(given, True, gold(record) if judged else None))
    return found


@pytest.fixture(scope="module")
def run():
    records = made_up(700)
    return records, replayed(records)


def test_one_answer_is_enough_where_it_fits_the_text():
    assert names(by_confidence(ballot("What a day"), PAPER, MODEL, Outlook([]))) == []
    assert names(by_confidence(ballot("Flood in [Leeds]"), PAPER, MODEL, LIKELY)) == ["Leeds"]


@pytest.mark.parametrize(
    ("answer", "forecast"), [("Flood in Leeds", LIKELY), ("What a [day]", Outlook([]))]
)
def test_a_surprising_answer_buys_another(answer, forecast):
    assert by_confidence(ballot(answer), PAPER, MODEL, forecast)[:2] == (None, 1)


def test_the_text_alone_never_makes_a_mention():
    assert not by_confidence(
        ballot(*["Flood in Leeds"] * 5), PAPER, MODEL, Outlook([(9, 14, 0.97)])
    ).mentions


def test_a_doubtful_message_goes_to_adjudication_after_five_answers():
    doubtful = ballot(*["Flood in [Leeds]"] * 2, *["Flood in Leeds"] * 3)

    assert by_confidence(doubtful, PAPER, MODEL, Outlook([(9, 14, 0.1)]))[:2] == (None, 0)


def test_a_careless_workers_silence_counts_for_less():
    model = PolicyModel(first_weights(), skills={1: Skill(0.95), 2: Skill(0.1)})
    careful, careless = (Ballot("1", "Flood in Leeds", [[]], [worker]) for worker in (1, 2))

    sure, unsure = (
        read(model.evidence(b, Outlook([(9, 14, 0.1)])), model.weights) for b in (careful, careless)
    )

    assert sure.confidence > unsure.confidence + 0.1


def test_a_fit_tells_workers_apart():
    skills = fit(examples(made_up(300, keen=(0.9,) * 7 + (0.1,))), PAPER).model.skills

    assert skills[7].keen < 0.4 < 0.7 < min(skills[worker].keen for worker in range(7))


def test_adjudications_correct_what_the_crowd_gets_wrong_together():
    records = made_up(200)
    mistaken = ballot(*["Flood fund of [Canada] {}"] * 3, *["Flood fund of Canada {}"] * 2)

    def chance(truth):
        learned = fit([*examples(records), *[Example(mistaken, False, truth)] * 60], PAPER)
        [forecast] = learned.forecast([mistaken], [{}])
        return read(learned.model.evidence(mistaken, forecast), learned.model.weights)

    assert chance(None).spans == [(14, 20)]
    assert chance([]).spans == []


def test_the_bars_rise_until_the_expected_accuracy_meets_the_target(monkeypatch):
    given = [
        example._replace(ballot=example.ballot.first(3))
        for example in examples(made_up(200, keen=(0.7,) * 8))
    ]
    usual = fit(given, PAPER)
    target = usual.checks["expected_accuracy"] + 0.005
    monkeypatch.setattr("annotate.adaptive.bars.TARGET_ACCURACY", target)

    careful = fit(given, PAPER)

    assert usual.model.bars.confidence == Bars().confidence
    assert careful.model.bars.confidence > Bars().confidence
    assert careful.checks["expected_accuracy"] >= target


@pytest.mark.parametrize(("mismatches", "stops_early"), [(4, True), (16, False)])
def test_failed_checks_end_early_decisions_only_beyond_bad_luck(mismatches, stops_early):
    right = Example(ballot(*["Flood in [Leeds]"] * 5), True)
    overruled = right._replace(truth=[])
    cases = [(each, LIKELY) for each in [*[right] * (60 - mismatches), *[overruled] * mismatches]]

    bars, _ = set_bars(cases, MODEL, PAPER)

    assert (bars.overlooked > 0) == stops_early


def test_the_text_model_is_a_logistic_regression_and_holds_each_word_out():
    chance = np.random.default_rng(0)
    columns = np.c_[chance.integers(0, 5, 400), chance.integers(5, 200, 400)]
    rows = csr_array((np.ones(800, "f4"), columns.ravel().astype("i4"), np.arange(0, 801, 2, "i4")))
    marks, trust = (
        (chance.random(400) < 0.1 + 0.5 * (columns[:, 0] == 0)).astype("f4"),
        np.ones(400, "f4"),
    )

    model, held_out = text_model.fit_text(rows, marks, trust)

    peer = LogisticRegression(C=1 / text_model._SHRINKAGE).fit(rows, marks)
    assert np.corrcoef(model.rates(rows), peer.predict_proba(rows)[:, 1])[0, 1] > 0.97
    for row in range(10):
        without = text_model.fit_text(rows, marks, np.where(np.arange(400) == row, 0, trust))[0]
        assert held_out[row] == pytest.approx(without.rates(rows)[row], abs=0.02)


def test_a_replay_buys_far_fewer_answers_and_is_as_right(run):
    records, adaptive = run
    later = adaptive[200:]
    accepted = [each for each in later if each.verdict.mentions is not None]
    by_rule = [each for each in replayed(records[200:], False) if each.verdict.mentions is not None]

    assert np.mean([len(each.ballot.votes) for each in later]) < 2
    assert len(accepted) >= len(by_rule)
    assert np.mean([each.verdict.spans == gold(each.record) for each in accepted]) > 0.98
    assert {each.verdict.policy for each in accepted} == {"adaptive"}


def test_the_first_messages_and_the_checked_ones_get_all_five_answers(run):
    _, adaptive = run
    checked = [each for each in adaptive[200:] if is_checked(each.ballot)]

    assert 5 <= len(checked) <= 30
    assert {len(each.ballot.votes) for each in (*adaptive[:WARM_UP_MESSAGES], *checked)} == {5}


def test_a_replay_sees_neither_gold_nor_the_answers_that_it_does_not_buy(run):
    records, adaptive = run
    blinded = [
        msgspec.structs.replace(
            record, mentions=None, answers=record.answers[: len(e.ballot.votes)]
        )
        for record, e in zip(records, adaptive, strict=True)
    ]

    assert [each.verdict for each in replayed(blinded)] == [each.verdict for each in adaptive]


def test_a_hard_crowd_is_kept_to_the_budget_and_a_larger_budget_buys_more():
    records = made_up(900, keen=(0.5,) * 12)

    def bought(budget):
        start = PolicyModel(first_weights(), budget=budget)
        run = list(Replay(PAPER, adaptive=True, start=start).run(records))
        return np.mean([len(each.ballot.votes) for each in run[300:]])

    assert bought(0.05) < bought(MODEL.budget) < 2.5


def test_a_model_stored_by_the_first_release_still_decides():
    bars = {"early_worth": 0.94, "early_chance": 0.92, "worth": 0.8, "confidence": 0.3}
    model = msgspec.convert({"weights": first_weights(), "bars": bars, "version": 1}, PolicyModel)

    assert names(by_confidence(ballot("Flood in [Leeds]"), PAPER, model, LIKELY)) == ["Leeds"]


def test_a_short_file_is_decided_by_the_papers_rule():
    records = made_up(WARM_UP_MESSAGES - 1)

    assert [e.verdict for e in replayed(records)] == [e.verdict for e in replayed(records, False)]

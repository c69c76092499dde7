"""What good, useless and harmful layers do to the adaptive policy's cost and the finished corpus.

Give files of real models' predictions for the tweets after the data folder. With --full,
shuffled orders of the tweets are measured too, and the layers' first weights are fitted afresh
without the tweets that they are scored on, from the files whose names do not say "harmful".
"""

import os
import random
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace as changed
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from msgspec.structs import replace

from annotate.adaptive import policy
from annotate.adaptive.policy import PolicyModel, Weights
from annotate.adaptive.replay import Replay, Replayed
from annotate.doubt import weights as doubt_weights
from annotate.rules.verdicts import Verdict
from benchmarks.agreement import BUDGETS, FOLDS, RULES, gold, load, score
from benchmarks.doubt import final_f1
from benchmarks.doubt_fit import as_replayed, doubt_of
from benchmarks.layer_fit import Layer, LayerLessons, fit_on, read_layer
from benchmarks.server import print_table
from corpus.text.records import Record
from corpus.text.tokens import tokenize

LOOKS = (0.15, 0.2, 0.3)
SHUFFLES = 3

Fitted = Mapping[str, tuple[Weights, Weights]]
"""For each tweet's id, the weights of the policy and of doubt by which it is judged."""


class Arm(NamedTuple):
    name: str
    layer: Layer | None
    fitted: Fitted
    budget: float = BUDGETS["as shipped"]
    # Whether the layer finds nothing from the middle of the run on, as a model that broke down.
    fails: bool = False


class HeldOut(Replay):
    def __init__(self, arm: Arm, layer: Layer | None) -> None:
        start = PolicyModel(policy.first_weights(), budget=arm.budget)
        super().__init__(RULES, adaptive=True, start=start, layers=layer and {arm.name: layer})
        self._fitted = arm.fitted

    def _judge(self, each: Replayed) -> Verdict:
        if self.learned:
            model = replace(self.learned.model, weights=self._fitted[each.record.id][0])
            self.learned = changed(self.learned, model=model)
        return super()._judge(each)


def measure(arm: Arm, records: Sequence[Record]) -> list[float]:
    layer = arm.layer
    if layer and arm.fails:
        layer = layer | {record.text: [] for record in records[len(records) // 2 :]}
    replay = HeldOut(arm, layer)
    run = list(replay.run(records))
    trial, found = as_replayed(run), score(run)
    doubts = [
        2 if spans is None else doubt_of(lessons, arm.fitted[record.id][1])
        for record, spans, lessons in zip(records, trial.spans, trial.lessons, strict=True)
    ]
    weight = sum(each.weight for each in replay.learned.layers.earned.values())
    disputed = 1 - found.accepted / len(run)
    shares = [100 * each for each in (disputed, found.right, found.precision, found.delivered)]
    return [weight, found.answers, *shares, *(final_f1(trial, doubts, each) for each in LOOKS)]


def made_up(records: Sequence[Record], keeps: float, strays: float) -> Layer:
    """It keeps a share of the gold, and in a share of the tweets marks a capitalised word too."""
    chance, layer = random.Random(0), {}
    for record in records:
        spans = [span for span in gold(record) if chance.random() < keeps]
        words = [word for word in tokenize(record.text) if record.text[word[0]].isupper()]
        free = [w for w in words if all(w[1] <= start or end <= w[0] for start, end in spans)]
        if free and chance.random() < strays:
            spans.append(chance.choice(free))
        layer[record.text] = sorted(spans)
    return layer


def own_f1(layer: Layer, records: Sequence[Record]) -> float:
    pairs = [({*layer.get(record.text, ())}, {*gold(record)}) for record in records]
    return 2 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)


def held_out(records: Sequence[Record], taught: Sequence[LayerLessons]) -> Fitted:
    folds = [fit_on(taught, lambda n, fold=fold: n % FOLDS != fold) for fold in range(FOLDS)]
    return {record.id: folds[number % FOLDS] for number, record in enumerate(records)}


def arms(records: Sequence[Record], real: Mapping[str, Layer], full: bool) -> Iterator[Arm]:
    shipped = policy.first_weights(), doubt_weights.first_weights()
    fitted: Fitted = {record.id: shipped for record in records}
    sound = [name for name in real if "harmful" not in name]
    taught = {name: LayerLessons(records, real[name]) for name in sound if full}
    if taught:
        fitted = held_out(records, list(taught.values()))
    yield Arm("no layer", None, fitted)
    yield from (Arm(name, layer, fitted) for name, layer in real.items())
    yield Arm("made up: random words", made_up(records, 0, 0.3), fitted)
    strong = made_up(records, 0.9, 0.04)
    if full or not real:
        yield Arm("made up: strong", strong, fitted)
    if full:
        yield Arm("made up: strong, blank from halfway", strong, fitted, fails=True)
        yield Arm("no layer, thrifty", None, fitted, BUDGETS["thrifty"])
    if len(taught) > 1:
        name, *others = sound
        unseen = held_out(records, [taught[other] for other in others])
        yield Arm(f"{name}, weights from the other models", real[name], unseen)


def table(compared: Sequence[Arm], orders: Sequence[Sequence[Record]]) -> None:
    rows = []
    for arm in compared:
        measured = [measure(arm, each) for each in orders]
        weight, answers, *rest = map(fmean, zip(*measured, strict=True))
        about = [arm.name, f"{own_f1(arm.layer, orders[0]):.2f}" if arm.layer else ""]
        shares, finished = [f"{each:.1f}" for each in rest[:4]], [f"{f:.3f}" for f in rest[4:]]
        rows.append([*about, f"{weight:.2f}", f"{answers:.2f}", *shares, *finished])
    headings = ["Layer", "Its F1", "Weight", "Answers", "Disputed", "Right", "Precision"]
    print_table([*headings, "Delivered", *(f"F1, {share:.0%} seen" for share in LOOKS)], rows)


def main(data: Path, files: Sequence[Path], full: bool) -> None:
    records = load(data)["tweets"]
    if not files:
        print("Real models are skipped: give files of their predictions after the data folder.")
    compared = list(arms(records, {file.stem: read_layer(file) for file in files}, full))
    print("In the file's order:\n")
    table(compared, [records])
    if full:
        print(f"The mean of {SHUFFLES} shuffled orders:\n")
        orders = [random.Random(seed).sample(records, len(records)) for seed in range(SHUFFLES)]
        table(compared, orders)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["GEOLOOM_HOME"] = home
        folder, *given = (Path(each) for each in sys.argv[1:] if each != "--full")
        main(folder, given, "--full" in sys.argv)

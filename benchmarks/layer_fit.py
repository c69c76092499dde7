"""The first weights of what layers say, fitted to real models' predictions for the tweets."""

from collections.abc import Callable, Sequence
from pathlib import Path

from annotate.adaptive import policy
from annotate.adaptive.fit import fit_weights
from annotate.adaptive.policy import Weights
from annotate.adaptive.replay import Replay
from annotate.doubt import weights as doubt_weights
from benchmarks.agreement import PAPER, Recorder, gold
from benchmarks.doubt_fit import as_imported, as_replayed
from corpus.readers.reader import read
from corpus.text.records import Record, Span

Layer = dict[str, list[Span]]
"""By each tweet's text."""

_POLICY_STIFFNESS, _DOUBT_STIFFNESS = 4, 40


def read_layer(path: Path) -> Layer:
    return {record.text: gold(record) for record in read([path])}


def apart_from_layers(weights: Weights) -> Weights:
    return {name: weight for name, weight in weights.items() if "layers" not in name}


class LayerLessons:
    """What the tweets' gold teaches about one layer. Made-up layers would teach too much trust,
    since their mistakes are unrelated to the crowd's.
    """

    def __init__(self, records: Sequence[Record], layer: Layer) -> None:
        layers = {"layer": layer}
        recorder = Recorder(records, layers)
        by_rule = list(Replay(PAPER, adaptive=False, layers=layers).run(records))
        self.records, self.evidence = records, recorder.evidence
        self.trials = [as_replayed(recorder.replayed), as_replayed(by_rule), as_imported(by_rule)]


def fit_on(
    taught: Sequence[LayerLessons], uses: Callable[[int], bool] = lambda number: True
) -> tuple[Weights, Weights]:
    """The policy's weights and doubt's. All but the layers' own stay as they are shipped."""
    examples = (
        (evidence, gold(record))
        for each in taught
        for number, record in enumerate(each.records)
        if uses(number)
        for evidence in each.evidence.get(record.id, ())
    )
    shipped = apart_from_layers(policy.first_weights())
    for_policy = fit_weights(examples, shipped, _POLICY_STIFFNESS, fixed=shipped)

    shipped = apart_from_layers(doubt_weights.first_weights())
    lessons = (
        ({name: value for name, value in features.items() if _is_known(name, shipped)}, wrong)
        for each in taught
        for trial in each.trials
        for number, of_message in enumerate(trial.lessons)
        if uses(number)
        for features, wrong in of_message
    )
    return for_policy, doubt_weights.fit(lessons, shipped, _DOUBT_STIFFNESS, fixed=shipped)


def _is_known(name: str, shipped: Weights) -> bool:
    return name in shipped or "layers" in name

"""What a project's answers show about its crowd: the words it marks, and each worker's skill."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import log
from statistics import fmean

import numpy as np

from annotate.adaptive.features import Skill, WordRates
from annotate.adaptive.layer_weights import LayerWeights, weigh_layers
from annotate.adaptive.policy import Example
from annotate.adaptive.text_model import Floats, TextModel, Words, fit_text
from annotate.rules.majority import tally
from corpus.text.records import Span


def fit_marking(examples: Sequence[Example], words: Words) -> tuple[TextModel, Floats]:
    """The text model, and each word's rate as if its own marks had not been seen."""
    return fit_text(words.features, *_targets(examples, words))


def fit_layers(examples: Sequence[Example], words: Words, rates: Floats) -> LayerWeights:
    """`rates` are those of `fit_marking`. What an expert said with a layer in sight is ignored."""
    predictions = [each.predictions for each in examples]
    if not any(predictions):
        return LayerWeights()
    unprompted = [each._replace(truth=None) if each.prompted else each for each in examples]
    return weigh_layers(words, rates, *_targets(unprompted, words), predictions)


def _targets(examples: Sequence[Example], words: Words) -> tuple[Floats, Floats]:
    """For each word, the share of answers that marked it, and how much that share says."""
    votes = list(map(_sayings, examples))
    marks = [(n, *span) for n, each in enumerate(votes) for vote in each for span in vote]
    rows, _ = words.under(np.array(marks, np.int64).reshape(-1, 3))
    answers = np.repeat([len(each) for each in votes], words.counts)
    shares = (np.bincount(rows, minlength=len(answers)) / answers.clip(1)).clip(0, 1)
    # Workers err on the same words, so five answers say less than twice as much as one.
    return shares.astype(np.float32), (2 * answers / (answers + 1)).astype(np.float32)


def _sayings(example: Example) -> Sequence[Sequence[Span]]:
    votes, truth = example.ballot.votes, example.truth
    # An expert counts for as many answers as the workers gave, or for two where they gave none.
    return votes if truth is None else [*votes, *[truth] * (len(votes) or 2)]


def fit_skills(cases: Sequence[tuple[Example, WordRates]]) -> tuple[Skill, dict[int, Skill]]:
    """The crowd's skill and each worker's, judged by the text and the other workers' votes."""
    records: dict[int | None, Counter[str]] = defaultdict(Counter)
    fair: Counter[str] = Counter()
    for example, forecast in cases:
        for worker, event in _events(example, forecast):
            records[worker][event] += 1
            fair[event] += example.fair
    crowd = _skill(fair, Skill(), 15)
    # Only hard messages get several answers, and everyone does worse on those. So a worker is
    # compared with the others on all messages, and the crowd is measured on the fair ones.
    usual = _skill(sum(records.values(), Counter()), crowd, 1)
    skills = {}
    for worker, record in records.items():
        if worker is not None:
            own = _skill(record, usual, 1)
            missed = (1 - own.keen) ** (log(1 - crowd.keen) / log(1 - usual.keen))
            skills[worker] = Skill(1 - missed, own.stray * crowd.stray / usual.stray)
    return crowd, skills


def _events(example: Example, forecast: WordRates) -> Iterator[tuple[int | None, str]]:
    ballot, truth = example.ballot, example.truth
    if len(ballot.votes) < 2:
        return
    yield from ((worker, "answers") for worker in ballot.workers)
    for span, count in tally(ballot.votes).items() if any(ballot.votes) else ():
        rate = fmean([r for start, end, r in forecast if start < span[1] and span[0] < end] or [0])
        for vote, worker in zip(ballot.votes, ballot.workers, strict=True):
            marked = span in vote
            likely = (count - marked + rate) / len(ballot.votes) if truth is None else span in truth
            if likely > 0.5:
                yield worker, "hits" if marked else "misses"
            elif likely < 0.25 and marked:
                yield worker, "strays"


def _skill(record: Counter[str], usual: Skill, inertia: float) -> Skill:
    chances, answers = 8 * inertia, 40 * inertia
    keen = (record["hits"] + chances * usual.keen) / (record["hits"] + record["misses"] + chances)
    stray = (record["strays"] + answers * usual.stray) / (record["answers"] + answers)
    return Skill(min(max(keen, 0.02), 0.98), max(stray, 0.002))

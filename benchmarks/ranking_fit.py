"""Fitting the ranker's weights to gold corpora, held close to values set by judgement."""

from dataclasses import asdict

import numpy as np
from scipy.optimize import minimize

from corpus.gazetteer.context import RELATIONS, SOURCES, Context
from corpus.gazetteer.facts import Kind
from corpus.gazetteer.mentions import mentioned_names, passages
from corpus.gazetteer.proposing import propose
from corpus.gazetteer.ranking import (
    ROUNDS,
    SIZE_GROUP,
    SUITS,
    Weights,
    beliefs,
    hints,
    outdone,
    standing,
)
from corpus.gazetteer.readings import Match

GROUPS = ["countries", "divisions", "towns", "others"]
LABELS = {
    "match": [match.name.lower() for match in Match],
    "kind": [kind.name.lower() for kind in Kind],
    "size": GROUPS,
    "fame": GROUPS,
    "suits": ["generic word"],
    "outdone": ["loose match"],
    "clues": [f"{source}: {relation}" for source in SOURCES for relation in RELATIONS],
}
MATCH_PRIOR = dict(
    zip(
        Match,
        [
            1,
            0,
            1,
            -0.7,
            -1,
            -2,
            -2,
            -4,
            -5,
            -2.5,
            -3.5,
            -5.5,
            -4,
            -2,
            -6.5,
            -6,
            -7,
            -9,
            -8,
            -10,
            -10,
        ],
        strict=True,
    )
)
# Each weight's starting value, and how far the data may pull it. The corpora at hand have
# almost no rivers, hotels or farms to learn from, so those kinds stay where they are put.
PRIOR = {
    "match": (list(MATCH_PRIOR.values()), [1] * 14 + [0.01, 1, 1, 0.01, 1, 1, 0.01]),
    "kind": (
        [9, 5, 2, 0, -3.5, 1.5, 0.5, 0, -0.7, 4, 1.5, 1.5, -1.5],
        [1] * 4 + [0.01] + [0.5] * 4 + [0.01] * 4,
    ),
    "size": ([0.1, 0.1, 0.1, 0.05], [0.02, 0.02, 0.02, 0.0001]),
    "fame": ([0.02, 0.005, 0.03, 0.08], [0.0001, 0.0001, 0.02, 0.0001]),
    "suits": ([3], 1),
    "outdone": ([-4], 0.3),
    "clues": (
        [
            *(0.5, 1, 1, 0.5, 0.7, 0.5, 0.3, 0.5, 0.2, 0.5, 0.7, 0.7),
            *(0.2, 0.3, 0.3, 0.2, 0.3, 0.2, 0.2, 0.3, 0, 0.3, 0.3, 0.3),
            *(3, 3, 2.5, 0, 0, 0, 0, 0, 2, 0, 0.3, 0),
        ],
        [0.3] * 12 + [0.15] * 12 + [0.1] * 12,
    ),
}
CENTRE = np.concatenate([values for values, _ in PRIOR.values()])
SPREAD = np.concatenate([np.broadcast_to(spread, len(values)) for values, spread in PRIOR.values()])


def as_weights(vector):
    return Weights(*np.split(vector, np.cumsum([len(names) for names in LABELS.values()])[:-1]))


def as_json(weights):
    parts = asdict(weights).items()
    return {part: dict(zip(LABELS[part], w.round(3).tolist(), strict=True)) for part, w in parts}


def examples(index, text, spans, gold_ids, author_location):
    """Each passage's proposals, with the positions of the right ones."""
    mentioned = mentioned_names(text, spans)
    for names in passages(mentioned, author_location):
        found = propose(index, names)
        right = {
            (int(at), names[found.owner[at]].key)
            for name, gold in zip(mentioned, gold_ids, strict=True)
            if gold and name in names
            for at in np.flatnonzero(
                (found.owner == names.index(name)) & (found.facts["id"] == gold)
            )
        }
        if right:
            yield found, right


def features(found, weights):
    kind = found.facts["kind"]
    groups = np.eye(len(GROUPS))[SIZE_GROUP[kind]]
    score = standing(found, weights)
    belief = beliefs(found, score)
    context = Context(found, belief)
    for _ in range(ROUNDS):
        clues = context.clues(belief)
        belief = beliefs(found, score + weights.clues @ clues)
    return np.column_stack(
        [
            np.eye(len(Match))[found.match],
            np.eye(len(Kind))[kind],
            groups * found.facts["size"][:, None],
            groups * found.facts["fame"][:, None],
            SUITS[hints(found.names)[found.owner], kind],
            outdone(found),
            clues.T,
        ]
    )


def fit(passages_with_answers):
    """Maximum likelihood. The clues depend on the weights, so they are worked out twice."""
    vector = CENTRE
    for _ in range(2):
        blocks, answers, keys, size = [], [], [], 0
        for found, right in passages_with_answers:
            matrix = features(found, as_weights(vector))
            for at, key in sorted(right):
                rows = np.flatnonzero(found.owner == found.owner[at])
                blocks.append(matrix[rows])
                answers.append(size + at - rows[0])
                keys.append(key)
                size += len(rows)
        # A name in the news a hundred times is not a hundred lessons.
        _, which, counts = np.unique(keys, return_inverse=True, return_counts=True)
        vector = _most_likely(blocks, np.array(answers), counts[which] ** -0.5)
    return as_weights(vector)


def _most_likely(blocks, answers, worth):
    matrix = np.concatenate(blocks)
    group = np.repeat(np.arange(len(blocks)), [len(block) for block in blocks])
    wanted = worth @ matrix[answers]

    def loss(step):
        score = matrix @ (CENTRE + SPREAD * step)
        odds = np.exp(score)
        total = np.bincount(group, odds)
        slope = ((worth / total)[group] * odds) @ matrix - wanted
        return worth @ (np.log(total) - score[answers]) + step @ step / 2, SPREAD * slope + step

    best = minimize(
        loss, np.zeros(len(CENTRE)), jac=True, method="L-BFGS-B", options={"ftol": 1e-6}
    )
    return CENTRE + SPREAD * best.x

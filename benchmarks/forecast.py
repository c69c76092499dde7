"""How often the forecast's ranges hold what then happens, on real crowd answers.

Each file is forecast with a prior fitted on the other. With --full there are more orders and rules.
"""

import os
import random
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from annotate.adaptive.replay import Replay, Replayed
from annotate.forecast.prior import FITTED_RULES, Finished, Prior, fit_prior, mean_marks
from annotate.forecast.scores import scores_of
from annotate.forecast.simulation import Draws, Policy, Range, Seen, Simulation, Waiting, look_at
from annotate.rules.ballots import Ballot, is_checked
from annotate.rules.majority import Rules
from benchmarks.agreement import FILES
from benchmarks.server import print_table
from corpus.readers.reader import read
from corpus.text.records import Record

POLICIES = {
    "majority, 3 to 5": Policy(Rules(3, 5)),
    "majority of 5": Policy(FITTED_RULES),
    "adaptive": Policy(FITTED_RULES, adaptive=True),
}
# How much of a project is done at a forecast, and how much of the rest its budget would finish.
DONE = (0, 0.2, 0.5)
BUDGETS = (0.15, 0.5)
LEGEND = "Each cell: ranges that held the outcome; median error; mean half-width of a range.\n"
FIGURES = ("posts", "places", "disputes", "answers to finish")


class Crowd(NamedTuple):
    records: list[Record]
    scores: dict[str, float]


def load(path: Path) -> Crowd:
    records = list(read([path]))
    scores = scores_of([Ballot(each.id, each.text) for each in records])
    return Crowd(records, {each.id: score for each, score in zip(records, scores, strict=True)})


def replay(records: Sequence[Record], policy: Policy) -> list[Replayed]:
    return list(Replay(policy.rules, adaptive=policy.adaptive).run(records))


def is_disputed(each: Replayed) -> bool:
    return each.verdict.mentions is None


def is_warm_up(each: Replayed) -> bool:
    """Whether the majority rule chose its answers, before the adaptive policy had learned."""
    return each.forecast is None or (each.fair and not is_checked(each.ballot))


def places_of(each: Replayed) -> int:
    """An expert who is always right settles the disputes."""
    return len((each.record.mentions if is_disputed(each) else each.verdict.mentions) or ())


def prior_of(crowd: Crowd, adaptive: Sequence[Replayed]) -> Prior:
    messages = []
    for each in adaptive:
        whole = Ballot(each.record.id, each.record.text)
        for answer in each.record.answers:
            whole.add(answer.spans)
        bought = None if is_warm_up(each) else len(each.ballot.votes)
        score = crowd.scores[each.record.id]
        messages.append(Finished(score, whole.votes, places_of(each), bought, is_disputed(each)))
    return fit_prior(messages)


def orders(crowd: Crowd, seeds: int) -> Iterator[list[Record]]:
    """Projects: the file as it is, shuffled, and a third of it drawn in favour of places."""
    yield crowd.records
    for seed in range(seeds):
        chance = random.Random(seed)
        shuffled = chance.sample(crowd.records, len(crowd.records))
        yield shuffled[: len(shuffled) // 2]
        keys = {each.id: chance.expovariate(crowd.scores[each.id] + 0.02) for each in shuffled}
        bar = sorted(keys.values())[len(keys) // 3]
        yield [each for each in shuffled if keys[each.id] < bar]


def seen(crowd: Crowd, prior: Prior, policy: Policy, each: Replayed) -> Seen:
    """As the record has it before any dispute is settled."""
    votes, disputed = each.ballot.votes, is_disputed(each)
    places = prior.places_a_disputed_mark * mean_marks(votes) if disputed else places_of(each)
    warming_up = policy.adaptive and is_warm_up(each)
    return Seen(
        crowd.scores[each.record.id], places, 0 if warming_up else len(votes), True, disputed
    )


def checks(
    crowd: Crowd, prior: Prior, policy: Policy, run: list[Replayed], done: int
) -> Iterator[tuple[str, Range, float]]:
    """Each figure that is forecast once so many messages are done, and what it came to."""
    rest = run[done:]
    first = 1 if policy.adaptive and done else policy.rules.min_answers
    queue = [
        Waiting(crowd.scores[rest[position].record.id], stretch, wanted=first)
        for position, stretch in look_at(len(rest))
    ]
    record = [seen(crowd, prior, policy, each) for each in run[:done][-1200:]]
    unfitted = policy._replace(warmed_by=(0, 0)) if policy.adaptive and not done else policy
    simulation = Simulation(prior, unfitted, queue, record)
    spent = np.cumsum([len(each.ballot.votes) for each in rest])
    fixed_cost = not policy.adaptive and first == policy.rules.max_answers
    for share in BUDGETS:
        budget = int(share * spent[-1])
        draws: Draws = simulation.within(budget)
        bought = rest[: int((spent <= budget).sum())]
        if not fixed_cost:
            yield "posts", Range.of(draws.posts), len(bought)
        yield "places", Range.of(draws.places), sum(map(places_of, bought))
        yield "disputes", Range.of(draws.disputes), sum(map(is_disputed, bought))
    if not fixed_cost:
        yield "answers to finish", Range.of(simulation.first(len(rest)).answers), int(spent[-1])


def summary(results: Sequence[tuple[Range, float]]) -> str:
    held = sum(each.low <= truth <= each.high for each, truth in results)
    error = median(abs(each.likely - truth) / max(truth, 1) for each, truth in results)
    width = fmean((each.high - each.low) / 2 / max(each.likely, 1) for each, _ in results)
    return f"{held} of {len(results)}; {error:.0%}; ±{width:.0%}"


def main(data: Path, full: bool) -> None:
    crowds = {name: load(data / f"crowd/{name}.jsonl") for name in FILES}
    whole = {name: replay(crowd.records, POLICIES["adaptive"]) for name, crowd in crowds.items()}
    priors = [prior_of(crowds[name], whole[name]) for name in FILES]
    results = defaultdict(list)
    for (name, crowd), prior in zip(crowds.items(), reversed(priors), strict=True):
        for records in orders(crowd, 3 if full else 0):
            for policy in POLICIES.values():
                known = policy.adaptive and records is crowd.records
                run = whole[name] if known else replay(records, policy)
                for share in DONE:
                    for figure, *result in checks(crowd, prior, policy, run, int(share * len(run))):
                        results[name, share, figure].append(result)
    print(LEGEND)
    rows = [
        [name, f"{share:.0%}", *(summary(results[name, share, figure]) for figure in FIGURES)]
        for name in FILES
        for share in DONE
    ]
    print_table(["File", "Done", *map(str.capitalize, FIGURES)], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["GEOLOOM_HOME"] = home
        main(Path(sys.argv[1]), "--full" in sys.argv)

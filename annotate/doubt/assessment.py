"""The doubt about each message's spans, judged among the other messages of its corpus."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from annotate.adaptive import schedule
from annotate.adaptive.crowd import fit_layers, fit_marking, fit_skills
from annotate.adaptive.features import Features, Predictions
from annotate.adaptive.policy import Example, Weights
from annotate.adaptive.replay import Replayed
from annotate.adaptive.text_model import words_of
from annotate.doubt import evidence
from annotate.doubt.suspects import Kind, Scene, Suspect, Tagging, are_errors, find_suspects
from annotate.doubt.weights import LOOSE, Lesson, Reason, chance, doubt, first_weights
from annotate.rules.ballots import Ballot
from annotate.rules.majority import readings
from corpus.base.chunks import weighed_chunks
from corpus.text.records import Span

_LEADS = {
    Kind.KEPT: "may not be a place name with just these bounds.",
    Kind.OUTVOTED: "was left out, and may be a place.",
    Kind.UNMARKED: "is not marked, and may be a place.",
}
# The `proposed_by` of a mention that a reviewer marked because the model of the text pointed to it.
OWN_MODEL = "geoloom review"
Item = TypeVar("Item")


class Check(NamedTuple):
    """What an expert was given in a review or an audit, and the spans that they held right."""

    given: Tagging
    truth: Sequence[Span]


class Subject(NamedTuple):
    ballot: Ballot
    # None while the message is undecided. Its votes still tell about words and workers.
    tagging: Tagging | None
    # Whether it was given its full answers whatever they said.
    fair: bool = True
    check: Check | None = None
    predictions: Predictions = {}
    # Whether an expert who set or checked its spans may have been shown what those layers found.
    prompted: bool = False

    @property
    def truth(self) -> Sequence[Span] | None:
        """What an expert holds right, or the file that it was imported from."""
        if self.check:
            return self.check.truth
        return self.tagging.spans if self.tagging and not self.tagging.origin.is_voted else None


class Assessment:
    """Some thousands of messages, each of which has a tagging or votes."""

    def __init__(self, subjects: Sequence[Subject]) -> None:
        self.subjects = subjects
        said = list(map(_example, subjects))
        examples = list(map(_with_a_vote, said))
        words = words_of([subject.ballot for subject in subjects])
        _, rates = fit_marking(examples, words)
        self.layers = fit_layers(said, words, rates)
        rates = self.layers.rates(words, rates, [subject.predictions for subject in subjects])
        crowd, skills = fit_skills(list(zip(examples, words.forecasts(rates), strict=True)))
        self._scenes = [
            Scene(
                number,
                subject.ballot,
                subject.tagging or Tagging(readings(subject.ballot.votes)[0]["spans"]),
                described,
                [crowd if w is None else skills.get(w, crowd) for w in subject.ballot.workers],
                self.layers.opinions(subject.predictions),
            )
            for number, (subject, described) in enumerate(
                zip(subjects, words.described(rates), strict=True)
            )
        ]
        self._sources: list[evidence.Source] = [
            evidence.from_votes,
            evidence.from_text,
            evidence.from_layers,
            evidence.Inexperience(self._scenes),
            evidence.from_neighbours,
            evidence.Namesakes(self._scenes),
        ]

    def lessons(self, number: int, check: Check) -> list[Lesson]:
        """What a check of one of the messages teaches about the weights."""
        scene = self._scenes[number]._replace(tagging=check.given)
        suspects = find_suspects(scene)
        features = [self._examine(scene, suspect)[0] for suspect in suspects]
        return list(zip(features, are_errors(suspects, check.truth), strict=True))

    def all_lessons(self) -> Iterator[Lesson]:
        for number, subject in enumerate(self.subjects):
            if subject.check:
                yield from self.lessons(number, subject.check)

    def reasons(self, number: int, weights: Weights) -> list[Reason]:
        scene, reasons = self._scenes[number], []
        for suspect in find_suspects(scene):
            features, remarks = self._examine(scene, suspect)
            lead = _LEADS.get(suspect.kind, "No word stands out, but a place may be missing.")
            wording = " ".join([lead, *remarks])
            proposer = _proposer(scene, suspect)
            likelihood = chance(features, weights)
            reasons.append(Reason(*suspect.span, likelihood, wording, proposer=proposer))
        return reasons

    def doubts(self, weights: Weights | None = None) -> Iterator[float | None]:
        for number, subject in enumerate(self.subjects):
            yield subject.tagging and doubt(self.reasons(number, weights or first_weights()))

    def _examine(self, scene: Scene, suspect: Suspect) -> tuple[Features, list[str]]:
        origin = scene.tagging.origin
        group = suspect.kind if origin.is_voted else f"{suspect.kind} without votes"
        features: dict[str, float] = {"spans": LOOSE, group: LOOSE, f"spans {origin}": 1}
        remarks = []
        for source in self._sources:
            clue = source(scene, suspect)
            features |= {
                f"{group}: {name}": value for name, value in clue.features.items() if value
            }
            remarks += [clue.remark] if clue.remark else []
        return features, remarks


def _proposer(scene: Scene, suspect: Suspect) -> str:
    if suspect.kind != Kind.UNMARKED:
        return ""
    backers = [each for each in scene.opinions if suspect.span in each.spans]
    return max(backers, key=lambda each: each.weight).layer if backers else OWN_MODEL


def _example(subject: Subject) -> Example:
    """The message as the models of the text and the workers learn from it."""
    ballot, _, fair, _, predictions, prompted = subject
    return Example(ballot, fair, subject.truth, predictions, prompted)


def _with_a_vote(example: Example) -> Example:
    if example.ballot.votes:
        return example
    ballot = replace(example.ballot, votes=[list(example.truth or ())], workers=[None])
    return Example(ballot, False, example.truth)


def subject_of(replayed: Replayed) -> Subject:
    spans = replayed.verdict.spans
    tagging = None if spans is None else Tagging(spans)
    return Subject(replayed.ballot, tagging, replayed.fair, predictions=replayed.predictions)


def with_doubt(replay: Iterable[Replayed]) -> Iterator[tuple[Replayed, float | None]]:
    """Each message of a replay with its doubt, or with None if it was not accepted."""
    for part in parts(replay, lambda each: each.ballot.text):
        answered = [each for each in part if each.ballot.votes]
        doubts = iter(Assessment(list(map(subject_of, answered))).doubts() if answered else ())
        yield from ((each, next(doubts) if each.ballot.votes else None) for each in part)


def parts(items: Iterable[Item], text_of: Callable[[Item], str]) -> Iterator[list[Item]]:
    """A corpus in parts that are small enough to assess at once, and none of them a small rest."""
    least = schedule.MOST_CHARACTERS // schedule.MOST_EXAMPLES
    held: list[Item] = []
    for part in weighed_chunks(
        items, lambda item: max(len(text_of(item)), least), schedule.MOST_CHARACTERS
    ):
        if held and 2 * len(part) >= len(held):
            yield held
            held = []
        held += part
    if held:
        yield held

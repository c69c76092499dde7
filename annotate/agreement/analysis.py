"""The analysis of Wallgrün et al. 2014, §3, for any project."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import msgspec

from annotate.agreement.ballots import chosen_by_policy, id_chunks, load_ballots, rules_of
from annotate.agreement.categories import CATEGORIES, Places, suggest
from annotate.agreement.majority import find_consensus
from annotate.agreement.reliability import Reliability
from annotate.agreement.reopening import OPEN
from annotate.agreement.verdicts import Ballot
from annotate.models.agreement import Analysis, Fit
from annotate.providers.budget import money, spent_cents
from corpus import status
from corpus.database import fetch, marks
from corpus.jobs import queue
from corpus.jobs.running import Progress, Running
from corpus.models import Answer, Dispute, Job, Project, Status

VERSION = 1
BINS = ("0", "1", "2", "more")
PAPER_PLACES = dict(zip(BINS, (0.7, 0.223, 0.057, 0.013), strict=True))
PAPER_AGREEMENT = 0.916


def latest(project: Project) -> tuple[Analysis | None, Job | None]:
    """The stored analysis and, if anything has changed since, the job that renews it."""
    stored = Analysis.objects.filter(project=project, report__version=VERSION).first()
    if stored and stored.fingerprint == _fingerprint(project):
        return stored, None
    return stored, start_analysis(project, routine=True)


def start_analysis(project: Project, *, routine: bool = False) -> Job:
    key = f"analysis-{project.pk}-{'routine' if routine else 'asked'}"
    return queue.start(analyse, "Analysing agreement", project=project, key=key, routine=routine)


def analyse(job: Running) -> dict[str, Any]:
    project = job.row.project
    assert project
    return make_report(project, job.progress)


def make_report(project: Project, progress: Progress) -> dict[str, Any]:
    from corpus.gazetteer import open_gazetteer

    fingerprint = _fingerprint(project)
    answered = Answer.objects.filter(message__project=project).exists()
    report = _survey(project, open_gazetteer(progress) if answered else None, progress).report()
    fields = {"report": report, "fingerprint": fingerprint}
    Analysis.objects.update_or_create(project=project, defaults=fields)
    return report


def figures(project: Project) -> list[tuple[str, str]]:
    """What a datasheet says about the tagging, as labels and values."""
    return headlines(_survey(project, None, lambda *_: None).report())


def headlines(report: dict[str, Any]) -> list[tuple[str, str]]:
    agreement, cost, adaptive = report["agreement"], report["cost"], report["adaptive"] or {}
    rows = []
    for label, value, style in (
        ("Messages with enough answers to compare", agreement["compared"], ","),
        ("Of those, with a majority on every word", agreement["rate"], ".1%"),
        ("Krippendorff's alpha, by token", agreement["alpha"], ".3f"),
        ("Pairwise span F1", agreement["pairwise_f1"], ".3f"),
        *((f"Spans decided: {name}", n, ",") for name, n in report["decided_by"].items()),
        *((f"Resolved automatically: {name}", n, ",") for name, n in report["resolved"].items()),
        ("Adaptive decisions, estimated accuracy", adaptive.get("claimed_accuracy"), ".1%"),
        ("Early decisions that held when checked", adaptive.get("matched"), ".1%"),
        ("Answers an accepted mention", cost["answers_per_mention"], ".1f"),
        ("Cents an accepted mention", cost["cents_per_mention"] or None, ".1f"),
        ("Disputes left unsettled", report["status"][Status.DISPUTED], ","),
        *(
            (f"Disputes confirmed as {row['code']} ({row['name']})", row["confirmed"] or None, ",")
            for row in report["categories"]
        ),
    ):
        if value is not None:
            rows.append((label, format(value, style)))
    return rows


def _fingerprint(project: Project) -> str:
    # The newest ids are found at once, where counting a large project's rows is not.
    tables = ("corpus_message", "corpus_answer", "corpus_statuschange", "corpus_revision")
    newest = fetch("SELECT " + ", ".join(f"(SELECT MAX(id) FROM {name})" for name in tables))
    fitted = list(Fit.objects.filter(project=project).values_list("at"))
    rules = (project.min_answers, project.agreement, project.policy)
    return str((newest, fitted, rules, spent_cents(project)))


class _Survey:
    """Running totals over a project's messages."""

    def __init__(self, project: Project, places: Places | None) -> None:
        self.project, self.places, self.rules = project, places, rules_of(project)
        self.reliability = Reliability()
        self.confidence = 0.0
        self.keywords: dict[str, Counter[str]] = defaultdict(Counter)
        self.totals: Counter[str] = Counter()
        self.decided_by: Counter[str] = Counter()
        self.resolved: Counter[str] = Counter()
        self.labels: Counter[tuple[str, str]] = Counter()

    def add(self, ids: Sequence[int]) -> None:
        ballots = load_ballots(ids)
        for pk, stage, keyword, policy, confidence, spans, resolutions in fetch(
            "SELECT m.id, m.status, m.keyword, r.policy, r.confidence, CAST(r.spans AS TEXT),"
            " CAST(r.resolutions AS TEXT) FROM corpus_message m LEFT JOIN corpus_revision r"
            " ON r.message_id = m.id AND r.number ="
            " (SELECT MAX(number) FROM corpus_revision WHERE message_id = m.id)"
            f" WHERE m.id IN ({marks(ids)})",
            *ids,
        ):
            if stage in OPEN or policy is None:
                self.keywords[keyword]["undecided"] += 1
                continue
            mentions = len(msgspec.json.decode(spans))
            self.keywords[keyword][BINS[min(mentions, 3)]] += 1
            self.decided_by[policy] += 1
            self.confidence += confidence or 0
            self.resolved.update(msgspec.json.decode(resolutions) if resolutions else ())
            self.totals["mentions"] += mentions if ballots[pk].votes else 0

        biased = chosen_by_policy(ballots)
        stored = defaultdict(list)
        for label in Dispute.objects.filter(message_id__in=ids):
            stored[label.message_id].append(label)
        for pk, ballot in ballots.items():
            if ballot.votes:
                self.totals["answered"] += 1
                self._compare(ballot, stored[pk], fair=pk not in biased)

    def _compare(self, ballot: Ballot, stored: list[Dispute], *, fair: bool) -> None:
        votes, rules = ballot.votes, self.rules
        full, needed = len(votes) >= rules.min_answers, rules.needed(len(votes))
        agreed = find_consensus(votes, needed) is not None
        if fair and len(votes) > 1:
            self.reliability.add(ballot.text, votes)
        if fair and full:
            first = find_consensus(votes[: rules.min_answers], rules.needed(rules.min_answers))
            self.totals.update(compared=1, agreed=agreed, agreed_at_once=first is not None)
        if stored or (full and not agreed):
            suggested = {label.category for label in stored if label.suggested}
            confirmed = {label.category for label in stored if label.confirmed_by_id}
            if self.places and not suggested:
                suggested = {x.category for x in suggest(ballot.text, votes, needed, self.places)}
            self.totals.update(contentious=1, reviewed=bool(confirmed))
            self.labels.update((code, "suggested") for code in suggested)
            self.labels.update((code, "confirmed") for code in confirmed)
            self.labels.update((code, "best") for code in confirmed or suggested)

    def report(self) -> dict[str, Any]:
        project, totals = self.project, self.totals
        stages = status.counts(project.pk)
        answers, cents = (
            Answer.objects.filter(message__project=project).count(),
            spent_cents(project),
        )
        fit = Fit.objects.filter(project=project).first()
        claimed = _ratio(self.confidence, self.decided_by["adaptive"])
        return {
            "version": VERSION,
            "messages": sum(stages.values()),
            "status": stages,
            "places": {
                **_places(sum(self.keywords.values(), Counter())),
                "paper": PAPER_PLACES,
                "keywords": [
                    {"keyword": keyword, **_places(counts)}
                    for keyword, counts in sorted(self.keywords.items())
                    if keyword
                ],
            },
            "agreement": {
                "compared": totals["compared"],
                "agreed": totals["agreed"],
                "rate": _ratio(totals["agreed"], totals["compared"]),
                "first_round_rate": _ratio(totals["agreed_at_once"], totals["compared"]),
                "paper_rate": PAPER_AGREEMENT,
                "alpha": self.reliability.alpha,
                "pairwise_f1": self.reliability.pairwise_f1,
            },
            "decided_by": dict(self.decided_by.most_common()),
            "resolved": dict(self.resolved.most_common()),
            "contentious": totals["contentious"],
            "reviewed": totals["reviewed"],
            "categories": [
                {
                    "code": code,
                    "name": category.name,
                    "suggested": self.labels[code, "suggested"],
                    "confirmed": self.labels[code, "confirmed"],
                    "share": _ratio(self.labels[code, "best"], totals["contentious"]),
                    "paper_share": category.paper_share,
                }
                for code, category in CATEGORIES.items()
            ],
            "cost": {
                "answers": answers,
                "mentions": totals["mentions"],
                "answers_per_message": _ratio(answers, totals["answered"]),
                "answers_per_mention": _ratio(answers, totals["mentions"]),
                "spent_cents": cents,
                "spent": money(cents, project),
                "cents_per_mention": _ratio(cents, totals["mentions"]),
            },
            "adaptive": fit and fit.audit and {**fit.audit, "claimed_accuracy": claimed},
        }


def _survey(project: Project, places: Places | None, progress: Progress) -> _Survey:
    survey, done, total = _Survey(project, places), 0, project.messages.count()
    for ids in id_chunks(project, *(stage for stage in Status if stage != Status.WITHDRAWN)):
        survey.add(ids)
        progress(done := done + len(ids), total, "")
    return survey


def _places(counts: Counter[str]) -> dict[str, Any]:
    decided = counts.total() - counts["undecided"]
    return {
        "decided": decided,
        "undecided": counts["undecided"],
        "counts": {name: counts[name] for name in BINS},
        "shares": {name: _ratio(counts[name], decided) for name in BINS},
    }


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None

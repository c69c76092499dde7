"""The analysis of Wallgrün et al. 2014, §3, for any project."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from annotate.audit import pool_places
from annotate.audit import reports as audit_reports
from annotate.audit.pool import PoolSurvey, pool_ratio
from annotate.crowds.budget import money, spent_cents
from annotate.decisions import chosen_by_policy, load_ballots, rules_of
from annotate.doubt import survey as doubt_survey
from annotate.models import Analysis, DoubtSurvey, Edit, Fit
from annotate.review import review_queue
from annotate.rules.ballots import Ballot
from annotate.rules.categories import CATEGORIES, PlaceLookup, suggest
from annotate.rules.majority import find_consensus
from annotate.rules.reliability import Reliability
from corpus.base.progress import Progress, unwatched
from corpus.base.reports import ratio
from corpus.database import newest_id
from corpus.gazetteer.service import open_gazetteer
from corpus.ingest.weights import caveats
from corpus.jobs import queue
from corpus.jobs.queue import JobRequest
from corpus.jobs.runner import RunningJob
from corpus.models import (
    ACCEPTED,
    UNDECIDED,
    Answer,
    Dispute,
    Job,
    Message,
    Project,
    Revision,
    Status,
    StatusChange,
    Weighting,
)
from corpus.store import status_machine
from corpus.store.messages import id_pages

VERSION = 3
BINS = ("0", "1", "2", "more")
PAPER_PLACES = dict(zip(BINS, (0.7, 0.223, 0.057, 0.013), strict=True))
PAPER_AGREEMENT = 0.916
_DECIDERS = {
    "majority": "by the majority policy",
    "adaptive": "by the adaptive policy",
    "adjudicated": "settled by an expert",
    "expert": "marked or corrected by an expert",
}


def latest(project: Project) -> tuple[Analysis | None, Job | None]:
    """The stored analysis and, if anything has changed since, the job that renews it."""
    stored = Analysis.objects.filter(project=project, report__version=VERSION).first()
    if stored and stored.fingerprint == _fingerprint(project):
        return stored, None
    return stored, queue.start(analysis_job(project, routine=True))


def analysis_job(project: Project, *, routine: bool = False) -> JobRequest:
    key = f"analysis-{project.pk}-{'routine' if routine else 'asked'}"
    return JobRequest(analyse, "Analysing agreement", project=project, key=key, routine=routine)


def analyse(job: RunningJob) -> dict[str, Any]:
    project = job.row.project
    assert project
    return make_report(project, job.progress)


def make_report(project: Project, progress: Progress) -> dict[str, Any]:
    fingerprint = _fingerprint(project)
    answered = Answer.objects.filter(message__project=project).exists()
    report = _survey(project, open_gazetteer(progress) if answered else None, progress).report()
    fields = {"report": report, "fingerprint": fingerprint}
    Analysis.objects.update_or_create(project=project, defaults=fields)
    return report


def checks(project: Project) -> dict[str, Any]:
    """What reviews and audits have shown. Unlike the stored report, this is always current."""
    doubts = DoubtSurvey.objects.filter(project=project).first()
    return {
        "audit": audit_reports.latest(project),
        "review": doubts and review_queue.figures(project, doubts),
    }


def figures(project: Project) -> list[tuple[str, str]]:
    """What a datasheet says about the tagging, as labels and values."""
    return headlines(_survey(project, None, unwatched).report())


def headlines(report: dict[str, Any]) -> list[tuple[str, str]]:
    agreement, cost, adaptive = report["agreement"], report["cost"], report["adaptive"] or {}
    placed, rows = agreement["with_places"], []
    for label, value, style in (
        ("Messages with enough answers to compare", agreement["compared"] or None, ","),
        ("Of those, with a majority on every word", agreement["rate"], ".1%"),
        ("Krippendorff's alpha, by token", agreement["alpha"], ".3f"),
        ("Pairwise span F1", agreement["pairwise_f1"], ".3f"),
        ("Compared messages in which someone marked a place", placed["compared"] or None, ","),
        ("Of those with a mark, with a majority on every word", placed["rate"], ".1%"),
        ("Krippendorff's alpha in those", placed["alpha"], ".3f"),
        *((f"Spans decided: {row['how']}", row["messages"], ",") for row in report["deciders"]),
        *((f"Resolved automatically: {name}", n, ",") for name, n in report["resolved"].items()),
        ("Adaptive decisions, estimated accuracy", adaptive.get("claimed_accuracy"), ".1%"),
        ("Reviews and audit labels behind that estimate", adaptive.get("expert_checks"), ","),
        ("Early decisions that held when checked", adaptive.get("matched"), ".1%"),
        ("Answers per accepted mention", cost["answers_per_mention"], ".1f"),
        ("Cents per accepted mention", cost["cents_per_mention"] or None, ".1f"),
        ("Disputes left unsettled", report["status"][Status.DISPUTED], ","),
        *(
            (f"Disputes confirmed as {row['code']} ({row['name']})", row["confirmed"] or None, ",")
            for row in report["categories"]
        ),
    ):
        if value is not None:
            rows.append((label, format(value, style)))
    return [*rows, *pool_places.figures(report["pool"])]


def _fingerprint(project: Project) -> str:
    # The newest ids are found at once, where counting a large project's rows is not.
    newest = [newest_id(model) for model in (Message, Answer, StatusChange, Revision, Edit)]
    fitted = list(Fit.objects.filter(project=project).values_list("at"))
    rules = (project.min_answers, project.agreement, project.policy, project.reordered)
    audits = project.audits.exclude(finished_at=None).count()
    samples = list(Weighting.objects.filter(sample__project=project).values_list("pk"))
    return str((newest, fitted, audits, samples, rules, spent_cents(project)))


class _Survey:
    """Running totals over a project's messages."""

    def __init__(self, project: Project, places: PlaceLookup | None) -> None:
        self.project, self.places, self.rules = project, places, rules_of(project)
        self.reliability, self.with_places = Reliability(), Reliability()
        self.confidence = 0.0
        # How many places the sampled messages name, and whether their workers agreed.
        self.pool_places, self.pool_agreement = PoolSurvey[int](), PoolSurvey[bool]()
        self.keywords: dict[str, Counter[str]] = defaultdict(Counter)
        self.totals: Counter[str] = Counter()
        self.decided_by: Counter[str] = Counter()
        self.resolved: Counter[str] = Counter()
        self.labels: Counter[tuple[str, str]] = Counter()

    def add(self, ids: Sequence[int]) -> None:
        ballots = load_ballots(ids)
        revisions = Revision.objects.filter(message__in=ids).order_by("number")
        rows = revisions.values_list("message", "policy", "confidence", "spans", "resolutions")
        newest = {row[0]: row[1:] for row in rows}
        messages = Message.objects.filter(pk__in=ids)
        weights = {}
        for pk, status, keyword, weight in messages.values_list(
            "pk", "status", "keyword", "weight"
        ):
            weights[pk] = weight
            if status in UNDECIDED or pk not in newest:
                # What is slow to decide mostly names a place, and a manager's order is not random.
                if ballots[pk].votes or self.project.reordered:
                    self.pool_places.set_apart(weight)
                else:
                    self.pool_places.add(weight, None)
                self.keywords[keyword]["undecided"] += 1
                continue
            policy, confidence, spans, resolutions = newest[pk]
            self.keywords[keyword][BINS[min(len(spans), 3)]] += 1
            self.pool_places.add(weight, len(spans))
            self.decided_by[policy] += 1
            self.confidence += confidence or 0
            self.resolved.update(resolutions or ())
            self.totals["mentions"] += len(spans) if ballots[pk].votes else 0
        biased = chosen_by_policy(ballots)
        stored = defaultdict(list)
        for label in Dispute.objects.filter(message_id__in=ids):
            stored[label.message_id].append(label)
        for pk, ballot in ballots.items():
            agreed = None
            if ballot.votes:
                self.totals["answered"] += 1
                agreed = self._compare(ballot, stored[pk], fair=pk not in biased)
            if self.project.reordered and not ballot.votes and pk not in newest:
                self.pool_agreement.set_apart(weights.get(pk))
            else:
                self.pool_agreement.add(weights.get(pk), agreed)

    def _compare(self, ballot: Ballot, stored: list[Dispute], *, fair: bool) -> bool | None:
        """Whether the workers agreed, or None if their answers cannot tell."""
        votes, rules = ballot.votes, self.rules
        full, needed = len(votes) >= rules.min_answers, rules.needed(len(votes))
        agreed = find_consensus(votes, needed) is not None
        if fair and len(votes) > 1:
            self.reliability.add(ballot.text, votes)
            if any(votes):
                self.with_places.add(ballot.text, votes)
        if fair and full:
            first = find_consensus(votes[: rules.min_answers], rules.needed(rules.min_answers))
            self.totals.update(compared=1, agreed=agreed, agreed_at_once=first is not None)
            self.totals.update(marked=any(votes), marked_agreed=any(votes) and agreed)
        if stored or (full and not agreed):
            suggested = {label.category for label in stored if label.suggested}
            confirmed = {label.category for label in stored if label.confirmed_by_id}
            if self.places and not suggested:
                suggested = {x.category for x in suggest(ballot, needed, self.places)}
            self.totals.update(contentious=1, reviewed=bool(confirmed))
            self.labels.update((code, "suggested") for code in suggested)
            self.labels.update((code, "confirmed") for code in confirmed)
            self.labels.update((code, "best") for code in confirmed or suggested)
        return agreed if fair and full else None

    def report(self) -> dict[str, Any]:
        project, totals = self.project, self.totals
        statuses = status_machine.counts(project.pk)
        answers = Answer.objects.filter(message__project=project).count()
        cents = spent_cents(project)
        return {
            "version": VERSION,
            "messages": sum(statuses.values()),
            "status": statuses,
            "places": {
                **_places(sum(self.keywords.values(), Counter())),
                "paper": PAPER_PLACES,
                "keywords": [
                    {"keyword": keyword, **_places(counts)}
                    for keyword, counts in sorted(self.keywords.items())
                    if keyword
                ],
            },
            "pool": self._pool(),
            "agreement": {
                "compared": totals["compared"],
                "agreed": totals["agreed"],
                "rate": ratio(totals["agreed"], totals["compared"]),
                "first_round_rate": ratio(totals["agreed_at_once"], totals["compared"]),
                "paper_rate": PAPER_AGREEMENT,
                "alpha": self.reliability.alpha,
                "pairwise_f1": self.reliability.pairwise_f1,
                # Workers who mark nothing agree perfectly, so these leave such messages out.
                "with_places": {
                    "compared": totals["marked"],
                    "agreed": totals["marked_agreed"],
                    "rate": ratio(totals["marked_agreed"], totals["marked"]),
                    "alpha": self.with_places.alpha,
                },
            },
            "decided_by": dict(self.decided_by.most_common()),
            "deciders": [
                {"how": _DECIDERS.get(policy, policy), "messages": count}
                for policy, count in self.decided_by.most_common()
            ],
            "resolved": dict(self.resolved.most_common()),
            "contentious": totals["contentious"],
            "reviewed": totals["reviewed"],
            "categories": [
                {
                    "code": code,
                    "name": category.name,
                    "suggested": self.labels[code, "suggested"],
                    "confirmed": self.labels[code, "confirmed"],
                    "share": ratio(self.labels[code, "best"], totals["contentious"]),
                    "paper_share": category.paper_share,
                }
                for code, category in CATEGORIES.items()
            ],
            "cost": {
                "answers": answers,
                "mentions": totals["mentions"],
                "answers_per_message": ratio(answers, totals["answered"]),
                "answers_per_mention": ratio(answers, totals["mentions"]),
                "spent_cents": cents,
                "spent": money(cents, project),
                "cents_per_mention": ratio(cents, totals["mentions"]),
            },
            "adaptive": self._adaptive(),
        }

    def _pool(self) -> dict[str, Any] | None:
        if not (pool := pool_places.places_in_pool(self.pool_places, BINS)):
            return None
        agreement = pool_ratio(self.pool_agreement.strata, lambda agreed: (agreed, 1))
        return pool | {
            "agreement": agreement and agreement._asdict(),
            "notes": caveats(self.project),
        }

    def _adaptive(self) -> dict[str, Any] | None:
        fit = Fit.objects.filter(project=self.project).first()
        if not (fit and fit.audit):
            return None
        claimed = ratio(self.confidence, self.decided_by["adaptive"])
        doubts = DoubtSurvey.objects.filter(project=self.project).first()
        if doubts and doubts.adaptive_accuracy is not None:
            claimed = doubts.adaptive_accuracy
        checks = doubts.checks if doubts else 0
        return {**fit.audit, "claimed_accuracy": claimed, "expert_checks": checks}


def _survey(project: Project, places: PlaceLookup | None, progress: Progress) -> _Survey:
    if Fit.objects.filter(project=project).exclude(model="").exists():
        # The adaptive policy's claim to accuracy comes from the doubts.
        doubt_survey.refresh(project, progress)
    survey, done, total = _Survey(project, places), 0, project.messages.count()
    for ids in id_pages(project, [*UNDECIDED, *ACCEPTED]):
        survey.add(ids)
        progress(done := done + len(ids), total, "")
    return survey


def _places(counts: Counter[str]) -> dict[str, Any]:
    decided = counts.total() - counts["undecided"]
    return {
        "decided": decided,
        "undecided": counts["undecided"],
        "counts": {name: counts[name] for name in BINS},
        "shares": {name: ratio(counts[name], decided) for name in BINS},
    }

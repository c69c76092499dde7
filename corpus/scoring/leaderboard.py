"""A project's kept runs, and their order on a release."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from corpus.models import Evaluation, Project
from corpus.scoring.report import TESTED

# Raised when a score changes its meaning. Runs of earlier rules are listed, but not ranked.
RULES = 2
_SCORES = ("precision", "recall", "id_accuracy", "accuracy_161km", *TESTED)
_UNRECORDED = {
    "rules": 1,
    "end_to_end_f1_161km": None,
    "coverage": None,
    "trained_on": 0,
    "helped_make_gold": (),
}


def headline(report: dict[str, Any]) -> dict[str, Any]:
    return {
        **{name: report[name] for name in (*_SCORES, "coverage", "helped_make_gold")},
        "trained_on": len(report["mismatches"]["trained_on"]),
        "rules": RULES,
    }


def summaries(project: Project, **only: Any) -> list[dict[str, Any]]:
    """Every run of the project, newest first, without the bulk of its report."""
    names = ("id", "name", "gold", "split", "lenient", "created_at", "job_key", "headline")
    runs = project.evaluations.filter(ready=True, **only).order_by("-pk")
    found = [
        {**run, **_UNRECORDED, **run["headline"], "release": run["release__version"]}
        for run in runs.values(*names, "release__version")
    ]
    return [{**run, "outdated": run["rules"] < RULES} for run in found]


def ranked(runs: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Best first, by a score that needs no gazetteer's ids, with p-values against the best.

    Runs that cannot be compared with the others follow them, without a rank.
    """

    def merit(run: dict[str, Any]) -> tuple[float, ...]:
        by_place = run["end_to_end_f1_161km"]
        return (
            -((run["end_to_end_f1"] or 0) if by_place is None else by_place),
            -run["f1"],
            run["id"],
        )

    ordered = sorted(runs, key=merit)
    fair = [run for run in ordered if not (run["outdated"] or run["trained_on"])]
    return [
        *(
            {
                **run,
                "rank": at + 1,
                **(_differences(fair[0]["job_key"], run["job_key"]) if at else {}),
            }
            for at, run in enumerate(fair)
        ),
        *({**run, "rank": None} for run in ordered if run not in fair),
    ]


@lru_cache(1000)
def _differences(best: str, other: str) -> dict[str, float]:
    from corpus.scoring.metrics import paired_test, unpack_counts

    one, two = (
        unpack_counts(Evaluation.objects.values_list("counts", flat=True).get(job_key=key))
        for key in (best, other)
    )
    return {f"p_{name}": paired_test(one, two, name) for name in TESTED}

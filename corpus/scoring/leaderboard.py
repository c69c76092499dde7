"""Ranking the runs that were scored on the same part of a release, in the same way."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from corpus.models import Project
from corpus.models.releases import Evaluation

HEADLINE = ("precision", "recall", "f1", "id_accuracy", "accuracy_161km", "end_to_end_f1")


def summaries(project: Project, **only: Any) -> list[dict[str, Any]]:
    """Every run of the project, newest first, without the bulk of its report."""
    names = ("id", "name", "gold", "split", "lenient", "created_at", "job_key", "headline")
    runs = project.evaluations.filter(ready=True, **only).order_by("-pk")
    found = runs.values(*names, "release__version")
    return [{**run, **run["headline"], "release": run["release__version"]} for run in found]


def ranked(runs: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Best first, each with the p-values of its differences from the best."""
    ordered = sorted(runs, key=lambda run: (-(run["end_to_end_f1"] or 0), -run["f1"], run["id"]))
    return [
        {**run, **(_differences(ordered[0]["job_key"], run["job_key"]) if place else {})}
        for place, run in enumerate(ordered)
    ]


@lru_cache(1000)
def _differences(best: str, other: str) -> dict[str, float]:
    from corpus.scoring.uncertainty import MATCHED, RIGHT, paired_test, unpack_counts

    one, two = (
        unpack_counts(Evaluation.objects.values_list("counts", flat=True).get(job_key=key))
        for key in (best, other)
    )
    return {"p_f1": paired_test(one, two, MATCHED), "p_end_to_end_f1": paired_test(one, two, RIGHT)}

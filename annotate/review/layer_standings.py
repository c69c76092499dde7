"""What each of a project's layers has earned, for managers."""

from collections.abc import Iterator
from typing import Any

from annotate.models import DoubtSurvey, Fit
from corpus.base.reports import NO_FIGURE, percent
from corpus.models import Project

HEADINGS = ["Layer", "Judged on", "Precision", "Recall", "Weight in doubt", "Weight in the policy"]
_UNJUDGED = {"judged": 0, "precision": None, "recall": None, "doubt_weight": None}


def standings(project: Project) -> list[dict[str, Any]]:
    """As of the latest assessment of doubt and the latest fit of the adaptive policy."""
    survey = DoubtSurvey.objects.filter(project=project).first()
    fit = Fit.objects.filter(project=project).exclude(model="").first()
    weights = fit.layers if fit else {}
    records = survey.layers if survey else {}
    return [
        {
            "name": name,
            "evidence": evidence,
            **((evidence and records.get(name)) or _UNJUDGED),
            "policy_weight": weights.get(name) if evidence else None,
        }
        for name, evidence in project.layers.order_by("name").values_list("name", "evidence")
    ]


def rows(layers: list[dict[str, Any]]) -> Iterator[list[str]]:
    """The cells under `HEADINGS`."""
    for each in layers:
        weights = [_weight(each, name) for name in ("doubt_weight", "policy_weight")]
        shares = [percent(each[name]) for name in ("precision", "recall")]
        yield [each["name"], f"{each['judged']:,}", *shares, *weights]


def _weight(layer: dict[str, Any], name: str) -> str:
    if not layer["evidence"]:
        return "kept out"
    if layer[name] is None:
        return NO_FIGURE
    return f"{layer[name]:.2f}" if layer[name] else "none earned"

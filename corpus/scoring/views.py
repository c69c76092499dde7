from collections import defaultdict
from itertools import pairwise
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import redirect, render

from corpus.base.errors import Refusal
from corpus.geoparser.project_models import model_path
from corpus.models import Miss, Project
from corpus.publish.fields import field_names
from corpus.readers.options import PredictionOptions
from corpus.scoring import leaderboard, runs
from corpus.scoring.api import evaluation_or_404, start_scoring
from corpus.scoring.options import ScoreOptions
from corpus.scoring.report import KINDS, MISMATCHES, basis, breakdown_tables, covered, score_table
from corpus.web import inputs
from corpus.web.access import Access, UserRequest, page
from corpus.web.options import with_options

_FILE = "*file"
_LAYER = "layer:"
_SHOWN_IDS = 100


@with_options(PredictionOptions)
@with_options(ScoreOptions)
class RunForm(inputs.ReadingForm):
    built_in = forms.ChoiceField(
        label="Geoparser", required=False, choices={"": "Its output, in a file", **runs.BUILT_IN}
    )
    predicted = forms.FileField(
        required=False, help_text="With the gold’s ids. Output without ids can be added as a layer."
    )
    release = forms.ChoiceField(label="Against", required=False)
    gold = forms.FileField(required=False, label="Gold file")
    place_labels = forms.CharField(
        required=False,
        max_length=2000,
        label="Labels that mark places",
        help_text="For files with labels that Geoloom does not know, separated by commas.",
    )
    other_labels = forms.CharField(
        required=False, max_length=2000, label="Labels that mark no places"
    )

    def __init__(self, project: Project, *given: Any) -> None:
        super().__init__(*given)
        versions = project.releases.order_by("-pk").values_list("version", flat=True)
        choices = {version: f"Release {version}" for version in versions}
        self.initial["release"] = next(iter(choices), "")
        choices |= {"": "The project as it stands", _FILE: "A gold file"}
        self.fields["release"].choices = choices  # type: ignore[attr-defined]
        names = project.layers.order_by("name").values_list("name", flat=True)
        geoparser: Any = self.fields["built_in"]
        geoparser.choices = [*geoparser.choices, *((_LAYER + n, f"Layer {n}") for n in names)]

    def asked(self) -> dict[str, Any]:
        asked = dict(self.cleaned_data)
        asked |= {name: field_names(asked[name]) for name in ("place_labels", "other_labels")}
        if asked["built_in"].startswith(_LAYER):
            asked["layer"] = asked.pop("built_in").removeprefix(_LAYER)
        if asked["release"] == _FILE:
            if not asked["gold"]:
                raise Refusal("Choose the gold file.")
            del asked["release"]
        return asked


@page(Access.MANAGER)
def evaluations(request: UserRequest, project: Project) -> HttpResponse:
    form = RunForm(project, request.POST or None, request.FILES or None)
    if layer := request.GET.get("layer"):
        form.initial["built_in"] = _LAYER + layer
    if form.is_valid():
        try:
            return redirect(start_scoring(project, form.asked(), request.user))
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    grouped = defaultdict(list)
    for run in leaderboard.summaries(project):
        if (run["coverage"] or 0) < 1 and not run["outdated"]:
            run["covers"] = covered(run["coverage"])
        grouped[run["release"] and (run["release"], run["split"], run["lenient"])].append(run)
    others = grouped.pop(None, [])
    boards = [*map(leaderboard.ranked, grouped.values()), *filter(None, [others])]
    context = {"form": form, "boards": boards, "trained": model_path(project).exists()}
    return render(request, "scoring/list.html", context)


@page(Access.MANAGER)
def evaluation(request: UserRequest, project: Project, pk: int) -> HttpResponse:
    run = evaluation_or_404(project, pk)
    if request.method == "POST" and "delete" in request.POST:
        run.delete()
        return redirect("evaluations", project.slug)
    report = run.report
    context = {
        "run": run,
        "basis": basis(report),
        "tables": [score_table(report), *breakdown_tables(report)],
        "errors": _errors(report),
        "mismatches": [
            (MISMATCHES[kind], len(ids), ids[:_SHOWN_IDS])
            for kind, ids in report["mismatches"].items()
            if ids
        ],
    }
    return render(request, "scoring/run.html", context)


def _errors(report: dict[str, Any]) -> list[tuple[str, str, int]]:
    return [(kind, label, report["errors"].get(kind, 0)) for kind, label in KINDS.items()]


@page(Access.MANAGER)
def misses(request: UserRequest, project: Project, pk: int) -> HttpResponse:
    run = evaluation_or_404(project, pk)
    found = run.misses.order_by("pk")
    if (kind := request.GET.get("kind")) in KINDS:
        found = found.filter(kind=kind)
    if kind in ("place", "id"):
        found = found.order_by(F("error_km").desc(nulls_last=True), "pk")
    shown = Paginator(found, 25).get_page(request.GET.get("page"))
    context = {
        "run": run,
        "kind": kind,
        "errors": _errors(run.report),
        "unlisted": sum(run.report["errors"].values()) - run.misses.count(),
        "most": runs.MOST_MISSES,
        "page": shown,
        "misses": [(miss, KINDS[miss.kind], _stretches(miss)) for miss in shown],
        "places": [{"gold": miss.gold, "predicted": miss.predicted} for miss in shown],
    }
    return render(request, "scoring/misses.html", context)


def _stretches(miss: Miss) -> list[tuple[str, str]]:
    """The excerpt in pieces, each with which of the two spans cover it."""
    spans = {
        side: [
            min(max(mention[end] - miss.offset, 0), len(miss.excerpt)) for end in ("start", "end")
        ]
        for side in ("gold", "predicted")
        if (mention := getattr(miss, side))
    }
    edges = sorted({0, len(miss.excerpt), *(edge for span in spans.values() for edge in span)})
    return [
        (
            miss.excerpt[start:end],
            " ".join(s for s, span in spans.items() if span[0] <= start < span[1]),
        )
        for start, end in pairwise(edges)
    ]

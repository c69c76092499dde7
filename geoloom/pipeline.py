"""Where the apps meet: every kind of job, and what `corpus` asks of the apps above it."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import msgspec

from annotate import decisions, recounts
from annotate.geocoding import candidates, cases, study_areas
from annotate.review import erasure, refit_job, suggestions
from corpus.base.progress import Progress
from corpus.models import Project
from corpus.pipeline import ErrorRate, Pipeline, Rater

# Job rows store a kind and its arguments, so neither is renamed without a migration. The function
# may move freely, and its module is loaded only when such a job runs.
JOBS = {
    "import_files": "corpus.ingest.imports:import_files",
    "undo_import": "corpus.ingest.undoing:undo_import",
    "draw_sample": "corpus.ingest.samples:draw_sample",
    "scan_shard": "corpus.ingest.sampler.scanner:scan",
    "build_gazetteer": "corpus.gazetteer.jobs:build_gazetteer",
    "load_gazetteer": "corpus.gazetteer.jobs:load_gazetteer",
    "add_local_places": "corpus.gazetteer.jobs:add_local_places",
    "remove_extract": "corpus.gazetteer.jobs:remove_extract",
    "compare_places": "corpus.gazetteer.jobs:compare_places",
    "make_release": "corpus.publish.releases.builder:make_release",
    "reissue_release": "corpus.publish.releases.reissue:reissue_release",
    "train_parser": "corpus.geoparser.project_models:train_parser",
    "add_layer": "corpus.layers.files:add_layer",
    "run_layer": "corpus.layers.runs:run_layer",
    "score_parser": "corpus.scoring.runs:evaluate",
    "apply_rules": "annotate.recounts:apply_rules",
    "refit_policy": "annotate.review.refit_job:refit",
    "explain_disputes": "annotate.review.suggestions:explain_disputes",
    "analyse_agreement": "annotate.review.analysis:analyse",
    "assess_doubt": "annotate.doubt.survey:assess_doubt",
    "draw_audit": "annotate.audit.audits:draw_audit",
    "find_candidates": "annotate.geocoding.candidates:find_candidates",
    "refresh_places": "annotate.geocoding.refresh:refresh_places",
    "advance_batch": "annotate.crowds.sync:advance",
    "poll_batch": "annotate.crowds.sync:poll",
    "load_results": "annotate.crowds.results_files:load_results",
    "recount_votes": "annotate.quality.blocks:recount_votes",
    "train_model": "locate.jobs:train_model",
    "predict_files": "locate.jobs:predict_files",
    "locate_project": "locate.jobs:locate_project",
    "evaluate_model": "locate.jobs:evaluate_model",
    "train_demo_model": "locate.demo:train_demo",
    "count_shard": "locate.training.shard_counts:count_shard",
    "merge_run": "locate.training.runs:merge_run",
    "merge_block": "locate.training.blocks:merge_block",
    "finish_blocks": "locate.training.blocks:finish_blocks",
    "load_demo": "geoloom.site.demo:load_demo",
    "delete_project": "geoloom.site.projects:delete_project",
}


class Geoloom:
    jobs = JOBS

    def first_ask(self, project: Project) -> int:
        return decisions.first_ask(project)

    def review(self, project: Project, message_ids: Sequence[int]) -> None:
        decisions.review(project, message_ids)

    def recount(self, project: Project, message_ids: Sequence[int]) -> None:
        recounts.answers_changed(project, message_ids)

    def with_expert_work(self, message_ids: Sequence[int]) -> set[int]:
        return recounts.has_expert_work(message_ids)

    def has_unsettled_work(self, project: Project) -> bool:
        from annotate.crowds import payroll

        return project.batches.exclude(due_at=None).exists() or bool(payroll.still_owed(project))

    def agreement_figures(self, project: Project) -> list[tuple[str, str]]:
        from annotate.review import analysis

        return analysis.figures(project)

    def expert_work(self, message_ids: Sequence[int]) -> Mapping[int, Mapping[str, Any]]:
        from annotate.geocoding import exports

        return exports.expert_work(message_ids)

    def tagging_method(self, project: Project) -> list[str]:
        from annotate.review import methods

        return methods.tagging_method(project)

    def error_rate(self, project: Project) -> ErrorRate:
        from annotate.audit import reports

        audit = reports.latest(project)
        return ErrorRate(reports.statement(audit), reports.figures(audit), audit)

    def study_area(self, project: Project) -> dict[str, Any] | None:
        return msgspec.to_builtins(study_areas.area_of(study_areas.setting_of(project)))

    def erase(self, message_ids: Sequence[int]) -> None:
        from annotate.tagging import checks
        from corpus.geoparser import project_models

        cases.erase(message_ids)
        erasure.erase(message_ids)
        checks.erase(message_ids)
        project_models.forget(message_ids)

    def forget_authors(self, project: Project, authors: Collection[str]) -> None:
        from locate import locators

        locators.forget_authors(project, authors)
        locators.discard_downloads(project)

    def rater(self, project: Project, progress: Progress) -> Rater:
        from corpus.geoparser.model import UNTRAINED
        from corpus.geoparser.project_models import model_of, model_path
        from corpus.geoparser.ratings import RecogniserRater

        trained = model_path(project).exists()
        return RecogniserRater(model_of(project) if trained else UNTRAINED, progress)

    def start_routine_jobs(self) -> None:
        candidates.start_due()
        refit_job.start_due()
        suggestions.start_due()


PIPELINE: Pipeline = Geoloom()

from typing import Any

from django.contrib.auth.models import User
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from corpus.base.options import build
from corpus.jobs import queue
from corpus.models import Evaluation, Job, Miss, Project
from corpus.publish.api import release_or_404
from corpus.publish.releases.stored import find_release
from corpus.readers.options import FileOptions, LabelOptions, PredictionOptions
from corpus.scoring import leaderboard, runs
from corpus.scoring.options import ScoreOptions
from corpus.scoring.report import KINDS
from corpus.store import uploads
from corpus.web import inputs
from corpus.web.api import ManagerEndpoint, validated
from corpus.web.jobs import JobSerializer, started
from corpus.web.options import with_options

MISSES_A_PAGE = 500


@with_options(ScoreOptions, "split", "lenient")
class BoardQuery(serializers.Serializer):
    pass


@with_options(PredictionOptions)
@with_options(FileOptions)
@with_options(LabelOptions)
@with_options(ScoreOptions)
class NewEvaluationSerializer(serializers.Serializer):
    predicted = serializers.FileField(required=False, help_text="A geoparser's message records.")
    built_in = serializers.ChoiceField(list(runs.BUILT_IN), required=False)
    layer = serializers.CharField(required=False, help_text="The name of one of the project's.")
    release = serializers.CharField(required=False, help_text="Without it or `gold`, the project.")
    gold = serializers.FileField(required=False)


class RunSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    gold = serializers.CharField()
    release = serializers.CharField(allow_null=True)
    split = serializers.CharField(allow_blank=True)
    lenient = serializers.BooleanField()
    created_at = serializers.DateTimeField()
    precision = serializers.FloatField()
    recall = serializers.FloatField()
    f1 = serializers.FloatField()
    id_accuracy = serializers.FloatField(allow_null=True)
    accuracy_161km = serializers.FloatField(allow_null=True)
    end_to_end_f1 = serializers.FloatField(allow_null=True)
    end_to_end_f1_161km = serializers.FloatField(allow_null=True, help_text="Ranks the runs.")
    coverage = serializers.FloatField(allow_null=True, help_text="Of the gold's messages.")
    trained_on = serializers.IntegerField(help_text="Scored messages that its model learnt from.")
    helped_make_gold = serializers.ListField(
        child=serializers.CharField(),
        help_text="The ways in which its model had a part in the gold.",
    )
    outdated = serializers.BooleanField(help_text="Scored by an earlier version's rules.")
    rank = serializers.IntegerField(required=False, allow_null=True)
    p_f1 = serializers.FloatField(required=False, help_text="Against a leaderboard's best.")
    p_end_to_end_f1 = serializers.FloatField(required=False)
    p_end_to_end_f1_161km = serializers.FloatField(required=False)


class EvaluationSerializer(serializers.ModelSerializer):
    class Meta:
        model = Evaluation
        fields = ["id", "name", "gold", "created_at", "report"]


class MissQuery(serializers.Serializer):
    kind = serializers.ChoiceField(list(KINDS), required=False)
    after = serializers.IntegerField(
        default=0, min_value=0, max_value=2**62, help_text="A last id."
    )


class MissSerializer(serializers.ModelSerializer):
    class Meta:
        model = Miss
        exclude = ["evaluation"]


def start_scoring(project: Project, asked: dict[str, Any], user: User) -> Job:
    version = asked.pop("release", None)
    release = find_release(project, version) if version else None
    files = [name for name in ("predicted", "gold") if asked.get(name)]
    asked |= {name: uploads.store(asked[name], project) for name in files}
    request = runs.scoring_job(project, release, columns=inputs.columns(asked), **asked)
    return queue.start(request, user)


def evaluation_or_404(project: Project, pk: int) -> Evaluation:
    return get_object_or_404(project.evaluations.defer("counts"), pk=pk, ready=True)


class Evaluations(ManagerEndpoint):
    @extend_schema(operation_id="evaluations_list", responses=RunSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The project's runs, newest first."""
        return Response(RunSerializer(leaderboard.summaries(self.project), many=True).data)

    @extend_schema(request=NewEvaluationSerializer, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Score a geoparser. The finished job's report names the evaluation."""
        asked = validated(NewEvaluationSerializer, request.data)
        return started(start_scoring(self.project, asked, self.user))


class EvaluationDetail(ManagerEndpoint):
    @extend_schema(responses=EvaluationSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """A run's report, as `geoloom evaluate --json` prints it."""
        return Response(EvaluationSerializer(evaluation_or_404(self.project, pk)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Delete a run."""
        evaluation_or_404(self.project, pk).delete()
        return Response(status=204)


class Misses(ManagerEndpoint):
    @extend_schema(parameters=[MissQuery], responses=MissSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """A run's errors, 500 at a time."""
        asked = validated(MissQuery, request.query_params)
        misses = evaluation_or_404(self.project, pk).misses.order_by("pk")
        misses = misses.filter(pk__gt=asked.pop("after"), **asked)
        return Response(MissSerializer(misses[:MISSES_A_PAGE], many=True).data)


class Leaderboard(ManagerEndpoint):
    @extend_schema(parameters=[BoardQuery], responses=RunSerializer(many=True))
    def get(self, request: Request, version: str) -> Response:
        """The runs on a release, best first, with paired tests against the best."""
        asked = build(ScoreOptions, validated(BoardQuery, request.query_params))
        release = release_or_404(self.project, version)
        found = leaderboard.summaries(
            self.project, release=release, split=asked.split, lenient=asked.lenient
        )
        return Response(RunSerializer(leaderboard.ranked(found), many=True).data)

"""The bodies of the geocoding calls."""

import math
from typing import Any

from rest_framework import serializers as s

from corpus.gazetteer.api import CandidateSerializer
from corpus.records import FLAGS

MOST_SPANS = 2000
MOST_STAND_INS = 50
LARGEST = 2**31 - 1


class Number(s.FloatField):
    def to_internal_value(self, data: Any) -> float:
        value = super().to_internal_value(data)
        if math.isnan(value):
            self.fail("invalid")
        return value


def _whole(**options: Any) -> s.IntegerField:
    return s.IntegerField(min_value=0, max_value=LARGEST, **options)


def _list(child: Any, most: int, **options: Any) -> s.ListField:
    class Bounded(s.ListField):
        # DRF counts the items only after it has checked every one.
        def to_internal_value(self, data: Any) -> list[Any]:
            if isinstance(data, list) and len(data) > most:
                self.fail("max_length", max_length=most)
            return super().to_internal_value(data)

    return Bounded(child=child, max_length=most, **options)


class MapPoint(s.Serializer):
    lat = Number(min_value=-90, max_value=90)
    lon = Number(min_value=-180, max_value=180)


class TextSpan(s.Serializer):
    start = _whole()
    end = _whole()


class ExpertChoice(TextSpan):
    geonames_id = _whole(allow_null=True, help_text="Null when no GeoNames place is right.")
    flags = _list(s.ChoiceField(FLAGS), len(FLAGS), required=False)
    pin = MapPoint(required=False, allow_null=True)
    stand_ins = _list(_whole(), MOST_STAND_INS, required=False)


class RuledChoice(ExpertChoice):
    guideline = s.CharField(
        max_length=1000, required=False, allow_blank=True, help_text="Kept for this name."
    )


class NextMessage(s.Serializer):
    holding = _list(
        s.CharField(max_length=40),
        10,
        required=False,
        help_text="Tasks that you already have, to get the one after them.",
    )


class HeldTask(s.Serializer):
    task = s.CharField(max_length=40)


class ExpertAnswer(HeldTask):
    choices = _list(ExpertChoice(), MOST_SPANS)
    corrects_spans = s.BooleanField(
        required=False, help_text="The choices' spans replace those of the message."
    )
    seconds = Number(min_value=0, max_value=LARGEST, required=False)
    keystrokes = _whole(required=False)
    clicks = _whole(required=False)


class ExpertSkip(HeldTask):
    reason = s.CharField(max_length=500)


class Ruling(s.Serializer):
    choices = _list(RuledChoice(), MOST_SPANS)


class NewComment(s.Serializer):
    text = s.CharField(max_length=2000)


class RedrawnSpans(s.Serializer):
    spans = _list(TextSpan(), 100)


class MentionToGeocode(TextSpan):
    text = s.CharField()
    key = s.CharField(help_text="Repeats of a name share it.")
    guideline = s.DictField(allow_null=True)
    precedent = s.DictField(allow_null=True, help_text="The last settled choice without an id.")
    candidates = CandidateSerializer(many=True)


class MentionsToGeocode(s.Serializer):
    mentions = MentionToGeocode(many=True)


class MessageToGeocode(MentionsToGeocode):
    id = s.CharField()
    text = s.CharField()
    tokens = s.ListField(child=s.ListField(child=s.IntegerField()))
    created_at = s.DateTimeField(allow_null=True)
    author_location = s.CharField()
    keyword = s.CharField()


class Discussion(s.Serializer):
    """Absent from a first-round task."""

    opinions = s.ListField(child=s.DictField(), required=False)
    differences = s.ListField(child=s.DictField(), required=False)
    thread = s.ListField(child=s.DictField(), required=False)


class CaseToRule(Discussion):
    number = s.IntegerField(help_text="Names the message in the calls under geocoding/messages/.")
    message = MessageToGeocode()


class GeocodingTask(CaseToRule):
    task = s.CharField()
    round = s.IntegerField()


class ExpertQueue(s.Serializer):
    geocoding = s.IntegerField()
    reconciling = s.IntegerField()
    with_colleagues = s.IntegerField(help_text="Messages of yours that lack a second expert.")
    alternates = s.IntegerField(help_text="Messages still waiting for their candidates.")
    problem = s.CharField(help_text="Why candidates are late, if they are.")

"""The rows that annotation tools write: Label Studio's flat ones, doccano, Prodigy, spaCy, IDRISI.

A row is first read as any other, so a tool's columns arrive among its `meta`. Each function here
takes its own out of that, and returns whether the record is finished or waits for its file's end.
"""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from typing import Any

from corpus.readers.annotations import geoparsers
from corpus.readers.annotations.alignment import align
from corpus.readers.annotations.gathering import LEFT_OUT, hold, marked_places
from corpus.readers.annotations.mentions import is_span, mentions_among, read_marks
from corpus.readers.columns import plain
from corpus.readers.context import Annotation, ReadContext
from corpus.readers.meta import leave_columns
from corpus.readers.questions import Question
from corpus.readers.report import BadLine
from corpus.readers.values import label, structure
from corpus.text.records import Record

Fields = dict[str, Any]
_STORED_FILE = re.compile(r"(/data/(upload|local-files)/|(s3|gs|azure-blob)://).*")
_ADDRESS = re.compile(r"https?://\S+")
_ROW_OF_LABEL_STUDIO = ("annotation_id", "created_at", "updated_at", "lead_time", "agreement")
_OF_PRODIGY = """tokens _input_hash _task_hash _timestamp _is_binary versions sessions default
    relations""".split()
# The views in which a person marks every span. In the others they only say yes or no to some.
_MANUAL_VIEWS = (None, "ner_manual", "spans_manual", "blocks", "review", "relations")
_OF_A_PIPELINE = {"pos", "tag", "dep", "lemma", "morph"}


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    read: Callable[[Record, Fields, ReadContext], bool]
    # Columns with a usual name that mean something else here.
    claimed: Collection[str] = ()


def find_tool(names: Collection[str], spanned: dict[str, Any], insists: bool) -> Tool | None:
    """`spanned` has the first span of each column that holds some."""
    if "annotation_id" in names and "annotator" in names:
        # The task's number takes the place of the message's id, unless that has another name.
        has_own_id = any(re.fullmatch(r"(tweet|status|post|message)_?id|id_str", n) for n in names)
        return Tool("Label Studio", _label_studio, ("created_at", *["id"] * has_own_id))
    if "_input_hash" in names or ("spans" in spanned and "answer" in names):
        return Tool("Prodigy", _prodigy)
    if "ents" in names and ("tokens" in names or "ents" in spanned):
        return Tool("spaCy", _spacy)
    for name in names:
        if plain(name) == "geolocatedents":
            return Tool("Mordecai 3", partial(geoparsers.mordecai, name))
    if "toponyms" in spanned:
        return Tool("Irchel geoparser", geoparsers.irchel)
    if "location_mentions" in spanned or {"location_mentions", "humAID_class"} <= set(names):
        return Tool("IDRISI", _idrisi)
    for name in ("label", "labels", "entities"):
        first = spanned.get(name)
        if isinstance(first, dict):
            is_doccano = "start_offset" in first and "label" in first
        else:
            is_doccano = first is not None and isinstance(first[-1], str)
        if is_doccano:
            return Tool("doccano", partial(_doccano, name))
    marking = [name for name in spanned if name not in ("tokens", "sents")]
    if insists and marking and "mentions" not in marking:
        name = marking[0]
        return Tool(f'spans in "{name}"', partial(_any_column, name))
    return None


def first_span(value: Any) -> Any:
    """The first of a cell's spans, or None if it holds something else."""
    value = structure(value)
    return value[0] if isinstance(value, list) and value and is_span(value[0]) else None


def refuse_address(text: str, has_spans: bool) -> None:
    """Label Studio can show a file's content while its task holds only the file's address."""
    if _STORED_FILE.fullmatch(text) or (has_spans and _ADDRESS.fullmatch(text)):
        raise BadLine(
            "the task's text is only the path of a file, so its spans mark nothing here. Put the"
            " files' texts into the export, or import them into Label Studio as text"
        )


def refuse_textless(record: Record, context: ReadContext) -> None:
    """Its spans would all be lost, and the model would seem to have found nothing."""
    if context.wants_predictions and not record.text:
        raise BadLine("the text is empty")


def _drop(fields: Fields, names: Collection[str], context: ReadContext) -> None:
    dropped = [name for name in names if fields.pop(name, None) not in (None, [], {})]
    leave_columns(context, dropped, "the tool's own")


def _label_studio(record: Record, fields: Fields, context: ReadContext) -> bool:
    regions = []
    for name in [name for name, value in fields.items() if first_span(value)]:
        regions += structure(fields.pop(name))
    refuse_address(record.text, bool(regions))
    annotated, user = label(fields.get("annotation_id")), label(fields.pop("annotator", None))
    _drop(fields, _ROW_OF_LABEL_STUDIO, context)
    annotations = []
    if annotated and context.wants_labels:
        marks = (
            marked_places(record.text, read_marks(regions, context), context) if regions else None
        )
        worker = user and f"label-studio-{user.removesuffix('.0')}"
        annotations.append(Annotation(worker, marks))
    hold(record, annotations, context)
    return False


def _prodigy(record: Record, fields: Fields, context: ReadContext) -> bool:
    spans, answer = fields.pop("spans", None), fields.pop("answer", None)
    view, binary = fields.pop("_view_id", None), fields.get("_is_binary")
    session = label(fields.pop("_session_id", None))
    worker = label(fields.pop("_annotator_id", None)) or session
    _drop(fields, _OF_PRODIGY, context)
    annotations = []
    if context.wants_labels and (answer or spans is not None):
        if answer not in (None, "accept"):
            context.report.note(LEFT_OUT, f'the answer is "{answer}"')
        elif (answer or context.wants_predictions) and (binary or view not in _MANUAL_VIEWS):
            context.report.note(LEFT_OUT, "a yes or no does not say that nothing else is a place")
        else:
            marks = marked_places(record.text, read_marks(spans, context), context)
            if answer and not context.wants_predictions:
                about_spans = spans is not None or view in ("ner_manual", "spans_manual")
                annotations.append(Annotation(worker, marks if about_spans else None, "lone"))
            else:
                record.mentions, record.predicted_by = marks, "a Prodigy task that nobody answered"
    hold(record, annotations, context)
    return False


def _spacy(record: Record, fields: Fields, context: ReadContext) -> bool:
    ents, tokens = fields.pop("ents", None), structure(fields.get("tokens"))
    _drop(fields, ("tokens", "sents", "spans", "cats"), context)
    if isinstance(fields.get("_"), dict):
        fields |= fields.pop("_")
    if ents is not None and context.wants_labels:
        record.mentions = marked_places(record.text, read_marks(ents, context), context)
        first = tokens[0] if isinstance(tokens, list) and tokens else None
        if isinstance(first, dict) and any(map(first.get, _OF_A_PIPELINE)):
            record.predicted_by = "a spaCy pipeline"
    return True


def _idrisi(record: Record, fields: Fields, context: ReadContext) -> bool:
    given = structure(fields.pop("location_mentions", None))
    if isinstance(given, list) and context.wants_labels:
        marks = read_marks([_with_nominatim(each) for each in given], context)
        record.mentions = align(record.text, mentions_among(marks, context, True), context.report)
    return True


def _with_nominatim(mention: Any) -> Any:
    if not isinstance(mention, dict) or not isinstance(place := mention.get("osm_json"), dict):
        return mention
    edges = place.get("boundingbox")
    if isinstance(edges, list) and len(edges) == 4:
        south, north, west, east = edges
        edges = [west, south, east, north]
    tags, address = (place.get(key) for key in ("extratags", "address"))
    country = label(address.get("country_code")) if isinstance(address, dict) else None
    found = {key: place[key] for key in ("osm_type", "osm_id", "lat", "lon") if key in place}
    found |= {"name": place.get("display_name"), "box": edges, "geometry": place.get("geojson")}
    found["wikidata_id"] = tags.get("wikidata") if isinstance(tags, dict) else None
    found["country"] = country and country.upper()
    return {key: value for key, value in mention.items() if key != "osm_json"} | found


def _doccano(name: str, record: Record, fields: Fields, context: ReadContext) -> bool:
    spans = structure(fields.pop(name, None))
    _drop(fields, ("Comments", "relations"), context)
    if not context.wants_labels or spans is None:
        return True
    record.mentions = marked_places(record.text, read_marks(spans, context), context)
    if spans:
        _refuse_disagreement(record, context)
    elif not context.insists:
        record.status = "tagging"
        context.report.note_quietly(
            "Documents without spans, not taken as gold",
            "doccano writes the same for one that nobody opened; --as gold says all were annotated",
        )
    return True


def _refuse_disagreement(record: Record, context: ReadContext) -> None:
    """doccano writes a file for each annotator, and neither of two that differ is the gold."""
    spans = hash(tuple((each.start, each.end) for each in record.mentions or ()))
    file = context.report.file
    first, other = context.first_spans.setdefault(hash((record.id, record.text)), (spans, file))
    if first != spans and other != file and context.read_as != "answers":
        raise Question(
            f"{file}, line {context.report.line}: {other} labels the same text differently.",
            "read_as",
            "With --as answers, each file counts as one person's answers.",
        )


def _any_column(name: str, record: Record, fields: Fields, context: ReadContext) -> bool:
    if (spans := fields.pop(name, None)) is not None:
        record.mentions = marked_places(record.text, read_marks(spans, context), context)
    return True

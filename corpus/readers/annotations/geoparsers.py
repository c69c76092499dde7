"""The output of Mordecai 3 and of the Irchel geoparser. Rows are read as in `tools`."""

from typing import Any

from corpus.readers.annotations.alignment import align
from corpus.readers.annotations.gathering import AS_A_LAYER
from corpus.readers.annotations.mentions import read_marks
from corpus.readers.context import ReadContext
from corpus.readers.meta import leave_columns
from corpus.readers.report import BadLine
from corpus.readers.values import label, structure
from corpus.text.records import Record

Fields = dict[str, Any]
_OF_A_PLACE = ("name", "lat", "lon", "latitude", "longitude", "feature_class", "feature_code")


def mordecai(name: str, record: Record, fields: Fields, context: ReadContext) -> bool:
    """What `geoparse_doc` returns. Its `score` is about the place, and so is no confidence."""
    found, failed = fields.pop(name, None), fields.pop("error", None)
    fields.pop("event_location_raw", None)
    if failed:
        context.report.note("Texts on which Mordecai failed", "its empty list says nothing")
    elif found is not None and context.wants_labels:
        marks = [
            {
                "start": each.get("start_char"),
                "end": each.get("end_char"),
                "text": each.get("search_name") or "",
                **_place(each, each.get("geonameid")),
            }
            for each in _objects(found)
        ]
        record.mentions = align(record.text, read_marks(marks, context), context.report)
        record.predicted_by = "Mordecai 3"
    return True


def irchel(record: Record, fields: Fields, context: ReadContext) -> bool:
    """Documents with `toponyms`, each with a `loc_id` or a `location`."""
    found = fields.pop("toponyms", None)
    if found is None or not context.wants_labels:
        return True
    marks = read_marks(list(map(_toponym, _objects(found))), context)
    record.mentions = align(record.text, marks, context.report)
    if not context.insists:
        record.status = "tagging"
        context.report.note_quietly(
            "Toponyms that may be a model's, not taken as gold",
            f"the Irchel geoparser and its annotator write the same; {AS_A_LAYER}",
        )
    return True


def check_gazetteer(envelope: Fields, context: ReadContext) -> None:
    """Around the Irchel geoparser's documents stands the gazetteer that their ids belong to."""
    gazetteer = label(envelope.get("gazetteer"))
    if gazetteer and "documents" in envelope and not gazetteer.lower().startswith("geonames"):
        leave_columns(context, ["a toponym's loc_id"], f"of {gazetteer[:60]}, not of GeoNames")
        for document in envelope["documents"]:
            for toponym in document.get("toponyms") or ():
                toponym["loc_id"] = None


def _toponym(given: Fields) -> Fields:
    location = given["location"] if isinstance(given.get("location"), dict) else {}
    facts = location["data"] if isinstance(location.get("data"), dict) else location
    span = {name: given[name] for name in ("start", "end", "text") if given.get(name) is not None}
    flat = {name: given[name] for name in ("geonameid", *_OF_A_PLACE) if name in given}
    facts = flat | facts
    place_id = given.get("loc_id", facts.get("geonameid") or location.get("identifier"))
    return span | _place(facts, place_id)


def _place(facts: Fields, place_id: Any) -> Fields:
    # Mordecai's candidate for "none of these" has the name NULL and lies at 0, 0.
    if place_id == "NULL":
        return {}
    place = {name: facts[name] for name in _OF_A_PLACE if facts.get(name) not in (None, "")}
    number = label(place_id) or ""
    return place | {"geonames_id": number} if number.isdecimal() else place


def _objects(cell: Any) -> list[Fields]:
    given = structure(cell)
    if not (isinstance(given, list) and all(isinstance(each, dict) for each in given)):
        raise BadLine("the spans cannot be read: they are not a list of objects")
    return given

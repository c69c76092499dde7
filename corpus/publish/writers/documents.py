"""Writers of the JSON and XML formats."""

import re
from collections.abc import Iterable, Iterator
from html import escape
from typing import Any

import msgspec

from corpus.publish.writers.tags import PLACE, Tagger, as_place
from corpus.text.records import MentionRecord, Record

_encode = msgspec.json.Encoder().encode
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_IN_ATTRIBUTE = str.maketrans({'"': "&quot;", "\n": "&#10;", "\t": "&#9;"})
_PROPERTIES = """start end text label geonames_id osm_id local_id wikidata_id name lat lon
    point_estimated radius_km feature_class feature_code country decided_by proposed_by""".split()


def jsonl(records: Iterable[Any]) -> Iterator[bytes]:
    return (_encode(record) + b"\n" for record in records)


def json_text(value: Any) -> str:
    return "" if value is None else _encode(value).decode()


def _array(opening: bytes, items: Iterable[Any], closing: bytes) -> Iterator[bytes]:
    yield opening
    separator = b"\n"
    for item in items:
        yield separator + _encode(item)
        separator = b",\n"
    yield b"\n" + closing + b"\n"


def geojson(records: Iterable[Record]) -> Iterator[bytes]:
    features = (_feature(record, each) for record in records for each in record.mentions or ())
    return _array(b'{"type":"FeatureCollection","features":[', features, b"]}")


def _feature(record: Record, mention: MentionRecord) -> dict[str, Any]:
    point = None
    if mention.lat is not None and mention.lon is not None:
        point = {"type": "Point", "coordinates": (mention.lon, mention.lat)}
    properties = {
        "message_id": record.id,
        "message": record.text,
        "created_at": record.created_at,
        "keyword": record.keyword,
        "status": record.status,
        **{field: getattr(mention, field) for field in _PROPERTIES},
        # GIS attribute tables have no lists.
        "flags": " ".join(mention.flags),
        **_given(weight=record.weight, meta=record.meta, predicted_by=record.predicted_by),
    }
    shape = {"geometry": mention.geometry or point, **_given(bbox=mention.box)}
    return {"type": "Feature", **shape, "properties": properties}


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def label_studio(records: Iterable[Record], tag: Tagger = as_place) -> Iterator[bytes]:
    return _array(b"[", (_task(record, tag) for record in records), b"]")


def _task(record: Record, tag: Tagger) -> dict[str, Any]:
    """The accepted mentions are the ground truth; each answer is an annotation beside it."""
    data = msgspec.to_builtins(msgspec.structs.replace(record, mentions=None, answers=None))
    annotations: list[dict[str, Any]] = [
        {
            "result": [_region(record.text, *span) for span in answer.spans],
            "worker": answer.worker,
            **_given(key=answer.key or None),
        }
        for answer in record.answers or ()
    ]
    if record.mentions is None:
        return {"data": data, "annotations": annotations}
    regions = [
        {**_region(record.text, each.start, each.end, tag(each)), "meta": {"place": each}}
        for each in record.mentions
    ]
    return {"data": data, "annotations": [{"result": regions, "ground_truth": True}, *annotations]}


def _region(text: str, start: int, end: int, label: str = PLACE) -> dict[str, Any]:
    return {
        "from_name": "label",
        "to_name": "text",
        "type": "labels",
        "value": {"start": start, "end": end, "text": text[start:end], "labels": [label]},
    }


def lgl(records: Iterable[Record]) -> Iterator[bytes]:
    yield b'<?xml version="1.0" encoding="utf-8"?>\n<articles>\n'
    for record in records:
        mentions = record.mentions or ()
        meta = f"  {_tags(meta=json_text(record.meta))}\n" if record.meta else ""
        models = {"predicted_by": record.predicted_by, "assisted_by": record.assisted_by}
        yield (
            f"<article{_attributes(docid=record.id, weight=record.weight, **models)}>\n"
            f"  <text>{_xml(record.text)}</text>\n{meta}"
            f'  <toponyms count="{len(mentions)}">\n{"".join(map(_toponym, mentions))}'
            "  </toponyms>\n</article>\n"
        ).encode()
    yield b"</articles>\n"


def _toponym(mention: MentionRecord) -> str:
    inside = _tags(start=mention.start, end=mention.end, phrase=mention.text, label=mention.label)
    ids = _attributes(
        geonameid=mention.geonames_id,
        osm_id=mention.osm_id,
        local_id=mention.local_id,
        wikidata_id=mention.wikidata_id,
    )
    if ids or mention.lat is not None or mention.box or mention.geometry:
        place = _tags(
            name=mention.name,
            fclass=mention.feature_class,
            fcode=mention.feature_code,
            lat=mention.lat,
            lon=mention.lon,
            point_estimated="true" if mention.point_estimated else None,
            countrycode=mention.country,
            box=mention.box and " ".join(map(str, mention.box)),
            geometry=json_text(mention.geometry) or None,
            radius_km=mention.radius_km,
        )
        inside += f"<gaztag{ids}>{place}</gaztag>"
    inside += _tags(flags=" ".join(mention.flags) or None, decided_by=mention.decided_by)
    inside += _tags(proposed_by=mention.proposed_by)
    return f"    <toponym>{inside}</toponym>\n"


def _attributes(**values: Any) -> str:
    return "".join(
        f' {name}="{_xml(str(value)).translate(_IN_ATTRIBUTE)}"'
        for name, value in values.items()
        if value is not None
    )


def _tags(**values: Any) -> str:
    return "".join(
        f"<{tag}>{_xml(value) if isinstance(value, str) else value}</{tag}>"
        for tag, value in values.items()
        if value is not None
    )


def _xml(text: str) -> str:
    # Parsers would fold a bare CR LF into one character and shift every offset after it.
    return _NOT_XML.sub("\ufffd", escape(text, quote=False)).replace("\r", "&#13;")

"""Gold corpora of articles in XML: LGL, TR-News, GeoWebNews and GeoVirus."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from corpus.base.errors import Refusal
from corpus.readers.annotations.alignment import LOST, align
from corpus.readers.annotations.mentions import NOT_PLACES, mentions_among, read_mention
from corpus.readers.blocks import TextFile
from corpus.readers.context import ReadContext
from corpus.readers.values import label, locate, sampling_weight, structure
from corpus.text.records import MentionRecord, Record

_MOST_DEPTH = 100
_READ = ("docid", "id", "predicted_by", "assisted_by", "weight")


def recognise(head: bytes) -> bool:
    return bool(re.match(rb"(?i)\s*<(\?xml|!doctype|!--|html|\w+[^<>]*>\s*<article\b)", head))


class _Articles:
    """A parser's target that keeps one article at a time, with the line it began on."""

    def __init__(self) -> None:
        from defusedxml.ElementTree import XMLParser

        self.parser: Any = XMLParser(target=self, encoding="utf-8")
        self.done: list[tuple[int, Element]] = []
        self._open: list[tuple[int, Element, list[str]]] = []

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self._open) == _MOST_DEPTH:
            raise ParseError(f"nested deeper than the limit of {_MOST_DEPTH}")
        self._open.append((self.parser.parser.CurrentLineNumber, Element(tag, attributes), []))

    def data(self, data: str) -> None:
        self._open[-1][2].append(data)

    def end(self, tag: str) -> None:
        line, element, data = self._open.pop()
        element.text = "".join(data)
        if tag == "article":
            self.done.append((line, element))
        elif len(self._open) > 1:
            self._open[-1][1].append(element)


def read(text: TextFile) -> Iterator[Record]:
    from defusedxml import DefusedXmlException

    report, articles, count = text.context.report, _Articles(), 0
    report.format = "XML corpus"
    problem = ""
    for chunk in chain(filter(None, text.chunks()), [b""]):
        try:
            articles.parser.feed(chunk) if chunk else articles.parser.close()
        except ParseError as error:
            problem = f"not valid XML, so the rest is not read: {error}"
        except DefusedXmlException:
            problem = "XML that declares entities is not read"
        for report.line, article in articles.done:
            yield _record(article, text.context)
        count += len(articles.done)
        articles.done.clear()
        if problem:
            break
    if not count:
        raise Refusal(f"{text.file.name}: {problem or 'this XML has no <article> elements'}.")
    if problem:
        report.refuse(problem, (text.file.name, 0))


def _record(article: Element, context: ReadContext) -> Record:
    body = article.findtext("text") or ""
    record = Record(id=label(article.get("docid") or article.get("id")) or "", text=body)
    record.predicted_by = article.get("predicted_by")
    record.assisted_by = article.get("assisted_by")
    record.weight = sampling_weight(article.get("weight"))
    record.meta = {key: value for key, value in article.items() if key not in _READ}
    for element in article:
        if element.tag == "meta" and isinstance(own := structure(element.text), dict):
            record.meta |= own
        elif element.tag != "text" and not len(element) and (value := label(element.text)):
            record.meta[element.tag] = value
    if context.wants_labels:
        marks = mentions_among(list(_mentions(article, context)), context, settled=True)
        record.mentions = align(body, marks, context.report)
    return record


def _mentions(article: Element, context: ReadContext) -> Iterator[MentionRecord]:
    for element in (*article.iter("toponym"), *article.iter("location")):
        try:
            mention = _mention(element, context)
        except ValueError:
            context.report.note(LOST, "a toponym's offsets or GeoNames id are not numbers")
            continue
        # GeoWebNews also marks expressions that are not places, and gives those no coordinates.
        if mention.lat is not None or element.find("extractedName") is None:
            yield mention
        else:
            context.report.note_quietly(NOT_PLACES, f"{mention.label} at {mention.start}")


def _mention(element: Element, context: ReadContext) -> MentionRecord:
    def first(*paths: str) -> str | None:
        return next(filter(None, (label(element.findtext(path)) for path in paths)), None)

    # GeoVirus counts from 1.
    base = element.tag == "location"
    place = element.find("gaztag")
    ids = {} if place is None else place.attrib
    given = {
        "start": int(first("start") or "") - base,
        "end": int(first("end") or "") - base,
        "text": first("phrase", "extractedName", "name"),
        "label": first("label", "type"),
        "geonames_id": first("geonamesID") or label(ids.get("geonameid")),
        **{key: label(ids.get(key)) for key in ("osm_id", "local_id", "wikidata_id")},
        "name": first("gaztag/name", "normalisedName"),
        "feature_class": first("gaztag/fclass"),
        "feature_code": first("gaztag/fcode"),
        "country": first("gaztag/countrycode"),
        **{
            key: first(f"gaztag/{key}")
            for key in ("box", "geometry", "radius_km", "point_estimated")
        },
        "decided_by": first("decided_by"),
        "proposed_by": first("proposed_by"),
        "flags": (first("flags") or "").split(),
    }
    mention = read_mention({key: each for key, each in given.items() if each is not None}, context)
    lat, lon = first("gaztag/lat", "latitude", "lat"), first("gaztag/lon", "longitude", "lon")
    locate(mention, lat, lon, context)
    return mention

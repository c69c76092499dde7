"""Single values, as cells and JSON give them."""

import ast
import json
import re
import warnings
from typing import Any

from corpus.readers import points
from corpus.readers.context import Post, ReadContext
from corpus.readers.dates import parse_time
from corpus.text.records import MentionRecord, Record

_LITERAL_CHARACTERS = 200_000
# Three digits after a comma may be thousands.
_DECIMAL_COMMA = re.compile(r"\d+,(?!\d{3}$)\d+")


def label(value: Any) -> str | None:
    """A short value as a string. "NA" is a value; PostgreSQL's null is not."""
    if type(value) is not str:
        if isinstance(value, dict):
            value = next((value[key] for key in ("id", "username", "name") if key in value), None)
        if value is None or value != value or isinstance(value, dict | list):
            return None
        value = str(int(value) if isinstance(value, float) and value.is_integer() else value)
    return None if (value := value.strip()) in ("", "\\N") else value


def sampling_weight(cell: Any) -> float | None:
    """None unless it is a number of posts that a message could stand for."""
    if type(cell) is str and _DECIMAL_COMMA.fullmatch(cell):
        cell = cell.replace(",", ".")
    try:
        weight = float(cell)
    except (ValueError, TypeError, OverflowError):
        return None
    return weight if 0 <= weight < 1e15 and not isinstance(cell, bool) else None


def structure(cell: Any) -> Any:
    """The list or object in a cell, as JSON or as pandas writes it. Anything else as it is."""
    if type(cell) is not str or not cell.lstrip().startswith(("[", "{")):
        return cell
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        if len(cell) > _LITERAL_CHARACTERS:
            return cell
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(cell.strip())
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return cell


def locate(target: Record | MentionRecord, lat: Any, lon: Any, context: ReadContext) -> None:
    """Give it this point, or say why not."""
    try:
        target.lat, target.lon = points.point(lat, lon)
    except ValueError as error:
        target.lat = target.lon = None
        context.report.note("Coordinates left out", str(error))
    if target.lat == 0 == target.lon and isinstance(target, Record):
        target.lat = target.lon = None
        context.report.note("Coordinates left out", "0, 0 is what programs write for no geotag")


def unescape(text: str) -> str:
    """Undo the three escapes that Twitter makes, once."""
    if "&" not in text:
        return text
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def timed(post: Post, time: Any, context: ReadContext) -> Post:
    if time:
        try:
            post.created_at = parse_time(time)
        except ValueError:
            context.report.note("Times left out", f"{time!r} is not a date")
    return post


def string(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError("its text is not a string")
    return value

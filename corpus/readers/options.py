"""The options by which a user says how their files are laid out."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import wraps
from typing import Any

from corpus.base.options import Command, command_options, option, options_of
from corpus.readers.columns import NAMEABLE
from corpus.readers.context import Columns

DATE_ORDERS = {"dmy": "Day first", "mdy": "Month first"}
POINT_ORDERS = {"latlon": "Latitude first", "lonlat": "Longitude first"}
KINDS = {
    "text": "Plain posts: leave out any labels",
    "answers": "People's answers, for the project's rule to decide",
    "gold": "Gold: accept the labels as they stand",
    "review": "Gold to check: have experts review it",
}
IGNORABLE = (
    """mentions answers id author author_location created_at coordinates meta weight""".split()
)
# Leaving one of these out takes its kin with it.
_KIN = {
    "coordinates": ("lat", "lon", "point"),
    "author": ("author", "handle", "original_author", "original_handle"),
}


def _column(field: str) -> Any:
    note = f"The column with the {NAMEABLE[field].lower()}."
    return option(None, label=NAMEABLE[field], note=note, metavar="NAME", longest=200)


@dataclass(frozen=True)
class FileOptions:
    text_field: str | None = _column("text")
    id_field: str | None = _column("id")
    author_field: str | None = _column("author")
    author_location_field: str | None = _column("author_location")
    created_at_field: str | None = _column("created_at")
    lang_field: str | None = _column("lang")
    lat_field: str | None = _column("lat")
    lon_field: str | None = _column("lon")
    date_order: str | None = option(None, label="Dates like 01/02/2024", choices=DATE_ORDERS)
    point_order: str | None = option(None, label="Points like 53.8, -1.5", choices=POINT_ORDERS)
    header_row: int | None = option(
        None,
        "The line of the column names, or 0 if there are none.",
        label="Line of the column names",
        metavar="N",
        low=0,
        high=1000,
    )
    sheets: tuple[str, ...] = option(
        (),
        "A sheet of a workbook to read.",
        label="Sheet to read",
        flags=("--sheet",),
        metavar="NAME",
        longest=200,
    )
    encoding: str | None = option(
        None, label="Encoding", note="Such as cp1251.", metavar="NAME", longest=40
    )


@dataclass(frozen=True)
class LabelOptions:
    place_labels: tuple[str, ...] = option(
        (),
        "A label that marks places. Labels that are neither named nor known then mark none.",
        label="Labels that mark places",
        flags=("--place-label",),
        metavar="LABEL",
        longest=200,
    )
    other_labels: tuple[str, ...] = option(
        (),
        "A label that marks no places.",
        label="Labels that mark no places",
        flags=("--other-label",),
        metavar="LABEL",
        longest=200,
    )


@dataclass(frozen=True)
class GoldOptions(LabelOptions):
    read_as: str | None = option(
        None,
        "Take as gold a model's output, spans in any column, and annotators who agree.",
        flags=("--as",),
        choices=("gold",),
    )


@dataclass(frozen=True)
class KindOptions(LabelOptions):
    read_as: str | None = option(
        None,
        label="Read it as",
        note="Plain text, a crowd's answers, gold, or gold for experts to review."
        "  [default: told from each file]",
        flags=("--as",),
        choices=KINDS,
    )


@dataclass(frozen=True)
class PredictionOptions:
    model_version: str | None = option(
        None,
        "Which model to take, if a Label Studio export holds several.",
        label="Model version",
        metavar="NAME",
        longest=200,
    )


@dataclass(frozen=True)
class ImportOptions:
    ignore: tuple[str, ...] = option((), "Leave a field out.", label="Leave out", choices=IGNORABLE)
    keep_private: bool = option(
        False,
        "Also import posts that are not public.",
        label="Also import posts that are not public",
    )
    team: str = option(
        "",
        "Whose answers these are. Workers of different teams are different people, whatever their"
        " names.",
        label="Team that gave the answers",
        metavar="NAME",
        longest=40,
    )


def columns_given(given: Mapping[str, Any]) -> dict[str, Any]:
    """The `Columns` that values of the options above stand for."""
    declared = (FileOptions, KindOptions, PredictionOptions)
    names = [option.name for each in declared for option in options_of(each)]
    named = {name.removesuffix("_field"): given.get(name) for name in names}
    # A form has room for one sheet's name.
    if isinstance(sheet := named["sheets"], str):
        named["sheets"] = [sheet] if sheet else None
    return {key: value for key, value in named.items() if value not in (None, (), [])}


def ignoring(columns: Columns, fields: Iterable[str]) -> dict[str, Any]:
    return {**columns, **{part: "" for field in fields for part in _KIN.get(field, [field])}}


def _as_columns(declaration: Any) -> Callable[[Command], Command]:
    """Give a command the options, which it gets as part of one argument, `columns`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gathered(*arguments: Any, columns: Columns | None = None, **options: Any) -> Any:
            given = {name: options.pop(name) for name in declaration.__dataclass_fields__}
            return command(
                *arguments, columns={**(columns or {}), **columns_given(given)}, **options
            )

        return command_options(declaration)(gathered)

    return decorate


# --text-field and its kin, for any command that reads files.
column_options = _as_columns(FileOptions)
# --place-label and its kin, for one that uses their mentions or answers, or that stores them.
label_options = _as_columns(GoldOptions)
kind_options = _as_columns(KindOptions)

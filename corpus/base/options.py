"""A use case's options, declared once as a dataclass whose fields are made by `option`.

Commands derive theirs here, API bodies and forms in `corpus.web.options`, and model fields in
`corpus.models.validation`. Each hands what the user gave to `build`.
"""

import dataclasses
import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cache
from types import UnionType
from typing import Any, TypeVar, get_args

import click
import msgspec

Declared = TypeVar("Declared")
Command = Callable[..., Any]


@dataclass(frozen=True)
class Option:
    help: str = ""
    default: Any = None
    # What a page calls it, and a command, if not by its name.
    label: str = ""
    flags: tuple[str, ...] = ()
    metavar: str | None = None
    # Added to the help where no page gives the context.
    note: str = ""
    low: Any = None
    high: Any = None
    longest: int | None = None
    # The values allowed, with or without a label for each.
    choices: Mapping[Any, str] | Collection[Any] = ()
    # For an option that is typed as text: what turns that into its value.
    parse: Callable[[Any], Any] | None = None
    # From the declaration: its name, the type of one value as given, and whether several are.
    name: str = ""
    kind: Any = str
    many: bool = False

    @property
    def labels(self) -> dict[Any, str]:
        choices = self.choices
        return dict(choices) if isinstance(choices, Mapping) else {c: str(c) for c in choices}

    @property
    def command_flags(self) -> tuple[str, ...]:
        return self.flags or (f"--{self.name.replace('_', '-')}",)

    @property
    def typed_default(self) -> Any:
        """The default, as a user would give it."""
        if self.many:
            return None
        return "/".join(map(str, self.default)) if type(self.default) is tuple else self.default

    @property
    def full_help(self) -> str:
        """For a command or the API."""
        label = self.label and f"{self.label[0].upper()}{self.label[1:]}."
        stated = self.kind is not bool and self.typed_default not in (None, "")
        default = f"[default: {self.typed_default}]" if stated else ""
        return " ".join(filter(None, [self.help or label, self.note, default]))


def option(default: Any, help: str = "", **details: Any) -> Any:
    """A field of a declaration. The `details` are those of `Option`."""
    declared = Option(help, default, **details)
    # msgspec leaves a plain default on the class, and then omits it from what it stores.
    return dataclasses.field(default_factory=lambda: default, metadata={"option": declared})


@cache
def options_of(declaration: Any, *only: str) -> list[Option]:
    found = []
    for field in dataclasses.fields(declaration):
        declared = field.metadata["option"]
        kind = get_args(field.type)[0] if isinstance(field.type, UnionType) else field.type
        many = kind == tuple[str, ...]
        kind = str if many or declared.parse else kind
        found.append(dataclasses.replace(declared, name=field.name, kind=kind, many=many))
    return [each for each in found if each.name in only or not only]


def given_values(declaration: type, given: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a command's, call's or form's values that are declared, and not left out."""
    values = {}
    for option in options_of(declaration):
        value = given.get(option.name)
        parse = option.parse
        if value in (None, (), []) or (value == "" and (parse or option.choices)):
            continue
        values[option.name] = parse(value) if parse else value
    return values


def build(declaration: type[Declared], given: Mapping[str, Any]) -> Declared:
    return msgspec.convert(given_values(declaration, given), declaration)


def command_options(declaration: type, *only: str) -> Callable[[Command], Command]:
    """Give a command the options. It gets each by its name, as None if it was left out."""

    def decorate(command: Command) -> Command:
        for option in reversed(options_of(declaration, *only)):
            how: dict[str, Any] = {"type": _click_type(option), "multiple": option.many}
            if option.kind is bool:
                how = {"is_flag": True}
            add = click.option(
                *option.command_flags,
                option.name,
                help=option.full_help,
                metavar=option.metavar,
                **how,
            )
            command = add(command)
        return command

    return decorate


def _click_type(option: Option) -> click.ParamType:
    if option.choices:
        return click.Choice(list(option.choices), case_sensitive=False)
    if option.kind is date:
        return _Day(["%Y-%m-%d"])
    if option.kind is int:
        bounded = option.low is not None
        return click.IntRange(option.low, option.high) if bounded else click.INT
    if option.kind in (float, Decimal):
        return _Number(option.kind, float(option.low or 0), option.high)
    return click.STRING


class _Day(click.DateTime):
    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        return super().convert(value, param, ctx).date()


class _Number(click.FloatRange):
    """Click's own range lets NaN through, and would round a decimal."""

    def __init__(self, kind: type, low: float, high: float | None) -> None:
        super().__init__(low, high)
        self.kind = kind

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        if math.isnan(super().convert(value, param, ctx)):
            self.fail(f"{value!r} is not a number.", param, ctx)
        return self.kind(value)

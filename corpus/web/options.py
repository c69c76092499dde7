"""API bodies and forms, derived from a use case's declared options."""

import math
from collections.abc import Callable, Collection
from datetime import date
from typing import Any, TypeVar

from django import forms
from rest_framework import serializers

from corpus.base.options import Option, options_of

MOST_VALUES = 1000
Class = TypeVar("Class", bound=type)


class Number(serializers.FloatField):
    """DRF's own lets NaN through."""

    def to_internal_value(self, data: Any) -> float:
        if not math.isfinite(number := super().to_internal_value(data)):
            self.fail("invalid")
        return number


def with_options(
    declaration: type, *only: str, without: Collection[str] = ()
) -> Callable[[Class], Class]:
    """Give a serializer or a form a field for each option."""
    fields = [option for option in options_of(declaration, *only) if option.name not in without]

    def decorate(cls: Any) -> Any:
        if issubclass(cls, forms.Form):
            # These are also the `declared_fields` that a subclass inherits.
            cls.base_fields.update({option.name: _form_field(option) for option in fields})
        else:
            cls._declared_fields.update({option.name: _api_field(option) for option in fields})
        return cls

    return decorate


def _api_field(option: Option) -> serializers.Field:
    about: dict[str, Any] = {"required": False, "help_text": option.full_help}
    own = {} if option.many else about
    one: serializers.Field
    if option.choices:
        one = serializers.ChoiceField(list(option.choices), **own)
    elif option.kind in (int, float):
        number: Any = serializers.IntegerField if option.kind is int else Number
        one = number(min_value=option.low, max_value=option.high, **own)
    elif option.kind is str:
        one = serializers.CharField(max_length=option.longest, allow_blank=True, **own)
    else:
        one = {bool: serializers.BooleanField, date: serializers.DateField}[option.kind](**own)
    return serializers.ListField(child=one, max_length=MOST_VALUES, **about) if option.many else one


def _form_field(option: Option) -> forms.Field:
    about: dict[str, Any] = {
        "label": option.label or None,
        "help_text": option.help,
        "initial": option.typed_default,
        "required": False,
    }
    if option.choices and option.many:
        widget = forms.CheckboxSelectMultiple
        return forms.MultipleChoiceField(choices=option.labels, widget=widget, **about)
    if option.choices:
        return forms.TypedChoiceField(choices=option.labels, coerce=option.kind, **about)
    if option.kind in (int, float):
        number: Any = forms.IntegerField if option.kind is int else forms.FloatField
        return number(min_value=option.low, max_value=option.high, **about)
    if option.kind is date:
        return forms.DateField(widget=forms.DateInput({"type": "date"}), **about)
    if option.kind is bool:
        # A box is labelled by the whole sentence.
        return forms.BooleanField(label=option.label or option.help.rstrip("."), required=False)
    return forms.CharField(max_length=option.longest, **about)

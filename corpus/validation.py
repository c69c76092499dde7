"""A model's own validators, for callers that have no form."""

from decimal import Decimal

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db.models import Model

from corpus.errors import Refusal


def between(low: int | Decimal, high: int) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(low), MaxValueValidator(high)]


def refuse_invalid(instance: Model) -> None:
    try:
        instance.full_clean()
    except ValidationError as error:
        problems = (f"{name}: {' '.join(lines)}" for name, lines in error.message_dict.items())
        raise Refusal("\n".join(problems)) from None

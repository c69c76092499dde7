"""The forms of the Import and Sample pages."""

from collections.abc import Iterable, Mapping
from typing import Any

from django import forms
from django.http import QueryDict

from corpus.ingest.sampler.design import Design, make_design
from corpus.readers.columns import NAMEABLE, Columns
from corpus.readers.options import (
    IGNORABLE,
    KINDS,
    ImportOptions,
    KindOptions,
)
from corpus.readers.survey import Source
from corpus.web import inputs
from corpus.web.inputs import FROM_FILE, NO_COLUMN, ReadingForm
from corpus.web.options import with_options

# Each label has a pair of radio buttons, whose name is this and the label.
LABEL = "label:"
_LEAVE_OUT = {
    "mentions": "The mentions, so that the messages are tagged anew",
    "answers": "The recorded answers",
    "meta": "Your own fields",
    "weight": "The column of sampling weights",
}


class _Names(forms.MultipleChoiceField):
    """Whose choices are known only once the files have been read."""

    def valid_value(self, value: str) -> bool:
        return len(value) <= 200 and "\0" not in value


@with_options(ImportOptions)
@with_options(KindOptions, "read_as")
class LayoutForm(ReadingForm):
    """How some files are to be read. It is always bound, if only to nothing."""

    def __init__(self, data: QueryDict) -> None:
        super().__init__(data)
        fields: dict[str, Any] = self.fields
        fields["read_as"].widget = forms.Select(choices=[*FROM_FILE, *KINDS.items()])
        fields["sheets"] = _Names(required=False)
        fields["team"].help_text = "If its workers have the same names as another team's."
        fields["ignore"].help_text = ""
        fields["ignore"].widget.choices = _LEAVE_OUT.items()
        fields["keep_private"].help_text = "Workers will see them."

    def columns(self) -> dict[str, Any]:
        """Unlike a command, a page answers for each label, so one that it never showed is asked."""
        chosen = {
            name.removeprefix(LABEL)[:200].replace("\0", ""): value
            for name, value in self.data.items()
            if name.startswith(LABEL)
        }
        labels = {
            f"{kind}_labels": [label for label, value in chosen.items() if value == kind]
            for kind in ("place", "other")
        }
        return inputs.columns(self.cleaned_data | labels) | {"asks_each_label": True}

    def shown_fields(self) -> list[forms.BoundField]:
        columns = [f"{field}_field" for field in NAMEABLE]
        layout = ["header_row", "date_order", "point_order", "encoding"]
        return [self[name] for name in ("read_as", *columns, *layout)]

    def offer_columns(self, sources: Iterable[Source]) -> None:
        """Turn each field into a list of the files' columns. A platform's posts have none."""
        sources = list(sources)
        names = dict.fromkeys(name for source in sources for name in source.columns)
        for field in NAMEABLE:
            chosen = self[f"{field}_field"].data
            found = next((each.mapping[field] for each in sources if field in each.mapping), "")
            automatic = f"Found: {found}" if found and not chosen else "By its usual name"
            offered = {**names, chosen: None} if chosen and chosen != NO_COLUMN else names
            choices = [("", automatic), *((name, name) for name in offered)]
            if field != "text":
                choices.append((NO_COLUMN, "Leave out"))
            widget = forms.Select(choices=choices) if offered else forms.HiddenInput()
            self.fields[f"{field}_field"].widget = widget


def layout_data(columns: Columns, arguments: Mapping[str, Any]) -> QueryDict:
    """What a `LayoutForm` was given, going by the arguments of the job that it started."""
    data = QueryDict(mutable=True)
    for field in NAMEABLE:
        if field in columns:
            data[f"{field}_field"] = columns[field] or NO_COLUMN
    for name in ("date_order", "point_order", "header_row", "encoding", "read_as"):
        if name in columns:
            data[name] = str(columns[name])
    data.setlist("sheets", list(columns.get("sheets", ())))
    data.setlist("ignore", [name for name in IGNORABLE if name in _LEAVE_OUT and name in columns])
    for kind in ("place", "other"):
        for label in columns.get(f"{kind}_labels", ()):
            data[LABEL + label] = kind
    for name in ("keep_private", "team"):
        if arguments.get(name):
            data[name] = str(arguments[name])
    return data


@with_options(Design, without=["size"])
class DesignForm(forms.Form):
    """One number stands for both `per_keyword` and `size`."""

    in_all = forms.BooleanField(
        label="Draw that many in all, and not for each keyword", required=False
    )

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["keywords"].widget = forms.Textarea({"rows": 2})
        count = self.fields["per_keyword"]
        count.label, count.required = "Messages to draw", True
        count.help_text = "For each keyword, or in all if there are none."

    def design(self) -> Design:
        given = dict(self.cleaned_data)
        if given["in_all"] or not given["keywords"]:
            given["size"] = given.pop("per_keyword")
        return make_design(**given)


def design_data(design: Mapping[str, Any]) -> dict[str, Any]:
    """What a `DesignForm` shows for a job's design."""
    lists = ("keywords", "require", "languages", "box")
    typed = {name: ", ".join(map(str, design.get(name) or ())) for name in lists}
    count = design.get("size") or design.get("per_keyword")
    in_all = bool(design.get("size") and design.get("keywords"))
    return {**design, **typed, "per_keyword": count, "in_all": in_all}

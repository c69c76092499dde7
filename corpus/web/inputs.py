"""The files that a page or API call names, and how a user says they are laid out."""

from collections.abc import Iterable, Mapping
from typing import Any

from django import forms
from rest_framework import serializers

from corpus.base.errors import Refusal
from corpus.base.home import home
from corpus.models import Project
from corpus.readers.columns import NAMEABLE
from corpus.readers.options import (
    DATE_ORDERS,
    POINT_ORDERS,
    FileOptions,
    ImportOptions,
    columns_given,
    ignoring,
)
from corpus.store import uploads
from corpus.web.options import with_options

NO_COLUMN = "-"
_ENCODINGS = [
    ("utf-8", "UTF-8"),
    ("cp1252", "Western (Windows-1252)"),
    ("cp1250", "Central European (Windows-1250)"),
    ("cp1251", "Cyrillic (Windows-1251)"),
    ("cp1253", "Greek (Windows-1253)"),
    ("cp1254", "Turkish (Windows-1254)"),
    ("cp1255", "Hebrew (Windows-1255)"),
    ("cp1256", "Arabic (Windows-1256)"),
    ("cp932", "Japanese (Shift JIS)"),
    ("cp949", "Korean (EUC-KR)"),
    ("gb18030", "Simplified Chinese (GB 18030)"),
    ("big5", "Traditional Chinese (Big5)"),
    ("mac-roman", "Western (Mac)"),
]
FROM_FILE = [("", "Tell from the file")]


def collections() -> list[str]:
    """Those too large to upload, which an administrator puts or links in the home."""
    entries = home("collections").iterdir()
    return sorted(entry.name for entry in entries if entry.exists() and entry.name[0] != ".")


def keep(files: Iterable[Any], project: Project | None = None) -> list[str]:
    """Store uploads and return their handles."""
    return [uploads.store(file, project).parent.name for file in files]


def paths(handles: Iterable[str], chosen: Iterable[str] = ()) -> list[str]:
    found, known = [str(uploads.find(handle)) for handle in handles], collections()
    for name in chosen:
        if name not in known:
            raise Refusal(f"This server has no collection {name!r}.")
        found.append(str(home("collections") / name))
    if not found:
        raise Refusal("Choose a file.")
    return found


def columns(given: Mapping[str, Any]) -> dict[str, Any]:
    """From a form or a call, where an empty field leaves its column to be found."""
    named = {
        key: "" if name == NO_COLUMN else name
        for key, name in columns_given(given).items()
        if name != ""
    }
    left_out = [field for field, name in named.items() if name == ""]
    return ignoring(named, [*left_out, *(given.get("ignore") or ())])


def words(help_text: str) -> serializers.ListField:
    child = serializers.CharField(max_length=10_000)
    return serializers.ListField(child=child, required=False, max_length=1000, help_text=help_text)


@with_options(FileOptions)
@with_options(ImportOptions, "ignore")
class FilesSerializer(serializers.Serializer):
    file = serializers.ListField(child=serializers.FileField(), required=False)
    upload = words("Handles of files that were sent for a preview in the last day.")


class CollectionsSerializer(FilesSerializer):
    collection = words("Names in the server's folder of collections.")


def handles(given: dict[str, Any], project: Project | None = None) -> list[str]:
    return given.get("upload", []) + keep(given.get("file", ()), project)


@with_options(FileOptions)
class ReadingForm(forms.Form):
    """How files are laid out, for pages that read them without a preview."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        fields: dict[str, Any] = self.fields
        for name, choices in (
            ("date_order", DATE_ORDERS.items()),
            ("point_order", POINT_ORDERS.items()),
            ("encoding", _ENCODINGS),
        ):
            fields[name].widget = forms.Select(choices=[*FROM_FILE, *choices])
        for field in NAMEABLE:
            fields[f"{field}_field"].strip = False
            fields[f"{field}_field"].widget.attrs["placeholder"] = "By its usual name"
        fields["header_row"].help_text = "0 if there are none."
        fields["sheets"].help_text = ""
        for name in ("header_row", "sheets"):
            fields[name].widget.attrs["placeholder"] = "Tell from the file"

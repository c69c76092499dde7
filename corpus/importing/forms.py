from typing import Any

from django import forms

from corpus.importing.inputs import DATE_ORDERS, NO_COLUMN
from corpus.sources.columns import NAMEABLE
from corpus.sources.preview import Preview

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
_FROM_FILE = [("", "Tell from the file")]


class LayoutForm(forms.Form):
    date_order = forms.ChoiceField(
        label="Dates like 01/02/2024", choices=_FROM_FILE + DATE_ORDERS, required=False
    )
    encoding = forms.ChoiceField(choices=_FROM_FILE + _ENCODINGS, required=False)

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        named: dict[str, forms.Field] = {
            f"{field}_field": forms.CharField(label=label, required=False, strip=False)
            for field, label in NAMEABLE.items()
        }
        self.fields = named | self.fields

    def offer_columns(self, previews: list[Preview]) -> None:
        """Turn each field into a list of the files' columns. A platform's posts have none."""
        names = dict.fromkeys(name for shown in previews for name in shown.columns)
        for field in NAMEABLE:
            found = next((each.mapping[field] for each in previews if field in each.mapping), "")
            automatic = f"Found: {found}" if found and not self[f"{field}_field"].data else ""
            choices = [("", automatic or "By its usual name"), *((name, name) for name in names)]
            choices += [(NO_COLUMN, "Leave out")] * (field != "text")
            widget = forms.Select(choices=choices) if names else forms.HiddenInput()
            self.fields[f"{field}_field"].widget = widget

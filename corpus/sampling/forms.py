from typing import Any

from django import forms

_KEPT = [
    ("retweets", "Retweets and boosts"),
    ("duplicates", "Texts that differ only in links or handles"),
    ("automatic", "Automatic check-ins"),
    ("private", "Posts that are not public"),
]


def _day(label: str) -> forms.DateField:
    return forms.DateField(label=label, required=False, widget=forms.DateInput({"type": "date"}))


def _text(label: str, hint: str, **options: Any) -> forms.CharField:
    return forms.CharField(label=label, help_text=hint, required=False, **options)


class DesignForm(forms.Form):
    keywords = _text(
        "Keywords",
        "Separated by commas. Each matches a whole word or hashtag, in any letter case.",
        widget=forms.Textarea({"rows": 2}),
    )
    per_keyword = forms.IntegerField(
        label="Messages to draw",
        help_text="For each keyword, or in all if there are none.",
        initial=500,
        min_value=1,
    )
    require = _text("Required word", "The paper used “the” to get English.")
    seed = forms.IntegerField(initial=0, help_text="The same seed gives the same sample.")
    languages = _text("Languages", "Codes, such as en, es.")
    since = _day("First day")
    until = _day("Last day")
    box = _text("Bounding box", "West, south, east, north.")
    has_coordinates = forms.BooleanField(label="Only messages with coordinates", required=False)
    keep = forms.MultipleChoiceField(
        label="Keep what is usually dropped",
        choices=_KEPT,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

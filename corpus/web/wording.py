"""Refusals and reports are worded once, for a command. Pages and the API reword them here."""

import re
from functools import cache
from pathlib import Path

from corpus.base.home import home
from corpus.base.options import Option, options_of
from corpus.readers.options import KINDS, FileOptions, ImportOptions, KindOptions, PredictionOptions

_FLAG = re.compile(rf"(?<![\w-])(--[a-z]+(?:-[a-z]+)*)(?:(?<=--as) ({'|'.join(KINDS)})\b)?")
# Any other option that a sentence has just described in words.
_ASIDE = re.compile(r" \((--[a-z]+(?:-[a-z]+)*)\)")
_FOLDERS = re.compile(r"""(?<![^\s'"(])(/[^/\s'"]{1,100})(?:/[^/\s'"]+)*/(?=[^/\s'"])""")


def for_page(text: str) -> str:
    """With the names that forms give their fields in place of flags."""

    def field(flag: re.Match[str]) -> str:
        if not (option := _options().get(flag[1])):
            return flag[0]
        choice = KINDS[flag[2]].partition(":")[0] if flag[2] else ""
        return f"“{option.label}: {choice}”" if choice else f"“{option.label}”"

    return _ASIDE.sub("", _FLAG.sub(field, without_folders(str(text))))


def for_api(text: str) -> str:
    """With the names of a request's fields in place of flags."""

    def field(flag: re.Match[str]) -> str:
        if not (option := _options().get(flag[1])):
            return flag[0]
        return f"{option.name}={flag[2]}" if flag[2] else option.name

    text = _FLAG.sub(field, without_folders(text))
    return _ASIDE.sub(lambda aside: f" ({aside[1][2:].replace('-', '_')})", text)


def without_folders(text: str) -> str:
    """Files by their names alone: where the server keeps them is not a web user's business."""
    text = re.sub(rf"""{re.escape(str(home()))}(?:/[^/\s'"]+)*/""", "", text)
    return _FOLDERS.sub(lambda found: "" if Path(found[1]).is_dir() else found[0], text)


@cache
def _options() -> dict[str, Option]:
    declared = (FileOptions, KindOptions, ImportOptions, PredictionOptions)
    options = (option for each in declared for option in options_of(each))
    return {flag: option for option in options for flag in option.command_flags}

"""How a longer span relates to a shorter one inside it. The word lists are English."""

import re
from collections.abc import Iterable
from itertools import pairwise

from corpus.records import Span

_COMPASS = r"(?:(?:north|south)[ -]?(?:east|west)|north|south|east|west)(?:ern)?"
_QUALIFIER = rf"""(?:{_COMPASS}|[ns][ew]|[nsew]\.?|central|upper|lower|inner|outer|greater|mid|far
    |downtown|uptown|midtown|metro|metropolitan|suburban|rural|urban|coastal|inland|upstate
    |downstate|mainland|offshore|near|outside)"""
_KIND = r"""(?:city|town|township|village|borough|county|co\.?|parish|district|province|state
    |prefecture|region|territory|emirate|republic|kingdom|area|island|isle|peninsula|cape|coast
    |beach|bay|gulf|strait|sea|ocean|lake|loch|lough|river|creek|canal|fjord|falls|valley|canyon
    |mount|mt\.?|mountain|hill|volcano|desert|forest|park|port|harbou?r|airport|station|bridge
    |street|st\.?|road|rd\.?|avenue|ave\.?|highway|square)s?"""
_FLAGS = re.IGNORECASE | re.VERBOSE
_QUALIFIERS = re.compile(
    rf"(?:the\s+)?({_QUALIFIER}(?:(?:[\s/-]+|\s+and\s+){_QUALIFIER})*(?:\s+of)?)[\s#-]+", _FLAGS
)
_KIND_BEFORE = re.compile(rf"({_KIND}(?:\s+of)?)[\s#]+", _FLAGS)
_KIND_AFTER = re.compile(rf"\s+({_KIND})", _FLAGS)
_COMMON = re.compile(
    rf"""(?:(?:{_QUALIFIER}|{_KIND}|the|my|our|of|shore|side|end|border|capital|country|nation
    |world|home|house|school|church|hospital|office|centre|center|campus|beaches|cities)\b\W*)+""",
    _FLAGS,
)
_JOINT = re.compile(r"[\s.'’-]*")
_COMMA = re.compile(r"\s*,[\s#]*")


def inside(span: Span, spans: Iterable[Span]) -> list[Span]:
    """Those of the spans that are a proper part of `span`, in order."""
    return sorted(s for s in spans if span[0] <= s[0] and s[1] <= span[1] and s != span)


def qualifier(text: str, whole: Span, name: Span) -> str:
    """The "upper" of "upper Manhattan", if that is all that `whole` adds to `name`."""
    found = whole[1] == name[1] and _QUALIFIERS.fullmatch(text, whole[0], name[0])
    return found[1] if found else ""


def kind_noun(text: str, whole: Span, name: Span) -> str:
    """The "island of" of "island of Sabang" or the "River" of "Ganges River"."""
    found = (whole[1] == name[1] and _KIND_BEFORE.fullmatch(text, whole[0], name[0])) or (
        whole[0] == name[0] and _KIND_AFTER.fullmatch(text, name[1], whole[1])
    )
    return found[1] if found else ""


def is_unmerged(text: str, whole: Span, parts: list[Span]) -> bool:
    """Whether the parts are the words of `whole`, each marked alone."""
    if len(parts) < 2 or (parts[0][0], parts[-1][1]) != whole:
        return False
    return all(_JOINT.fullmatch(text, a[1], b[0]) for a, b in pairwise(parts))


def comma_parts(text: str, span: Span) -> list[Span]:
    """The two names of "Hartford, CT"; the span itself if it has no comma."""
    edges = [edge for comma in _COMMA.finditer(text, *span) for edge in comma.span()]
    pairs = zip([span[0], *edges[1::2]], [*edges[::2], span[1]], strict=True)
    return [(start, end) for start, end in pairs if start < end]


def is_common(phrase: str) -> bool:
    """Whether a phrase has only common nouns and directions, like "south shore"."""
    return bool(_COMMON.fullmatch(phrase))


def hashtag_around(text: str, span: Span) -> Span | None:
    """The hashtag, without its sign, that holds the span."""
    start, end = span
    while start and _in_word(text[start - 1]):
        start -= 1
    while end < len(text) and _in_word(text[end]):
        end += 1
    tagged = start and text[start - 1] in "#＃" and all(map(_in_word, text[start:end]))
    return (start, end) if tagged else None


def _in_word(character: str) -> bool:
    return character.isalnum() or character == "_"

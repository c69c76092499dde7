"""From an LLM's reply to spans. A reply only ever chooses among the post's own words."""

import json
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence

from corpus.geoparser.external.entities import tidy_spans
from corpus.text.records import Span
from corpus.text.tokens import tokenize

LONGEST_NAME = 100
# In another letter case, a shorter name is too often another word, as "US" is "us".
_SHORTEST_IN_ANY_CASE = 4
_THOUGHTS = re.compile(r"\A.*</think>|<think>.*", re.DOTALL)
_FENCED_LIST = re.compile(r"\A\s*(?:```\w*\s*)?(?=\[)")
_ANSWER = re.compile(r'\{\s*"places"\s*:\s*(?=\[)')
_LINK = re.compile(r"https?://\S+")

# For servers that can hold a model to it.
RESPONSE_FORMAT = {
    "type": "json_schema",
    "json_schema": {
        "name": "places",
        "strict": True,
        "schema": {
            "type": "object",
            "properties": {"places": {"type": "array", "items": {"type": "string"}}},
            "required": ["places"],
            "additionalProperties": False,
        },
    },
}


def names_in(reply: str) -> list[str] | None:
    """None if the reply holds no list of names. Models often put words or a fence around theirs."""
    reply = _THOUGHTS.sub("", reply)
    if not (opening := _ANSWER.search(reply) or _FENCED_LIST.match(reply)):
        return None
    try:
        names, _ = json.JSONDecoder(strict=False).raw_decode(reply, opening.end())
    except (ValueError, RecursionError):
        return None
    return names if all(isinstance(name, str) for name in names) else None


def has_begun_list(reply: str) -> bool:
    return bool(_ANSWER.search(_THOUGHTS.sub("", reply)))


def spans_of(text: str, names: Sequence[str]) -> tuple[list[Span], int]:
    """Where the names are in the text, and how many of them are nowhere."""
    listed = Counter(filter(None, (name.strip().lstrip("#") for name in names)))
    if not listed:
        return [], 0
    tokens = tokenize(text)
    taken = bytearray(len(text))
    for link in _LINK.finditer(text):
        taken[link.start() : link.end()] = b"\1" * len(link[0])
    in_link = bytes(taken)
    spans, invented = [], 0
    # "New York" comes before "York", which may then be found elsewhere.
    for name in sorted(listed, key=len, reverse=True):
        found = 0
        ways = _occurrences(text, tokens, name) if len(name) <= LONGEST_NAME else []
        for occurrences in ways:
            for start, end in occurrences if found < listed[name] else ():
                if not any(taken[start:end]):
                    taken[start:end] = b"\1" * (end - start)
                    spans.append((start, end))
                    found += 1
        invented += all(in_link[start] for occurrences in ways for start, _ in occurrences)
    return list(filter(None, tidy_spans(text, sorted(spans)))), invented


def _occurrences(text: str, tokens: Sequence[Span], name: str) -> list[list[Span]]:
    """The surest first: whole words as written, then in another case, then parts of words."""
    starts, ends = [start for start, _ in tokens], {end for _, end in tokens}
    ways: list[list[Span]] = [[], [], [], []]
    for start, end in _matches(text, name):
        word = starts[bisect_right(starts, start) - 1]
        sign, same_case = text[word - 1 : word], text[start:end].split() == name.split()
        if not (same_case or len(name) >= _SHORTEST_IN_ANY_CASE):
            continue
        cuts_letters = text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()
        if word == start and end in ends:
            ways[0 if same_case else 1].append((start, end))
        # In scripts without capitals, particles join the name. Elsewhere, "Indiana" is not "India".
        elif sign == "#" or name.lower() == name.upper() or not cuts_letters:
            ways[2 if same_case else 3].append((start, end))
    return ways


def _matches(text: str, name: str) -> Iterator[Span]:
    """A model may write "New York" for #NewYork, or for the two words on two lines."""
    pattern = r"\s*".join(map(re.escape, name.split()))
    return (match.span() for match in re.finditer(pattern, text, re.IGNORECASE))

"""The terms that both indexes file a place under: a letter for the field, then a key."""

import re
from base64 import urlsafe_b64encode
from enum import StrEnum
from zlib import crc32

from corpus.gazetteer.names import listed_keys, name_words
from corpus.gazetteer.vocabulary import GENERIC_WORDS, LINK_WORDS, PART_WORDS

WIDTH = 24
# A term wider than WIDTH keeps this many bytes, and ends in a checksum of the whole.
KEPT = 17
_SILENT = re.compile(r"(?<=.)[aeiouyh]")
_DOUBLED = re.compile(r"(.)\1+")
_ALIKE = str.maketrans("cqzwj", "kksvy")


class Field(StrEnum):
    NAME = "n"
    ALTERNATE = "a"
    # The name without its generic words: "Rivers" for Rivers State.
    CORE = "c"
    WORD = "w"
    SHORT = "b"
    POSTAL = "p"
    INITIALS = "i"
    ISO = "o"
    DEMONYM = "d"
    SOUND = "s"


def pack(term: str) -> bytes:
    whole = term.encode()
    if len(whole) <= WIDTH:
        return whole
    return head(term) + b"~" + urlsafe_b64encode(crc32(whole).to_bytes(4))[:6]


def head(term: str) -> bytes:
    """As much of a term's beginning as every packed term keeps."""
    return term.encode()[:KEPT].decode(errors="ignore").encode()


def core_key(words: list[str]) -> str:
    return "".join([word for word in words if word not in GENERIC_WORDS])


def initials(words: list[str]) -> str:
    return "".join(word[0] for word in words if word not in LINK_WORDS)


def sound_key(key: str) -> str:
    """Consonants alone, undoubled, so that Phillipines meets Philippines."""
    return _DOUBLED.sub(r"\1", _SILENT.sub("", key.replace("ph", "f").translate(_ALIKE)))


def place_terms(name: str, alternates: str, notable: bool, famous: bool) -> list[str]:
    words = name_words(name)
    key = "".join(words)
    terms = ["a" + other for other in listed_keys(alternates) if other != key] if alternates else []
    if key:
        terms.append("n" + key)
    if len(words) > 1:
        core = core_key(words)
        if core and core != key:
            terms.append("c" + core)
        terms += [
            "w" + word
            for word in words
            if len(word) > 2 and word != core
            if word not in GENERIC_WORDS and word not in PART_WORDS
        ]
        if famous:
            terms.append("i" + initials(words))
        key = core
    if notable and len(key) > 4:
        terms.append("s" + sound_key(key))
    return terms

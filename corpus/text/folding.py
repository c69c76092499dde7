"""Texts and names without the differences that do not matter: case, accents, signs and spaces."""

import unicodedata

from anyascii import anyascii

_KANA_VOICING = "\u3099\u309a"


class _Plain(dict[int, str]):
    """A translation table that fills itself in."""

    def __missing__(self, code: int) -> str:
        sign = chr(code)
        category = unicodedata.category(sign)
        if sign == "\n" or sign in _KANA_VOICING:
            plain = sign
        elif sign in "'’‘`ʻʼʽʾʿـ" or category == "Cf" or unicodedata.combining(sign):
            plain = ""
        elif category[0] not in "LMN" or 0xFE00 <= code <= 0xFE0F:
            plain = " "
        elif unicodedata.name(sign, "").startswith("LATIN"):
            # Letters such as ø and ł, which Unicode does not take apart.
            plain = "".join(filter(str.isalnum, anyascii(sign).lower()))
        else:
            plain = sign
        self[code] = plain
        return plain


_PLAIN = _Plain()


def fold(text: str) -> str:
    """Lower case without accents. Signs become spaces, and line breaks stay."""
    return unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN)


def name_words(name: str) -> list[str]:
    return fold(name.replace("&", " and ")).split()


def name_key(name: str) -> str:
    if name.isascii() and name.isalnum():
        return name.lower()
    return "".join(name_words(name))


def author_key(name: str) -> str:
    """The same however a handle is typed."""
    return name.strip().removeprefix("@").casefold()


def fold_case(text: str) -> str:
    """Without differences of letter case or composition."""
    if text.isascii():
        return text.lower()
    # Turkish İ folds to an i with a second dot.
    return unicodedata.normalize("NFC", text).casefold().replace("i\u0307", "i")

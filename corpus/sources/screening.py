"""Telling posts that add nothing to a corpus: retweets, near-duplicates and automatic posts."""

import re
import unicodedata

from corpus.records import Record

_LINK = r"https?://\S*|www\.\S+|pic\.twitter\.com/\S+"
_NOT_WORDS = re.compile(rf"{_LINK}|@(?<!\w@)\w+(?:[.@-]\w+)*:?")
_RETWEET = re.compile(r"\s*RT:? @\w")
_CLIENTS = {"foursquare", "foursquare swarm", "swarm", "untappd", "path", "gowalla", "yelp"}
_CHECK_IN = re.compile(
    r"""I['’]m\ at\ .*(?:https?://|\ w/\ |\(.*,.*\))
      | (?:I\ )?[Jj]ust\ (?:posted\ a\ (?:photo|video)\s*(?:@|https?://|$)
        |became\ the\ mayor\ of\ .*://
        |checked\ in\ (?:at|@).*://|unlocked\ the\ .*badge|ousted\ .*as\ the\ mayor)
      | Checked\ in\ at\ .*https?://
      | Drinking\ an?\ .*\ by\ .*https?://
    """,
    re.VERBOSE,
)
_VENUE = re.compile(
    r"\(@ [^()]{1,200}\)(?: \[pic\]:?)? https?://|//(?:4sq|(?:www\.)?swarmapp)\.com/"
)


def is_retweet(record: Record) -> bool:
    return getattr(record, "retweet", False) or bool(_RETWEET.match(record.text))


def is_public(record: Record) -> bool:
    return getattr(record, "public", True)


def is_automatic(record: Record) -> bool:
    """Whether a check-in application wrote it, going by its client or its set phrases."""
    client, text = getattr(record, "client", None), record.text
    if client and client.lower() in _CLIENTS:
        return True
    return bool(_CHECK_IN.match(text[:500]) or ("://" in text and _VENUE.search(text)))


def fold(text: str) -> str:
    """Without differences of letter case, width or composition."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).casefold()


def duplicate_key(text: str) -> str:
    """The same for texts that differ only in links, handles, letter case, spacing or "RT"."""
    text = fold(text)
    if "@" in text or "/" in text or "www." in text:
        text = _NOT_WORDS.sub(" ", text)
    return " ".join(text.split()).removeprefix("rt ")

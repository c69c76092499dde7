"""Keeping the posts that match, as they appear."""

import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock, Timeout

from corpus.collecting import jetstream
from corpus.collecting.shelf import Shelf
from corpus.errors import Refusal
from corpus.sampling.matching import Matcher
from corpus.sources.bluesky import post_commit
from corpus.sources.json_files import parse_line

# What Jetstream keeps for playback by default.
LOOKBACK_SECONDS = 36 * 3600


def follow(
    folder: Path,
    url: str,
    matcher: Matcher,
    rotate_seconds: float,
    stop: Callable[[Counter[str]], bool],
    say: Callable[[str], None],
) -> Counter[str]:
    """Collect until `stop` says so. Returns how many posts were kept, deleted and unreadable."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise Refusal(f"Another `geoloom collect` is writing to {folder}.") from None
    counts: Counter[str] = Counter()
    with lock:
        shelf = Shelf(folder)
        if shelf.cursor and time.time() - shelf.cursor / 1e6 > LOOKBACK_SECONDS:
            say("The last run was over 36 hours ago; Jetstream no longer has all that came since.")
        shelf.rotate()
        saved = rotated = time.monotonic()
        try:
            for frame in jetstream.frames(url, lambda: shelf.cursor, say):
                try:
                    if frame:
                        _handle(frame, matcher, shelf, counts)
                except (ValueError, TypeError, AttributeError, LookupError, RecursionError):
                    counts["unreadable"] += 1
                if stop(counts):
                    break
                if (now := time.monotonic()) - rotated >= rotate_seconds:
                    shelf.rotate()
                    rotated = now
                    say(f"{counts['kept']:,} posts kept so far.")
                elif now - saved >= 1:
                    shelf.save()
                    saved = now
        finally:
            shelf.rotate()
            shelf.close()
    return counts


def _handle(frame: bytes, matcher: Matcher, shelf: Shelf, counts: Counter[str]) -> None:
    event = parse_line(frame)
    if (moment := jetstream.event_time(event)) and moment < 2**63:
        shelf.cursor = moment
    if found := post_commit(event):
        uri, commit = found
        if commit["operation"] == "delete":
            counts["deleted"] += shelf.delete(uri)
        elif commit["operation"] == "create" and matcher.match(commit["record"]["text"]):
            counts["kept"] += shelf.add(uri, frame.replace(b"\n", b" "))
    elif did := jetstream.closed_account(event):
        counts["deleted"] += shelf.delete_account(did)

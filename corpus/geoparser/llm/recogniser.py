"""The LLM as a recogniser. Each call holds one post, so that none can affect another's answer."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import msgspec

from corpus.geoparser.external.entities import NO_CHANCE
from corpus.geoparser.llm.cache import Answer, open_cache
from corpus.geoparser.llm.calls import Calls
from corpus.geoparser.llm.prompt import Prompt
from corpus.geoparser.llm.replies import spans_of
from corpus.geoparser.llm.server import Server
from corpus.geoparser.llm.usage import Usage
from corpus.text.records import text_hash

# Some servers cut a prompt short without saying so, and models overlook names in a long text.
LONGEST_PASSAGE = 1500
# The best places to cut a text, best first.
_BREAKS = [re.compile(rf"(?s).*{each}") for each in (r"\n", r"(?:[.!?]\s|[。！？])", r"\s")]


class LlmRecogniser:
    def __init__(
        self, server: Server, prompt: Prompt, usage: Usage, watch: Callable[[], object]
    ) -> None:
        opening = prompt.opening()
        self._calls, self._usage = Calls(server, opening, usage, watch), usage
        self._asker = text_hash(
            msgspec.json.encode([server.address, server.model, opening]).decode()
        )

    def find(
        self, texts: Sequence[str], languages: Sequence[str], least_chance: float
    ) -> list[list[tuple[int, int, float]] | None]:
        pieces = [list(passages(text)) for text in texts]
        answers: dict[str, Answer] = {}
        # The passages to ask about, each with the posts that it is part of.
        new: dict[str, list[str]] = defaultdict(list)
        with open_cache() as cache:

            def answered(passage: str, names: list[str] | None) -> None:
                if names is None:
                    # Not cached, so that the next run asks again.
                    answers[passage] = Answer(None)
                    return
                answers[passage] = answer = Answer(*spans_of(passage, names))
                for text in new[passage]:
                    cache.put(text, self._asker + passage, answer)

            for text, own in zip(texts, pieces, strict=True):
                for _, passage in own:
                    if known := cache.get(text, self._asker + passage):
                        answers[passage] = known
                    else:
                        new[passage].append(text)
                self._usage.cached += bool(own) and all(each not in new for _, each in own)
            rejected = self._calls.ask(new, answered) if new and not self._usage.stopped else set()
        return [self._joined(own, answers, rejected) for own in pieces]

    def _joined(
        self, pieces: list[tuple[int, str]], answers: dict[str, Answer], rejected: set[str]
    ) -> list[tuple[int, int, float]] | None:
        """A text has an answer only if all of it has."""
        found = []
        for offset, passage in pieces:
            if passage in rejected:
                self._usage.rejected += 1
                return None
            if passage not in answers:
                self._usage.unasked += 1
                return None
            if (spans := answers[passage].spans) is None:
                self._usage.unreadable += 1
                return None
            self._usage.invented += answers[passage].invented
            found += [(offset + start, offset + end, NO_CHANCE) for start, end in spans]
        return found


def passages(text: str) -> Iterator[tuple[int, str]]:
    """The parts of a text that hold anything, each with where it starts."""
    start = 0
    while start < len(text):
        end = start + LONGEST_PASSAGE
        if end < len(text):
            breaks = (each.match(text, end - LONGEST_PASSAGE // 2, end) for each in _BREAKS)
            end = next((found.end() for found in breaks if found), end)
        if not text[start:end].isspace():
            yield start, text[start:end]
        start = end

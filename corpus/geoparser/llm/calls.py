"""Putting many questions to the server: several at once, again after a failure, within a budget."""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import httpx

from corpus.base.errors import Refusal, Unavailable
from corpus.geoparser.llm import replies
from corpus.geoparser.llm.prompt import REMINDER, Turn, question
from corpus.geoparser.llm.server import Busy, Rejected, Reply, Server, call
from corpus.geoparser.llm.usage import Usage

# The pauses before further tries. A server may ask for a longer one, up to the limit.
PAUSES_SECONDS = (1.0, 2.0, 4.0, 8.0, 16.0)
LONGEST_PAUSE_SECONDS = 120
# A reply that was cut short before its answer began gets this much more room to reason in.
ROOM_TO_THINK = 2000
# What a server's template may add to each turn.
_TOKENS_A_TURN = 12
# Of a reply that could not be read, so much is shown to the model again.
_QUOTED_CHARACTERS = 100
# Asked when a server has rejected a post and answered none, to tell whose fault that is.
_HARMLESS = "It is raining in Paris."

Outcome = Reply | Busy | Rejected
Answered = Callable[[str, list[str] | None], None]
"""Told a text and the names that the model gave, or None if its replies could not be read."""


@dataclass(frozen=True, slots=True)
class _Attempt:
    text: str
    turns: list[Turn]
    reply_tokens: int
    is_probe: bool = False
    is_second: bool = False
    failures: int = 0
    pause_seconds: float = 0

    @property
    def prompt_bytes(self) -> int:
        return sum(len(turn["content"].encode()) + _TOKENS_A_TURN for turn in self.turns)

    @property
    def most_tokens(self) -> int:
        """No token is shorter than a byte."""
        return self.prompt_bytes + self.reply_tokens


class Calls:
    """Only the calling thread decides and counts. The others just wait for the server."""

    def __init__(
        self, server: Server, opening: list[Turn], usage: Usage, watch: Callable[[], object]
    ) -> None:
        self._server, self._opening, self._usage, self._watch = server, opening, usage, watch
        # Servers differ in which of these they know.
        self._extras: dict[str, Any] = {
            "temperature": 0,
            "response_format": replies.RESPONSE_FORMAT,
        }
        self._limit_name = "max_tokens"
        self._works = self._probed = False

    def ask(self, texts: Iterable[str], answered: Answered) -> set[str]:
        """Returns the texts that the server rejected. The budget left any others unanswered."""
        self._waiting = deque(map(self._first_attempt, texts))
        self._rejected: set[str] = set()
        self._answered = answered
        flying: dict[Future[Outcome | None], tuple[_Attempt, dict[str, Any]]] = {}
        stop, most = threading.Event(), self._server.calls_at_once

        def send(pause_seconds: float, body: dict[str, Any]) -> Outcome | None:
            return None if stop.wait(pause_seconds) else call(client, self._server, body)

        with httpx.Client() as client, ThreadPoolExecutor(most) as pool:
            try:
                while True:
                    while len(flying) < most and self._affords(each for each, _ in flying.values()):
                        attempt = self._waiting.popleft()
                        body = self._body(attempt)
                        flying[pool.submit(send, attempt.pause_seconds, body)] = attempt, body
                    if not flying:
                        return self._rejected
                    for future in wait(flying, 1, FIRST_COMPLETED).done:
                        self._settle(*flying.pop(future), future.result())
                    self._watch()
            finally:
                # The calls that are under way will be charged for, so their replies are kept.
                stop.set()
                for future, sent in flying.items():
                    with suppress(Refusal, Unavailable):
                        self._settle(*sent, future.result())

    def _first_attempt(self, text: str) -> _Attempt:
        return _Attempt(text, [*self._opening, question(text)], 100 + len(text.encode()) // 2)

    def _affords(self, flying: Iterable[_Attempt]) -> bool:
        if not self._waiting:
            return False
        promised = sum(each.most_tokens for each in (*flying, self._waiting[0]))
        return self._usage.tokens + promised <= self._usage.budget

    def _body(self, attempt: _Attempt) -> dict[str, Any]:
        limit = {self._limit_name: attempt.reply_tokens}
        return {"model": self._server.model, "messages": attempt.turns, **limit, **self._extras}

    def _settle(self, attempt: _Attempt, body: dict[str, Any], outcome: Outcome | None) -> None:
        if isinstance(outcome, Reply):
            self._read(attempt, outcome)
        elif isinstance(outcome, Busy):
            self._try_later(attempt, outcome)
        elif isinstance(outcome, Rejected):
            self._after_rejection(attempt, body, outcome.reason)

    def _read(self, attempt: _Attempt, reply: Reply) -> None:
        self._works = True
        self._usage.calls += 1
        size = attempt.prompt_bytes + len(reply.content.encode())
        self._usage.tokens += reply.tokens or estimated_tokens(size)
        if attempt.is_probe:
            return
        names = replies.names_in(reply.content)
        if names is not None or attempt.is_second:
            self._answered(attempt.text, names)
            return
        again = replace(attempt, is_second=True, failures=0, pause_seconds=0)
        # A list that outgrows the post is a model repeating itself, and more room would not help.
        if reply.cut_short and not replies.has_begun_list(reply.content):
            again = replace(again, reply_tokens=attempt.reply_tokens + ROOM_TO_THINK)
        else:
            said = {"role": "assistant", "content": reply.content[:_QUOTED_CHARACTERS] or "…"}
            again = replace(
                again, turns=[*again.turns, said, {"role": "user", "content": REMINDER}]
            )
        self._waiting.appendleft(again)

    def _try_later(self, attempt: _Attempt, busy: Busy) -> None:
        if busy.may_have_cost:
            self._usage.tokens += estimated_tokens(attempt.prompt_bytes)
        if attempt.failures == len(PAUSES_SECONDS):
            raise Unavailable(f"The LLM at {self._server.address} is unavailable: {busy.reason}")
        pause = max(PAUSES_SECONDS[attempt.failures], min(busy.wait_seconds, LONGEST_PAUSE_SECONDS))
        self._waiting.appendleft(
            replace(attempt, failures=attempt.failures + 1, pause_seconds=pause)
        )

    def _after_rejection(self, attempt: _Attempt, body: dict[str, Any], reason: str) -> None:
        self._extras = {name: value for name, value in self._extras.items() if name not in reason}
        if "max_completion_tokens" in reason:
            self._limit_name = "max_completion_tokens"
        if self._body(attempt) != body:
            self._waiting.appendleft(attempt)
        elif attempt.is_probe:
            raise Refusal(f"The LLM at {self._server.address} rejects every call: {reason}")
        else:
            self._rejected.add(attempt.text)
            if not (self._works or self._probed):
                self._probed = True
                self._waiting.appendleft(replace(self._first_attempt(_HARMLESS), is_probe=True))


def estimated_tokens(size_bytes: int) -> int:
    """Somewhat too many for English, and about right for most other languages."""
    return size_bytes // 3

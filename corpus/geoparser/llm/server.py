"""The LLM's server: where it is, and one call to it."""

import os
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

import httpx
import msgspec

from corpus.base.errors import Refusal

# A model on a processor alone may take minutes over a long prompt.
TIMEOUT = httpx.Timeout(300, connect=10)
_SET_UP = (
    "An administrator sets GEOLOOM_LLM_URL to an OpenAI-compatible address, such as"
    " http://127.0.0.1:8080/v1, GEOLOOM_LLM_MODEL to the model's name, and GEOLOOM_LLM_KEY if the"
    " server wants a key."
)
# A moderation filter may answer 403.
_REJECTED = (400, 403, 413, 422)
_PASSING = (408, 409, 425, 429)


@dataclass(frozen=True, slots=True)
class Server:
    url: str
    model: str
    key: str = field(repr=False)
    calls_at_once: int

    @property
    def address(self) -> str:
        """To show. It lacks any password or query that the URL has."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    @property
    def chat_url(self) -> str:
        parts = urlsplit(self.url)
        path = parts.path.rstrip("/").removesuffix("/chat/completions")
        return parts._replace(path=f"{path}/chat/completions").geturl()


def configured_server(model: str = "") -> Server:
    """From the environment alone, so that no web user can send texts or the key elsewhere."""
    url, named, key, calls = (
        os.environ.get(f"GEOLOOM_LLM_{name}", "").strip()
        for name in ("URL", "MODEL", "KEY", "CALLS")
    )
    if not (url and (model or named)):
        raise Refusal(f"No LLM is set up. {_SET_UP}")
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host:
        raise Refusal(f"GEOLOOM_LLM_URL is not a web address. {_SET_UP}")
    if not (key.isascii() and key.isprintable()):
        raise Refusal("GEOLOOM_LLM_KEY has a character that no key can have. Copy it again.")
    if calls and not (calls.isdecimal() and 1 <= int(calls) <= 64):
        raise Refusal("GEOLOOM_LLM_CALLS, the number of calls at once, must be from 1 to 64.")
    return Server(url, model or named, key, int(calls or 4))


@dataclass(frozen=True, slots=True)
class Reply:
    content: str
    # Whether it ran into the limit on its length.
    cut_short: bool
    # Of the prompt and the reply together, if the server says.
    tokens: int | None


@dataclass(frozen=True, slots=True)
class Busy:
    """The same call may well succeed later."""

    reason: str
    wait_seconds: float = 0
    # The server had the prompt and never answered, so it may charge for it.
    may_have_cost: bool = False


@dataclass(frozen=True, slots=True)
class Rejected:
    """The server will not take this call, which may be because of its text alone."""

    reason: str


class _Message(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    total_tokens: int | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]
    usage: _Usage | None = None


def call(client: httpx.Client, server: Server, body: dict[str, Any]) -> Reply | Busy | Rejected:
    """Raises a Refusal if no call to this server can succeed. Redirects are not followed."""
    headers = {"Authorization": f"Bearer {server.key}"} if server.key else {}
    try:
        response = client.post(server.chat_url, json=body, headers=headers, timeout=TIMEOUT)
    except (httpx.ConnectError, httpx.ConnectTimeout) as error:
        return Busy(str(error) or "it takes no connection")
    except httpx.RequestError as error:
        return Busy(str(error) or "it gave no reply in time", may_have_cost=True)
    status = response.status_code
    if response.is_success:
        return _reply(response, server)
    reason = f"{status} {_explanation(response, server)}"
    if status in _REJECTED:
        return Rejected(reason)
    if status >= 500 or (status in _PASSING and "insufficient_quota" not in response.text):
        wait = response.headers.get("Retry-After", "")
        return Busy(f"{status} {response.reason_phrase}", int(wait) if wait.isdecimal() else 0)
    raise Refusal(
        # In quotes, as all that may repeat a post's words, for a withdrawal to erase.
        f"The LLM at {server.address} answered: {reason!r}\n"
        "Check its address, the model's name, the key and the account's credit."
    )


def _reply(response: httpx.Response, server: Server) -> Reply:
    try:
        completion = msgspec.json.decode(response.content, type=_Completion)
    except (ValueError, RecursionError):
        raise Refusal(
            f"{server.address} does not answer as an OpenAI-compatible server does."
            " Such an address usually ends in /v1."
        ) from None
    choice = completion.choices[0] if completion.choices else _Choice(_Message())
    tokens = completion.usage.total_tokens if completion.usage else None
    return Reply(choice.message.content or "", choice.finish_reason == "length", tokens)


def _explanation(response: httpx.Response, server: Server) -> str:
    try:
        body = response.json()
        said = body.get("error") or body.get("detail") or body["message"]
        said = str(said["message"] if isinstance(said, dict) else said)
    except (ValueError, LookupError, AttributeError):
        return response.reason_phrase
    return " ".join((said.replace(server.key, "…") if server.key else said).split())[:300]

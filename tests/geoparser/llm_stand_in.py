"""An OpenAI-compatible server on loopback, whose model takes capitalised words for places."""

import json
import re

import pytest

from tests.crowds.stand_in import Reply, StandIn

KEY = "sk-made-up"
TOKENS_A_CALL = 500


def capitalised(post):
    return json.dumps({"places": re.findall(r"(?<=\W)[A-Z]\w+(?: [A-Z]\w+)*", post)})


class LlmStandIn(StandIn):
    def __init__(self):
        super().__init__()
        self.model = capitalised
        self.bodies, self.unknown_parameters = [], {}

    @property
    def posts(self):
        return list(map(post_of, self.bodies))

    def route(self, request, body):
        if request.path != "/v1/chat/completions":
            raise Reply(404, {"error": {"message": "No such route"}})
        if (given := request.headers.get("Authorization")) != f"Bearer {KEY}":
            raise Reply(401, {"error": {"message": f"Incorrect API key: {given}"}})
        return "chat", lambda: self._chat(json.loads(body))

    def _chat(self, body):
        for name, said in self.unknown_parameters.items():
            if name in body:
                raise Reply(400, {"error": {"message": said}})
        self.bodies.append(body)
        content = self.model(post_of(body))
        content, finish = content if isinstance(content, tuple) else (content, "stop")
        choice = {"message": {"role": "assistant", "content": content}, "finish_reason": finish}
        return {"choices": [choice], "usage": {"total_tokens": TOKENS_A_CALL}}


def post_of(body):
    asked = [turn["content"] for turn in body["messages"] if turn["content"].startswith('{"post"')]
    return json.loads(asked[-1])["post"]


@pytest.fixture
def llm(monkeypatch, tmp_path):
    server = LlmStandIn()
    settings = {"URL": f"{server.url}/v1", "MODEL": "tiny", "KEY": KEY}
    for name, value in settings.items():
        monkeypatch.setenv(f"GEOLOOM_LLM_{name}", value)
    monkeypatch.setattr("corpus.geoparser.llm.calls.PAUSES_SECONDS", (0.0, 0.0, 0.0))
    monkeypatch.setattr("corpus.geoparser.llm.cache.cache_path", lambda: tmp_path / "llm.sqlite3")
    yield server
    server.close()

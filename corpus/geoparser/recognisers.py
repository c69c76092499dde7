"""Choosing a recogniser by its name: the built-in one, spacy:NAME, hf:NAME or llm."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple, Protocol

from corpus.base.errors import Refusal
from corpus.base.options import option
from corpus.geoparser.llm.prompt import Prompt
from corpus.geoparser.llm.usage import Usage
from corpus.readers.columns import Columns

if TYPE_CHECKING:
    from corpus.geoparser.external.entities import EntityModel

BUILT_IN, LLM = "built-in", "llm"
# What the built-in recogniser's output is said to be `predicted_by`.
PREDICTED_BY = "geoloom parse"
MOST_EXAMPLES = 20


class _Library(NamedTuple):
    model: str
    # What must be installed, and the extra of Geoloom's that does so.
    packages: tuple[str, ...]
    extra: str


_LIBRARIES = {
    "spacy": _Library("spacy_pipeline:SpacyPipeline", ("spacy",), "spacy"),
    "hf": _Library("token_classifier:TokenClassifier", ("transformers", "torch"), "transformers"),
}


@dataclass(frozen=True)
class RecogniserOptions:
    recogniser: str = option(
        "",
        "What finds the names: built-in, spacy:PIPELINE, hf:MODEL, llm or llm:MODEL.",
        label="Model",
        metavar="NAME",
        longest=500,
    )
    token_budget: int = option(
        1_000_000,
        "An LLM stops before this run has cost more tokens than this.",
        label="Token budget",
        metavar="N",
        low=1,
        high=10**10,
    )
    examples: int = option(
        6,
        "How many of the project's settled messages an LLM is shown.",
        label="Examples",
        metavar="N",
        low=0,
        high=MOST_EXAMPLES,
    )


class Recogniser(Protocol):
    def find(
        self, texts: Sequence[str], languages: Sequence[str], least_chance: float
    ) -> Sequence[Sequence[tuple[int, int, float]] | None]:
        """Each text's mentions, in order and without overlaps. No text affects another's.

        A mention is its start, its end and the chance that it is one, which is NaN if the model
        has no estimate. None stands for a text that the model gave no answer about.
        """


@dataclass(frozen=True, slots=True)
class External:
    """A recogniser that stands in for the built-in one."""

    name: str
    recogniser: Recogniser
    # For an LLM: where texts go, the texts whose answers it is shown, and what it has cost so far.
    address: str = ""
    shown: frozenset[str] = frozenset()
    usage: Usage | None = None


def is_llm(name: str) -> bool:
    return name.partition(":")[0] == LLM


def full_name(name: str) -> str:
    """As it is stored. Raises a Refusal if the name is none, or its library is not installed."""
    kind, _, model = name.strip().partition(":")
    if kind in ("", BUILT_IN) and not model:
        return BUILT_IN
    if kind == LLM:
        from corpus.geoparser.llm.server import configured_server

        return f"{LLM}:{configured_server(model).model}"
    if kind not in _LIBRARIES or not model:
        raise Refusal(
            f'"{name}" is not a recogniser. Give built-in, llm, a spaCy pipeline as in'
            " spacy:en_core_web_sm, or a Hugging Face model as in hf:dslim/bert-base-NER."
        )
    library = _LIBRARIES[kind]
    if missing := [package for package in library.packages if not find_spec(package)]:
        raise Refusal(
            f"{name} needs {' and '.join(missing)}. In Geoloom's folder, run:"
            f" .venv/bin/pip install '.[{library.extra}]'"
        )
    return f"{kind}:{model}"


def check_alone(name: str, has_model: bool) -> None:
    if has_model and name.strip() not in ("", BUILT_IN):
        raise Refusal(
            "A trained model is for the built-in recogniser. Give either it or another recogniser,"
            " whose own model follows a colon, as in spacy:en_core_web_sm."
        )


def open_recogniser(
    name: str,
    columns: Columns,
    usage: Usage,
    prompt: Callable[[], Prompt] = Prompt,
    watch: Callable[[], object] = lambda: None,
) -> External | None:
    """None for the built-in one. `columns` may name the labels that mark places.

    The rest is for an LLM. `watch` is called at least once a second, and may raise to stop it.
    """
    kind, _, model = (name := full_name(name)).partition(":")
    if kind == BUILT_IN:
        return None
    if kind == LLM:
        from corpus.geoparser.llm.recogniser import LlmRecogniser
        from corpus.geoparser.llm.server import configured_server

        server, told = configured_server(model), prompt()
        shown = frozenset(each.text for each in told.examples)
        return External(
            name, LlmRecogniser(server, told, usage, watch), server.address, shown, usage
        )
    from corpus.geoparser.external.entities import PlacesAmongEntities

    return External(name, PlacesAmongEntities(name, _entity_model(kind, model), columns))


@lru_cache(1)
def _entity_model(kind: str, name: str) -> "EntityModel":
    """Loading takes seconds, and a notebook calls again and again."""
    return resolve_name(f"corpus.geoparser.external.{_LIBRARIES[kind].model}")(name)

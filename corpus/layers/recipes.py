"""What a layer keeps of how it was made, so that further messages are treated the same."""

import os
from importlib.metadata import entry_points
from operator import attrgetter

import msgspec

from corpus.base.errors import Refusal
from corpus.geoparser import project_models
from corpus.geoparser.llm.prompt import Instructions, Prompt
from corpus.geoparser.project_prompts import project_prompt
from corpus.geoparser.recognisers import BUILT_IN, LLM, PREDICTED_BY, full_name, is_llm
from corpus.models import ACCEPTED, Message, Project
from corpus.readers.columns import Columns
from corpus.text.records import MentionRecord, Record

# The built-in recogniser with the model that the project has trained.
TRAINED = "trained"
_KINDS = {"spacy": "spaCy", "hf": "Hugging Face", LLM: "LLM"}


class Recipe(msgspec.Struct, omit_defaults=True):
    recogniser: str
    # The labels that mark places, or do not, as the user named them.
    labels: dict[str, list[str]] = {}
    # For an LLM. Examples are messages' keys, so that a withdrawal leaves no copy here.
    instructions: Instructions | None = None
    examples: list[int] = []

    @property
    def model(self) -> str:
        return PREDICTED_BY if self.recogniser in (BUILT_IN, TRAINED) else self.recogniser

    def prompt(self) -> Prompt:
        """Without the examples that have been withdrawn or reopened since."""
        settled = Message.objects.filter(pk__in=self.examples, status__in=ACCEPTED)
        shown = {
            message.pk: Record(
                id=message.source_id,
                text=message.text,
                mentions=sorted(
                    (MentionRecord(each.start, each.end) for each in message.mentions.all()),
                    key=attrgetter("start"),
                ),
            )
            for message in settled.prefetch_related("mentions")
        }
        examples = [shown[pk] for pk in self.examples if pk in shown]
        return Prompt(self.instructions or Instructions(), examples)


def recogniser_name(project: Project, typed: str) -> str:
    if typed == TRAINED:
        project_models.trained_path(project)
        return TRAINED
    return full_name(typed)


def new_recipe(project: Project, recogniser: str, labels: Columns, examples: int) -> Recipe:
    if not is_llm(recogniser):
        return Recipe(recogniser, {key: list(names) for key, names in labels.items()})
    prompt = project_prompt(project, None, examples)
    ids = [each.id for each in prompt.examples]
    keys = dict(project.messages.filter(source_id__in=ids).values_list("source_id", "pk"))
    return Recipe(recogniser, {}, prompt.instructions, [keys[each] for each in ids if each in keys])


def offered(project: Project) -> dict[str, str]:
    """The recognisers that a web user may run, with their labels.

    Loading a model runs whatever it was made to, so the server's administrator chooses them all.
    """
    names = {BUILT_IN: "Built-in"}
    if project_models.model_path(project).exists():
        names[TRAINED] = "Built-in, as trained on this project"
    installed = [f"spacy:{each.name}" for each in entry_points(group="spacy_models")]
    listed = os.environ.get("GEOLOOM_RECOGNISERS", "").split(",")
    for typed in (*sorted(installed), *listed, LLM):
        try:
            name = full_name(typed)
        except Refusal:
            continue
        kind, _, model = name.partition(":")
        if model:
            names[name] = f"{_KINDS[kind]}: {model}"
    return names


def check_offered(project: Project, typed: str) -> None:
    names = offered(project)
    if typed and (full_name(typed) if typed == LLM else typed) not in names:
        raise Refusal(
            f'This server does not offer "{typed}" (offered: {", ".join(names)}). An administrator'
            " can add a model to GEOLOOM_RECOGNISERS."
        )

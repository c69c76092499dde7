"""Running a recogniser on the messages that a layer has not looked at yet."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

import msgspec
from django.db.models import Exists, OuterRef, QuerySet, Sum
from django.db.models.functions import Length

from corpus.base.errors import Refusal
from corpus.base.options import build, option
from corpus.base.processes import CORES
from corpus.database import give_way
from corpus.geoparser import project_models
from corpus.geoparser.llm import cache
from corpus.geoparser.llm.usage import Usage
from corpus.geoparser.recognisers import BUILT_IN, RecogniserOptions, is_llm, open_recogniser
from corpus.jobs.queue import JobRequest
from corpus.jobs.runner import RunningJob, Stopped
from corpus.layers import catalogue, store
from corpus.layers.recipes import TRAINED, Recipe, new_recipe, recogniser_name
from corpus.models import Job, Layer, Message, Prediction, Project, Status
from corpus.readers.options import columns_given
from corpus.text.records import Record

# Of a reply, and of the words around a post.
_USUAL_EXTRA_TOKENS = 25


@dataclass(frozen=True)
class RunOptions(RecogniserOptions):
    limit: int | None = option(
        None,
        "Look at no more than this many messages, to try a model out.",
        label="Most messages",
        metavar="N",
        low=1,
        high=10**9,
    )


@dataclass(frozen=True)
class Plan:
    """What a run would do."""

    project: Project
    name: str
    recipe: Recipe
    asked: RunOptions

    @property
    def address(self) -> str:
        """Where the texts would go, if anywhere."""
        if not is_llm(self.recipe.recogniser):
            return ""
        from corpus.geoparser.llm.server import configured_server

        return configured_server(self.recipe.recogniser.partition(":")[2]).address

    def preview(self) -> dict[str, Any]:
        waiting = _waiting(self.project, self.name)[: self.asked.limit]
        found = {
            "name": self.name,
            "recogniser": self.recipe.recogniser,
            "messages": waiting.count(),
        }
        if not (address := self.address):
            return {**found, "address": None, "prompt": [], "estimated_tokens": 0}
        from corpus.geoparser.llm.calls import estimated_tokens

        turns = self.recipe.prompt().opening()
        each = estimated_tokens(sum(len(turn["content"].encode()) for turn in turns))
        letters = waiting.annotate(size=Length("text")).aggregate(all=Sum("size"))["all"] or 0
        tokens = waiting.count() * (each + _USUAL_EXTRA_TOKENS) + estimated_tokens(letters)
        return {**found, "address": address, "prompt": turns, "estimated_tokens": tokens}

    def job(self) -> JobRequest:
        arguments = {
            "name": self.name,
            "recipe": msgspec.to_builtins(self.recipe),
            "address": self.address,
            "limit": self.asked.limit,
            "token_budget": self.asked.token_budget,
        }
        key = catalogue.job_key(self.project, self.name)
        return JobRequest(run_layer, f"Run the layer {self.name}", arguments, self.project, key)


def plan_run(project: Project, name: str, given: dict[str, Any]) -> Plan:
    """A layer that exists goes on as it began. Without a name, one is called after its model."""
    asked, labels = build(RunOptions, given), columns_given(given)
    recogniser = recogniser_name(project, asked.recogniser)
    name = catalogue.checked_name(name or catalogue.name_after(recogniser))
    catalogue.check_room(project, name)
    catalogue.check_no_file_waits(project, name)
    if not (layer := project.layers.filter(name=name).first()):
        if not asked.recogniser and (begun := _unfinished_recipe(project, name)):
            recogniser, labels = recogniser_name(project, begun.recogniser), labels or begun.labels
        return Plan(project, name, new_recipe(project, recogniser, labels, asked.examples), asked)
    catalogue.check_same(layer, layer.model, from_files=False)
    recipe = msgspec.convert(layer.recipe, Recipe)
    if (asked.recogniser and recogniser != recipe.recogniser) or (
        labels and msgspec.json.decode(msgspec.json.encode(labels)) != recipe.labels
    ):
        raise Refusal(
            f'The layer "{name}" was made by {recipe.recogniser}, and goes on with that model and'
            " its labels. Choose another name, or delete that layer first."
        )
    recogniser_name(project, recipe.recogniser)
    return Plan(project, name, recipe, asked)


def _unfinished_recipe(project: Project, name: str) -> Recipe | None:
    """Of a run that stopped before it had anything to store, and so made no layer."""
    last = project.jobs.filter(key=catalogue.job_key(project, name)).order_by("pk").last()
    if last and last.state != Job.State.DONE and "recipe" in last.arguments:
        return msgspec.convert(last.arguments["recipe"], Recipe)
    return None


def run_layer(
    job: RunningJob,
    name: str,
    recipe: dict[str, Any],
    address: str,
    limit: int | None,
    token_budget: int,
) -> dict[str, Any]:
    from corpus.gazetteer.service import open_gazetteer
    from corpus.geoparser.model import UNTRAINED
    from corpus.geoparser.parser import parsed_batches

    project = job.row.project
    assert project is not None
    made = msgspec.convert(recipe, Recipe)
    run = _Run(job, project, name, made, limit, token_budget)
    job.progress(0, None, "Loading the model")
    trained = made.recogniser == TRAINED
    model = project_models.model_of(project) if trained else UNTRAINED
    external = open_recogniser(
        BUILT_IN if trained else made.recogniser,
        made.labels,
        run.state.usage,
        made.prompt,
        run.watch,
    )
    if external and external.address != address:
        raise Refusal(
            f"Nothing was sent: the texts were to go to {address}, but the background worker's LLM"
            f" is at {external.address}. Start the run again."
        )
    open_gazetteer(job.progress)
    parse = partial(
        parsed_batches,
        model=model,
        cores=CORES,
        language=project.language,
        area=project_models.area_of(project),
        external=external,
    )
    layer = None
    try:
        for batch in run.batches(parse):
            # Not before, so that a run which fails at once leaves no empty layer.
            layer = layer or catalogue.layer_for(job, name, made.model, recipe)
            run.keep(layer, batch)
            if run.state.usage.stopped:
                break
    finally:
        run.checkpoint()
        run.forget_withdrawn()
    usage = run.state.usage
    return {
        "layer": catalogue.reported(layer or catalogue.layer_for(job, name, made.model, recipe)),
        "added": run.state.added,
        "usage": msgspec.to_builtins(usage) if address else None,
        "cost": usage.summary() if address else "",
        "problems": usage.problems(),
    }


class _State(msgspec.Struct):
    """Kept in the job's row, so that its budget and its limit hold however often it is resumed."""

    usage: Usage
    added: int = 0
    seen: int = 0
    last_key: int = 0


class _Withdrawn(Exception):
    """A message of the batch that the LLM is working through may no longer be sent."""


class _Run:
    def __init__(
        self,
        job: RunningJob,
        project: Project,
        name: str,
        recipe: Recipe,
        limit: int | None,
        token_budget: int,
    ) -> None:
        self._job, self._waiting = job, _waiting(project, name)
        saved = (job.row.report or {}).get("state")
        self.state = msgspec.convert(saved, _State) if saved else _State(Usage(token_budget))
        left = self._waiting.filter(pk__gt=self.state.last_key).count()
        self._total = min(self.state.seen + left, limit or 10**12)
        self._uses_llm = is_llm(recipe.recogniser)
        withdrawn = Message.objects.filter(pk__in=recipe.examples, status=Status.WITHDRAWN)
        self._withdrawn_examples = withdrawn.exclude(
            pk__in=list(withdrawn.values_list("pk", flat=True))
        )
        # The messages that the recogniser has been given and has not given back.
        self._given: deque[tuple[int, str]] = deque()
        self._tokens_saved = self.state.usage.tokens

    def batches(
        self, parse: Callable[[Iterator[Record]], Iterator[list[Record]]]
    ) -> Iterator[list[Record]]:
        while True:
            try:
                yield from parse(islice(self._unseen(), self._total - self.state.seen))
                return
            except _Withdrawn:
                # The batch is read again. What has been answered then comes from the cache.
                self.forget_withdrawn()
                self._given.clear()

    def _unseen(self) -> Iterator[Record]:
        # A text is read shortly before it is sent, since it may be withdrawn at any time.
        size, last = 20 if self._uses_llm else store.PAGE, self.state.last_key
        keys = self._waiting.values_list("pk", flat=True)
        while ids := list(keys.filter(pk__gt=last)[:size]):
            last = ids[-1]
            for pk, record in store.texts_of(ids).items():
                self._given.append((pk, record.text))
                yield record

    def keep(self, layer: Layer, batch: list[Record]) -> None:
        keys = [pk for pk, _ in islice(self._given, len(batch))]
        pairs = list(zip(keys, batch, strict=True))
        found = {pk: each.mentions for pk, each in pairs if each.mentions is not None}
        learnt = {pk for pk, each in pairs if each.seen_in_training}
        self.state.added += store.write(layer, found, learnt)
        self.forget_withdrawn()
        for _ in batch:
            self._given.popleft()
        self.state.seen += len(batch)
        self.state.last_key = keys[-1]
        self.checkpoint()
        self._show_progress()
        give_way()

    def watch(self) -> None:
        if self.state.usage.tokens != self._tokens_saved and not self.checkpoint():
            raise Stopped
        self._show_progress()
        if self._withdrawn_examples.exists():
            raise Refusal(
                "A message that the LLM was shown as an example has been withdrawn, so the run"
                " has stopped. Run it again to go on without that example."
            )
        if self._withdrawn_texts():
            raise _Withdrawn

    def checkpoint(self) -> bool:
        self._tokens_saved = self.state.usage.tokens
        so_far = f"Messages that the layer has gained, and keeps: {self.state.added:,}."
        if self._uses_llm:
            so_far += f" {self.state.usage.summary()}"
        return self._job.update(report={"state": msgspec.to_builtins(self.state), "so_far": so_far})

    def forget_withdrawn(self) -> None:
        """A reply may have reached the cache after its message's withdrawal had emptied that."""
        if self._uses_llm:
            cache.forget(self._withdrawn_texts())

    def _withdrawn_texts(self) -> list[str]:
        standing = store.texts_of([pk for pk, _ in self._given])
        return [text for pk, text in self._given if pk not in standing]

    def _show_progress(self) -> None:
        note = f"Looked at {self.state.seen:,} of {self._total:,} messages."
        if self._uses_llm:
            note += f" {self.state.usage.summary()}"
        self._job.progress(self.state.seen, self._total, note)


def _waiting(project: Project, name: str) -> QuerySet[Message]:
    standing = project.messages.exclude(status=Status.WITHDRAWN)
    seen = Prediction.objects.filter(
        layer__project=project, layer__name=name, message=OuterRef("pk")
    )
    return standing.exclude(Exists(seen)).order_by("pk")

"""What a project's layers found in its messages, as evidence for doubt and the adaptive policy."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from django.db.models import Count

from annotate.adaptive.features import Predictions
from annotate.rules.ballots import Ballot
from corpus.layers import store
from corpus.models import ACCEPTED, Influence, Mention, Message, Project
from corpus.text.tokens import trim_spans


def load(project: Project, ballots: Mapping[int, Ballot]) -> dict[int, Predictions]:
    """For each of some hundreds of messages. A model is left out of a message whose answer it was
    taught, and of one whose gold it helped to make: there it would only agree with itself.
    """
    found: dict[int, Predictions] = {pk: {} for pk in ballots}
    if not (layers := {layer.pk: layer for layer in project.layers.filter(evidence=True)}):
        return found
    helpers = _helpers(project, list(ballots))
    for pk, by_layer in store.predicted(ballots).items():
        found[pk] = {
            layer.name: trim_spans(ballots[pk].text, by_layer[key].spans)
            for key, layer in layers.items()
            if key in by_layer and not by_layer[key].learnt
            if helpers[pk].isdisjoint((layer.name, layer.model))
        }
    return found


def _helpers(project: Project, ids: Collection[int]) -> dict[int, set[str]]:
    """The layers that an expert had on screen or took a span from, and the models behind them."""
    models = defaultdict(set)
    for name, model in project.influences.values_list("name", "model"):
        models[name].add(model)
    assisted = Message.objects.filter(pk__in=ids, status__in=ACCEPTED).exclude(assisted_by="")
    proposed = Mention.objects.filter(message__in=ids).exclude(proposed_by="")
    helpers: dict[int, set[str]] = defaultdict(set)
    for pk, name in (
        *assisted.values_list("pk", "assisted_by"),
        *proposed.values_list("message", "proposed_by"),
    ):
        helpers[pk] |= {name, *models[name]}
    return helpers


def stamp(project: Project) -> str:
    """It changes whenever what `load` reads does, and is empty while there is nothing."""
    layers = project.layers.filter(evidence=True).annotate(size=Count("predictions"))
    return " ".join(f"{pk}:{size}" for pk, size in layers.order_by("pk").values_list("pk", "size"))


def note_influence(project: Project, names: Collection[str], way: Influence.Way) -> None:
    if names:
        store.record_influence(project.layers.filter(name__in=names), way)

"""Recording which of a message's mentions a model put before the expert who marked them."""

from collections.abc import Mapping

from annotate.doubt import predictions, versions
from annotate.doubt.weights import Reason
from annotate.models import Doubt, DoubtSurvey
from corpus.models import Influence, Message
from corpus.text.records import Span

# Reasons after the first are shown only if they are at least this likely.
_WORTH_SHOWING = 0.05


def shown_doubt(message: Message) -> tuple[float | None, list[Reason]]:
    """The doubt about the message as it stands, and the reasons that its pages give."""
    doubt = Doubt.objects.filter(message=message).first()
    version = doubt and versions.current([message.pk]).get(message.pk)
    if not (doubt and version and doubt.revision == version.revision):
        return None, []
    if versions.looks().filter(message=message, pk__gt=doubt.last_edit).exists():
        return None, []
    reasons = [Reason(*each) for each in doubt.reasons]
    return doubt.chance, reasons[:1] + [r for r in reasons[1:] if r.chance >= _WORTH_SHOWING]


def on_offer(message: Message) -> dict[Span, str]:
    """Unmarked spans that a model has proposed: in a reason for doubt, or before an earlier edit
    removed them.
    """
    offered = {(r.start, r.end): r.proposer for r in shown_doubt(message)[1] if r.proposer}
    for given in message.edits.filter(undone_at=None).values_list("given", flat=True):
        mentions = versions.load(given or [])
        offered |= {(m.start, m.end): m.proposed_by for m in mentions if m.proposed_by}
    marked = set(message.mentions.values_list("start", "end"))
    return {span: model for span, model in offered.items() if span not in marked}


def note_layers(message: Message, offered: Mapping[Span, str], queued: bool) -> None:
    """Record the layers that led an expert to this message, or to words in it."""
    names = set(offered.values())
    if queued and (survey := DoubtSurvey.objects.filter(project=message.project).first()):
        names |= {name for name, record in survey.layers.items() if record["doubt_weight"]}
    predictions.note_influence(message.project, names, Influence.Way.DOUBT)


def credit(message: Message, offered: Mapping[Span, str]) -> None:
    """Name the proposer on each of the message's mentions that has just a span on offer."""
    for (start, end), model in offered.items():
        message.mentions.filter(start=start, end=end).update(proposed_by=model)

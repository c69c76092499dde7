"""Storing what an expert made of a suggestion."""

from collections.abc import Mapping, Sequence
from typing import Any

from annotate.correction.suggestions import suggested
from annotate.doubt.versions import ASSISTED
from annotate.geocoding import editing
from annotate.geocoding.choices import Choice
from annotate.geocoding.mention_places import Revising, write_choices
from annotate.models import Edit
from annotate.review import edits, proposals
from annotate.rules.resolutions import bare
from corpus.layers.store import record_influence
from corpus.models import Influence, Layer, Message, Status
from corpus.store.revisions import Acceptance, accept
from corpus.text.records import Span
from corpus.text.tokens import check_spans, trim_spans


def settle(
    editor: edits.Editor,
    layer: Layer,
    spans: Sequence[Span] | None = None,
    choices: Sequence[Mapping[str, Any]] | None = None,
) -> Edit:
    """Complete an untagged message with `choices`, or accept `spans` and leave their places to
    the workbench. No place is stored that the expert did not send.
    """
    message, user_id = editor.message, editor.user.pk
    edits.refuse_withdrawn(message)
    offered = list(suggested(layer, message))
    chosen: list[Choice] | None = None
    if choices is None:
        marked = trim_spans(message.text, check_spans(message.text, spans or ()))
    else:
        chosen = editing.checked(message, choices)
        marked = [choice.span for choice in chosen]

    def change() -> tuple[Edit.Kind, str]:
        if message.status != Status.TAGGING:
            raise edits.Changed("This message has been decided in the meantime.")
        if chosen is None:
            mentions = bare(message.text, marked)
            old, note = Status.TAGGING, editor.note
            accept([Acceptance(message.pk, old, mentions, ASSISTED, user_id=user_id, note=note)])
        else:
            revising = Revising(ASSISTED, user_id, editor.note, always=True)
            write_choices(message, chosen, "one expert", revising)
        Message.objects.filter(pk=message.pk).update(assisted_by=layer.name)
        proposals.credit(message, dict.fromkeys(offered, layer.name))
        record_influence([layer], Influence.Way.SUGGESTIONS)
        return Edit.Kind.ACCEPTED if marked == offered else Edit.Kind.AMENDED, layer.name

    return edits.record(editor, [layer.name, marked, choices], change)

"""Made-up layers, and an expert who accepts or corrects through the API."""

from corpus.layers import store
from corpus.text.records import MentionRecord
from tests.review.desk import Desk
from tests.support.projects import add_message, marked


def add_layer(project, name, found, **fields):
    """`found` gives spans or mentions by text."""
    layer = project.layers.create(name=name, **{"model": f"made up: {name}", **fields})
    mentions = {
        message.pk: [
            each if isinstance(each, MentionRecord) else MentionRecord(*each)
            for each in found[message.text]
        ]
        for message in project.messages.all()
        if message.text in found
    }
    store.write(layer, mentions)
    return layer


def add_suggested(project, *bracketed):
    """Untagged messages, and a layer called "mine" that found what is in brackets."""
    found = dict(map(marked, bracketed))
    messages = [add_message(project, text) for text in found]
    add_layer(project, "mine", found)
    return messages


class Corrector(Desk):
    def next(self, **body):
        return self.post("correction/next?layer=mine", **body)

    def answer(self, shown, **body):
        call = f"correction/messages/{shown['number']}/answer?layer=mine"
        return self.post(call, state=shown["state"], **body)

    def accept(self, shown=None, **options):
        """With the places that are shown first."""
        shown = shown or self.next()["message"]
        listed = shown["placing"]["message"]["mentions"] if shown["placing"] else []
        choices = [
            {"start": each["start"], "end": each["end"], "place_id": each["candidates"][0]["id"]}
            for each in listed
        ]
        return self.answer(shown, choices=choices, **options)

    def take_back(self, answered, **options):
        return self.post(f"correction/{answered['edit']}/undo?layer=mine", **options)

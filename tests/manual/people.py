"""What the manual has people do in a browser, done through the calls that those pages make."""

import re

from tests.operations.study import Caller
from tests.support.processes import wait_for


def spans_in(text, names):
    """Where a reader who knows these place names marks them."""
    longest_first = sorted(names, key=len, reverse=True)
    return [
        list(found.span()) for found in re.finditer("|".join(map(re.escape, longest_first)), text)
    ]


def tag_everything(worker, names):
    """Returns the number of messages that the worker was given."""
    count = 0
    while task := worker.post("tagging/next"):
        answers = [
            {"id": message["id"], "spans": spans_in(message["text"], names)}
            for message in task["messages"]
        ]
        worker.post("tagging/answer", json={"task": task["task"], "answers": answers})
        count += len(answers)
    return count


def default_choice(mention):
    assert mention["has_default"], mention["text"]
    place_id = mention["candidates"][0]["id"]
    return {"start": mention["start"], "end": mention["end"], "place_id": place_id}


class Member:
    """An expert or a manager of one project."""

    def __init__(self, url, token, slug):
        self.caller, self.project = Caller(url, token), f"projects/{slug}"

    def get(self, path, **query):
        return self.caller.client.get(f"{self.project}/{path}", params=query).json()

    def post(self, path, **body):
        return self.caller.post(f"{self.project}/{path}", json=body)

    def patch(self, path, **body):
        self.caller.client.patch(f"{self.project}/{path}", json=body).raise_for_status()

    def counts(self):
        return {status: count for status, count in self.get("status")["status"].items() if count}

    def geocode_everything(self, choose=default_choice):
        wait_for(lambda: "alternates" not in self.counts())
        while task := self.post("geocoding/next"):
            choices = [choose(mention) for mention in task["message"]["mentions"]]
            self.post("geocoding/answer", task=task["task"], choices=choices)

    def default_choices(self, path, spans):
        """The places at which the map starts for these spans."""
        if not spans:
            return []
        asked = [{"start": start, "end": end} for start, end in spans]
        return [default_choice(each) for each in self.post(path, spans=asked)["mentions"]]

    def correct_everything(self, layer, names):
        """Returns the texts in which the layer's suggestion was wrong."""
        overruled = []
        while message := self.post(f"correction/next?layer={layer}")["message"]:
            path = f"correction/messages/{message['number']}"
            spans = spans_in(message["text"], names)
            choices = self.default_choices(f"{path}/candidates?layer={layer}", spans)
            self.post(f"{path}/answer?layer={layer}", choices=choices, state=message["state"])
            if spans != message["spans"]:
                overruled.append(message["text"])
        return overruled

    def audit_everything(self, names):
        task = self.post("auditing/next")
        while item := task["item"]:
            path, spans = f"auditing/{item['number']}", spans_in(item["text"], names)
            choices = self.default_choices(f"{path}/candidates", spans)
            task = self.post(f"{path}/label", choices=choices)


def reader_of(page, slug):
    """Whoever follows the page, and is signed in to the project as its manager."""
    added = page.geoloom("user", "add", "reader", "--project", slug, "--role", "manager")
    return Member(page.url, added.stdout, slug)

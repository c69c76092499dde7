"""How a project's spans were really decided, in the sentences that a datasheet prints."""

from collections import defaultdict

from django.db.models import Count, Q

from annotate.decisions import rules_of
from annotate.doubt import versions
from annotate.models import Edit
from annotate.rules.ballots import CHECKED_SHARE
from annotate.rules.resolutions import RESOLUTIONS
from corpus.models import Answer, Project, Revision


def tagging_method(project: Project) -> list[str]:
    return [*_crowd(project), *_edits(project), *_layers(project)]


def _layers(project: Project) -> list[str]:
    ways = defaultdict(list)
    for each in project.influences.order_by("pk"):
        ways[each.name, each.model].append(each.get_way_display())
    said = [
        f'The layer of predictions "{name}" ({model}) had a part: {"; ".join(parts)}.'
        for (name, model), parts in ways.items()
    ]
    return said and [*said, "No worker saw a layer, and none counted as a vote."]


def _crowd(project: Project) -> list[str]:
    if not Answer.objects.filter(message__project=project).exists():
        return ["No crowd tagged the messages in this project."]
    rules = rules_of(project)
    rule = (
        f"a message got {rules.min_answers} answers, and its spans were accepted where"
        f" {float(rules.agreement):.0%} of them agreed on every word"
    )
    if rules.max_answers > rules.min_answers:
        rule += f", or else it got more, up to {rules.max_answers}"
    by_policy = Revision.objects.filter(message__project=project, policy="adaptive")
    if adaptive := by_policy.values("message").distinct().count():
        said = [
            f"An adaptive policy decided {adaptive:,} messages. It bought one answer at a time, and"
            f" stopped once another was unlikely to change the reading, or at {rules.min_answers}"
            f" answers. A random {CHECKED_SHARE:.0%} of messages got all {rules.min_answers}.",
            "A model of the text, which used the gazetteer and the built-in geoparser, therefore"
            " influenced which messages were asked about again and how their votes were weighed."
            " Workers saw no suggestion, and only spans that a worker marked were accepted.",
            f"Only until that policy had learned enough, a majority rule decided: {rule}.",
        ]
    else:
        said = [f"A majority rule decided: {rule}."]
    said.append("What remained undecided was disputed, for an expert to settle.")
    if chosen := [each.label for name, each in RESOLUTIONS.items() if name in rules.resolutions]:
        said.append(f"These automatic resolutions were in force: {'; '.join(chosen)}.")
    return said


def _edits(project: Project) -> list[str]:
    corrected = Q(kind=Edit.Kind.CORRECTED)
    counts = (
        versions.looks()
        .filter(project=project)
        .aggregate(
            reviewed=Count("message", filter=Q(queued=True), distinct=True),
            found=Count("message", filter=Q(queued=True) & corrected, distinct=True),
            others=Count("message", filter=Q(queued=False) & corrected, distinct=True),
        )
    )
    said = []
    assisted = Edit.objects.filter(project=project, kind__in=Edit.ASSISTED, undone_at=None)
    if settled := assisted.count():
        unchanged = assisted.filter(kind=Edit.Kind.ACCEPTED).count()
        said.append(
            f"For {settled:,} messages one expert decided alone, with a model's suggestion on"
            f" screen, and in {unchanged:,} of them kept just the names that it suggested."
        )
    if counts["reviewed"]:
        said.append(
            f"Experts reviewed {counts['reviewed']:,} accepted messages and corrected"
            f" {counts['found']:,} of them. A model, which used the gazetteer and the built-in"
            " geoparser, chose those messages and pointed to the words that it doubted."
        )
    if counts["others"]:
        said.append(f"Messages corrected outside the review queue: {counts['others']:,}.")
    return said

"""The routine job that looks at new disputes with the gazetteer, which submissions never open."""

from functools import partial

from django.db import transaction

from annotate.agreement.ballots import CHUNK, load_ballots, lock_messages, rules_of
from annotate.agreement.categories import is_name, suggest
from annotate.agreement.reopening import give_way, reconsider
from annotate.models.agreement import Unexplained
from corpus.jobs import queue
from corpus.jobs.running import Running
from corpus.models import Dispute, Project, Status


def chore() -> None:
    for project in Project.objects.all():
        if Unexplained.objects.filter(project=project).exists():
            title, key = "Suggesting why workers disagree", f"explain-{project.pk}"
            queue.start(explain_disputes, title, project=project, key=key, routine=True)


def explain_disputes(job: Running) -> None:
    from corpus.gazetteer import open_gazetteer

    project, done = job.row.project, 0
    assert project
    places = open_gazetteer(job.progress)
    waiting = Unexplained.objects.filter(project=project).order_by("pk")
    while ids := list(waiting.values_list("pk", flat=True)[:CHUNK]):
        project.refresh_from_db()
        rules = rules_of(project)
        # Look-ups may go over the network, so they happen before the transaction.
        ballots = load_ballots(ids, "m.status = 'disputed'")
        labels = {
            pk: suggest(ballot.text, ballot.votes, rules.needed(len(ballot.votes)), places)
            for pk, ballot in ballots.items()
        }
        with transaction.atomic():
            stages = lock_messages(project, ids)
            current = load_ballots(ids, "m.status = 'disputed'")
            stale = [pk for pk, ballot in current.items() if ballot != ballots.get(pk)]
            Dispute.objects.filter(message_id__in=list(current), confirmed_by=None).delete()
            Dispute.objects.bulk_create(
                Dispute(project=project, message_id=pk, suggested=True, waiting=True, **fields)
                for pk, found in labels.items()
                if stages.get(pk) == Status.DISPUTED
                for fields in (label._asdict() for label in found)
            )
            if "qualifier" in rules.resolutions:
                reconsider(project, list(current), partial(is_name, places))
            waiting.filter(pk__in=ids).exclude(pk__in=stale).delete()
        job.progress(done := done + len(ids))
        give_way()

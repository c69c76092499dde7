from django.conf import settings
from django.db import models
from django.db.models import Q

from corpus.models import Mention, Message, Project


class Candidates(models.Model):
    """A mention's ranked candidates. An empty list means that the gazetteer has none."""

    mention = models.OneToOneField(
        Mention, models.CASCADE, primary_key=True, related_name="candidates"
    )
    edition = models.TextField()
    # What else the ranking rested on; see `annotate.geocoding.ranking.Ranking`.
    basis = models.TextField(db_default="")
    # See `annotate.geocoding.candidates.pack`.
    packed = models.BinaryField()


class Precedent(models.Model):
    """What experts settled on for a name. Only complete messages have any."""

    mention = models.OneToOneField(Mention, models.CASCADE, related_name="+")
    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    key = models.TextField()
    # The place's number in any source; see `corpus.gazetteer.place_ids`.
    geonames_id = models.BigIntegerField(null=True)
    # The whole choice, where its place has no number.
    choice = models.JSONField(null=True)

    class Meta:
        indexes = [models.Index(fields=["project", "key", "geonames_id"], name="precedent_name")]


class Original(models.Model):
    """A message's imported gold as it came, copied before anyone reviews or corrects it."""

    message = models.OneToOneField(
        Message, models.CASCADE, primary_key=True, related_name="original"
    )
    # A list of `annotate.geocoding.choices.Choice`.
    choices = models.JSONField()


class Case(models.Model):
    """A message before the experts."""

    NOBODY = 0

    message = models.OneToOneField(Message, models.CASCADE, related_name="case")
    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    # One of the mentions that the case is about. Whoever replaces or deletes them thereby deletes
    # the case, its seats and its thread. Null if the message has no mentions.
    anchor = models.ForeignKey(Mention, models.CASCADE, null=True, related_name="+")
    # The queue: the id of the one expert seated so far, NOBODY, or null when no seat is free.
    waiting = models.BigIntegerField(null=True, default=NOBODY)
    # A copy of the message's, so that the queue is read from this table's indexes alone.
    front = models.BigIntegerField(db_default=0)
    # The names that the two first answers differ on; null until both are in.
    differed = models.JSONField(null=True)
    # The choices that completed the message.
    outcome = models.JSONField(null=True)
    ruled_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )

    class Meta:
        indexes = [
            models.Index(fields=["project", "waiting", "id"], name="case_queue"),
            models.Index(
                fields=["project", "waiting", "front"], condition=Q(front__lt=0), name="case_front"
            ),
        ]


class Seat(models.Model):
    """An expert's part in a case: a blind first answer and, after a difference, a second."""

    class State(models.TextChoices):
        HELD = "held"
        ANSWERED = "answered"
        # Sent back after a difference, and not on the expert's screen.
        RETURNED = "returned"
        SKIPPED = "skipped"
        EXPIRED = "expired"

    case = models.ForeignKey(Case, models.CASCADE, related_name="seats", db_index=False)
    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    expert = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, related_name="seats", db_index=False
    )
    # Null once the seat is given up before its first answer.
    ordinal = models.PositiveSmallIntegerField(null=True)
    state = models.CharField(max_length=10, choices=State, default=State.HELD)
    round = models.PositiveSmallIntegerField(default=1)
    deadline = models.DateTimeField()
    # [start, end, place number] for each default that this expert was offered.
    defaults = models.JSONField(default=list)
    # Lists of `annotate.geocoding.choices.Choice`.
    first = models.JSONField(null=True)
    second = models.JSONField(null=True)
    # Of the first answer.
    mentions = models.PositiveIntegerField(default=0)
    defaults_kept = models.PositiveIntegerField(default=0)
    seconds = models.FloatField(null=True)
    keystrokes = models.PositiveIntegerField(null=True)
    clicks = models.PositiveIntegerField(null=True)
    answered_at = models.DateTimeField(null=True)
    skip_reason = models.TextField(default="")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["case", "expert"], name="one_seat_an_expert"),
            models.UniqueConstraint(fields=["case", "ordinal"], name="one_expert_a_seat"),
            models.CheckConstraint(condition=Q(ordinal__in=[1, 2]), name="two_seats_at_most"),
        ]
        indexes = [
            models.Index(fields=["project", "state", "expert"], name="seat_state"),
            models.Index(fields=["project", "answered_at"], name="seat_answered"),
        ]

    @property
    def task(self) -> str:
        return f"{self.pk}-{self.round}"


class Comment(models.Model):
    """One entry of the thread that a difference opens."""

    case = models.ForeignKey(Case, models.CASCADE, related_name="comments")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    text = models.TextField()
    at = models.DateTimeField(auto_now_add=True)


class Guideline(models.Model):
    """A ruling kept for a name, and shown whenever the name comes up again."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    key = models.TextField()
    name = models.TextField()
    text = models.TextField()
    choice = models.JSONField()
    # The message that was ruled on, which the wording may quote.
    message = models.ForeignKey(Message, models.CASCADE, related_name="+")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_guideline")]


class AreaSetting(models.Model):
    """A project's study area. The lists hold `corpus.gazetteer.area.AreaPart`s."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    # What a manager named, and what that was taken for.
    written = models.TextField(default="")
    given = models.JSONField(default=list)
    learns = models.BooleanField(default=True)
    learnt = models.JSONField(default=list)
    # The `Topic`s of the learnt parts, which tell a message's event by its words.
    topics = models.JSONField(default=list)
    # When it last learnt, or null if that is due; and the accepted messages and answers by then.
    learnt_at = models.DateTimeField(null=True)
    messages = models.PositiveIntegerField(default=0)
    answers = models.PositiveIntegerField(default=0)

"""A run's predictions, lined up with the gold's messages."""

from collections.abc import Iterable

from corpus.base.errors import Refusal
from corpus.geoparser.recognisers import MOST_EXAMPLES, is_llm
from corpus.readers import limits
from corpus.scoring.places import ids_of
from corpus.scoring.report import MISMATCHES
from corpus.text.records import MentionRecord, Record

# Up to this share of the gold may also be in the training set by chance, as when two files without
# ids have a short text in common. Those messages are left out, and the rest is scored.
# So are the few that an LLM was shown as examples.
CHANCE_OVERLAP = 0.05


class Predictions:
    """Hands out each prediction once, and remembers every id that does not line up."""

    def __init__(self, records: Iterable[Record], allow_training: bool) -> None:
        self.mismatches: dict[str, list[str]] = {name: [] for name in MISMATCHES}
        # The kinds of id that the run gives anywhere.
        self.sources: set[str] = set()
        self._allow_training = allow_training
        # The hash of the text, if one was given, and the mentions.
        self._waiting: dict[str, tuple[int | None, list[MentionRecord]]] = {}
        self._learnt: set[str] = set()
        self._seen: set[str] = set()
        self._examples = 0
        self._labelled = False
        self._asked = self._answered = 0
        for record in records:
            self._add(record)
        self._given = len(self._waiting)

    def _add(self, record: Record) -> None:
        self._labelled |= record.mentions is not None
        if record.id in self._waiting:
            self.mismatches["repeated"].append(record.id)
            return
        mentions = few_enough(record)
        self._waiting[record.id] = hash(record.text) if record.text else None, mentions
        for mention in mentions:
            self.sources.update(ids_of(mention))
        if record.seen_in_training:
            self._learnt.add(record.id)
            if is_llm(record.predicted_by or ""):
                self._examples = MOST_EXAMPLES

    def answer_to(self, gold: Record) -> list[MentionRecord] | None:
        """None if the gold message cannot be scored."""
        answer = self._waiting.pop(gold.id, None)
        repeated = gold.id in self._seen
        self._seen.add(gold.id)
        if repeated or gold.mentions is None:
            self.mismatches["repeated_gold" if repeated else "unlabelled"].append(gold.id)
            return None
        self._asked += 1
        if answer is None or answer[0] not in (None, hash(gold.text)):
            self.mismatches["text_differs" if answer else "missing"].append(gold.id)
            return []
        if gold.id in self._learnt:
            self.mismatches["trained_on" if self._allow_training else "learnt"].append(gold.id)
            if not self._allow_training:
                return None
        self._answered += 1
        if not all(_fits(gold.text, each) for each in answer[1]):
            self.mismatches["bad_spans"].append(gold.id)
        return answer[1]

    @property
    def coverage(self) -> float:
        """The share of the gold's messages for which a prediction was scored."""
        return self._answered / self._asked

    def finish(self) -> dict[str, list[str]]:
        if not self._asked:
            raise Refusal("No gold message has mentions to score against, not even an empty list.")
        if not self._labelled:
            raise Refusal(
                'No prediction has a "mentions" list. Are these the geoparser\'s records?'
            )
        learnt = len(self.mismatches["learnt"])
        if learnt > max(CHANCE_OVERLAP * self._asked, min(self._examples, self._asked - 1)):
            raise Refusal(
                f"The model was trained on {learnt:,} of these {self._asked:,} messages, so its"
                " scores would flatter it. Score it on other messages, or allow training messages"
                " (--allow-training)."
            )
        unknown = self.mismatches["unknown"] = list(self._waiting)
        if unknown and len(unknown) == self._given:
            theirs, ours = (
                ", ".join(map(repr, ids[:5])) for ids in (unknown, self.mismatches["missing"])
            )
            raise Refusal(
                f"No prediction's id ({theirs}) is among the gold's ({ours}). Output without ids"
                " can be added to a project as a layer, which matches it by text."
            )
        return self.mismatches


def few_enough(record: Record) -> list[MentionRecord]:
    if len(record.mentions or ()) > 10 * limits.ANNOTATIONS:
        raise Refusal(f"{record.id!r} has over {10 * limits.ANNOTATIONS:,} mentions, the limit.")
    return record.mentions or []


def _fits(text: str, mention: MentionRecord) -> bool:
    words = text[mention.start : mention.end].casefold()
    return 0 <= mention.start < mention.end <= len(text) and mention.text.casefold() in ("", words)

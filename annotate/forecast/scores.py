"""How many places the built-in recogniser expects in a message."""

from collections.abc import Sequence

from annotate.rules.ballots import Ballot
from corpus.base.chunks import chunks
from corpus.text.detection import language_of

# A longer text is judged by its start, so that articles are forecast about as fast as posts.
_READ_CHARACTERS = 600


def scores_of(ballots: Sequence[Ballot]) -> list[float]:
    from corpus.geoparser.recogniser.finder import BuiltInRecogniser

    scores = []
    for chunk in chunks(ballots, 1000):
        starts = [each.text[:_READ_CHARACTERS] for each in chunk]
        languages = list(map(language_of, starts, (each.lang for each in chunk)))
        expected = BuiltInRecogniser().expect(starts, languages).mentions.tolist()
        for ballot, score in zip(chunk, expected, strict=True):
            scores.append(score * max(1, len(ballot.text) / _READ_CHARACTERS))
    return scores

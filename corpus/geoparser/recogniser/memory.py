"""What a trained model remembers of its corpus: how often each name and each word was marked."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from corpus.geoparser.recogniser.arrays import Indices, Singles, columns, positions, ranges
from corpus.geoparser.recogniser.passage import Passage
from corpus.text.hashes import Hashes, mix

# A word is counted when it is seen, and when it is in, first in, last in, before and after a
# mention. A name has only the first two counts.
ROLES = 6


def word_hashes(passage: Passage) -> list[Hashes]:
    """A word is remembered whole, and by its beginning, which its other forms share."""
    return [mix(passage.lower, 1), mix(passage.prefix, 2)]


@dataclass(frozen=True, slots=True)
class Memory:
    hashes: Hashes
    # One row more than there are hashes: the last, of zeros, stands for the rest.
    counts: NDArray[np.int32]

    @classmethod
    def of(cls, hashes: Hashes) -> "Memory":
        """With nothing counted yet."""
        distinct = np.unique(hashes)
        return cls(distinct, np.zeros((len(distinct) + 1, ROLES), np.int32))

    def tally(
        self, passage: Passage, run_keys: Hashes, first: Indices, last: Indices
    ) -> NDArray[np.int32]:
        """What a passage with these mentions adds to the counts."""
        inside = ranges(first, last - first + 1)[1]
        roles = (passage.real, inside, first, last, first - 1, last + 1)
        counted = [[hashes[tokens] for hashes in word_hashes(passage)] for tokens in roles]
        counted[0].append(run_keys)
        counted[1].append(passage.key(first, last))
        counts = np.zeros_like(self.counts)
        for role, some in enumerate(counted):
            at = positions(self.hashes, np.concatenate(some))
            counts[:, role] = np.bincount(at[at >= 0], minlength=len(counts))
        return counts

    def of_words(self, passage: Passage) -> Singles:
        """A row for each token."""
        if not len(self.hashes):
            return np.zeros((passage.size, ROLES + 2), np.float32)
        whole, begun = (
            self._counts(each) * passage.shape[:, None].clip(0, 1) for each in word_hashes(passage)
        )
        return columns(_shares(whole), _shares(begun[:, :2]))

    def of_names(self, keys: Hashes) -> Singles:
        """A row for each key. Its first value is 0 unless the name was ever marked."""
        counts = self._counts(keys)[:, :2]
        return columns(counts[:, 1] > 0, _shares(counts))

    def _counts(self, hashes: Hashes) -> NDArray[np.int32]:
        return self.counts.take(positions(self.hashes, hashes), 0)


def _shares(counts: NDArray[np.int32]) -> Singles:
    """The share of each role, and how sure it is that this is never marked."""
    seen = counts.max(1, keepdims=True)
    shares = counts[:, 1:] / (seen + np.float32(0.5))
    unmarked = np.log((seen + 1) / (counts[:, 1:2] + 1)) / 4
    return columns(2 * shares, unmarked)


NO_MEMORY = Memory.of(np.empty(0, np.uint64))

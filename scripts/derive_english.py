"""Derive the geoparser's table of English words from spacy-lookups-data (MIT, ExplosionAI GmbH).

    pip download --no-deps spacy-lookups-data==1.0.5
    python scripts/derive_english.py spacy_lookups_data-1.0.5-py2.py3-none-any.whl

A line is a word and then, for its lower-case, capitalised and upper-case spellings, minus four
times the log of its probability and its Brown cluster. Zero means unknown.
"""

import gzip
import json
import sys
from collections import defaultdict
from math import exp
from pathlib import Path
from zipfile import ZipFile

WORDS = 100_000
TARGET = Path(__file__).parents[1] / "corpus/geoparser/data/english.tsv.gz"


def main(wheel: str) -> None:
    with ZipFile(wheel) as archive:
        logs, clusters = (
            json.loads(gzip.decompress(archive.read(f"spacy_lookups_data/data/{name}.json.gz")))
            for name in ("en_lexeme_prob", "en_lexeme_cluster")
        )
    mass: dict[str, float] = defaultdict(float)
    for word, log in logs.items():
        if word.isalpha():
            mass[word.lower()] += exp(log)
    lines = []
    for word in sorted(sorted(mass, key=mass.__getitem__, reverse=True)[:WORDS]):
        spellings = (word, word.capitalize(), word.upper())
        numbers = [round(-4 * logs.get(each, 0)) for each in spellings]
        numbers += [clusters.get(each, 0) for each in spellings]
        lines.append(f"{word}\t{' '.join(map(str, numbers))}")
    TARGET.write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))


if __name__ == "__main__":
    main(sys.argv[1])

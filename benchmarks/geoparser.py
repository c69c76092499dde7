"""The built-in geoparser's accuracy and speed. See docs/benchmarks/geoparser.md.

    python -m benchmarks.geoparser DATA_FOLDER [PART...] [--full] [--spacy PYTHON]

The parts are `speed`, which runs if none is named, and `folds` and `unseen`, which --full adds.
PYTHON, or else GEOLOOM_SPACY, is the interpreter of an environment with spaCy and its small
English, German and Chinese models. The gazetteer is GEOLOOM_HOME's.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

import msgspec

from benchmarks.server import print_table
from corpus.gazetteer.service import open_gazetteer
from corpus.geoparser.model import UNTRAINED, ParserModel
from corpus.geoparser.parser import find_spans, parse
from corpus.geoparser.recogniser.finder import BuiltInRecogniser
from corpus.geoparser.trainer import train
from corpus.readers.reader import read
from corpus.text.records import Record, Span
from scripts.fit_recogniser import LANGUAGES, fit_weights, lesson, read_corpora

FOLDS = 3
# Neighbouring texts are often from one document, so they stay in one fold.
BLOCK = 25
ENGLISH = "geocorpora_dev"
SCORED = (*LANGUAGES, ENGLISH)
SPACY_MODELS = {ENGLISH: "en_core_web_sm", "de": "de_core_news_sm", "zh": "zh_core_web_sm"}
HARVEY_LABELS = {"place_labels": ["POINT", "AREA", "ROAD", "RIVER"]}

Spans = list[list[Span]]


def f1(gold: Sequence[Record], found: Spans) -> float:
    wanted = [{(each.start, each.end) for each in record.mentions or ()} for record in gold]
    right = sum(len(some.intersection(spans)) for some, spans in zip(wanted, found, strict=True))
    return 2 * right / (sum(map(len, wanted)) + sum(map(len, found)))


def spans_in(records: Sequence[Record], model: ParserModel) -> Spans:
    return [[span[:2] for span in each.spans] for each in find_spans(records, model.recogniser)]


def split(records: Sequence[Record], fold: int) -> tuple[list[Record], list[Record]]:
    """The records outside the fold, and those in it."""
    parts: tuple[list[Record], list[Record]] = ([], [])
    for number, record in enumerate(records):
        parts[number // BLOCK % FOLDS == fold].append(record)
    return parts


def row(label: str, scores: dict[str, float]) -> list[str]:
    cells = [*(scores[name] for name in LANGUAGES), mean(scores[name] for name in LANGUAGES)]
    english = f"{scores[ENGLISH]:.3f}" if ENGLISH in scores else ""
    return [label, *(f"{cell:.3f}" for cell in cells), english]


def cross_validated(corpora: dict[str, list[Record]]) -> list[list[str]]:
    """The built-in weights are refitted for each fold, so none has seen what it is scored on."""
    others = [lesson(name, records) for name, records in corpora.items() if name not in SCORED]
    gold: dict[str, list[Record]] = {name: [] for name in SCORED}
    found: dict[str, dict[str, Spans]] = {
        label: {name: [] for name in SCORED} for label in ("as shipped", "trained")
    }
    for fold in range(FOLDS):
        parts = {name: split(corpora[name], fold) for name in SCORED}
        lessons = [lesson(name, seen) for name, (seen, _) in parts.items()]
        built_in = ParserModel(BuiltInRecogniser(fit_weights(lessons + others)))
        for name, (seen, unseen) in parts.items():
            gold[name] += unseen
            found["as shipped"][name] += spans_in(unseen, built_in)
            found["trained"][name] += spans_in(unseen, train(seen, start=built_in))
    return [
        row(label, {name: f1(gold[name], spans[name]) for name in SCORED})
        for label, spans in found.items()
    ]


def left_out(corpora: dict[str, list[Record]]) -> list[list[str]]:
    """Each language is scored by weights that were fitted without it."""
    lessons = {name: lesson(name, records) for name, records in corpora.items()}
    scores = {}
    for name in LANGUAGES:
        weights = fit_weights([each for other, each in lessons.items() if other != name])
        model = ParserModel(BuiltInRecogniser(weights))
        scores[name] = f1(corpora[name], spans_in(corpora[name], model))
    return [row("as shipped, language left out", scores)]


def streets(data: Path) -> list[list[str]]:
    """The shipped weights were not fitted on HarveyNER. Its last fifth is scored."""
    records = list(read(data / "corpora/harvey.bio", columns=HARVEY_LABELS))
    seen, unseen = records[: len(records) * 4 // 5], records[len(records) * 4 // 5 :]
    models = {"as shipped": UNTRAINED, "trained": train(seen)}
    return [[label, f"{f1(unseen, spans_in(unseen, each)):.3f}"] for label, each in models.items()]


def speed(name: str, records: list[Record], spacy: str | None, folder: Path) -> list[str]:
    """Each text is parsed once. The command's start-up and tables count only in its own column."""
    texts = folder / "texts.jsonl"
    texts.write_bytes(msgspec.json.Encoder().encode_lines(records))
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    line = [sys.executable, "-m", "geoloom", "parse", texts, "-o", folder / "parsed.jsonl"]
    subprocess.run(line, check=True, capture_output=True)
    command = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    list(parse(records[:20]))
    began = time.process_time()
    list(parse(records[20:]))
    rate = (len(records) - 20) / (time.process_time() - began)
    cells = [name, f"{len(records):,}", f"{command:.2f}", f"{rate:,.0f}", "", ""]
    if spacy and name in SPACY_MODELS:
        script = Path(__file__).with_name("_geoparser_spacy.py")
        done = subprocess.run(
            [spacy, script, SPACY_MODELS[name], texts], check=True, stdout=subprocess.PIPE
        )
        peer = json.loads(done.stdout)
        found = [list(map(tuple, spans)) for spans in peer["spans"]]
        cells[-2:] = f"{len(records) / peer['seconds']:,.0f}", f"{f1(records, found):.3f}"
    return cells


def main(data: Path, parts: Sequence[str], spacy: str | None) -> None:
    corpora = read_corpora(data)
    print(f"Gazetteer: {open_gazetteer().edition}\n")
    heading = ["Exact-span F1", *LANGUAGES, "Mean", "GeoCorpora"]
    if "speed" in parts:
        with tempfile.TemporaryDirectory() as folder:
            rows = [speed(name, corpora[name], spacy, Path(folder)) for name in SCORED]
        columns = ["Texts", "Command, CPU s", "Texts a CPU second", "spaCy's", "spaCy's F1"]
        print_table(["Corpus", *columns], rows)
    if "folds" in parts:
        print_table(heading, cross_validated(corpora))
        print_table(["HarveyNER", "Exact-span F1"], streets(data))
    if "unseen" in parts:
        print_table(heading, left_out(corpora))


if __name__ == "__main__":
    arguments = argparse.ArgumentParser()
    arguments.add_argument("data", type=Path)
    arguments.add_argument("parts", nargs="*")
    arguments.add_argument("--full", action="store_true", help="Also fit the weights anew.")
    arguments.add_argument("--spacy", default=os.environ.get("GEOLOOM_SPACY"))
    asked = arguments.parse_args()
    usual = ["speed", "folds", "unseen"] if asked.full else ["speed"]
    main(asked.data, asked.parts or usual, asked.spacy)

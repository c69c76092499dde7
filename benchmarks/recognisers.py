"""Each recogniser as a layer, on real tweets: its accuracy, and the whole command's CPU time.

The LLM is the one that GEOLOOM_LLM_URL names, and runs only with --llm, since it may cost money.
"""

import json
import resource
import sys
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from benchmarks.server import Home, print_table, scratch_home

NEEDS = {
    "built-in": (),
    "spacy:en_core_web_sm": ("spacy", "en_core_web_sm"),
    "hf:dslim/bert-base-NER": ("transformers", "torch"),
}
LLM_TWEETS = 100


def timed(home: Home, *arguments: Any) -> tuple[dict[str, Any], float]:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    printed = home.run(*arguments, "--json")
    return json.loads(printed), spent() - before


def project_of(home: Home, slug: str, tweets: list[dict[str, Any]]) -> Path:
    file = home.folder / f"{slug}.jsonl"
    file.write_text("".join(json.dumps(each) + "\n" for each in tweets))
    home.run("project", "create", slug, "--experts", 0)
    home.run("import", slug, file)
    return file


def compare(home: Home, slug: str, recognisers: list[str]) -> None:
    rows = []
    for number, recogniser in enumerate(recognisers):
        report, seconds = timed(home, "layer", "run", slug, number, "--recogniser", recogniser)
        scores, _ = timed(home, "evaluate", slug, f"layer:{number}")
        figures = (f"{scores[name]:.3f}" for name in ("precision", "recall", "f1"))
        rows.append([recogniser, f"{scores['messages']:,}", *figures, f"{seconds:.1f}"])
        if report["usage"]:
            print(report["cost"], *report["problems"], end="\n\n")
    print_table(["Recogniser", "Tweets scored", "Precision", "Recall", "F1", "CPU seconds"], rows)


def from_files(home: Home, tweets: list[dict[str, Any]], sizes: list[int]) -> None:
    rows = []
    for size in sizes:
        many = [
            {**each, "id": str(number), "text": f"{each['text']} {number}"}
            for number, each in enumerate(islice(cycle(tweets), size))
        ]
        file = project_of(home, f"many{size}", many)
        _, adding = timed(home, "layer", "add", f"many{size}", "file", file)
        _, running = timed(home, "layer", "run", f"many{size}", "own")
        rows.append([f"{size:,}", f"{adding:.1f}", f"{running:.1f}"])
    print_table(["Messages", "From a file, CPU seconds", "Built-in recogniser"], rows)


def main(data: Path, full: bool, with_llm: bool) -> None:
    lines = (data / "crowd/tweets.jsonl").read_text().splitlines()
    tweets = [
        {key: row[key] for key in ("id", "text", "mentions")} for row in map(json.loads, lines)
    ]
    with scratch_home() as home:
        # The gazetteer is built and its names are indexed once, which is no part of a run.
        home.run("parse", home.write_tweets(data, 1))
        if with_llm:
            project_of(home, "few", tweets[:: len(tweets) // LLM_TWEETS][:LLM_TWEETS])
            return compare(home, "few", ["llm", "built-in"])
        usable = [name for name, needs in NEEDS.items() if all(map(find_spec, needs))]
        if skipped := [name for name in NEEDS if name not in usable]:
            print(f"Skipped, for want of their libraries: {', '.join(skipped)}.\n")
        project_of(home, "tweets", tweets if full else tweets[::60])
        compare(home, "tweets", usable)
        from_files(home, tweets, [5000, 50_000] if full else [1000])


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--full" in sys.argv, "--llm" in sys.argv)

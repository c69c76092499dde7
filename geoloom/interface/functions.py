"""The commands that work on files, as functions."""

import os
from collections.abc import Iterable, Mapping, Sequence
from io import BytesIO
from typing import Any, Unpack

from corpus.base.errors import Refusal
from geoloom.interface.problems import warn
from geoloom.interface.types import FilePath, Method, Posts, Reading, Result

Area = str | Iterable[str] | Iterable[float]
_SHOWN_IDS = 5


def parse(
    posts: Posts,
    *,
    model: FilePath | None = None,
    recogniser: str | None = None,
    area: Area | None = None,
    language: str | None = None,
    cores: int | None = None,
    token_budget: int | None = None,
    **reading: Unpack[Reading],
) -> list[Result]:
    """Find the place names in posts and give each its place, as `geoloom parse` does.

    Args:
        posts: A text, a dict, many of either, a DataFrame or one of its columns, or a `Path`.
        model: A file from `geoloom parser train`, in place of the built-in weights.
        recogniser: What finds the names, if not the built-in one: "spacy:en_core_web_sm",
            "hf:dslim/bert-base-NER", or "llm" for the one that GEOLOOM_LLM_URL names.
        area: Countries or places to favour, a box (west, south, east, north), or "auto".
        language: The language of posts that have no `lang`. By default it is detected.
        cores: How many processes a large input may use. By default, one for each core.
        token_budget: An LLM stops before the call has cost more. By default, a million tokens.
        reading: How the posts are laid out, such as `text_field="body"`.

    Returns:
        A message record with `mentions` for each post, in order. One text gives a list of one.

    Warns:
        GeoloomWarning: If an LLM left posts unanswered. Their records have no `mentions`.
    """
    from corpus.base.options import build
    from corpus.gazetteer.service import open_with_bar
    from corpus.geoparser import parser
    from corpus.geoparser.llm.usage import Usage
    from corpus.geoparser.recognisers import RecogniserOptions, check_alone, open_recogniser
    from corpus.readers.options import LabelOptions, columns_given
    from geoloom.interface.arguments import checked, known_language, written_area
    from geoloom.interface.calls import as_command, as_json, usable_cores
    from geoloom.interface.models import parser_model
    from geoloom.interface.posts import read_posts

    _warn_of_file_name(posts)
    given = {"recogniser": recogniser, "token_budget": token_budget}
    asked = build(RecogniserOptions, checked([RecogniserOptions], given))
    labels = {name: reading.get(name) for name in LabelOptions.__dataclass_fields__}
    usage = Usage(asked.token_budget)
    with as_command():
        check_alone(asked.recogniser, model is not None)
        weights, language = parser_model(model), known_language(language)
        records = read_posts(posts, reading, ignore=("mentions", "answers"))
        columns = columns_given(checked([LabelOptions], labels))
        external = open_recogniser(asked.recogniser, columns, usage)
        open_with_bar()
        within = None
        if written := written_area(area):
            within = parser.study_area(written, lambda: records, weights, language)
        parsed = parser.parse(
            records,
            weights,
            cores=usable_cores(cores),
            language=language,
            area=within,
            external=external,
        )
        results = list(map(as_json, parsed))
    for problem in usage.problems():
        warn(problem)
    return results


def resolve(
    posts: Posts,
    *,
    top: int = 100,
    area: Area | None = None,
    language: str | None = None,
    **reading: Unpack[Reading],
) -> list[Result]:
    """Rank places for mentions that are already marked, as `geoloom resolve` does.

    Args:
        posts: Records whose `mentions` are dicts or tuples of a start and an end, in any form
            that `parse` takes. A bare string is one place name, such as "Paris, Texas".
        top: How many candidates each mention gets.
        area: Countries or places to favour, a box (west, south, east, north), or "auto".
        language: The language of posts that have no `lang`. By default it is detected.
        reading: How the posts are laid out, such as `text_field="body"`.

    Returns:
        A message record for each post. Its mentions have the best place's fields and `candidates`.
    """
    from corpus.gazetteer.area_reader import area_for
    from corpus.gazetteer.resolver import marked_texts, resolved, with_good_spans
    from corpus.gazetteer.service import open_with_bar
    from geoloom.interface.arguments import known_language, whole_number, written_area
    from geoloom.interface.calls import as_command, as_json
    from geoloom.interface.posts import read_posts

    _warn_of_file_name(posts)
    with as_command():
        top, language = whole_number("top", top, high=1000), known_language(language)
        records = read_posts(posts, reading, split="all", check=with_good_spans, of_text=_one_name)
        if records and all(record.mentions is None for record in records):
            warn("No post has `mentions`. geoloom.parse finds them first.")
        within = None
        if written := written_area(area):
            within = area_for(open_with_bar(), written, lambda: marked_texts(records), language)
        results = []
        for record in resolved(records, top, language, within):
            results.append(as_json(record))
            # Its candidates are many, and the result has its own copy of them.
            record.mentions = None
        return results


def search(
    name: str | int,
    *,
    country: str | None = None,
    feature_class: str | None = None,
    box: Iterable[float] | None = None,
    language: str | None = None,
    limit: int = 20,
) -> list[Result]:
    """Find places by name, by the start of a name or by id, as `geoloom gazetteer search` does.

    Args:
        name: What to look for.
        country: Only places in this country, given by its ISO code or its name.
        feature_class: Only places of this GeoNames class, such as "P" for towns.
        box: Only places within west, south, east and north.
        language: The language of the name, in which the places are also named.
        limit: How many places at most.

    Returns:
        Places, best first.
    """
    from numbers import Integral

    from corpus.base.options import given_values
    from corpus.gazetteer.places import SearchOptions
    from corpus.gazetteer.service import open_with_bar
    from geoloom.interface.arguments import checked, known_language, written_area
    from geoloom.interface.calls import as_command, as_json

    if not isinstance(name, str | Integral):
        raise Refusal(f"search takes one name, not a {type(name).__name__}. resolve takes many.")
    given = {
        "country": country,
        "feature_class": feature_class,
        "box": written_area(box),
        "language": known_language(language),
        "limit": limit,
    }
    with as_command():
        filters = given_values(SearchOptions, checked([SearchOptions], given))
        return as_json(open_with_bar().search(str(name), **filters))


def locate(
    posts: Posts,
    *,
    model: FilePath | None = None,
    method: Method | None = None,
    guesses: int | None = None,
    radius_km: int | None = None,
    min_confidence: float | None = None,
    inhibition_km: float | None = None,
    explain: bool = False,
    **reading: Unpack[Reading],
) -> list[Result]:
    """Estimate where posts were written, as `geoloom locate predict` does.

    The posts' own coordinates are never read. An option that is None has the command's default.

    Args:
        posts: A text, a dict, many of either, a DataFrame or one of its columns, or a `Path`.
        model: A folder from `geoloom locate train`. Without one, the evidence is the places that
            posts and profiles name.
        method: "best" uses all the evidence, and "text" the words alone.
        guesses: How many guesses each post gets at most.
        radius_km: A guess's confidence is its chance of being within this distance.
        min_confidence: Guesses with a lower confidence are left out.
        inhibition_km: The least distance between two guesses.
        explain: Say what led to each guess.
        reading: How the posts are laid out, such as `author_field="account"`.

    Returns:
        For each post, its `id` and its `guesses`, best first. No estimate is an empty list.

    Warns:
        GeoloomWarning: If the posts are unlike those that the model learned from.
    """
    from msgspec.json import Decoder
    from threadpoolctl import threadpool_limits

    from corpus.base.progress import unwatched
    from corpus.gazetteer.service import open_with_bar
    from geoloom.interface.arguments import checked, path_of
    from geoloom.interface.calls import as_command
    from geoloom.interface.posts import read_posts
    from locate.options import GuessOptions

    _warn_of_file_name(posts)
    given = {
        "method": method,
        "guesses": guesses,
        "radius_km": radius_km,
        "min_confidence": min_confidence,
        "inhibition_km": inhibition_km,
        "explain": explain,
    }
    options, lines = GuessOptions(**checked([GuessOptions], given)), BytesIO()
    with as_command():
        # Locating loads SciPy's BLAS and limits it too. Only what is loaded first can be restored.
        import scipy.linalg  # noqa: F401

        from locate.results import write_estimates
        from locate.store.model import open_model

        unread = ("lat", "lon", "mentions", "answers")
        records = read_posts(posts, reading, split="all", ignore=unread)
        open_with_bar()
        with threadpool_limits(1, "blas"):
            opened = None if model is None else open_model(path_of(model).resolve())
            report = write_estimates(opened, records, options, lines, "jsonl", unwatched)
    if report["warning"]:
        warn(report["warning"])
    return Decoder().decode_lines(lines.getbuffer())


def evaluate(
    gold: Posts,
    predicted: Posts,
    *,
    lenient: bool = False,
    by: str | Sequence[str] = (),
    allow_training: bool = False,
    **reading: Unpack[Reading],
) -> Result:
    """Score a geoparser's records against gold ones, which are paired by id.

    Args:
        gold: Records in any form that `parse` takes. Here a string names a file.
        predicted: The same, from the geoparser.
        lenient: Forgive qualifiers and kind nouns, as in "upper Manhattan".
        by: Repeat the scores for each value of these fields of the gold.
        allow_training: Score a model even on messages that it was trained on.
        reading: How the records are laid out, such as `place_labels=["GEO"]`.

    Returns:
        What `geoloom evaluate --json` prints: `precision`, `recall`, `f1`, `id_accuracy`,
        `accuracy_161km` and more.
    """
    from corpus.base.options import build
    from corpus.scoring.options import ScoreOptions
    from corpus.scoring.report import MISMATCHES
    from corpus.scoring.scorer import score
    from geoloom.interface.arguments import checked, path_of
    from geoloom.interface.calls import as_command, as_json
    from geoloom.interface.posts import read_posts

    given = {"lenient": lenient, "by": by, "allow_training": allow_training}
    asked = build(ScoreOptions, checked([ScoreOptions], given))
    with as_command():
        truth, run = (
            read_posts(path_of(each) if isinstance(each, str) else each, reading, predicted=is_run)
            for each, is_run in ((gold, False), (predicted, True))
        )
        report = score(
            truth, run, lenient=asked.lenient, by=asked.by, allow_training=asked.allow_training
        ).report
    for kind, ids in report["mismatches"].items():
        if ids:
            more = " and more" if len(ids) > _SHOWN_IDS else ""
            named = ", ".join(map(repr, ids[:_SHOWN_IDS]))
            warn(f"{MISMATCHES[kind]} ({len(ids):,}): {named}{more}")
    return as_json(report)


def read(source: Posts, **reading: Unpack[Reading]) -> list[Result]:
    """Read posts or a corpus, in any format that `geoloom import` reads.

    Args:
        source: A file, a folder, a release's zip, or several files. Also dicts or a DataFrame.
        reading: How the posts are laid out, such as `text_field="body"`, and which `split` of a
            release to read.

    Returns:
        A message record for each post, in order.
    """
    from geoloom.interface.arguments import path_of, several
    from geoloom.interface.calls import as_command, as_json
    from geoloom.interface.posts import read_posts

    posts: Any = source
    if not hasattr(type(source), "columns") and not isinstance(source, Mapping):
        posts = [each if isinstance(each, Mapping) else path_of(each) for each in several(source)]
    with as_command():
        return list(map(as_json, read_posts(posts, reading, split="all")))


def _one_name(text: str) -> Result:
    start, end = len(text) - len(text.lstrip()), len(text.rstrip())
    return {"text": text, "mentions": [{"start": start, "end": end}] if end else []}


def _warn_of_file_name(posts: Posts) -> None:
    # Unlike Path's, this test accepts any text, however long.
    if isinstance(posts, str) and "." in posts and os.path.isfile(posts):  # noqa: PTH113
        warn(f"{posts!r} was taken for a text. To use the file, give geoloom.read({posts!r}).")

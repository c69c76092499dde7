"""Scoring every method against messages' geotags, and against the places that they mention.

These are different questions. The methods estimate where a post was written, which a geotag
records; a geocoded corpus records the places that a post is about.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corpus.base.errors import Refusal
from corpus.gazetteer.countries import country_names
from corpus.geo import sphere
from corpus.readers.post_kinds import is_automatic
from corpus.text.records import Record
from locate.estimates import confidences, guess_all, windows
from locate.evaluation import measures
from locate.evaluation.areas import Area, busiest, by_country
from locate.methods.tables import offsets, places_in_runs
from locate.options import METHODS, GuessOptions
from locate.store import identity
from locate.store.model import StoredModel

Point = tuple[float, float]
# Every error is kept, for the medians.
MOST_MESSAGES = 1_000_000
MOST_COUNTRIES = 15


def geotag(record: Record) -> list[Point]:
    return [] if record.lat is None or record.lon is None else [(record.lat, record.lon)]


def places(record: Record) -> list[Point]:
    return [
        (m.lat, m.lon) for m in record.mentions or () if m.lat is not None and m.lon is not None
    ]


TRUTHS = {"geotags": geotag, "places": places}


def evaluate(
    model: StoredModel,
    records: Iterable[Record],
    areas: Sequence[Area] = (),
    radius_km: int = 161,
    progress: Callable[[int], None] = lambda done: None,
) -> dict[str, Any]:
    tally: Counter[str] = Counter()
    gathered: dict[str, dict[str, list[NDArray]]] = defaultdict(lambda: defaultdict(list))
    for window in windows(records):
        fit = _fit_to_score(model, window, tally)
        if tally["scored"] > MOST_MESSAGES:
            raise Refusal(f"An evaluation takes up to {MOST_MESSAGES:,} messages. Give a sample.")
        made, known = _guess(model, fit, radius_km, progress, tally["scored"] - len(fit))
        for name, truth in TRUTHS.items():
            if any(points := list(map(truth, fit))):
                _gather(gathered[name], points, made, known)
    if not gathered:
        raise Refusal(
            f"Nothing to score: of {tally['read']:,} messages, {tally['without_truth']:,} have "
            f"neither a geotag nor a geocoded place, {tally['automatic']:,} are automatic, and "
            f"the model was trained on {tally['in_training']:,}."
        )
    truths = {}
    for name in filter(gathered.__contains__, TRUTHS):
        kept = {key: np.concatenate(parts) for key, parts in gathered[name].items()}
        truths[name] = _report(kept, areas, radius_km) | {"countries": _countries(model, kept)}
    axes = {"table_km": measures.TABLE_KM, "curve_km": measures.CURVE_KM}
    return {**tally, "radius_km": radius_km, **axes, "truths": truths}


def _guess(
    model: StoredModel,
    records: list[Record],
    radius_km: int,
    progress: Callable[[int], None],
    before: int,
) -> tuple[dict[str, tuple[NDArray, NDArray]], NDArray]:
    """Each method's points and first confidence for each record, and whose author is known."""
    size, most = len(records), max(measures.GUESSES)
    made = {
        method: (np.full((size, most, 3), np.nan, np.float32), np.zeros(size, np.float32))
        for method in METHODS
    }
    known, asked = np.zeros(size, bool), [GuessOptions(method, most) for method in METHODS]
    for rows, _, options, found in guess_all(model, records, asked, progress, before):
        xyz, confidence = made[options.method]
        row, rank = rows[found.owner], places_in_runs(found.owner)
        xyz[row, rank] = found.xyz
        confidence[row[rank == 0]] = confidences(found, radius_km)[rank == 0]
        if options.method == "history":
            known[row] = True
    return made, known


def _fit_to_score(model: StoredModel, window: list[Record], tally: Counter[str]) -> list[Record]:
    """Leave out what has no truth, what is automatic, and whatever the model has learned."""
    placed = [record for record in window if geotag(record) or places(record)]
    written = [record for record in placed if not is_automatic(record)]
    lat, lon = np.array([(geotag(r) or [(0, 0)])[0] for r in written], float).reshape(-1, 2).T
    prints = identity.fingerprints([record.text for record in written], lat, lon)
    seen = identity.among(prints, model.seen, np.array([not geotag(r) for r in written], bool))
    tally.update(
        read=len(window),
        without_truth=len(window) - len(placed),
        automatic=len(placed) - len(written),
        in_training=int(seen.sum()),
        scored=int((~seen).sum()),
    )
    return list(compress(written, (~seen).tolist()))


def _gather(
    into: dict[str, list[NDArray]],
    points: list[list[Point]],
    made: dict[str, tuple[NDArray, NDArray]],
    known: NDArray,
) -> None:
    """A message that names several places is scored against the nearest."""
    sizes = np.array([len(some) for some in points])
    truth = sphere.vectors(*np.array([point for some in points for point in some]).T)
    owners, scored = np.repeat(np.arange(len(sizes)), sizes), sizes > 0
    for name, column in (("truth", truth), ("sizes", sizes[scored]), ("known", known[scored])):
        into[name].append(column)
    for method, (xyz, confidence) in made.items():
        km = np.nan_to_num(sphere.between_km(xyz[owners], truth[:, None]), nan=np.inf)
        km = np.minimum.accumulate(np.minimum.reduceat(km, offsets(sizes[scored])[:-1]), axis=1)
        into[f"{method} errors"].append(km[:, np.subtract(measures.GUESSES, 1)])
        into[f"{method} confidence"].append(confidence[scored])
        into[f"{method} xyz"].append(xyz[scored, 0])


def _countries(model: StoredModel, kept: dict[str, NDArray]) -> list[dict[str, Any]]:
    """The paper's Table I: the shares of the training and the test messages in each country."""
    leaves = model.knowledge.atlas.leaves
    train = by_country(leaves["xyz"], leaves["messages"])
    test = by_country(kept["truth"], np.repeat(1 / kept["sizes"], kept["sizes"]))
    codes = sorted(
        {*train, *test}, key=lambda code: (-train.get(code, 0) - test.get(code, 0), code)
    )
    names = country_names("en")
    return [
        {"name": names.get(code, code), "train": train.get(code, 0), "test": test.get(code, 0)}
        for code in filter(None, codes)
    ][:MOST_COUNTRIES]


def _report(kept: dict[str, NDArray], areas: Sequence[Area], radius_km: int) -> dict[str, Any]:
    known, rows = kept["known"], []
    for area in areas or busiest(kept["truth"]):
        inside = np.logical_or.reduceat(area.holds(kept["truth"]), offsets(kept["sizes"])[:-1])
        methods = {m: measures.retrieval(inside, area.holds(kept[f"{m} xyz"])) for m in METHODS}
        count = int(inside.sum())
        rows.append(
            {"name": area.name, "extent": area.extent, "messages": count, "methods": methods}
        )
    return {
        "messages": len(known),
        "known_authors": int(known.sum()),
        "methods": {
            m: measures.summary(kept[f"{m} errors"], kept[f"{m} confidence"], known, radius_km)
            for m in METHODS
        },
        "areas": rows,
    }

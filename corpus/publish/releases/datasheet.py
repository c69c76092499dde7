"""A release's datasheet: how the corpus was made, what it holds and what it lacks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
from django.db.models import Count, Exists, OuterRef

from corpus.base.reports import percent
from corpus.ingest.sampler import accounts
from corpus.ingest.sampler.design import DROPPED, PREFERENCES, Design
from corpus.ingest.weights import caveats
from corpus.models import WITH_EXPERTS, Answer, Mention, Project, Sample, Status
from corpus.pipeline import ErrorRate, pipeline
from corpus.publish.fields import listed
from corpus.publish.releases import field_splits
from corpus.publish.releases.archive import Manifest, ReleaseOptions
from corpus.publish.releases.blocks import Block, table
from corpus.publish.releases.census import GEONAMES, OPENSTREETMAP, Census
from corpus.publish.releases.field_splits import FieldSplit
from corpus.publish.releases.skew import Balance
from corpus.publish.releases.splits import SPLITS
from corpus.text.records import SPANS_ONLY

METHOD = (
    "J. O. Wallgrün, F. Hardisty, A. M. MacEachren, M. Karimzadeh, Y. Ju and S. Pezanowski (2014)."
    " Construction and First Analysis of a Corpus for the Evaluation and Training of"
    " Microblog/Twitter Geoparsers."
)
_CREDITS = {
    GEONAMES: "Places with a GeoNames id are from GeoNames (https://www.geonames.org), under the"
    " Creative Commons Attribution 4.0 licence (CC BY 4.0).",
    OPENSTREETMAP: "Places with an OpenStreetMap id are © OpenStreetMap contributors"
    " (https://www.openstreetmap.org/copyright), under the Open Database License 1.0 (ODbL,"
    " https://opendatacommons.org/licenses/odbl/1-0/), whatever the licence of the annotations."
    " Keep this notice with them. A database that you derive from them and use in public must be"
    " offered under the ODbL too.",
}
_WEIGHTS = (
    "A message's weight is how many posts of the pool it stands for: the inverse of its chance of"
    " being drawn. Plain counts and scores describe this corpus alone. To estimate a share or a"
    " score for the pool, count each message by its weight, as geoloom evaluate does. The weights"
    " are those of the whole project, so a split, or a release that leaves messages out, stands for"
    " only a part of the pool."
)
_MOST_LABELS = 30
_CITE = "Cite this corpus as: "
_STATUSES = {
    "In this release": [Status.COMPLETE],
    "Disputed and not settled": [Status.DISPUTED],
    "Still being tagged": [Status.TAGGING],
    "Places not yet agreed": WITH_EXPERTS,
    "Withdrawn": [Status.WITHDRAWN],
}


class SplitFacts(NamedTuple):
    # None for the usual split, which keeps authors and near-duplicates together.
    by_field: FieldSplit | None
    without_value: int
    tied_to_train: int


def compose(
    project: Project,
    manifest: Manifest,
    census: Census,
    balance: Balance,
    split: SplitFacts,
    error_rate: ErrorRate,
) -> list[Block]:
    sections = {
        "Contents": _contents(project, manifest, census, split),
        "Error rate": _error_rate(error_rate),
        "Sampling": _sampling(project),
        "Tagging": _tagging(project, census),
        "Left out": _left_out(balance),
        "Places": _places(project, census),
        "Credit and citation": _credit(project, manifest),
    }
    return [block for name, blocks in sections.items() for block in (Block(name), *blocks)]


def reissued(
    project: Project, manifest: Manifest, old_version: str, withdrawn: int, earlier: Sequence[Block]
) -> list[Block]:
    """The earlier datasheet, under an account of what has changed."""

    def cited_anew(block: Block) -> Block:
        cite = _citation(project, manifest)
        points = [cite if point.startswith(_CITE) else point for point in block.points]
        return Block(points=points) if points else block

    account = (
        f"Release {manifest.version} is release {old_version} less the messages that were withdrawn"
        f" from it ({withdrawn:,}). Every other message is unchanged, and in the same split. This"
        f" table is the new release's; the sections below describe release {old_version}."
    )
    return [
        Block(f"Changes since {old_version}"),
        Block(text=account),
        _sizes(manifest),
        *map(cited_anew, earlier),
    ]


def _commonest(counts: Counter[str]) -> str:
    return ", ".join(f"{name} ({count:,})" for name, count in counts.most_common(10))


def _sizes(manifest: Manifest) -> Block:
    rows = ((split, manifest.messages[split], manifest.mentions[split]) for split in SPLITS)
    return table(("Split", "Messages", "Mentions"), *rows)


def _contents(
    project: Project, manifest: Manifest, census: Census, split: SplitFacts
) -> Iterator[Block]:
    if project.demo:
        yield Block(text="This is a demonstration: its messages are made up, its people simulated.")
    yield Block(
        text=f"Messages with their place names marked, frozen on {manifest.date}. Each split is a"
        " file of JSON lines. A mention's start and end count Unicode code points, end exclusive."
        " SHA256SUMS has the checksum of every file."
    )
    yield _sizes(manifest)
    points = [*_split(manifest, census, split), *_holdings(manifest.options)]
    if census.period:
        points.append("The messages date from {:%Y-%m-%d} to {:%Y-%m-%d}.".format(*census.period))
    if census.languages:
        points.append(f"Commonest languages, where known: {_commonest(census.languages)}.")
    yield Block(points=points)


def _split(manifest: Manifest, census: Census, facts: SplitFacts) -> Iterator[str]:
    options, by_field = manifest.options, facts.by_field
    aim = f"The split aims at {'/'.join(map(str, options.split))}%"
    field = f"“{options.split_by}”"
    if by_field is None:
        yield (
            f"{aim} with seed {options.seed}. Messages by one author, and near-duplicates, are on"
            f" the same side. The author is known for {census.with_author:,} of"
            f" {census.messages:,} messages."
        )
    elif by_field.method == field_splits.PUBLISHED:
        yield f"The split is the one that came with the messages, in their field {field}."
    elif by_field.method == field_splits.TIME:
        yield f"{aim}, in order of {field}: train has the earliest messages and test the latest."
    else:
        yield (
            f"{aim} with seed {options.seed}. Messages with the same {field} are on the same side;"
            f" there are {len(by_field.sides):,} such groups."
        )
    if by_field:
        yield from _field_split(options, by_field, facts)
    wanted = [split for split, share in zip(SPLITS, options.split, strict=True) if share]
    empty = [split for split in wanted if not manifest.messages[split]]
    if empty and not (by_field and by_field.method == field_splits.PUBLISHED):
        yield f"Too few messages are unrelated to each other to fill {' and '.join(empty)}."


def _field_split(options: ReleaseOptions, by_field: FieldSplit, facts: SplitFacts) -> Iterator[str]:
    # A field's values are named only if the release holds that field anyway.
    if options.split_by in options.keep and by_field.method == field_splits.GROUPS:
        for split in ("dev", "test"):
            if groups := [value for value, side in by_field.sides.items() if side == split]:
                yield f"Groups in {split}: {listed(groups)}."
    if facts.without_value:
        yield f"Messages without that field are in {by_field.rest}: {facts.without_value:,}."
    yield (
        "This split does not keep authors or near-duplicates together. Messages of dev and test"
        f" that are linked in either way to one of train: {facts.tied_to_train:,}."
    )


def _holdings(options: ReleaseOptions) -> Iterator[str]:
    if options.ids_only:
        yield (
            "It holds ids and offsets, and no text. Fetch the posts by id, then run: geoloom"
            " release join RELEASE.zip POSTS -o corpus.jsonl. That checks each text against"
            " text_sha256, the hash of its UTF-8 bytes."
        )
    elif options.personal:
        yield "It holds authors, their profile locations and origin coordinates."
    else:
        yield (
            "It holds no author, profile location or origin coordinates, and ids that name an"
            " author are hashed. The texts are as written, so they may name people."
        )
    if options.keep:
        kept = ", ".join(options.keep)
        yield f"Under meta it also holds these fields of the source files, as they came: {kept}."
    if options.answers:
        yield "It holds each worker's answer, under a pseudonym."
    if options.experts:
        discussion = "" if options.ids_only else ", and their discussion as they typed it"
        yield f"It holds each expert's own choices, under a pseudonym{discussion}."


def _error_rate(error_rate: ErrorRate) -> Iterator[Block]:
    yield Block(text=error_rate.statement)
    if error_rate.figures:
        yield table(("Measure", "Estimate"), *error_rate.figures)


def _sampling(project: Project) -> Iterator[Block]:
    by_sample = project.messages.values_list("sample").annotate(Count("pk")).order_by()
    held, released = dict(by_sample), dict(by_sample.filter(status=Status.COMPLETE))
    for sample in project.samples.order_by("pk"):
        if sample.pk in held:
            yield from _sample(sample, held[sample.pk], released.get(sample.pk, 0))
    if None in held:
        yield Block(
            text=f"{held[None]:,} messages were imported, and {released.get(None, 0):,} of them are"
            " in this release. How they were chosen is not recorded."
        )
    if project.messages.filter(status=Status.COMPLETE).exclude(weight=None).exists():
        yield Block(text=_WEIGHTS)
        if points := caveats(project):
            yield Block(points=points)


def _sample(sample: Sample, added: int, released: int) -> Iterator[Block]:
    design, report = msgspec.convert(sample.design, Design), sample.report
    rows = [(row["keyword"] or "any", row["matched"], row["drawn"]) for row in report["keywords"]]
    drawn = sum(count for _, _, count in rows)
    account = (
        f"{drawn:,} messages were drawn at random, with seed {design.seed}, from a collection of"
        f" {report['read']:,}."
    )
    if added < drawn:
        account += f" The draw added {added:,} of them; the project had or refused the others."
    yield Block(text=f"{account} Of the {added:,}, this release holds {released:,}.")
    yield Block(text=" ".join(accounts.in_words(report)))
    conditions = {
        "Drawn more often": design.prefer and PREFERENCES[design.prefer].lower(),
        "Required words": ", ".join(design.require),
        "Languages": ", ".join(design.languages),
        "From": design.since,
        "Until": design.until,
        "Within (west, south, east, north)": design.box,
        "Only messages with coordinates": design.has_coordinates and "yes",
        "Kinds of post dropped": ", ".join(kind for kind in DROPPED if kind not in design.keep),
    }
    yield Block(points=[f"{name}: {value}" for name, value in conditions.items() if value])
    yield table(("Keyword", "Matching", "Drawn"), *rows)
    if report.get("bands"):
        bands = accounts.band_table(report["bands"])
        yield table(bands.headings, *bands.rows)
        yield Block(
            text="Since Geoloom's recogniser helped to choose these messages, plain scores on them"
            " misjudge it, and models like it. Scores that use the weights do not."
        )


def _tagging(project: Project, census: Census) -> Iterator[Block]:
    votes = Answer.objects.filter(message=OuterRef("pk"), excluded="")
    unanswered = project.messages.filter(~Exists(votes), status=Status.COMPLETE).count()
    if unanswered:
        yield Block(
            text=f"{unanswered:,} messages of this release have no worker's answer: their mentions"
            " were imported or set by an expert, and the rules below did not decide them."
        )
    yield Block(text=" ".join(pipeline().tagging_method(project)))
    yield from _proposals(census)
    yield table(("Figure", "Value"), *pipeline().agreement_figures(project))
    for lead, rules in (
        ("The instructions were to mark:", project.tag),
        ("They were not to mark:", project.do_not_tag),
        ("For hard cases, they said:", project.hard_cases),
    ):
        if points := [line for line in rules.splitlines() if line.strip()]:
            yield from (Block(text=lead), Block(points=points))
    if census.labels:
        rows = census.labels.most_common(_MOST_LABELS)
        others = census.mentions - sum(count for _, count in rows)
        yield table(
            ("Label", "Mentions"), *rows, *([("any other, or none", others)] if others else [])
        )


def _proposals(census: Census) -> Iterator[Block]:
    if not (models := sorted({*census.assisted_by, *census.proposed_by})):
        yield Block(text="No mention of this release is recorded as proposed by a model.")
        return
    yield Block(
        text=f"A model proposed {census.proposed_by.total():,} of the {census.mentions:,} mentions."
        " Each of those names it in proposed_by, and a message that was settled with a model's"
        " suggestion on screen names it in assisted_by. People tend to accept what they are shown,"
        " so scores on this corpus flatter these models, and models like them."
    )
    rows = [(name, census.assisted_by[name], census.proposed_by[name]) for name in models]
    yield table(("Model", "Messages settled with its suggestion", "Mentions it proposed"), *rows)


def _left_out(balance: Balance) -> Iterator[Block]:
    total, complete = balance.messages.total(), balance.messages[Status.COMPLETE]
    if complete == total:
        yield Block(text="Every message of the project is in this release; none is undecided.")
        return
    undecided = total - complete - balance.messages[Status.WITHDRAWN]
    yield Block(
        text=f"{undecided:,} of the project's {total:,} messages were left undecided and are not in"
        " this release."
    )
    rows = [
        (label, count, percent(balance.share(statuses), 1))
        for label, statuses in _STATUSES.items()
        if (count := sum(balance.messages[status] for status in statuses))
    ]
    yield table(("Messages", "Number", "Naming a place"), *rows)
    here, overall = balance.share([Status.COMPLETE]) or 0, balance.share() or 0
    skew = (
        f"{here:.1%} of the released messages name a place, against an estimated {overall:.1%} of"
        " all that were tagged. An undecided message counts as naming one if most of its workers"
        " marked something."
    )
    if overall > here:
        skew += (
            " The release is therefore skewed towards messages without places. It also lacks the"
            " cases that people found hard, so scores on it are likely to flatter a geoparser."
        )
    yield Block(text=skew)


def _places(project: Project, census: Census) -> Iterator[Block]:
    if not census.mentions:
        yield Block(text="No message of this release names a place.")
        return
    if census.without_place == census.mentions:
        yield Block(
            text="This is a corpus of spans only: no mention is linked to a place. It can train and"
            " score the finding of place names, but not their resolution."
        )
        return
    yield table(("Place decided by", "Mentions"), *census.decided_by.most_common())
    yield table(("Source of the place", "Mentions"), *census.sources.most_common())
    mentions = Mention.objects.filter(message__project=project, message__status=Status.COMPLETE)
    editions = mentions.values_list("edition").annotate(Count("pk")).order_by("edition")
    rows = [(name or "not recorded", count) for name, count in editions]
    yield table(("Gazetteer edition", "Mentions"), *rows)
    yield Block(points=list(_place_notes(census)))


def _place_notes(census: Census) -> Iterator[str]:
    yield f"Mentions without a place: {census.without_place:,}."
    if spans_only := census.decided_by[SPANS_ONLY]:
        yield f"For {spans_only:,} of those, nobody was asked to find one."
    if census.estimated:
        yield (
            f"Mentions whose point is an estimate: {census.estimated:,}. Geoloom worked it out,"
            " because the gazetteer gave none; such a mention has point_estimated."
        )
    if census.with_shape:
        yield f"Mentions with a box, a line, an outline or a radius: {census.with_shape:,}."
    if census.decided_by["imported as given"]:
        yield "An imported place has the coordinates that its file gave."
    if census.decided_by["one expert"]:
        yield "Where one expert decided, nobody checked the choice."
    if census.flags:
        yield f"Flags: {_commonest(census.flags)}."
    if census.countries:
        yield f"Commonest countries, where known: {_commonest(census.countries)}."


def _citation(project: Project, manifest: Manifest) -> str:
    creators = manifest.options.creators
    cited = f"{creators} ({manifest.date[:4]}). " if creators else ""
    return (
        f"{_CITE}{cited}{project}, release {manifest.version} of {manifest.date} (data set). Made"
        " with Geoloom."
    )


def _credit(project: Project, manifest: Manifest) -> Iterator[Block]:
    yield Block(
        points=[
            _citation(project, manifest),
            f"The method follows: {METHOD}",
            *(credit for source, credit in _CREDITS.items() if source in manifest.sources),
            f"Licence of the annotations: {manifest.options.licence or 'not stated'}. The texts"
            " belong to their authors, and their platform's terms apply.",
        ]
    )

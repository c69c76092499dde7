"""Making a release: a frozen copy of a project's complete messages."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import msgspec
from django.db import transaction
from django.utils import timezone

from corpus import status
from corpus.errors import Refusal
from corpus.exports import documents
from corpus.exports.formats import find_format
from corpus.exports.records import EVERY, pages
from corpus.exports.shapes import Exported, PlacedMention
from corpus.home import home
from corpus.jobs.running import Running
from corpus.models import Project, Release, Status
from corpus.releases import archive, card, datasheet, redaction
from corpus.releases.archive import Manifest, Options
from corpus.releases.census import Census
from corpus.releases.splitting import SPLITS, Splitter
from corpus.releases.withdrawing import hold, pack_keys

VERSION = "[A-Za-z0-9][A-Za-z0-9._-]{0,49}"


class _Spooled(Exported, kw_only=True):
    mentions: list[PlacedMention] | None = None  # type: ignore[assignment]


def plan(project: Project, version: str, **given: Any) -> dict[str, Any]:
    """Check what was asked for, and return what `queue.start` and `run_now` need to make it."""
    if not re.fullmatch(VERSION, version):
        raise Refusal("Name the version with up to 50 letters, digits, dots or dashes, as in 1.0.")
    _refuse_taken(project, version)
    if not project.messages.filter(status=Status.COMPLETE).exists():
        raise Refusal("No message is complete yet, so there is nothing to release.")
    if isinstance(given.get("split"), str):
        given["split"] = _percents(given["split"])
    options = msgspec.convert(given, Options)
    for name in options.also:
        find_format(name)
    if options.ids_only and (options.personal or options.also):
        raise Refusal("A release of ids and offsets has neither authors nor other formats.")
    return {
        "function": make_release,
        "title": f"Release {version}",
        "arguments": {"version": version, "options": msgspec.to_builtins(options)},
        "project": project,
        "key": f"release:{project.pk}:{version.lower()}",
    }


def _percents(text: str) -> list[int]:
    parts = re.split(r"[\s,/:;%-]+", text.strip(" %"))
    if len(parts) == 3 and all(re.fullmatch("[0-9]{1,3}", part) for part in parts):
        percents = [int(part) for part in parts]
        if sum(percents) == 100:
            return percents
    raise Refusal("Give the split as three percentages that add up to 100, as in 80/10/10.")


def _refuse_taken(project: Project, version: str) -> None:
    if project.releases.filter(version__iexact=version).exists():
        raise Refusal(f"Release {version} exists, and never changes. Name a new version.")


def find_release(project: Project, version: str) -> Release:
    if release := project.releases.defer("held").filter(version=version).first():
        return release
    versions = ", ".join(project.releases.values_list("version", flat=True)) or "none yet"
    raise Refusal(f"{project.slug} has no release {version}. Its releases: {versions}.")


def stored_zip(release: Release) -> Path:
    if not release.path.exists():
        raise Refusal(f"The file of release {release.version} is gone. Restore it from a backup.")
    return release.path


def delete_release(release: Release) -> None:
    path = release.path
    release.delete()
    path.unlink(missing_ok=True)


def make_release(job: Running, version: str, options: dict[str, Any]) -> dict[str, Any]:
    project = job.row.project
    assert project is not None
    if not (job.row.attempt > 1 and project.releases.filter(version=version).exists()):
        _refuse_taken(project, version)
        draft = home("releases") / f"job-{job.row.pk}.partial"
        try:
            with TemporaryFile(dir=draft.parent) as spool:
                _make(job, project, version, msgspec.convert(options, Options), spool, draft)
        finally:
            draft.unlink(missing_ok=True)
    return {"version": version, "url": find_release(project, version).get_absolute_url()}


def _make(
    job: Running, project: Project, version: str, options: Options, spool: IO[bytes], draft: Path
) -> None:
    census, splitter, keys, mentions = Census(), Splitter(options.seed), [], []
    total = sum(status.counts(project.pk).values())
    # One reading of the project, so that the splits, the files and the datasheet agree.
    for page in pages(project, statuses=EVERY, answers=True, disputes=options.answers):
        for key, record in page.items():
            census.add(record)
            if record.status == Status.COMPLETE:
                splitter.add(record)
                keys.append(key)
                mentions.append(len(record.mentions or ()))
                spool.write(msgspec.json.encode(_released(record, options)) + b"\n")
        job.progress(census.stages.total(), 2 * total, "Reading the messages")

    sides = splitter.splits(options.split)
    manifest = Manifest(
        *(archive.FORMAT, project.slug, version, timezone.now().date().isoformat(), options),
        messages={split: sides.count(split) for split in SPLITS},
        mentions=dict.fromkeys(SPLITS, 0),
        left_out={stage: n for stage, n in census.stages.items() if stage != Status.COMPLETE},
    )
    for side, count in zip(sides, mentions, strict=True):
        manifest.mentions[side] += count
    sheet = datasheet.compose(project, manifest, census)

    def lines(split: str) -> Iterator[bytes]:
        spool.seek(0)
        for number, (side, line) in enumerate(zip(sides, spool, strict=True)):
            if not number % 5000:
                job.progress(total + number, total + len(sides), f"Writing {split}")
            if side == split:
                yield line

    files: dict[str, Iterable[bytes]] = {
        "README.md": [datasheet.markdown(f"{project}, release {version}", sheet).encode()],
        archive.MANIFEST: [msgspec.json.format(msgspec.json.encode(manifest)), b"\n"],
        card.NAME: [card.card(manifest)],
        **{f"{split}.jsonl": lines(split) for split in SPLITS},
    }
    decode = msgspec.json.Decoder(_Spooled).decode
    for form in map(find_format, options.also):
        if form.write is not documents.jsonl:
            for split in SPLITS:
                files[f"{form.extension}/{split}.{form.extension}"] = form.write(
                    map(decode, lines(split))
                )
    release = Release(project=project, version=version, sha256=archive.write(draft, files))
    release.size, release.held = draft.stat().st_size, pack_keys(keys)
    release.manifest, release.datasheet = msgspec.to_builtins((manifest, sheet))
    held = set(keys)
    with transaction.atomic():
        hold(project)
        release.save()
        withdrawn = project.messages.filter(status=Status.WITHDRAWN).values_list("pk", flat=True)
        release.withdrawn.set(held.intersection(withdrawn))
        draft.replace(release.path)


def _released(record: Exported, options: Options) -> Exported | redaction.Stub:
    if not options.answers:
        record.answers = None
    if options.ids_only:
        return redaction.stub(record)
    return record if options.personal else redaction.anonymous(record)

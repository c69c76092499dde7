"""The import job."""

from collections.abc import Iterator, Sequence
from typing import Any

from corpus.errors import Refusal
from corpus.importing.storing import Stored, store
from corpus.jobs.running import Running
from corpus.records import Record
from corpus.sources import Columns, Report, is_public, read

IGNORABLE = ("mentions", "answers", "id", "author", "author_location", "created_at", "coordinates")


def ignoring(columns: Columns, fields: Sequence[str]) -> dict[str, str]:
    names = [*fields, *(["lat", "lon"] if "coordinates" in fields else [])]
    return {**columns, **{name: "" for name in names if name != "coordinates"}}


def import_files(
    job: Running, paths: list[str], columns: Columns, keep_private: bool = False
) -> dict[str, Any]:
    project, report = job.row.project, Report()
    assert project is not None
    # After a crash the files are read again, and what the first try added is found present.
    earlier = (job.row.report or {}).get("added", 0)
    private = 0

    def records() -> Iterator[Record]:
        nonlocal private
        for record in read(paths, columns=columns, report=report, strict=True):
            if keep_private or is_public(record):
                yield record
            else:
                private += 1
                report.note("Posts that are not public, left out", "--keep-private imports it")

    def progress(stored: Stored) -> None:
        job.progress(0, None, f"{stored.added + stored.present + report.refused:,} read")

    stored = store(
        project,
        records(),
        report=report,
        checkpoint=lambda stored: job.update(report={"added": earlier + stored.added}),
        between=progress,
    )
    earlier = min(earlier, stored.present)
    read_in_all = stored.added + stored.present + report.refused + private
    if not read_in_all and not report.notes:
        raise Refusal(f"No messages were found in {report.file}.")
    return {
        "read": read_in_all,
        "added": stored.added + earlier,
        "present": stored.present - earlier,
        **report.problems(),
    }

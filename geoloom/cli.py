"""The `geoloom` command. A subcommand's module loads only when it runs, so that all start fast."""

import os
from pkgutil import resolve_name
from typing import Any, NamedTuple

import click

from corpus.base.errors import Refusal, Unavailable


class Entry(NamedTuple):
    path: str
    summary: str
    # False for commands that work on files alone, or that call `open_database` themselves.
    database: bool = True


COMMANDS = {
    "serve": Entry("geoloom.serve:serve", "Run the web server and a background worker.", False),
    "demo": Entry("geoloom.site.cli:demo", "Load a small made-up project."),
    "project": Entry("geoloom.site.cli:project", "Create, change and list projects."),
    "user": Entry("corpus.web.cli:user", "Add experts and managers."),
    "import": Entry("corpus.ingest.cli:import_", "Add every message of some files."),
    "sample": Entry("corpus.ingest.cli:sample", "Draw messages from large collections."),
    "imports": Entry("corpus.ingest.cli:imports", "List imports and samples, or undo one."),
    "collect": Entry(
        "corpus.ingest.collector.cli:collect", "Save Bluesky posts as they appear.", False
    ),
    "invite": Entry("annotate.tagging.cli:invite", "Print personal links for workers."),
    "wording": Entry("annotate.tagging.cli:wording", "Correct or translate what workers read."),
    "queue": Entry("annotate.tagging.queue_cli:queue", "Move messages to the front, or back."),
    "forecast": Entry("annotate.crowds.forecast_cli:forecast", "Show what a budget should buy."),
    "batch": Entry("annotate.crowds.cli:batch", "Hire a paid crowd."),
    "status": Entry("corpus.store.projects:status", "Count the messages in each status."),
    "analysis": Entry("annotate.review.cli:analysis", "Report agreement and its causes."),
    "review": Entry("annotate.review.cli:review", "List the messages likeliest to be wrong."),
    "audit": Entry("annotate.audit.cli:audit", "Measure the corpus's error rate."),
    "replay": Entry(
        "annotate.review.replay_cli:replay", "Try a policy on recorded answers.", False
    ),
    "gazetteer": Entry(
        "corpus.gazetteer.cli:gazetteer", "Load, add to and search the gazetteer.", False
    ),
    "resolve": Entry("corpus.gazetteer.resolver:resolve", "Rank places for given mentions.", False),
    "area": Entry("annotate.geocoding.cli:area", "Show or set a project's study area."),
    "refresh": Entry("annotate.geocoding.cli:refresh", "Update a project's copies of places."),
    "changes": Entry("annotate.geocoding.cli:changes", "Write what changed in imported gold."),
    "export": Entry("corpus.publish.cli:export", "Write the corpus."),
    "release": Entry("corpus.publish.cli:release", "Freeze a version to publish."),
    "withdraw": Entry("corpus.publish.cli:withdraw", "Erase the text of messages."),
    "parse": Entry("corpus.geoparser.cli:parse", "Find mentions and resolve them.", False),
    "parser": Entry("corpus.geoparser.cli:parser", "Train the built-in geoparser.", False),
    "layer": Entry("corpus.layers.cli:layer", "Keep models' predictions beside the messages."),
    "evaluate": Entry("corpus.scoring.cli:evaluate", "Score a geoparser against gold.", False),
    "locate": Entry("locate.cli:locate", "Estimate where posts were written.", False),
    "worker": Entry("geoloom.worker:worker", "Run a background worker alone."),
    "doctor": Entry("geoloom.operations.doctor:doctor", "Check each part of the set-up.", False),
    "backup": Entry("geoloom.operations.backup:backup", "Save the database and the home."),
    "restore": Entry("geoloom.operations.backup:restore", "Load a backup."),
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in COMMANDS:
            return None
        if COMMANDS[name].database:
            resolve_name("corpus.database:open_database")()
        return resolve_name(COMMANDS[name].path)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, entry.summary) for name, entry in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "geoloom.settings")
        # Work is spread over processes, so NumPy's own threads would only slow its start.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (Refusal, Unavailable, OSError) as error:
            raise click.ClickException(str(error)) from None
        except Exception as error:
            from django.db import OperationalError

            if isinstance(error, OperationalError):
                message = f"The database failed: {error}\n`geoloom doctor` may know why."
                raise click.ClickException(message) from None
            raise


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="geoloom")
def main() -> None:
    """Turn social-media posts into a gold geoparsing corpus."""

import click

from annotate.demo.loading import load_demo, new_demo
from corpus.console import say
from corpus.home import site_url
from corpus.jobs.foreground import run_now


@click.command()
def demo() -> None:
    """Load a small project of made-up messages, with simulated workers and experts."""
    project = new_demo()
    report = run_now(load_demo, "Load the demo", {"project_id": project.pk}, project=project)
    say(f"Loaded {project.slug}. With `geoloom serve` running, open {site_url()}{report['url']}")

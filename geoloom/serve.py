"""`geoloom serve`: gunicorn and a Celery worker, kept alive together and stopped together."""

import os
import socket
import subprocess
import sys
from typing import Any

import click

from corpus.console import say
from corpus.database import open_database
from corpus.errors import Refusal
from corpus.home import home, site_url
from corpus.jobs.processes import CORES


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535))
@click.option("--no-worker", is_flag=True, help="Leave jobs to `geoloom worker` processes.")
def serve(host: str, port: int, no_worker: bool) -> None:
    """Run the web server and a background worker. Ctrl-C stops both."""
    listener = _listen(host, port)
    shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    address = f"http://{shown}:{listener.getsockname()[1]}"
    os.environ.setdefault("GEOLOOM_URL", address)
    (home() / "address").write_text(site_url())
    open_database()
    say(f"Geoloom is at {site_url()}, with its data in {home()}")

    from django.db import connection

    from geoloom.wsgi import application

    connection.close()
    if not no_worker:
        subprocess.Popen([sys.executable, "-m", "geoloom", "worker"])
    _run_gunicorn(application, listener)


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise Refusal(f"Cannot listen on {host}:{port}: {error.strerror}. Try --port.") from None


def _run_gunicorn(application: Any, listener: socket.socket) -> None:
    from gunicorn.app.base import BaseApplication

    class Server(BaseApplication):
        def load_config(self) -> None:
            options = {
                "bind": f"fd://{listener.detach()}",
                "workers": min(CORES, 8),
                "threads": 8,
                "loglevel": "warning",
            }
            for name, value in options.items():
                self.cfg.set(name, value)

        def load(self) -> Any:
            return application

    Server().run()


@click.command()
def worker() -> None:
    """Run a background worker alone, as on a further machine."""
    from geoloom.celery import app

    app.worker_main(
        ["--quiet", "worker", "--pool=threads", "--concurrency=4", "--without-heartbeat"]
    )

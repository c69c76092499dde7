"""Every page of a large project, and how soon the command and the server start."""

import json
import re
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import httpx

from benchmarks.server import Home, Server, print_table, scratch_home

PASSWORD = "a made-up password"


def fill(home: Home, data: Path, messages: int) -> None:
    """Real tweets under new ids: a fifth geocoded, a fifth with five answers, the rest untagged."""
    home.run("project", "create", "b", "--max-answers", 5)
    for name, left_out in [("corpora/geocorpora_dev", "answers"), ("crowd/tweets", "mentions")]:
        records = [json.loads(line) for line in (data / f"{name}.jsonl").read_bytes().splitlines()]
        path = home.folder / "part.jsonl"
        with path.open("w") as stream:
            for number, record in enumerate(islice(cycle(records), messages // 5)):
                print(json.dumps({**record, "id": f"{left_out}{number}"}), file=stream)
        home.run("import", "b", path, "--ignore", left_out)
    home.run("import", "b", home.write_tweets(data, messages - 2 * (messages // 5)))


def sign_in(home: Home, server: Server) -> httpx.Client:
    home.run("user", "add", "manager", "--project", "b", "--role", "manager")
    link, client = (
        home.run("user", "link", "manager").strip(),
        httpx.Client(base_url=server.url, timeout=120),
    )
    client.get(link)
    form = {"new_password1": PASSWORD, "new_password2": PASSWORD}
    client.post(link, data=form | {"csrfmiddlewaretoken": client.cookies["csrftoken"]})
    return client


def timings(action: Callable[[], object]) -> list[str]:
    """The first time and the median of five, in milliseconds."""
    times = []
    for _ in range(5):
        started = time.perf_counter()
        action()
        times.append(1000 * (time.perf_counter() - started))
    return [f"{times[0]:.0f}", f"{statistics.median(times):.0f}"]


def time_pages(home: Home) -> None:
    with home.serve() as server:
        client = sign_in(home, server)
        overview = client.get("/projects/b/").raise_for_status().text
        paths = sorted(set(re.findall(r'<a[^>]* href="(/[^"?]*)"', overview)))
        lists = ["?q=flood", "?q=nothingmatches", "?status=flagged", "1/"]
        paths += [f"/projects/b/messages/{each}" for each in lists]
        paths.append(httpx.URL(home.run("invite", "b").strip()).path)
        rows = [
            [
                re.sub("gl_.*", "TOKEN", path),
                *timings(lambda path=path: client.get(path).raise_for_status()),
            ]
            for path in paths
        ]
    print_table(["Page", "First, ms", "Median, ms"], sorted(rows, key=lambda row: -int(row[2])))


def main(data: Path, full: bool) -> None:
    messages = 600_000 if full else 60_000
    with scratch_home() as home:
        fill(home, data, messages)
        print(f"{messages:,} messages\n")
        time_pages(home)
        rows = [
            [f"`geoloom {line}`", *timings(partial(home.run, *line.split()))]
            for line in ("--help", "status b", "invite b")
        ]
        rows.append(["a restart, until `/healthz` is 200", *timings(lambda: home.serve().stop())])
        print_table(["Start", "First, ms", "Median, ms"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--full" in sys.argv)

"""The real `geoloom` command and server, each test in a home of its own."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress

import httpx
import pytest


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=90):
    """The first true value of `condition()`. A refused connection counts as false."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if value := condition():
                return value
        time.sleep(0.1)
    pytest.fail(f"Still false after {seconds} s: {condition}")


class Geoloom:
    """`geoloom("status", "floods")` runs the command and returns the finished process."""

    def __init__(self, folder):
        self.folder = folder
        self.home = folder / "home"
        self.env = {**os.environ, "GEOLOOM_HOME": str(self.home)}
        for name in ("DJANGO_SETTINGS_MODULE", "DJANGO_ALLOW_ASYNC_UNSAFE", "DATABASE_URL"):
            self.env.pop(name, None)
        self.started = []

    def __call__(self, *arguments, check=True, **options):
        options = {"text": True, "capture_output": True, "timeout": 300, **options}
        done = subprocess.run(self._line(arguments), env=self.env, cwd=self.folder, **options)
        assert "Traceback" not in str(done.stderr), done.stderr
        assert not check or done.returncode == 0, done.stderr
        return done

    def start(self, *arguments):
        """Run in the background, as a process group, with its output in the file `.log`."""
        log = self.folder / f"process-{len(self.started)}.log"
        with log.open("w") as stream:
            process = subprocess.Popen(
                self._line(arguments),
                env=self.env,
                cwd=self.folder,
                stdout=stream,
                stderr=stream,
                start_new_session=True,
            )
        process.log = log
        self.started.append(process)
        return process

    def serve(self, *arguments, port=None):
        """Start the server and wait for it. The process has the address in `.url`."""
        port = port or free_port()
        process = self.start("serve", "--port", port, *arguments)
        process.port, process.url = port, f"http://127.0.0.1:{port}"
        wait_for(
            lambda: process.poll() is not None or httpx.get(f"{process.url}/healthz").is_success
        )
        assert process.poll() is None, process.log.read_text()
        return process

    def kill(self, process):
        """`kill -9` of the process and all its children."""
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def _line(self, arguments):
        return [sys.executable, "-m", "geoloom", *map(str, arguments)]


@pytest.fixture
def geoloom(tmp_path):
    command = Geoloom(tmp_path)
    yield command
    for process in command.started:
        command.kill(process)


@pytest.fixture
def closed_port():
    """A port that the test holds, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]

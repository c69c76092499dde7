"""A loopback relay to one of the tests' services, which a test can cut to make it go away."""

import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit


class Relay:
    def __init__(self, url):
        self.target = urlsplit(url)
        self.listener = socket.create_server(("127.0.0.1", 0))
        port = self.listener.getsockname()[1]
        self.url = url.replace(f":{self.target.port}/", f":{port}/")
        self.up, self.open = True, []
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        self.up = False
        while self.open:
            _hang_up(self.open.pop())

    def mend(self):
        self.up = True

    def close(self):
        self.cut()
        _hang_up(self.listener)

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self.listener.accept()
                if not self.up:
                    near.close()
                    continue
                far = socket.create_connection((self.target.hostname, self.target.port))
                self.open += [near, far]
                for pair in ((near, far), (far, near)):
                    pair[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=_pump, args=pair, daemon=True).start()


def _pump(source, sink):
    with suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
    _hang_up(sink)


def _hang_up(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
    end.close()

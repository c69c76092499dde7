"""Log lines without the tokens that links carry."""

import logging
import re

_TOKEN = re.compile(r"gl_[\w-]{20,}")


class WithoutTokens(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        return _TOKEN.sub("[token]", super().format(record))

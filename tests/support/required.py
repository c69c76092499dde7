import os

import pytest


def missing(what, remedy):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"No {what}: {remedy}.")

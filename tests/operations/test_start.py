"""Everyday commands start without the libraries that only models need."""

import re


def test_everyday_commands_load_no_numerical_library(geoloom):
    (geoloom.folder / "posts.txt").write_text("Flood in Cork\nFire in Leeds\n")
    geoloom.env["PYTHONPROFILEIMPORTTIME"] = "1"

    for line in ("project create floods", "import floods posts.txt", "export floods --all"):
        loaded = set(re.findall(r"\| +(\w+)$", geoloom(*line.split()).stderr, re.MULTILINE))

        assert "django" in loaded
        assert not loaded & {"numpy", "scipy", "numba"}, line

import os

import pytest
from hypothesis import settings

pytest_plugins = [
    "tests.gazetteer.fixtures",
    "tests.support.browser",
    "tests.support.processes",
    "tests.support.projects",
    "tests.support.services",
]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _chosen_database(request):
    if os.environ.get("GEOLOOM_TEST_DATABASE") == "postgres":
        request.getfixturevalue("postgres_server")

"""PostgreSQL, Redis and Solr: required in CI, skipped elsewhere when absent."""

import os
import secrets
from urllib.parse import urlsplit

import psycopg
import pytest

from tests.support.required import missing


def service(name):
    variable = f"GEOLOOM_TEST_{name}"
    if not os.environ.get(variable):
        missing(name.title(), f"set {variable} to its URL, or run .ci/run, which starts one")
    return os.environ[variable]


@pytest.fixture(scope="session")
def postgres_server():
    return service("POSTGRES")


@pytest.fixture
def postgres_url(postgres_server):
    """A new, empty database."""
    server, name = postgres_server, f"geoloom_{secrets.token_hex(6)}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
    yield urlsplit(server)._replace(path=f"/{name}").geturl()
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def redis_url():
    return service("REDIS")


@pytest.fixture(scope="session")
def solr_server():
    """The server's base URL, ending in /solr. Tests make their own cores."""
    return service("SOLR")

import pytest

from tests.geocoding.panel import Expert


@pytest.fixture
def ana(project):
    return Expert(project, "ana")


@pytest.fixture
def ben(project):
    return Expert(project, "ben")


@pytest.fixture
def boss(project):
    return Expert(project, "boss", "manager")

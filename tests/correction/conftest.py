import pytest

from tests.correction.layers import Corrector


@pytest.fixture
def solo(project, manager):
    return Corrector(project, manager)

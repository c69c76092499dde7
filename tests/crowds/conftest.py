import os
from functools import cache

import pytest
from botocore.loaders import create_loader

from tests.crowds.mturk_stand_in import MechanicalTurk
from tests.crowds.prolific_stand_in import Prolific

_shared_loader = cache(create_loader)


@pytest.fixture(autouse=True)
def _no_real_accounts(monkeypatch, tmp_path):
    for name in [*os.environ]:
        if name.startswith(("AWS_", "PROLIFIC_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, str(tmp_path / "absent"))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    # boto3 still retries, without its seconds of waiting.
    monkeypatch.setattr("botocore.retries.standard.ExponentialBackoff.delay_amount", lambda *_: 0)
    # Reading botocore's models anew for each client would take most of these tests' time.
    monkeypatch.setattr("botocore.session.create_loader", _shared_loader)


def _running(stand_in, monkeypatch):
    for name, value in stand_in.environment.items():
        monkeypatch.setenv(name, value)
    yield stand_in
    stand_in.close()


@pytest.fixture
def mturk(monkeypatch, _no_real_accounts):
    yield from _running(MechanicalTurk(), monkeypatch)


@pytest.fixture
def prolific(monkeypatch, _no_real_accounts):
    yield from _running(Prolific(), monkeypatch)

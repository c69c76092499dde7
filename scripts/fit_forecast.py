"""Fit the forecast's prior on crowd/tweets.jsonl, and write it.

    python -m scripts.fit_forecast DATA_FOLDER

GEOLOOM_HOME should have the default gazetteer. The scrambled news is left out, since the
recogniser cannot read it.
"""

import sys
from pathlib import Path

import msgspec

from annotate.forecast.prior import PRIOR_FILE
from benchmarks.forecast import POLICIES, load, prior_of, replay

crowd = load(Path(sys.argv[1]) / "crowd/tweets.jsonl")
prior = prior_of(crowd, replay(crowd.records, POLICIES["adaptive"]))
PRIOR_FILE.write_bytes(msgspec.json.format(msgspec.json.encode(prior), indent=0) + b"\n")

"""`python -m scripts.fit_layers DATA_FOLDER PREDICTIONS...` adds the layers' weights to the first
weights of the policy and of doubt. Run it after the scripts that write those.
"""

import sys
from pathlib import Path

import msgspec

from annotate.adaptive import policy
from annotate.adaptive.policy import Weights
from annotate.doubt import weights as doubt_weights
from benchmarks.agreement import load
from benchmarks.layer_fit import LayerLessons, apart_from_layers, fit_on, read_layer

if __name__ == "__main__":
    data, *files = map(Path, sys.argv[1:])
    tweets = load(data)["tweets"]
    fitted = fit_on([LayerLessons(tweets, read_layer(file)) for file in files])
    for file, new in zip((policy.WEIGHTS_FILE, doubt_weights.WEIGHTS_FILE), fitted, strict=True):
        kept = apart_from_layers(msgspec.json.decode(file.read_bytes(), type=Weights))
        weights = kept | {name: new[name] for name in sorted(new.keys() - apart_from_layers(new))}
        file.write_bytes(msgspec.json.format(msgspec.json.encode(weights)) + b"\n")

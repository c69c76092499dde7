"""spaCy's side of `benchmarks.geoparser`, which runs this in spaCy's own environment."""

import json
import sys
import time
from pathlib import Path

import spacy

PLACES = ("LOC", "GPE", "FAC")

if __name__ == "__main__":
    # Only the entity recogniser runs. In the small models it needs none of the other components.
    pipeline = spacy.load(sys.argv[1], enable=["ner"])
    texts = [json.loads(line)["text"] for line in Path(sys.argv[2]).read_bytes().splitlines()]
    pipeline(texts[0])
    began = time.process_time()
    spans = [
        [(each.start_char, each.end_char) for each in document.ents if each.label_ in PLACES]
        for document in pipeline.pipe(texts)
    ]
    print(json.dumps({"spans": spans, "seconds": time.process_time() - began}))

"""Accept or correct: an expert settles untagged messages from a layer's suggestions."""

"""What pages call the flags that experts put on mentions. Records hold the paper's names."""

_NAMES = {
    "uncertain_semantics": "Maybe no place",
    "vague": "Vague",
    "overlapping_ambiguous": "City or county?",
    "non_overlapping_ambiguous": "Which namesake?",
    "not_in_geonames": "Not in GeoNames",
}


def flag_name(flag: str) -> str:
    """An imported corpus may have flags of its own."""
    return _NAMES.get(flag, flag.replace("_", " "))

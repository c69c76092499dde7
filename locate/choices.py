"""What a user may choose when asking a model. Light enough for forms and `--help` to import."""

from msgspec import Struct

METHODS = {
    "best": "all the evidence",
    "text": "words alone",
    "combined": "the paper's combination",
    "density": "the paper's term density",
    "history": "the paper's user history",
}
# The distances for which a confidence can be stated. Their mean accuracy is the score.
RADII_KM = (2, 5, 10, 20, 50, 100, 161, 1000)
INHIBITION_KM = 100
MOST_GUESSES = 50


class Asking(Struct, frozen=True):
    method: str = "best"
    guesses: int = 1
    radius_km: int = 161
    min_confidence: float = 0
    # No guess lies this near a better one. Clusters are exempt, as in the paper.
    inhibition_km: float = INHIBITION_KM
    explain: bool = False

"""Places by name. Free of Django, and of NumPy until a gazetteer is opened."""

from corpus.gazetteer.places import Candidate, Place
from corpus.gazetteer.state import open_gazetteer

__all__ = ["Candidate", "Place", "open_gazetteer"]

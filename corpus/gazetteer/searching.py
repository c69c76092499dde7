"""Proposals for what someone has typed into a search box."""

import numpy as np

from corpus.gazetteer.facts import Facts, Filter
from corpus.gazetteer.index import Index
from corpus.gazetteer.mentions import Name
from corpus.gazetteer.names import name_key
from corpus.gazetteer.proposing import Proposals, propose
from corpus.gazetteer.readings import Match, split_words
from corpus.gazetteer.terms import head, pack

_SEARCHES = [
    ("n", Match.NAME),
    ("a", Match.ALTERNATE),
    ("cw", Match.WORD),
    ("n", Match.PREFIX),
    ("acw", Match.OTHER_PREFIX),
]


def propose_typed(index: Index, query: str, where: Filter, limit: int) -> Proposals:
    """All that the ranker would propose, and names that begin so. The query is name 0."""
    name = Name(query, split_words(query))
    found = propose(index, [name])
    found = found.take(((found.owner > 0) | where.passes(found.facts)).nonzero()[0])
    for fields, match in _SEARCHES if name.words else ():
        if match in (Match.PREFIX, Match.OTHER_PREFIX):
            facts = _beginning(index, fields, name.key, where, limit)
        elif where != Filter():
            # The ranker's own lists are cut before the filter, and may hold none that pass.
            facts = index.matching([pack(f + name.key) for f in fields], False, where, limit)
        else:
            continue
        found = found.plus(0, match, facts)
    return found.distinct()


def _beginning(index: Index, fields: str, key: str, where: Filter, limit: int) -> Facts:
    terms = [head(field + key) for field in fields]
    if terms[0].decode()[1:] == key:
        return index.matching(terms, True, where, limit)
    # Long terms keep only their beginning, so the rest is checked against the name itself.
    facts = index.matching(terms, True, where, 2000)
    return facts[np.array([name_key(row[1]).startswith(key) for row in index.rows(facts)], bool)]

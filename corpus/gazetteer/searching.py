"""Proposals for what someone has typed into a search box."""

from dataclasses import replace

from corpus.gazetteer.facts import Filter
from corpus.gazetteer.index import Index
from corpus.gazetteer.mentions import Name
from corpus.gazetteer.proposing import Proposals, beginning, propose
from corpus.gazetteer.readings import Match, split_words
from corpus.gazetteer.terms import pack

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
            # Millions of names begin with the same few letters.
            few = len(name.key.encode()) <= 3
            if few and match == Match.OTHER_PREFIX:
                continue
            facts = beginning(index, fields, name.key, replace(where, foremost=few), limit)
        elif where != Filter():
            # The ranker's own lists are cut before the filter, and may hold none that pass.
            facts = index.matching([pack(f + name.key) for f in fields], False, where, limit)
        else:
            continue
        found = found.plus([(0, match, facts)])
    if (found.match == Match.PREFIX).any():
        # Someone who has typed "Paris Las V" does not want Paris.
        found = found.take((found.match < Match.FRAGMENT).nonzero()[0])
    return found.distinct()

"""The quick way from texts to the places that bear their names."""

import random

import numpy as np
import pytest

from corpus.gazetteer.service import open_gazetteer
from corpus.geoparser.recogniser.arrays import HashTable
from corpus.geoparser.recogniser.finder import BuiltInRecogniser
from corpus.geoparser.recogniser.listed import listed_names
from corpus.text.hashes import Letters, hash_strings


def listed(text, language="en", unlisted=False):
    found = listed_names(BuiltInRecogniser(), ["", text], ["en", language], 0.3, unlisted)
    assert set(found.text.tolist()) <= {1}
    rows = zip(found.start, found.end, found.part.tolist(), strict=True)
    return [(text[start:end], part) for start, end, part in rows]


@pytest.mark.parametrize(
    ("text", "language", "names"),
    [
        ("Flooding in Rio de Janeiro today", "en", [("Rio de Janeiro", False)]),
        ("Пожар в Москве", "ru", [("Москве", False)]),
        ("Flooding on Nairobi Street", "en", [("Nairobi", True)]),
        ("Fire in Zxqvor County", "en", []),
    ],
)
def test_a_mention_gives_itself_or_the_listed_names_inside_it(text, language, names):
    assert listed(text, language) == names


def test_an_unlisted_mention_can_be_asked_for():
    assert listed("Fire in Zxqvor County", unlisted=True) == [("Zxqvor County", False)]


def test_bearers_are_the_rankers_places_without_the_look_alikes():
    gazetteer = open_gazetteer()
    texts = [
        ("Paris, Texas", [(0, 5), (7, 12)], None),
        ("", [], None),
        ("Nairobbi", [(0, 8)], None),
    ]

    span, facts, belief = gazetteer.ranker.bearers(texts, 2)
    [paris, texas], _, [misspelt] = gazetteer.rank_many(texts, top=2)

    assert facts["id"][span == 0].tolist() == [place.id for place in paris]
    assert belief[span == 1] == pytest.approx([place.score for place in texas], abs=1e-3)
    assert misspelt[0].name == "Nairobi"
    assert 2 not in span


def test_any_part_of_a_string_has_the_hash_of_that_part_and_is_found_by_it():
    chance = random.Random(0)
    words = ["".join(chance.choices("abß東😀", k=chance.randrange(9))) for _ in range(300)]
    letters, known = Letters(words), sorted({word[:3] for word in words[:100]})
    hashes = np.sort(hash_strings(known)[0])

    at = HashTable(hashes).find(letters.beginnings(3))

    assert letters.endings(2).tolist() == hash_strings([word[-2:] for word in words])[0].tolist()
    assert (at >= 0).tolist() == [word[:3] in known for word in words]
    assert (hashes[at] == letters.beginnings(3))[at >= 0].all()

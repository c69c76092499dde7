import pytest

from corpus.geoparser.recogniser.finder import BuiltInRecogniser


def test_a_text_is_expected_to_have_as_many_mentions_as_it_clearly_names():
    texts = ["Flooding in Chennai and in Mumbai today", "i love my dog", "", "Go Georgia!"]

    mentions, uncertainty = BuiltInRecogniser().expect(texts, ["en"] * 4)

    assert mentions[:3] == pytest.approx([2, 0, 0], abs=0.2)
    assert uncertainty[3] > uncertainty[1]

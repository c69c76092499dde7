import pytest

from corpus.text.commonness import FOLDER, WordList, ZipfValues, zipf_values


@pytest.mark.parametrize("count", [0, 1, 32, 33, 200])
def test_a_list_answers_alike_before_and_after_it_becomes_a_dictionary(count):
    keys = sorted(f"{'aя東'[number % 3]}{number}" for number in range(count))
    stored = WordList("\n".join(keys), bytes(range(20, 20 + count)))
    wanted = {key: (20 + number) / 10 for number, key in enumerate(keys)}
    often_asked = ZipfValues(stored)

    for key in [*keys, "", "a", "a00", "\ud800", "😀", "\n".join(keys[:2]) + "\n"]:
        assert ZipfValues(stored).get(key) == often_asked.get(key) == wanted.get(key)


def test_every_shipped_list_is_in_the_order_that_searching_needs():
    for path in FOLDER.glob("*.xz"):
        keys = list(zipf_values(path.stem))
        assert keys == sorted(keys), path.name

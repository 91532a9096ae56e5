"""The caches of answers that are computed in batches."""

import io
import random
from itertools import pairwise

from fstmorph.runtime.caching import Memo
from fstmorph.runtime.texts import LineCache, Texts
from tests.support.seeds import seeds


@seeds(20)
def test_cached_lines_are_split_and_stripped_as_python_does(seed, monkeypatch):
    monkeypatch.setattr("fstmorph.runtime.texts.CACHED_BYTES", 300)
    chance = random.Random(seed)
    cache = LineCache(lambda lines: Texts.of([f"<{line}>" for line in lines.strings()]).encoded())
    for _ in range(30):
        text = "".join(chance.choices("aaé😀\0 \t\u3000\x85\r\n\n", k=chance.randint(0, 60)))
        lines = [line.strip() for line in io.StringIO(text, newline="")]
        expected = "".join(f"<{line}>" for line in lines) if max(map(len, lines), default=0) <= 9 else None
        assert cache.answers(text, 9) == (None if expected is None else expected.encode())


def test_a_full_cache_of_lines_keeps_the_answers_of_the_commonest(monkeypatch):
    monkeypatch.setattr("fstmorph.runtime.texts.CACHED_BYTES", 2000)
    asked = []

    def repeated(lines):
        asked.extend(lines.strings())
        return Texts.of([line * 100 for line in lines.strings()]).encoded()

    cache = LineCache(repeated)
    for number in [*range(30), 0]:
        assert cache.answers(f"{number}\nthe\n", 9) == (str(number) * 100 + "the" * 100).encode()
    assert asked.count("the") == 1
    assert asked.count("0") == 2


def test_a_full_cache_keeps_what_was_just_asked_for():
    asked = []

    def in_capitals(keys):
        asked.extend(keys)
        return map(str.upper, keys)

    memo = Memo(in_capitals, room=3)
    assert [memo.all(list(keys)) for keys in ("abca", "ad", "abd")] == [list("ABCA"), list("AD"), list("ABD")]
    assert "".join(asked) == "abcdb"


def test_large_values_fill_a_cache_sooner():
    asked = []

    def repeated(keys):
        asked.extend(keys)
        return [key * 4 for key in keys]

    memo = Memo(repeated, room=10, size_of=len)
    assert [memo(key) for key in "abaca"] == ["aaaa", "bbbb", "aaaa", "cccc", "aaaa"]
    assert "".join(asked) == "abca"


def test_texts_are_encoded_as_python_encodes_them():
    strings = ["", "a\x7f", "\x80é\u07ff", "", "\u0800あ\uffff", "\U00010000😀\U0010ffff"]
    points, bounds = Texts.of(strings).encoded()
    assert [points[start:stop].tobytes() for start, stop in pairwise(bounds)] == [text.encode() for text in strings]

"""The ways that Unicode has to write one letter, which it calls canonically equivalent.

`ệ` is one character, or `ê` and a dot below, or `ẹ` and a circumflex, or `e` and both marks in either order.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import permutations

import numpy as np

from fstmorph.runtime.kernels import as_text
from fstmorph.runtime.texts import FIRST_NON_ASCII, Texts
from fstmorph.runtime.unicode import compose_accents

MAX_REORDERED_MARKS = 5  # on one letter, as in Hebrew with cantillation; more are taken in Unicode's order
FIRST_ASTRAL = 0x10000  # the first code point past the Basic Multilingual Plane
MARKS_STOP = 0x20000  # no mark from here on can change places with another
DECOMPOSITIONS_STOP = 0x30000  # and no character from here on decomposes
JAMO = range(0x1100, 0x1200)  # the parts of Hangul syllables


def decompose(text: str) -> str:
    """Return the text in NFD."""
    return unicodedata.normalize("NFD", text)


def is_part_of_letter(character: str) -> bool:
    """Return whether it is an accent, a nukta, a jamo or the like. A vowel sign is a letter in its own right."""
    return unicodedata.combining(character) > 0 or ord(character) in JAMO


@cache
def mark_pattern() -> str:
    """Return a regular expression for one combining mark, of those that belong to the letter before them."""
    basic = "".join(filter(unicodedata.combining, map(chr, range(FIRST_ASTRAL))))
    astral = "".join(filter(unicodedata.combining, map(chr, range(FIRST_ASTRAL, MARKS_STOP))))
    # `re` compares astral characters one by one, so the lookahead keeps all others from that.
    return f"(?:[{basic}]|(?=[{chr(FIRST_ASTRAL)}-{chr(MARKS_STOP)}])[{astral}])"


@cache
def irregular_characters() -> list[str]:
    """Return the characters that no normal form has, such as Devanagari's letters with a built-in nukta."""
    return [character for character in map(chr, range(DECOMPOSITIONS_STOP)) if compose_accents(character) != character]


class Equivalents:
    """Lists the spellings of a letter. Besides Unicode's usual characters, they may use the given symbols."""

    def __init__(self, symbols: Iterable[str]) -> None:
        self._symbols_by_parts: defaultdict[str, list[str]] = defaultdict(list)
        for symbol in symbols:
            self._symbols_by_parts[decompose(symbol)].append(symbol)

    def of(self, letter: str) -> list[str]:
        """Return the spellings of a letter with its marks, or of one of the symbols. The first is in NFC."""
        parts = decompose(letter)
        spellings = [compose_accents(letter), parts, *self._symbols_by_parts.get(parts, ())]
        if len(parts) <= 1 + MAX_REORDERED_MARKS:
            for order in _orders(parts):
                spellings += self._groupings(order)
        return list(dict.fromkeys(spellings))

    def _groupings(self, parts: str) -> Iterator[str]:
        """Yield each way to merge runs of these parts into characters or symbols."""
        if not parts:
            yield ""
        for length in range(1, len(parts) + 1):
            run = parts[:length]
            merged = list(self._symbols_by_parts.get(run, ()))
            if len(composed := compose_accents(run)) == 1:
                merged.append(composed)
            for start in dict.fromkeys(merged):
                yield from (start + rest for rest in self._groupings(parts[length:]))


def _orders(parts: str) -> list[str]:
    """Return the orders of a decomposed letter's parts that make the same letter."""
    orders = dict.fromkeys(map("".join, permutations(parts)))
    return [order for order in orders if decompose(order) == parts]


def letter_pattern(symbols: Iterable[str]) -> re.Pattern[str]:
    """Return a pattern for what may have other spellings in NFC text: one of these symbols, or a letter with its marks.

    Its one group is the whole match.
    """
    mark = mark_pattern()
    whole_symbols = [f"{re.escape(symbol)}(?!{mark})" for symbol in sorted(symbols, key=len, reverse=True)]
    letters = [f"[^\0-\x7f]{mark}*", f".(?=[^\0-\x7f]){mark}+"]
    return re.compile(f"({'|'.join(whole_symbols + letters)})", re.DOTALL)


def letters_in(texts: Texts) -> set[str]:
    """Return the texts' characters past ASCII, and each letter that has marks together with them."""
    points = texts.points
    distinct = np.flatnonzero(np.bincount(points[points >= FIRST_NON_ASCII])).tolist()
    letters = set(map(chr, distinct))
    marks = [point for point in distinct if unicodedata.combining(chr(point))]
    if marks:
        # No letter spans two texts, so a mark at the start of one begins a letter.
        begins_letter = np.append(~np.isin(points, marks), True)
        begins_letter[texts.bounds] = True
        bounds = np.flatnonzero(begins_letter)
        has_marks = np.diff(bounds) > 1
        whole = as_text(points)
        spans = zip(bounds[:-1][has_marks].tolist(), bounds[1:][has_marks].tolist(), strict=True)
        letters.update(whole[start:stop] for start, stop in spans)
    return letters

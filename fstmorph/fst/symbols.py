"""A transducer's own alphabet, and the one place where text becomes labels.

Besides its characters and multi-character symbols, every alphabet has epsilon and two symbols for
what lies outside it, as in foma and HFST (Hulden 2009). IDENTITY:IDENTITY copies any such character.
UNKNOWN reads any such character, and as output stands for one, which is spelled `?`.
"""

import re
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from fstmorph.kernels import Bools, Ints, offsets

EPSILON = ""
UNKNOWN = "@_UNKNOWN_SYMBOL_@"
IDENTITY = "@_IDENTITY_SYMBOL_@"
EPSILON_LABEL, UNKNOWN_LABEL, IDENTITY_LABEL = range(3)
SPECIAL = (EPSILON, UNKNOWN, IDENTITY)


class Symbols:
    """Labels number the special symbols, then the multi-character ones, then the characters."""

    def __init__(self, names: Iterable[str]) -> None:
        ordinary = sorted(set(names) - set(SPECIAL))
        self.multicharacter = tuple(name for name in ordinary if len(name) > 1)
        self.characters = tuple(name for name in ordinary if len(name) == 1)
        self.names = (*SPECIAL, *self.multicharacter, *self.characters)
        self.first_character = len(SPECIAL) + len(self.multicharacter)
        self.labels = {name: label for label, name in enumerate(self.names)}

    def __len__(self) -> int:
        return len(self.names)

    def encode(self, symbols: Iterable[str]) -> Ints:
        """Labels for a string's characters, or for a list of symbols.

        A character outside the alphabet is minus one minus its code point, so that it can be copied.
        """
        return np.array([self.labels.get(symbol) or -1 - ord(symbol) for symbol in symbols], np.int32)

    def segment(self, text: str) -> list[str]:
        """Split text into symbols, taking the longest multi-character one wherever there is any."""
        return self._symbol_pattern.findall(text)

    def mask(self, names: Iterable[str]) -> Bools:
        mask = np.zeros(len(self), np.bool_)
        mask[[self.labels[name] for name in names if name in self.labels]] = True
        return mask

    @cached_property
    def _symbol_pattern(self) -> re.Pattern[str]:
        longest_first = sorted(self.multicharacter, key=len, reverse=True)
        return re.compile("|".join([*map(re.escape, longest_first), "."]), re.DOTALL)

    @cached_property
    def spellings(self) -> tuple[Ints, Ints]:
        """The code points of all symbols end to end, and where each label's start."""
        texts = ["", "?", "", *self.names[len(SPECIAL) :]]
        letters = np.array([ord(letter) for text in texts for letter in text], np.int32)
        return letters, offsets(np.array([len(text) for text in texts]))

"""The labels, or numbers, that stand for symbols while one grammar compiles.

They come in four ranges: a few reserved ones, one for each Unicode character, multicharacter symbols such
as `+Pl`, and scratch labels. A character's label follows from its code point, so `a` (97) is 105 in every grammar.
A longer symbol's follows from its checksum, so that an edit changes no other label and earlier results can be reused.
A scratch label stands for no symbol: an operation uses it as a temporary mark, and takes it out before it returns.
"""

import zlib
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from fstmorph.fst.flags import Flag
from fstmorph.fst.symbols import EPSILON_NAME, IDENTITY, UNKNOWN
from fstmorph.runtime.kernels import Ints

# The first three are the same numbers as in a finished transducer, in `fst/symbols.py`.
EPSILON_LABEL = 0  # the empty string; OpenFst fixes this number
UNKNOWN_LABEL = 1  # any symbol outside a network's alphabet
IDENTITY_LABEL = 2  # the same, but copied from one side to the other
BOUNDARY = 3  # the edge of the word, written .#.
MARKER = 4  # marks a place in a string while one operator is at work
NEVER = 5  # stands in for an empty side of a replace rule, and is removed with its arcs afterwards

CODE_POINTS = 0x110000  # in all of Unicode
FIRST_CHARACTER = 8  # any number past the reserved labels would do
FIRST_MULTICHARACTER = FIRST_CHARACTER + CODE_POINTS
CHECKSUM_LABELS = 2**28  # so many that two symbols seldom have to take neighbouring ones
FIRST_SCRATCH = 2**29  # the first scratch label, far above those of any grammar's symbols

RESERVED = {EPSILON_NAME: EPSILON_LABEL, UNKNOWN: UNKNOWN_LABEL, IDENTITY: IDENTITY_LABEL, ".#.": BOUNDARY}


class Side(IntEnum):
    """A side of a network. It also serves as an index into a pair of labels."""

    UPPER = 0  # the input, which has the analyses
    LOWER = 1  # the output, which has the forms

    @property
    def opposite(self) -> "Side":
        return Side.LOWER if self == Side.UPPER else Side.UPPER


class LabelPair(NamedTuple):
    """The two labels of an arc."""

    upper: int
    lower: int


class Labels(dict[str, int]):
    """The label of each symbol of one grammar. `labels[name]` numbers a new symbol on first use.

    Attributes:
        flags: The flag diacritics among the symbols so far, by label.
    """

    def __init__(self) -> None:
        super().__init__(RESERVED)
        self._names = {label: name for name, label in RESERVED.items()}
        self.flags: dict[int, Flag] = {}

    def __missing__(self, name: str) -> int:
        """Give a new symbol its label: a character by its code point, and a longer symbol by its checksum."""
        if len(name) == 1:
            label = FIRST_CHARACTER + ord(name)
        else:
            label = FIRST_MULTICHARACTER + zlib.crc32(name.encode(errors="surrogatepass")) % CHECKSUM_LABELS
            while label in self._names:
                label += 1
            self._names[label] = name
            if flag := Flag.parse(name):
                self.flags[label] = flag
        self[name] = label
        return label

    def name(self, label: int) -> str:
        """Return the symbol that has this label."""
        if FIRST_CHARACTER <= label < FIRST_MULTICHARACTER:
            return chr(label - FIRST_CHARACTER)
        return self._names[label]

    def of(self, symbols: Iterable[str]) -> list[int]:
        """Return the labels of the symbols, numbering those that are new."""
        return [self[symbol] for symbol in symbols]


def character_labels(text: str) -> Ints:
    """Return the label of each character, without a Python loop over them."""
    return np.frombuffer(text.encode("utf-32-le"), np.int32) + FIRST_CHARACTER

"""Running a tokenizer's transducer.

It reads a character as itself, in lower case, if a rule names it, and otherwise as its class. Where
a token may end, an arc writes how to cut it. The longest match wins, and then the earlier cut in `CUTS`.
"""

import unicodedata
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from fstmorph.fst import Transducer
from fstmorph.kernels import Ints, kernel

LETTER, DIGIT, MARK, OTHER = CLASSES = ("<letter>", "<digit>", "<mark>", "<other>")
# Each is the end of a slice of the match: 0 keeps it all, -2 gives two characters back, 1 keeps one.
CUTS = {"<cut:-3>": -3, "<cut:-2>": -2, "<cut:0>": 0, "<cut:1>": 1}
SPACE, NO_CUT = -1, 2


@lru_cache(maxsize=1 << 16)
def class_of(character: str) -> str:
    category = unicodedata.category(character)
    if category[0] == "M" or category == "Cf" or "\U0001f3fb" <= character <= "\U0001f3ff":  # skin tones
        return MARK
    return {"L": LETTER, "N": DIGIT}.get(category[0], OTHER)


def fold(text: str) -> str:
    return text.lower().replace("’", "'")


@dataclass(frozen=True, eq=False)
class Tokenizer:
    transducer: Transducer

    @cached_property
    def table(self) -> Ints:
        """[states, labels], the next state or -1."""
        arcs = self.transducer.arcs
        table = np.full((len(arcs.finals), len(self.transducer.symbols)), -1, np.int32)
        table[arcs.sources(), arcs.inputs] = arcs.targets
        return table

    @cached_property
    def cuts(self) -> Ints:
        """For each state, how a match that ends there is cut."""
        arcs, cuts = self.transducer.arcs, np.full(len(self.table), NO_CUT)
        for name, cut in reversed(CUTS.items()):
            cuts[arcs.sources()[arcs.outputs == self.transducer.symbols.labels[name]]] = cut
        return cuts

    def label_of(self, character: str) -> int:
        labels = self.transducer.symbols.labels
        return SPACE if character.isspace() else labels.get(fold(character)) or labels[class_of(character)]

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Start and stop of each token. All that lies between them is white space."""
        labels = {character: self.label_of(character) for character in set(text)}
        return _scan(self.table, self.cuts, np.fromiter(map(labels.__getitem__, text), np.int32, len(text)))


@kernel
def _scan(table: Ints, cuts: Ints, text: Ints) -> list[tuple[int, int]]:
    spans = [(0, 0)][:0]
    start = 0
    while start < len(text):
        state, stop = 0, start + 1
        for position in range(start, len(text)):
            if text[position] == SPACE or table[state, text[position]] < 0:
                break
            state = table[state, text[position]]
            if cuts[state] != NO_CUT:
                stop = cuts[state] + (start if cuts[state] > 0 else position + 1)
        if text[start] != SPACE:
            spans.append((start, stop))
        start = stop
    return spans

"""Running a tokenizer's transducer.

It reads a character as itself, in lower case, if a rule names it, and otherwise as its class. Where
a token may end, an arc writes how to cut it. The longest match wins, and then the earlier cut in `CUTS`.
"""

import unicodedata
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from fstmorph.fst import Transducer
from fstmorph.fst.arcs import Arcs
from fstmorph.fst.symbols import EPSILON_LABEL
from fstmorph.fst.walk import first_arc
from fstmorph.kernels import Ints, kernel

LETTER, DIGIT, MARK, OTHER = CLASSES = ("<letter>", "<digit>", "<mark>", "<other>")
# Each is the end of a slice of the match: 0 keeps it all, -2 gives two characters back, 1 keeps one.
CUTS = {"<cut:-3>": -3, "<cut:-2>": -2, "<cut:0>": 0, "<cut:1>": 1}
SPACE = -1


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
    def _cuts(self) -> tuple[Ints, Ints]:
        """Each label's cut, and its rank."""
        names = self.transducer.symbols.names
        ranks = [[*CUTS, name].index(name) for name in names]
        return np.array([CUTS.get(name, 0) for name in names]), np.array(ranks)

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Start and stop of each token. All that lies between them is white space."""
        labels = self.transducer.symbols.labels
        label_of = {c: SPACE if c.isspace() else labels.get(fold(c)) or labels[class_of(c)] for c in set(text)}
        encoded = np.fromiter(map(label_of.__getitem__, text), np.int32, len(text))
        return _scan(self.transducer.arcs, encoded, *self._cuts)


@kernel
def _scan(arcs: Arcs, text: Ints, cuts: Ints, ranks: Ints) -> list[tuple[int, int]]:
    starts, inputs, outputs, targets, _, _ = arcs
    spans = [(0, 0)][:0]
    start = 0
    while start < len(text):
        state, stop = 0, start + 1
        for position in range(start, len(text)):
            arc = first_arc(inputs, starts[state], starts[state + 1], text[position])
            if arc == starts[state + 1] or inputs[arc] != text[position]:
                break
            state, best_rank = targets[arc], len(ranks)
            for ending in range(starts[state], starts[state + 1]):
                if inputs[ending] != EPSILON_LABEL:
                    break
                label = outputs[ending]
                if ranks[label] < best_rank:
                    best_rank, stop = ranks[label], cuts[label] + (start if cuts[label] > 0 else position + 1)
        if text[start] != SPACE:
            spans.append((start, stop))
        start = stop
    return spans

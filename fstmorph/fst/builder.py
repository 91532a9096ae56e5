"""Assembling a transducer from paths of symbol pairs."""

from collections.abc import Iterable

import numpy as np

from fstmorph.fst import openfst
from fstmorph.fst.arcs import Arcs
from fstmorph.fst.merging import merged
from fstmorph.fst.symbols import EPSILON, IDENTITY, Symbols
from fstmorph.fst.transducer import Transducer

Pair = tuple[str, str]
NOTHING: Pair = (EPSILON, EPSILON)
COPY_ANY: Pair = (IDENTITY, IDENTITY)  # in a builder this also covers the characters of the alphabet


class Builder:
    """Paths from one state share their beginnings, and `build` shares their ends."""

    START, FINAL = 0, 1

    def __init__(self) -> None:
        self._states = 2
        self._arcs: list[tuple[int, Pair, int, float]] = []
        self._children: dict[tuple[int, Pair], int] = {}

    def state(self) -> int:
        self._states += 1
        return self._states - 1

    def arc(self, source: int, pair: Pair, target: int, cost: float = 0.0) -> None:
        self._arcs.append((source, pair, target, cost))

    def follow(self, state: int, pairs: Iterable[Pair]) -> int:
        """The state that the pairs lead to, at no cost, adding what is missing on the way."""
        for pair in pairs:
            if (state, pair) not in self._children:
                self._children[state, pair] = self.state()
                self.arc(state, pair, self._children[state, pair])
            state = self._children[state, pair]
        return state

    def build(self) -> Transducer:
        symbols = Symbols(symbol for _, pair, _, _ in self._arcs for symbol in pair)
        labels = symbols.labels
        copies = [COPY_ANY, *zip(symbols.characters, symbols.characters, strict=True)]
        rows = np.fromiter(
            (
                (source, labels[read], labels[written], target, cost)
                for source, pair, target, cost in self._arcs
                for read, written in (copies if pair == COPY_ANY else (pair,))
            ),
            dtype=[("source", "i4"), ("input", "i4"), ("output", "i4"), ("target", "i4"), ("cost", "f4")],
        )
        finals = np.where(np.arange(self._states) == self.FINAL, 0, np.inf)
        arcs = Arcs.sorted(rows["source"], rows["input"], rows["output"], rows["target"], rows["cost"], finals)
        return Transducer(symbols, merged(openfst.from_fst(openfst.to_fst(arcs))))

"""Assembling a transducer from paths of symbol pairs.

This one copies any word, and writes `s` for `+Pl` at its end, so that `cat+Pl` gives `cats`:

    builder = Builder()
    builder.arc(Builder.START, COPY_ANY, Builder.START)
    builder.arc(Builder.START, ("+Pl", "s"), Builder.FINAL)
    plural = builder.build()
"""

from collections.abc import Iterable, Iterator

import numpy as np

from fstmorph.fst import openfst
from fstmorph.fst.arcs import Arcs
from fstmorph.fst.merging import merged
from fstmorph.fst.symbols import EPSILON_NAME, IDENTITY, Symbols
from fstmorph.fst.transducer import Transducer

Pair = tuple[str, str]  # the symbol that an arc reads, and the one that it writes
NOTHING: Pair = (EPSILON_NAME, EPSILON_NAME)
COPY_ANY: Pair = (IDENTITY, IDENTITY)  # in a builder this also covers the characters of the alphabet

_ARC_ROW = [("source", "i4"), ("input", "i4"), ("output", "i4"), ("target", "i4"), ("cost", "f4")]


class Builder:
    """Collects the states and arcs of a transducer, which has the start state `START` and the one final state `FINAL`.

    Paths that `follow` adds from one state share their beginnings, and `build` shares their ends.
    """

    START = 0  # the start state
    FINAL = 1  # the only final state

    def __init__(self) -> None:
        self._state_count = 2
        self._arcs: list[tuple[int, Pair, int, float]] = []  # source, pair, target, cost
        self._followed: dict[tuple[int, Pair], int] = {}  # where `follow` goes from a state by a pair

    def state(self) -> int:
        """Add a state, and return its number."""
        self._state_count += 1
        return self._state_count - 1

    def arc(self, source: int, pair: Pair, target: int, cost: float = 0.0) -> None:
        """Add an arc."""
        self._arcs.append((source, pair, target, cost))

    def follow(self, state: int, pairs: Iterable[Pair]) -> int:
        """Return the state that the pairs lead to at no cost, adding the states and arcs that are missing."""
        for pair in pairs:
            target = self._followed.get((state, pair))
            if target is None:
                target = self.state()
                self._followed[state, pair] = target
                self.arc(state, pair, target)
            state = target
        return state

    def build(self) -> Transducer:
        """Return the transducer, without its dead ends, and with equivalent states merged."""
        pairs = {pair for _, pair, _, _ in self._arcs}
        symbols = Symbols(symbol for pair in pairs for symbol in pair)
        rows = np.fromiter(self._labelled_arcs(symbols), dtype=_ARC_ROW)
        finals = np.full(self._state_count, np.inf)
        finals[self.FINAL] = 0
        arcs = Arcs.sorted(rows["source"], rows["input"], rows["output"], rows["target"], rows["cost"], finals)
        trimmed = openfst.from_fst(openfst.to_fst(arcs))
        return Transducer(symbols, merged(trimmed))

    def _labelled_arcs(self, symbols: Symbols) -> Iterator[tuple[int, int, int, int, float]]:
        """Yield an `_ARC_ROW` for each arc, and beside `COPY_ANY` one more for each character of the alphabet."""
        labels = symbols.labels
        for source, pair, target, cost in self._arcs:
            read, written = pair
            yield source, labels[read], labels[written], target, cost
            if pair == COPY_ANY:
                for character in symbols.characters:
                    yield source, labels[character], labels[character], target, cost

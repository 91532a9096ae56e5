"""Whether a transducer could have an answer for any string that starts in some way, whatever tags are among it."""

from collections.abc import Iterable
from functools import lru_cache

from fstmorph.fst.symbols import EPSILON_LABEL
from fstmorph.fst.transducer import OPEN_LABELS, Transducer

CACHED_STEPS = 1 << 14  # a bound on memory

_States = frozenset[int]


class Openings:
    """Follows all of a transducer's paths at once, and remembers each step, so that most take one look-up.

    Any multicharacter symbol that isn't among the `kept` ones may be passed without being read, and so may a flag.
    """

    def __init__(self, transducer: Transducer, kept: Iterable[str]) -> None:
        self._symbols = transducer.symbols
        self._arcs = transducer.arcs
        passed = set(self._symbols.multicharacter).difference(kept)
        self._passed_labels = {EPSILON_LABEL, *(self._symbols.labels[name] for name in passed)}
        self._after = lru_cache(CACHED_STEPS)(self._step)
        self._start = self._closure([0])

    def may_start(self, symbols: Iterable[str]) -> bool:
        """Return False if no path reads these symbols first. True proves nothing."""
        states = self._start
        for symbol in symbols:
            states = self._after(states, symbol)
        return bool(states)

    def _step(self, states: _States, symbol: str) -> _States:
        labels = {self._symbols.labels[symbol]} if symbol in self._symbols.labels else set(OPEN_LABELS)
        return self._closure([target for state in states for target in self._targets(state, labels)])

    def _closure(self, states: list[int]) -> _States:
        """Return these states, and those that they reach without reading."""
        reached = set(states)
        while states:
            new = set(self._targets(states.pop(), self._passed_labels)) - reached
            reached |= new
            states += new
        return frozenset(reached)

    def _targets(self, state: int, labels: set[int]) -> list[int]:
        of_state = slice(self._arcs.starts[state], self._arcs.starts[state + 1])
        arcs = zip(self._arcs.inputs[of_state].tolist(), self._arcs.targets[of_state].tolist(), strict=True)
        return [target for label, target in arcs if label in labels]

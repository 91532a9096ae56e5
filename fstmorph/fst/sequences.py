"""What a transducer does with a few symbols in a row, wherever in a word they stand.

The rule `a b -> x` reads both `a b` and `b a`, but it singles out only the first. That shows in its arcs, so it can be
asked of a machine that came with no source.
"""

from collections.abc import Sequence

import numpy as np

from fstmorph.fst.flags import FLAG
from fstmorph.fst.symbols import EPSILON_LABEL, IDENTITY_LABEL, UNKNOWN_LABEL
from fstmorph.fst.transducer import Transducer
from fstmorph.runtime.kernels import Ints, ranges

WILDCARD = IDENTITY_LABEL  # in a sequence, any character outside the alphabet
COPIED = -1  # stands for the output of an arc that writes what it reads


class Sequences:
    """Answers questions about sequences of labels on a transducer's input side. Flags count as always satisfied."""

    def __init__(self, transducer: Transducer) -> None:
        arcs = transducer.arcs
        is_flag = transducer.symbols.mask(filter(FLAG.fullmatch, transducer.symbols.multicharacter))
        self._arcs = arcs
        self._sources = arcs.sources()
        self._inputs = np.where(arcs.inputs == UNKNOWN_LABEL, WILDCARD, arcs.inputs)
        self._inputs[is_flag[arcs.inputs]] = EPSILON_LABEL

    def reads(self, labels: Sequence[int]) -> bool:
        """Return whether some path reads these labels in a row."""
        return len(self._last_arcs(labels)) > 0

    def writes(self, label: int) -> bool:
        """Return whether some arc writes this label."""
        return label in self._arcs.outputs

    def tells_apart(self, before: Sequence[int], label: int, other: int) -> bool:
        """Return whether it makes any difference which of two labels follows those `before`."""
        return self._steps([*before, label]) != self._steps([*before, other])

    def singles_out_pair(self, first: int, second: int) -> bool:
        """Return whether either label is treated otherwise beside the other than beside an arbitrary symbol.

        That symbol is the wildcard. In a transducer that has none, each label is compared with itself doubled.
        """
        is_open = self.reads([WILDCARD])
        first_alone = [first, WILDCARD if is_open else first]
        second_alone = [WILDCARD if is_open else second, second]
        pair = [first, second]
        if self._states_before_last(pair) != self._states_before_last(first_alone):
            return True
        return self._effects_of_last(pair) != self._effects_of_last(second_alone)

    def _states_before_last(self, labels: Sequence[int]) -> set[int]:
        return set(self._sources[self._last_arcs(labels)].tolist())

    def _effects_of_last(self, labels: Sequence[int]) -> set[tuple[int, int, float]]:
        return {(output, target, weight) for _, output, target, weight in self._steps(labels)}

    def _steps(self, labels: Sequence[int]) -> set[tuple[int, int, int, float]]:
        """Return the source, output, target and weight of each of `_last_arcs`."""
        arcs = self._arcs
        rows = self._last_arcs(labels)
        outputs = np.where(arcs.outputs[rows] == arcs.inputs[rows], COPIED, arcs.outputs[rows])
        columns = (self._sources[rows], outputs, arcs.targets[rows], arcs.weights[rows])
        return set(zip(*(column.tolist() for column in columns), strict=True))

    def _last_arcs(self, labels: Sequence[int]) -> Ints:
        """Return the numbers of the arcs that read the last label, right after a path has read the others."""
        rows = np.flatnonzero(self._inputs == labels[0])
        for label in labels[1:]:
            following = self._arcs_from(self._arcs.targets[rows])
            rows = following[self._inputs[following] == label]
        return rows

    def _arcs_from(self, states: Ints) -> Ints:
        """Return the numbers of the arcs that leave these states, or any that they reach without reading."""
        starts = self._arcs.starts
        is_seen = np.zeros(len(self._arcs.finals), np.bool_)
        leaving = [np.zeros(0, np.int64)]
        while len(states := np.unique(states[~is_seen[states]])):
            is_seen[states] = True
            rows = ranges(starts[states], starts[states + 1] - starts[states])
            leaving.append(rows)
            states = self._arcs.targets[rows[self._inputs[rows] == EPSILON_LABEL]]
        return np.concatenate(leaving)

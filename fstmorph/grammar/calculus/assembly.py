"""Putting a lexicon's network together from strings and smaller networks, each between two numbered states.

The strings go into one minimal word graph. There each path starts with a marker for the state that it leaves, and
ends with one for its exit: its target and weight. The markers' arcs then become epsilon arcs from and to those states.
A smaller network is a string of one placeholder until then, when a copy of it takes the placeholder's arc.
"""

from array import array
from collections.abc import Iterable, Sequence

import numpy as np

from fstmorph.fst.arcs import ArcColumns, Arcs
from fstmorph.grammar.calculus.labels import EPSILON_LABEL, FIRST_SCRATCH
from fstmorph.grammar.calculus.net import NOTHING, OPEN, Net, harmonized
from fstmorph.grammar.calculus.operators import joined_arcs, spliced
from fstmorph.grammar.calculus.optimizing import optimized_arcs
from fstmorph.grammar.calculus.strings import word_graph

START = 0  # the state where words start

# Four ranges of scratch labels, each far larger than any lexicon needs.
RANGE = 2**27
FIRST_ENTRANCE = FIRST_SCRATCH
FIRST_EXIT = FIRST_ENTRANCE + RANGE
FIRST_PLACEHOLDER = FIRST_EXIT + RANGE
FIRST_MARK = FIRST_PLACEHOLDER + RANGE  # a mark is read at the end of an entry, and says which entry it was


class Assembly:
    """A network in the making. It has the state `START`, and those that `new_state` has numbered."""

    def __init__(self) -> None:
        self._state_count = 1
        self._uppers = array("i")
        self._lowers = array("i")
        self._rows = array("i")  # of each string in turn: its source, its exit, and the lengths of its two sides
        self._exit_numbers: dict[tuple[int, float, int], int] = {}  # by target, weight and mark
        self._placeholders: dict[Net, int] = {}

    def new_state(self) -> int:
        self._state_count += 1
        return self._state_count - 1

    def add_string(
        self,
        source: int,
        target: int,
        upper: Sequence[int] = (),
        lower: Sequence[int] = (),
        weight: float = 0.0,
        mark: int = EPSILON_LABEL,
    ) -> None:
        """Add a path with two strings, aligned from the left. A `mark` stays in the network, on the upper side."""
        exit_number = self._exit_numbers.setdefault((target, weight, mark), len(self._exit_numbers))
        self._rows.extend((source, exit_number, len(upper), len(lower)))
        self._uppers.extend(upper)
        self._lowers.extend(lower)

    def add_net(self, source: int, target: int, net: Net, weight: float = 0.0, mark: int = EPSILON_LABEL) -> None:
        """Add a path for each of a network's paths."""
        placeholder = self._placeholders.setdefault(net, FIRST_PLACEHOLDER + len(self._placeholders))
        self.add_string(source, target, [placeholder], [placeholder], weight, mark)

    def network(self, finals: Iterable[int], alphabet: Iterable[int] = (), is_outline: bool = False) -> Net:
        """Return the optimized network.

        Args:
            finals: The states where words end.
            alphabet: Symbols that the `?` of a smaller network must be told from, beside those of the strings.
            is_outline: Whether the smaller networks are most of it. It is then optimized before they are put in too,
                so that each is copied as few times as can be.
        """
        arcs = self._string_arcs(list(finals))
        used = np.unique(np.concatenate([arcs.inputs, arcs.outputs]))
        sigma = frozenset([*used[used < FIRST_SCRATCH].tolist(), *alphabet]) - {EPSILON_LABEL} - OPEN
        (_, *nets), shared = harmonized([Net(NOTHING.fst, sigma), *self._placeholders])
        if nets:
            if is_outline:
                arcs = optimized_arcs(arcs)
            is_placeholder = (arcs.inputs >= FIRST_PLACEHOLDER) & (arcs.inputs < FIRST_MARK)
            arcs = spliced(arcs, np.where(is_placeholder, arcs.inputs - FIRST_PLACEHOLDER, -1), nets)
        return shared.with_arcs(arcs)

    def _string_arcs(self, finals: list[int]) -> Arcs:
        """Return the machine of all the strings, with the word graph's states after the numbered ones."""
        string_sources, exits, upper_lengths, lower_lengths = np.array(self._rows, np.int32).reshape(-1, 4).T
        graph = word_graph(
            (np.array(self._uppers, np.int32), upper_lengths),
            (np.array(self._lowers, np.int32), lower_lengths),
            FIRST_ENTRANCE + string_sources,
            FIRST_EXIT + exits,
        )
        sources = graph.sources() + self._state_count
        inputs = graph.inputs.copy()
        targets = graph.targets + self._state_count
        weights = graph.weights.copy()

        is_entrance = (inputs >= FIRST_ENTRANCE) & (inputs < FIRST_EXIT)
        is_exit = (inputs >= FIRST_EXIT) & (inputs < FIRST_PLACEHOLDER)
        sources[is_entrance] = inputs[is_entrance] - FIRST_ENTRANCE
        inputs[is_entrance] = EPSILON_LABEL
        exits_taken = np.array(list(self._exit_numbers), np.float64).reshape(-1, 3)[inputs[is_exit] - FIRST_EXIT]
        targets[is_exit], weights[is_exit], inputs[is_exit] = exits_taken.T

        final_weights = np.full(self._state_count + len(graph.finals), np.inf)
        final_weights[finals] = 0
        return joined_arcs([ArcColumns(sources, inputs, graph.outputs, targets, weights)], final_weights)


def aligned(upper: Sequence[int], lower: Sequence[int]) -> tuple[list[int], list[int]]:
    """Return two strings with the shorter one padded by epsilons, so that more can be put after both."""
    padding = len(upper) - len(lower)
    return [*upper, *[EPSILON_LABEL] * -padding], [*lower, *[EPSILON_LABEL] * padding]

"""A transducer's states and arcs as flat arrays."""

from typing import NamedTuple

import numpy as np

from fstmorph.runtime.kernels import Bools, Floats, Ints, kernel, offsets

FEW_ARCS = 100  # so few of one state are sorted best by plain insertion, as they are mostly in order; a judgement


class ArcColumns(NamedTuple):
    """Some arcs in any order, as an array for each field."""

    sources: Ints
    inputs: Ints
    outputs: Ints
    targets: Ints
    weights: Floats

    @staticmethod
    def of(arcs: "Arcs", chosen: Bools) -> "ArcColumns":
        """Return the columns of the chosen arcs."""
        return ArcColumns._make(column[chosen] for column in arcs.columns())


class Arcs(NamedTuple):
    """State s has arcs `starts[s]` to `starts[s + 1] - 1`, sorted by input label. State 0 is the start.

    Weights are tropical costs. A state that isn't final has an infinite final weight.
    """

    starts: Ints  # [states + 1]
    inputs: Ints  # [arcs]: the label that each reads
    outputs: Ints  # [arcs]: the label that each writes
    targets: Ints  # [arcs]: the state that each leads to
    weights: Floats  # [arcs]
    finals: Floats  # [states]: the cost of stopping in each

    @staticmethod
    def sorted(sources: Ints, inputs: Ints, outputs: Ints, targets: Ints, weights: Floats, finals: Floats) -> "Arcs":
        """Return the arcs in these columns, sorted by source, input, output and target. Ties keep their order."""
        starts = offsets(np.bincount(sources, minlength=len(finals))).astype(np.int32)
        order = np.argsort(sources, kind="stable")
        by_source = (column[order].astype(np.int32, copy=False) for column in (inputs, outputs, targets))
        arcs = Arcs._make([starts, *by_source, weights[order].astype(np.float32), finals.astype(np.float32)])
        _sort_each_state(arcs)
        return arcs

    def inverted(self) -> "Arcs":
        """Return the arcs with their inputs and outputs swapped, and sorted again."""
        swapped = (column.astype(np.int32) for column in (self.starts, self.outputs, self.inputs, self.targets))
        arcs = Arcs._make([*swapped, self.weights.astype(np.float32), self.finals.astype(np.float32)])
        _sort_each_state(arcs)
        return arcs

    def sources(self) -> Ints:
        """Return the state that each arc leaves."""
        return np.repeat(np.arange(len(self.finals)), np.diff(self.starts))

    def columns(self) -> ArcColumns:
        """Return the sources, inputs, outputs, targets and weights, as `sorted` takes them."""
        return ArcColumns(self.sources(), self.inputs, self.outputs, self.targets, self.weights)

    def is_sound(self, labels: int) -> bool:
        """Return whether every index is in range, with an alphabet of so many labels. Lookup doesn't check."""
        state_count = len(self.finals)
        arc_count = len(self.inputs)
        return bool(
            state_count > 0
            and len(self.starts) == state_count + 1
            and self.starts[0] == 0
            and self.starts[-1] == arc_count
            and (np.diff(self.starts) >= 0).all()
            and len(self.outputs) == len(self.targets) == len(self.weights) == arc_count
            and _are_indices(self.inputs, labels)
            and _are_indices(self.outputs, labels)
            and _are_indices(self.targets, state_count)
        )


@kernel
def _sort_each_state(arcs: Arcs) -> None:
    """Sort each state's arcs in place, by input, output and target. Ties keep their order.

    It is Shell's method: insertion over a gap that shrinks, by a factor of 2.2, to 1.
    """
    starts, inputs, outputs, targets, weights, _ = arcs
    places = np.empty(len(inputs), np.int32)  # where each of one state's arcs was at first
    for state in range(len(starts) - 1):
        start = starts[state]
        gap = size = starts[state + 1] - start
        for offset in range(size):
            places[np.uint64(offset)] = offset
        while gap > 1:
            gap = (gap * 5 // 11) | 1 if gap > FEW_ARCS else 1
            for newest in range(gap, size):
                arc = np.uint64(start + newest)
                key = inputs[arc], outputs[arc], targets[arc], places[newest]
                weight = weights[arc]
                offset = newest
                while offset >= gap:
                    earlier = np.uint64(start + offset - gap)
                    earlier_key = inputs[earlier], outputs[earlier], targets[earlier], places[np.uint64(offset - gap)]
                    if earlier_key < key:
                        break
                    inputs[arc], outputs[arc], targets[arc], places[np.uint64(offset)] = earlier_key
                    weights[arc] = weights[earlier]
                    arc = earlier
                    offset -= gap
                inputs[arc], outputs[arc], targets[arc], places[np.uint64(offset)] = key
                weights[arc] = weight


def _are_indices(numbers: Ints, size: int) -> bool:
    return not len(numbers) or bool(numbers.min() >= 0 and numbers.max() < size)

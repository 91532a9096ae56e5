"""A transducer's states and arcs as flat arrays."""

from typing import NamedTuple

import numpy as np

from fstmorph.runtime.kernels import Bools, Floats, Ints, offsets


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
        order = _order(_packed(sources, inputs), _packed(outputs, targets))
        return Arcs(
            offsets(np.bincount(sources, minlength=len(finals))).astype(np.int32),
            inputs[order].astype(np.int32),
            outputs[order].astype(np.int32),
            targets[order].astype(np.int32),
            weights[order].astype(np.float32),
            finals.astype(np.float32),
        )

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


def _order(major: Ints, minor: Ints) -> Ints:
    """Return the stable order by two keys. It is quick where the first is nearly sorted and seldom tied."""
    order = np.argsort(major, kind="stable")
    major, minor = major[order], minor[order]
    is_tied = major[1:] == major[:-1]
    is_misplaced = is_tied & (minor[1:] < minor[:-1])
    if is_misplaced.any():
        runs = offsets(~is_tied)  # the number of each item's run of ties
        is_run_unsorted = np.zeros(runs[-1] + 1, np.bool_)
        is_run_unsorted[runs[1:][is_misplaced]] = True
        places = np.flatnonzero(is_run_unsorted[runs])
        order[places] = order[places[np.lexsort((minor[places], runs[places]))]]
    return order


def _packed(major: Ints, minor: Ints) -> Ints:
    """Return two sort keys of 32 bits as one, which saves a pass of sorting."""
    return major.astype(np.int64) << 32 | minor


def _are_indices(numbers: Ints, size: int) -> bool:
    return not len(numbers) or bool(numbers.min() >= 0 and numbers.max() < size)

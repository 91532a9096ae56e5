"""A transducer's states and arcs as flat arrays."""

from typing import NamedTuple

import numpy as np

from fstmorph.runtime.kernels import Floats, Ints, offsets


class Arcs(NamedTuple):
    """State s has arcs `starts[s]` to `starts[s + 1] - 1`, sorted by input label. State 0 is the start.

    Weights are tropical costs. A state that isn't final has an infinite final weight.
    """

    starts: Ints
    inputs: Ints
    outputs: Ints
    targets: Ints
    weights: Floats
    finals: Floats

    @staticmethod
    def sorted(sources: Ints, inputs: Ints, outputs: Ints, targets: Ints, weights: Floats, finals: Floats) -> "Arcs":
        order = np.lexsort((outputs.astype(np.int64) << 32 | targets, sources.astype(np.int64) << 32 | inputs))
        return Arcs(
            offsets(np.bincount(sources, minlength=len(finals))).astype(np.int32),
            inputs[order].astype(np.int32),
            outputs[order].astype(np.int32),
            targets[order].astype(np.int32),
            weights[order].astype(np.float32),
            finals.astype(np.float32),
        )

    def sources(self) -> Ints:
        return np.repeat(np.arange(len(self.finals)), np.diff(self.starts))

    def columns(self) -> tuple[Ints, Ints, Ints, Ints, Floats]:
        return self.sources(), self.inputs, self.outputs, self.targets, self.weights

    def is_sound(self, labels: int) -> bool:
        """Whether every index is in range. The lookup kernel doesn't check."""
        states, count = len(self.finals), len(self.inputs)
        bounded = ((self.inputs, labels), (self.outputs, labels), (self.targets, states))
        return bool(
            states > 0
            and len(self.starts) == states + 1
            and (self.starts[0], self.starts[-1]) == (0, count)
            and (np.diff(self.starts) >= 0).all()
            and len(self.weights) == count
            and all(len(array) == count and ((array >= 0) & (array < bound)).all() for array, bound in bounded)
        )

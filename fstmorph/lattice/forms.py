"""The inflection step at one slot: from each of its tags to forms."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fstmorph.kernels import Floats

COPIED = "copy"  # the source of a lemma that stands in for a form that the grammar lacks


@dataclass(frozen=True, eq=False)
class SlotForms:
    """`nearest` is true if no tag met the slot's constraint, and `unknown` has the features that the model lacks."""

    forms: tuple[str, ...]
    probabilities: Floats  # [nodes, forms], p(form | lemma, tag); each row sums to 1
    sources: Mapping[tuple[int, int], str]
    nearest: bool = False
    unknown: tuple[str, ...] = ()
    is_open: bool = False  # neither a constraint nor a scorer chooses among the forms

    @staticmethod
    def collect(
        options: Sequence[Iterable[tuple[str, float, str]]], nearest: bool = False, unknown: tuple[str, ...] = ()
    ) -> "SlotForms":
        """From each node's (form, weight, source) options."""
        columns: dict[str, int] = {}
        cells = [
            (node, columns.setdefault(form, len(columns)), weight, source)
            for node, own in enumerate(options)
            for form, weight, source in own
        ]
        weights = np.zeros((len(options), len(columns)))
        for node, column, weight, _ in cells:
            weights[node, column] += weight
        sources = {(node, column): source for node, column, _, source in cells}
        return SlotForms(tuple(columns), weights / weights.sum(1, keepdims=True), sources, nearest, unknown)

    def log_probabilities(self, columns: int | np.ndarray) -> Floats:
        """Each node's log probability of one form, or of a form of its own."""
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(self.probabilities[np.arange(len(self.probabilities)), columns]))

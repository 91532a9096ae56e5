"""The inflection step at one slot: from each of its tags to forms."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fstmorph.runtime.kernels import Floats, Ints

COPIED = "copy"  # the source of a lemma that stands in for a form that the grammar lacks
GIVEN = "given"  # the source of a word that the user offered as it is


class Option(NamedTuple):
    """One way to fill a slot under one tag."""

    lemma: str
    form: str
    probability: float  # need not be normalized: `SlotForms.collect` scales a tag's options to sum to 1
    source: str  # what proposed the form, such as "lexicon", `COPIED` or `GIVEN`


@dataclass(frozen=True, eq=False)
class SlotForms:
    """Each column is a form with its lemma. In a lattice of analyses the lemmas vary, and the form doesn't.

    `nearest` is true if no tag met the slot's constraint, and `unknown` has the features that the model lacks.
    """

    lemmas: tuple[str, ...]
    forms: tuple[str, ...]
    probabilities: Floats  # [nodes, columns], p(form | lemma, tag); each row sums to 1
    sources: Mapping[tuple[int, int], str]
    nearest: bool = False
    unknown: tuple[str, ...] = ()
    is_open: bool = False  # neither a constraint nor a scorer chooses among the forms

    def __post_init__(self) -> None:
        self.probabilities.flags.writeable = False

    @staticmethod
    def collect(
        options: Sequence[Iterable[tuple[str, str, float, str]]], nearest: bool = False, unknown: tuple[str, ...] = ()
    ) -> "SlotForms":
        """Build a slot from each node's options, each an `Option` or a plain tuple of its fields."""
        columns: dict[tuple[str, str], int] = {}
        cells = [
            (node, columns.setdefault((lemma, form), len(columns)), weight, source)
            for node, own in enumerate(options)
            for lemma, form, weight, source in own
        ]
        weights = np.zeros((len(options), len(columns)))
        for node, column, weight, _ in cells:
            weights[node, column] += weight
        sources = {(node, column): source for node, column, _, source in cells}
        lemmas, forms = zip(*columns, strict=True)
        return SlotForms(lemmas, forms, weights / weights.sum(1, keepdims=True), sources, nearest, unknown)

    def options(self) -> list[list[Option]]:
        rows: list[list[Option]] = [[] for _ in self.probabilities]
        for (row, column), source in self.sources.items():
            rows[row].append(Option(self.lemmas[column], self.forms[column], self.probabilities[row, column], source))
        return rows

    def of_rows(self, rows: Ints, weights: Floats) -> "SlotForms":
        """For nodes that are copies of these rows, with new weights for their forms."""
        cells = zip(*(side.tolist() for side in np.nonzero(weights)), strict=True)
        sources = {(new, column): self.sources[int(rows[new]), column] for new, column in cells}
        return replace(self, probabilities=weights / weights.sum(1, keepdims=True), sources=sources)

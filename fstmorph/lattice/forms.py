"""The inflection step at one slot: from each of its tags to forms.

At `{dream}`, the row of the past tense might share its probability between the columns `dreamed` and `dreamt`,
while the row of the singular noun gives all of it to `dream`.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Floats, Ints

COPIED = "copy"  # the source of a lemma that stands in for a form that the grammar lacks
GIVEN = "given"  # the source of a word that the user offered as it is


class Option(NamedTuple):
    """One way to fill a slot under one tag."""

    lemma: str
    form: str
    probability: float  # need not be normalized: `SlotForms.collect` scales a tag's options to sum to 1
    source: str  # what proposed the form, such as "lexicon", `COPIED` or `GIVEN`


# An `Option` as a plain tuple, which is much quicker to make.
OptionFields = tuple[str, str, float, str]


@frozen(eq=False)
class SlotForms:
    """The forms of one slot, as a matrix with a row for each tag and a column for each form with its lemma.

    In a lattice of analyses the lemmas vary, and the form doesn't.

    Attributes:
        lemmas: Each column's lemma.
        forms: Each column's form.
        probabilities: [rows, columns], p(form | lemma, tag). Each row sums to 1.
        sources: By row and column, what proposed that form for that tag.
        nearest: Whether no tag met the slot's constraint, so that the nearest ones stand in.
        unknown: The features of the constraint that the model lacks.
        is_open: Whether neither a constraint nor a scorer chooses among the forms.
    """

    lemmas: tuple[str, ...]
    forms: tuple[str, ...]
    probabilities: Floats
    sources: Mapping[tuple[int, int], str]
    nearest: bool = False
    unknown: tuple[str, ...] = ()
    is_open: bool = False

    def __post_init__(self) -> None:
        self.probabilities.flags.writeable = False

    @staticmethod
    def collect(
        options: Sequence[Iterable[OptionFields]], nearest: bool = False, unknown: tuple[str, ...] = ()
    ) -> "SlotForms":
        """Build a slot from each row's options, each an `Option` or a plain tuple of its fields."""
        columns: dict[tuple[str, str], int] = {}
        cell_weights: dict[tuple[int, int], float] = {}
        sources = {}
        for row, row_options in enumerate(options):
            for lemma, form, probability, source in row_options:
                cell = row, columns.setdefault((lemma, form), len(columns))
                cell_weights[cell] = cell_weights.get(cell, 0.0) + probability
                sources[cell] = source
        weights = np.zeros((len(options), len(columns)))
        weights[tuple(zip(*cell_weights, strict=True))] = list(cell_weights.values())
        lemmas, forms = zip(*columns, strict=True)
        return SlotForms(lemmas, forms, weights / weights.sum(1, keepdims=True), sources, nearest, unknown)

    def options(self) -> list[list[Option]]:
        """Return each row's options, as `collect` takes them."""
        rows: list[list[Option]] = [[] for _ in self.probabilities]
        for (row, column), source in self.sources.items():
            rows[row].append(Option(self.lemmas[column], self.forms[column], self.probabilities[row, column], source))
        return rows

    def of_rows(self, rows: Ints, weights: Floats) -> "SlotForms":
        """Return a slot whose rows are copies of these, with new `weights` [len(rows), columns] for their forms."""
        sources = {}
        for new_row, column in np.argwhere(weights).tolist():
            sources[new_row, column] = self.sources[int(rows[new_row]), column]
        return replace(self, probabilities=weights / weights.sum(1, keepdims=True), sources=sources)

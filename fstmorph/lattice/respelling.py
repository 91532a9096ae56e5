"""Composing a lattice with rules that respell two neighbouring words: `a` before `hour` becomes `an`.

Boundaries are taken from right to left, so in `de le hôtel`, `de` meets the `l'` that `le` has become. A word thus
has three spellings: its own, the one after its right boundary, and the final one after its left boundary too.

Mostly a form is respelled alike whatever its neighbour becomes, and then it is just renamed. Otherwise it gets a
column for each outcome, and an automaton keeps the paths on which neighbours fit each other.
"""

import math
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from fstmorph.lattice import product
from fstmorph.lattice.automata import DEAD_END
from fstmorph.lattice.forms import GIVEN, SlotForms
from fstmorph.lattice.paths import Paths
from fstmorph.runtime.frozen import frozen
from fstmorph.text.joints import Joint

_Paths = TypeVar("_Paths", bound=Paths)


class Pair(NamedTuple):
    """Two neighbours as a rule meets them."""

    left: int  # the column of the first word
    right: int  # and of the second
    right_form: str  # the second word after its own right boundary


class Respelling(NamedTuple):
    """What a rule makes of a pair."""

    left: str
    right: str
    joint: Joint | None = None


Rule = Callable[[int, Sequence[Pair]], Sequence[Respelling]]  # for the pairs whose first word is at this position


class _Variant(NamedTuple):
    """One way to spell a column."""

    column: int
    inner: str  # after the word's right boundary
    final: str


def respelled(paths: _Paths, boundaries: Collection[int], rule: Rule) -> _Paths:
    """Return the paths with the rule applied after these positions. A plain word that changes becomes a slot."""
    outcomes: dict[int, dict[Pair, Respelling]] = {}
    inner: dict[int, list[tuple[int, str]]] = {}  # by position, each column with each of its inner spellings
    is_changed = False
    for position in sorted(boundaries, reverse=True):
        forms = paths.forms_at(position)
        rights = inner.setdefault(position + 1, list(enumerate(paths.forms_at(position + 1))))
        pairs = [Pair(column, *right) for column in range(len(forms)) for right in rights]
        outcomes[position] = dict(zip(pairs, rule(position, pairs), strict=True))
        inner[position] = list({(pair.left, outcome.left): None for pair, outcome in outcomes[position].items()})
        is_changed = is_changed or any(
            outcome != (forms[pair.left], pair.right_form, None) for pair, outcome in outcomes[position].items()
        )
    if not is_changed:
        return paths

    variants = {position: _variants(inner[position], outcomes.get(position - 1)) for position in sorted(inner)}
    joints = {
        (position, variant.final, outcome.right): outcome.joint
        for position, of_boundary in outcomes.items()
        for pair, outcome in of_boundary.items()
        if outcome.joint
        for variant in variants[position]
        if (variant.column, variant.inner) == (pair.left, outcome.left)
    }
    return replace(_with_variants(paths, variants, outcomes), joints={**paths.joints, **joints})


def _variants(spellings: Sequence[tuple[int, str]], from_left: Mapping[Pair, Respelling] | None) -> list[_Variant]:
    if from_left is None:
        return [_Variant(column, form, form) for column, form in spellings]
    return list({_Variant(pair.right, pair.right_form, outcome.right): None for pair, outcome in from_left.items()})


@frozen(slots=True)
class _Fitting:
    """Accepts a path if each variant is what the rule makes of its neighbours. A token is a variant, or None.

    A state is the variant before, if a boundary follows it.
    """

    outcomes: Mapping[int, Mapping[Pair, Respelling]]
    start: Hashable = None

    def step(self, state: _Variant | None, position: int, token: _Variant) -> tuple[Hashable, float]:
        if state is not None:
            outcome = self.outcomes[position - 1][Pair(state.column, token.column, token.inner)]
            if (outcome.left, outcome.right) != (state.inner, token.final):
                return DEAD_END
        return token if position in self.outcomes else None, 0.0

    def final(self, state: _Variant | None) -> float:
        return 0.0 if state is None else -math.inf


def _with_variants(
    paths: _Paths, variants: Mapping[int, list[_Variant]], outcomes: Mapping[int, Mapping[Pair, Respelling]]
) -> _Paths:
    """Return the paths with each word's variants in place of its columns."""
    slots = dict(paths.slots)
    changed = {}
    for position, of_word in variants.items():
        forms = paths.forms_at(position)
        if len(of_word) > len(forms) or any(variant.final != forms[variant.column] for variant in of_word):
            changed[position] = of_word
            slots[position] = _numbered(slots.get(position) or _as_slot(paths, position), of_word)
    numbered = replace(paths, slots=dict(sorted(slots.items())))

    if any(len(of_word) > len(paths.forms_at(position)) for position, of_word in changed.items()):

        def variant_of(position: int, _: object, form: str) -> Hashable:
            if position in changed:
                return changed[position][int(form)]
            of_word = variants.get(position, ())
            return next((variant for variant in of_word if paths.forms_at(position)[variant.column] == form), None)

        fitting = product.times(numbered, _Fitting(outcomes), variant_of)
        assert fitting is not None, "every path has one way to be respelled"
        numbered = fitting

    slots = dict(numbered.slots)
    for position, of_word in changed.items():
        slot = slots[position]
        options = [[option._replace(form=of_word[int(option.form)].final) for option in row] for row in slot.options()]
        slots[position] = replace(SlotForms.collect(options, slot.nearest, slot.unknown), is_open=slot.is_open)
    return replace(numbered, slots=slots)


def _as_slot(paths: Paths, position: int) -> SlotForms:
    """Return a plain word as a slot with one form."""
    word = paths.sentence.words[position]
    rows = len(paths.tags_at(position))
    return SlotForms(
        (word.lemma or word.form,), (word.form,), np.ones((rows, 1)), {(row, 0): GIVEN for row in range(rows)}
    )


def _numbered(slot: SlotForms, variants: Sequence[_Variant]) -> SlotForms:
    """Return a slot with a column for each variant, whose form is its index. Each has all the weight of its origin."""
    columns = [variant.column for variant in variants]
    sources = {
        (row, index): slot.sources[row, column]
        for index, column in enumerate(columns)
        for row in range(len(slot.probabilities))
        if (row, column) in slot.sources
    }
    return replace(
        slot,
        lemmas=tuple(slot.lemmas[column] for column in columns),
        forms=tuple(map(str, range(len(variants)))),
        probabilities=slot.probabilities[:, columns],
        sources=sources,
    )

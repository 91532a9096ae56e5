"""Matching a rule's left side against a node of the input.

A match binds each variable to a sequence of sisters. A run can take any number of them, so a pattern may match in
several ways: `(S $a* $b*)` matches `(S x y)` in three, with none, one or both of the words in `$a`.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from fstmorph.runtime.errors import InputError
from fstmorph.runtime.limits import MAX_TREE_RULES
from fstmorph.trees.transducers.forests import Choice, Forest
from fstmorph.trees.transducers.rules import NodePattern, Pattern, Slot, Variable

# How many steps each way to match a run counts as, since such ways are slow and they multiply. It is a judgement.
STEPS_PER_RUN_MATCH = 20

# For each variable's name, the sisters that it stands for. A variable that is no run has exactly one.
Bindings = Mapping[str, Sequence[Forest]]


class Match(NamedTuple):
    """One way to match, with the weight of the input's choices that it takes."""

    bindings: Bindings
    weight: float = 1.0


class StepBudget:
    """Counts the work done on one tree, and stops rules that would take too long."""

    def __init__(self) -> None:
        self._spent = 0

    def spend(self, steps: int) -> None:
        self._spent += steps
        if self._spent > MAX_TREE_RULES:
            raise InputError(f"the rules take over {MAX_TREE_RULES:,} steps on this tree. Give their variables labels.")


def match_sisters(patterns: Sequence[Pattern], sisters: Sequence[Forest], budget: StepBudget) -> list[Match]:
    """Return every way in which the patterns, one after another, match all of the sisters."""
    # The ways to match the patterns so far, each with how many sisters it takes.
    partial_matches = [(0, Match({}))]
    for pattern_count, pattern in enumerate(patterns, start=1):
        is_last = pattern_count == len(patterns)
        longer_matches = []
        for start, (bindings, weight) in partial_matches:
            for stop, further in _match_from(pattern, sisters, start, budget):
                if not is_last or stop == len(sisters):
                    longer_matches.append((stop, Match({**bindings, **further.bindings}, weight * further.weight)))
        partial_matches = longer_matches
    return [match for _, match in partial_matches]


def _match_from(
    pattern: Pattern, sisters: Sequence[Forest], start: int, budget: StepBudget
) -> Iterator[tuple[int, Match]]:
    """Yield `stop` and the match for each way in which one pattern matches `sisters[start:stop]`."""
    budget.spend(1)
    if isinstance(pattern, Variable) and pattern.is_run:
        taken: tuple[Forest, ...] = ()
        for stop in range(start, len(sisters) + 1):
            budget.spend(STEPS_PER_RUN_MATCH)
            yield stop, Match({pattern.name: taken})
            if stop == len(sisters) or not (fitting := sisters[stop].with_labels(pattern.labels)):
                return
            taken += (fitting,)
    if start == len(sisters):
        return
    if isinstance(pattern, Variable):
        if fitting := sisters[start].with_labels(pattern.labels):
            yield start + 1, Match({pattern.name: [fitting]})
        return
    for choice in sisters[start].choices:
        if isinstance(pattern, NodePattern):
            if choice.has_label(pattern.labels):
                for bindings, weight in match_sisters(pattern.children, choice.children, budget):
                    yield start + 1, Match(bindings, weight * choice.weight)
        elif is_word(choice, pattern):
            yield start + 1, Match({}, choice.weight)


def is_word(choice: Choice, pattern: Slot | str) -> bool:
    """Return whether it is the word that a pattern spells, a form of its `{lemma}`, or none of its `{!lemma}`."""
    if choice.children:
        return False
    if isinstance(pattern, str):
        return choice.label == pattern
    return (choice.lemma == pattern.lemma) != pattern.is_negated

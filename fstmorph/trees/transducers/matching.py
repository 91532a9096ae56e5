"""Matching a rule's left side against a node of the input.

A match binds each variable to a sequence of sisters. A run can take any number of them, so a pattern may match in
several ways: `(S $a* $b*)` matches `(S x y)` in three, with none, one or both of the words in `$a`.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import cast

from fstmorph.runtime.errors import InputError
from fstmorph.runtime.limits import MAX_TREE_RULES
from fstmorph.trees.transducers.rules import NodePattern, Pattern, Slot, Variable
from fstmorph.trees.tree import Tree

# How many steps each way to match a run counts as, since such ways are slow and they multiply. It is a judgement.
STEPS_PER_RUN_MATCH = 20


@dataclass(frozen=True, slots=True, eq=False)
class InputNode:
    """A node of the input, or with no children a word. Two that look alike are still different nodes."""

    number: int  # higher than that of every node below it
    label: str
    children: tuple["InputNode", ...]
    lemma: str = ""  # of a word


# For each variable's name, the sisters that it stands for. A variable that is no run has exactly one.
Bindings = Mapping[str, Sequence[InputNode]]


def input_nodes(tree: Tree, lemmas: Sequence[str]) -> InputNode:
    """Return the root of a copy of the tree in which nodes are numbered and words have their lemmas."""
    numbers = count()
    remaining_lemmas = iter(lemmas)

    def convert(node: Tree | str) -> InputNode:
        if isinstance(node, Tree):
            children = tuple(map(convert, node.children))
            return InputNode(next(numbers), node.label, children)
        return InputNode(next(numbers), node, (), next(remaining_lemmas))

    return convert(tree)


class StepBudget:
    """Counts the work done on one tree, and stops rules that would take too long."""

    def __init__(self) -> None:
        self._spent = 0

    def spend(self, steps: int) -> None:
        self._spent += steps
        if self._spent > MAX_TREE_RULES:
            raise InputError(f"the rules take over {MAX_TREE_RULES:,} steps on this tree. Give their variables labels.")


def match_sisters(patterns: Sequence[Pattern], sisters: Sequence[InputNode], budget: StepBudget) -> list[Bindings]:
    """Return every way in which the patterns, one after another, match all of the sisters."""
    # The ways to match the patterns so far: how many sisters they take, and what they bind.
    partial_matches: list[tuple[int, Bindings]] = [(0, {})]
    for pattern_count, pattern in enumerate(patterns, start=1):
        is_last = pattern_count == len(patterns)
        longer_matches: list[tuple[int, Bindings]] = []
        for start, bindings in partial_matches:
            for stop, new_bindings in _match_from(pattern, sisters, start, budget):
                if not is_last or stop == len(sisters):
                    longer_matches.append((stop, {**bindings, **new_bindings}))
        partial_matches = longer_matches
    return [bindings for _, bindings in partial_matches]


def _match_from(
    pattern: Pattern, sisters: Sequence[InputNode], start: int, budget: StepBudget
) -> Iterator[tuple[int, Bindings]]:
    """Yield `stop` and the bindings for each way in which one pattern matches `sisters[start:stop]`."""
    budget.spend(1)
    if isinstance(pattern, Variable) and pattern.is_run:
        for stop in range(start, len(sisters) + 1):
            budget.spend(STEPS_PER_RUN_MATCH)
            yield stop, {pattern.name: sisters[start:stop]}
            if stop < len(sisters) and not _fits_labels(sisters[stop], pattern.labels):
                break
        return
    if start == len(sisters):
        return
    node = sisters[start]
    if isinstance(pattern, Variable):
        if _fits_labels(node, pattern.labels):
            yield start + 1, {pattern.name: [node]}
    elif isinstance(pattern, NodePattern):
        if _fits_labels(node, pattern.labels):
            for bindings in match_sisters(pattern.children, node.children, budget):
                yield start + 1, bindings
    elif not node.children and _fits_word(node, pattern):
        yield start + 1, {}


def _fits_labels(node: InputNode, labels: Sequence[str]) -> bool:
    """Return whether the node has one of the labels. A word has none, and anything fits if none is asked for."""
    if not labels:
        return True
    return node.label in labels and bool(node.children)


def _fits_word(word: InputNode, pattern: Slot | str) -> bool:
    """Return whether a word is the one that a pattern spells, a form of its `{lemma}`, or none of its `{!lemma}`."""
    if isinstance(pattern, str):
        return word.label == pattern
    lemma = cast(str, pattern.lemma)  # on the left, a slot holds no variable
    if lemma.startswith("!") and lemma != "!":
        return word.lemma != lemma.removeprefix("!")
    return word.lemma == lemma

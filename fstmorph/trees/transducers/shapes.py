"""What can be told of a transducer's states from its rules alone: how many trees they write, and which only test."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from fstmorph.trees.transducers.rules import COPY, NodePattern, Pattern, Slot, TreeRule, Variable, variables_in

MANY = 2  # stands for any number of trees over one


class Length(NamedTuple):
    """Bounds on the number of sister trees that something writes."""

    least: int
    most: int


ONE_TREE = Length(1, 1)


class Shapes:
    """The lengths of a transducer's outputs."""

    def __init__(self, rules: Sequence[TreeRule]) -> None:
        self._rules = rules
        self.of_states = {COPY: ONE_TREE} | {rule.state: Length(1, 0) for rule in rules}
        # The bounds start as narrow as can be, and widen until every rule keeps to them.
        before = None
        while before != self.of_states:
            before = dict(self.of_states)
            for rule in rules:
                length, so_far = self.length(rule.right, rule.left), self.of_states[rule.state]
                self.of_states[rule.state] = Length(min(length.least, so_far.least), max(length.most, so_far.most))

    def length(self, patterns: Iterable[Pattern], left: NodePattern) -> Length:
        """Return the length of a part of the right side of the rule that has this left side."""
        lengths = [self._length_of_one(pattern, left) for pattern in patterns]
        return Length(sum(length.least for length in lengths), min(MANY, sum(length.most for length in lengths)))

    def _length_of_one(self, pattern: Pattern, left: NodePattern) -> Length:
        if isinstance(pattern, NodePattern):  # it vanishes if it has no children
            least, most = self.length(pattern.children, left)
            return Length(min(1, least), min(1, most))
        if isinstance(pattern, Slot) and isinstance(pattern.lemma, Variable):
            return Length(self._length_of_one(pattern.lemma._replace(state=COPY), left).least, MANY)
        if not isinstance(pattern, Variable):
            return ONE_TREE
        least, most = self.of_states[pattern.state]
        if pattern.is_run:
            return Length(least * _is_only_child(pattern.name, left), MANY * min(1, most))
        return Length(least, most)

    def is_silent(self, state: str) -> bool:
        """Return whether a state never writes anything. It then serves as look-ahead."""
        return self.of_states[state].most == 0

    def plain_tests(self) -> set[str]:
        """Return the silent states that give each tree the weight 0 or 1. To ask one twice is to ask it once."""
        states = {rule.state for rule in self._rules if self.is_silent(rule.state)}
        rules = [rule for rule in self._rules if rule.state in states]
        states -= {rule.state for rule in rules if rule.weight != 1 or _has_two_runs(rule.left)}
        for one, other in combinations(rules, 2):
            if one.state == other.state and _may_overlap(one.left, other.left):
                states.discard(one.state)
        while leaving := {r.state for r in rules if any(v.state not in states for v in variables_in(r.right))} & states:
            states -= leaving
        return states


def is_run(pattern: Pattern) -> bool:
    return isinstance(pattern, Variable) and pattern.is_run


def _is_only_child(name: str, node: NodePattern) -> bool:
    """Return whether a variable has no sister on a left side, so that it can't be empty."""
    [first, *others] = node.children
    if isinstance(first, Variable) and first.name == name:
        return not others
    return any(_is_only_child(name, child) for child in node.children if isinstance(child, NodePattern))


def _has_two_runs(node: NodePattern) -> bool:
    inner_nodes = (child for child in node.children if isinstance(child, NodePattern))
    return sum(map(is_run, node.children)) > 1 or any(map(_has_two_runs, inner_nodes))


def _may_overlap(one: Pattern, other: Pattern) -> bool:
    """Return False if surely no tree matches both patterns."""
    if isinstance(one, str | Slot) and isinstance(other, str | Slot):
        return one == other or not (isinstance(one, str) and isinstance(other, str))
    labels = [pattern.labels for pattern in (one, other) if isinstance(pattern, Variable | NodePattern)]
    if not all(labels):
        return True
    if len(labels) == 1 or set(labels[0]).isdisjoint(labels[1]):
        return False
    if not (isinstance(one, NodePattern) and isinstance(other, NodePattern)):
        return True
    if any(map(is_run, one.children + other.children)):
        return True
    return len(one.children) == len(other.children) and all(map(_may_overlap, one.children, other.children))

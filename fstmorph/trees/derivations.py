"""A tree automaton's rules and runs, and the walks over its states that sums and searches share.

Read from the root down, the rules are a grammar: `Rule("s", "S", ("np", "vp"))` lets the state `s` become a node S
over a tree of the state `np` and one of `vp`. So a state leads to the children of its rules, and may lead back to
itself.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from fstmorph.trees.tree import Tree


class Rule(NamedTuple):
    """A rule of a tree automaton, which gives a node a state from its label and its children's states.

    Attributes:
        state: The state that the node gets. Any hashable value can be a state.
        label: The node's label. A rule with no children reads a word, and then this is the word.
        children: The states that the node's children must have, from left to right.
        weight: The factor that the rule adds to a run's weight.
    """

    state: Hashable
    label: str
    children: tuple[Hashable, ...] = ()
    weight: float = 1.0


class Derivation(NamedTuple):
    """One run of a tree automaton: a tree, and the rules that accept it.

    Attributes:
        tree: The tree, or a lone word.
        log_weight: The natural logarithm of `weight`.
        rules: A rule for each node and word, each before its children's.
    """

    tree: Tree | str
    log_weight: float
    rules: tuple[Rule, ...]

    @property
    def weight(self) -> float:
        """The product of the rules' weights and the final weight of the root's state."""
        return math.exp(self.log_weight)


def group_by_state(rules: Iterable[Rule]) -> dict[Hashable, list[Rule]]:
    """Return the rules of each state that has some, in their given order."""
    rules_by_state = defaultdict(list)
    for rule in rules:
        rules_by_state[rule.state].append(rule)
    return dict(rules_by_state)


def useful_rules(rules: Sequence[Rule], final_states: Iterable[Hashable]) -> list[Rule]:
    """Return the rules that some accepted tree uses: the productive ones that a final state leads to."""
    unreached = group_by_state(_productive_rules(rules))
    useful = []
    queue = list(final_states)
    for state in queue:
        for rule in unreached.pop(state, ()):
            useful.append(rule)
            queue.extend(rule.children)
    return useful


def _productive_rules(rules: Sequence[Rule]) -> list[Rule]:
    """Return the rules whose children's states all have a tree, found from the words up."""
    missing_counts = []  # for each rule, how many of its children's states are not yet known to have a tree
    waiting_rules = defaultdict(list)  # for each such state, the numbers of the rules that have it as a child
    for number, rule in enumerate(rules):
        child_states = set(rule.children)
        missing_counts.append(len(child_states))
        for child in child_states:
            waiting_rules[child].append(number)

    queue = [rule.state for rule in rules if not rule.children]
    for state in queue:
        for number in waiting_rules.pop(state, ()):
            missing_counts[number] -= 1
            if missing_counts[number] == 0:
                queue.append(rules[number].state)
    return [rule for rule, missing in zip(rules, missing_counts, strict=True) if missing == 0]


def components_bottom_up(rules_by_state: Mapping[Hashable, list[Rule]]) -> Iterator[list[Hashable]]:
    """Yield the groups of states that lead to each other, each after the groups below it.

    These are the strongly connected components, by Tarjan 1972. A state on no cycle is a group by itself. Every
    child's state must have rules, as it does among useful rules.
    """
    unfinished: list[Hashable] = []  # the states that have been entered, but not yet yielded
    # For each entered state, the lowest position in `unfinished` that it is known to lead to; infinite once yielded.
    lowest: dict[Hashable, float] = {}
    # The search keeps its own stack, as a chain of states can be deeper than Python's recursion allows.
    path: list[tuple[Hashable, int, Iterator[Hashable]]] = []

    def enter(state: Hashable) -> None:
        """Visit a state for the first time: push it on both stacks, with the children that are left to visit."""
        position = len(unfinished)
        unfinished.append(state)
        lowest[state] = position
        children = (child for rule in rules_by_state[state] for child in rule.children)
        path.append((state, position, children))

    for root in rules_by_state:
        if root not in lowest:
            enter(root)
        while path:
            state, position, remaining_children = path[-1]
            for child in remaining_children:
                if child not in lowest:
                    enter(child)
                    break
                lowest[state] = min(lowest[state], lowest[child])
            else:  # all its children have been searched
                path.pop()
                if lowest[state] == position:
                    component = unfinished[position:]
                    del unfinished[position:]
                    lowest.update(dict.fromkeys(component, math.inf))
                    yield component
                else:
                    parent, _, _ = path[-1]
                    lowest[parent] = min(lowest[parent], lowest[state])

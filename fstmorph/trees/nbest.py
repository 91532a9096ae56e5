"""The heaviest runs of a tree automaton, by A* search from the root down.

A first pass finds each state's best tree. The search then grows partial runs, always at the leftmost state that has no
rule yet. A partial run is scored by its best completion, which the first pass gives exactly, so none is a dead end and
whole runs come out heaviest first.
"""

import heapq
import itertools
import math
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from fstmorph.runtime.errors import InputError
from fstmorph.trees.derivations import Derivation, Rule, components_bottom_up, group_by_state
from fstmorph.trees.tree import Tree

# A rule replaces a state's best one only if it gains more log weight than this, so that rounding does not make a cycle
# of weight 1 look like a gain. The value is a judgement.
LEAST_GAIN = 1e-13

# Linked lists, as pairs of the first item and the rest, so that partial runs share what they have in common.
_RuleList: TypeAlias = "tuple[Rule, _RuleList] | None"
_StateList: TypeAlias = "tuple[Hashable, _StateList] | None"


class _PartialRun(NamedTuple):
    """An entry of the search's heap, which the first two fields order."""

    cost: float  # minus the log weight of its best completion
    tie_breaker: int  # lower for newer entries
    chosen_rules: _RuleList  # the latest first
    open_states: _StateList  # those that still need a rule, the leftmost first


def best_derivations(rules: Sequence[Rule], finals: Mapping[Hashable, float], count: int) -> list[Derivation]:
    """Return up to `count` runs, heaviest first. The rules must all be useful."""
    rules_by_state = group_by_state(rules)
    best_rules, best_scores = _best_trees(rules_by_state)
    tie_breakers = itertools.count(0, -1)
    agenda = [
        _PartialRun(-math.log(final_weight) - best_scores[state], next(tie_breakers), None, (state, None))
        for state, final_weight in finals.items()
        if state in best_scores
    ]
    heapq.heapify(agenda)

    derivations: list[Derivation] = []
    while agenda and len(derivations) < count:
        cost, _, chosen_rules, open_states = heapq.heappop(agenda)
        if open_states is None:
            derivations.append(_build_derivation(chosen_rules, -cost))
            continue
        state, later_states = open_states
        best_rule = best_rules[state]
        # The best rule is pushed last, so that it wins a tie. The search then finishes a run, and does not go round
        # a cycle of weight 1 for ever.
        for rule in sorted(rules_by_state[state], key=lambda rule: rule is best_rule):
            loss = 0.0
            if rule is not best_rule:
                children_score = sum(best_scores[child] for child in rule.children)
                loss = max(0.0, best_scores[state] - math.log(rule.weight) - children_score)
            still_open = later_states
            for child in reversed(rule.children):
                still_open = (child, still_open)
            heapq.heappush(agenda, _PartialRun(cost + loss, next(tie_breakers), (rule, chosen_rules), still_open))
    return derivations


def _best_trees(rules_by_state: Mapping[Hashable, list[Rule]]) -> tuple[dict[Hashable, Rule], dict[Hashable, float]]:
    """Return, for each state, the rule at the root of its heaviest tree, and that tree's log weight."""
    best_rules: dict[Hashable, Rule] = {}
    best_scores: dict[Hashable, float] = {}

    def improve(states: list[Hashable]) -> bool:
        """Try each rule of the states once, and return whether any gave its state a heavier tree."""
        has_improved = False
        for state in states:
            for rule in rules_by_state[state]:
                if not best_scores.keys() >= set(rule.children):
                    continue
                score = math.log(rule.weight) + sum(best_scores[child] for child in rule.children)
                if state not in best_scores or score > best_scores[state] + LEAST_GAIN:
                    best_rules[state] = rule
                    best_scores[state] = score
                    has_improved = True
        return has_improved

    for states in components_bottom_up(rules_by_state):
        # As in Bellman-Ford, a pass for each state is enough unless a cycle gains weight. One more pass shows that
        # nothing changes, and one is to spare.
        for _ in range(len(states) + 2):
            if not improve(states):
                break
        else:
            raise InputError(
                "a cycle of rules makes trees ever heavier, so none is best. Give it a weight of 1 or less."
            )
    return best_rules, best_scores


def _build_derivation(chosen_rules: _RuleList, log_weight: float) -> Derivation:
    """Build the tree of a whole run. Its rules come latest first, so a node's children are built before it."""
    rules = []
    subtrees: list[Tree | str] = []  # a stack, with the leftmost on top
    while chosen_rules:
        rule, chosen_rules = chosen_rules
        rules.append(rule)
        if rule.children:
            children = tuple(subtrees.pop() for _ in rule.children)
            subtrees.append(Tree(rule.label, children))
        else:
            subtrees.append(rule.label)
    [tree] = subtrees
    return Derivation(tree, log_weight, tuple(reversed(rules)))

"""Sums and searches over a tree automaton's rules."""

import heapq
import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from fstmorph.runtime.errors import InputError
from fstmorph.trees.tree import Tree

NEWTON_STEPS, MOST_CYCLIC_STATES, CONVERGED = 200, 3000, 1e-13


class Rule(NamedTuple):
    state: Hashable
    label: str
    children: tuple[Hashable, ...] = ()
    weight: float = 1.0


class Derivation(NamedTuple):
    """`rules` has one for each node and word, each before its children's."""

    tree: Tree | str
    log_weight: float
    rules: tuple[Rule, ...]

    @property
    def weight(self) -> float:
        return math.exp(self.log_weight)


def by_state(rules: Sequence[Rule]) -> defaultdict[Hashable, list[Rule]]:
    grouped = defaultdict(list)
    for rule in rules:
        grouped[rule.state].append(rule)
    return grouped


def useful(rules: Sequence[Rule], finals: Mapping[Hashable, float]) -> list[Rule]:
    """Those whose children all have a tree, and whose state a final one can have below it."""
    waiting, users = [len(set(rule.children)) for rule in rules], defaultdict(list)
    for number, rule in enumerate(rules):
        for child in set(rule.children):
            users[child].append(number)
    productive = [rule.state for rule in rules if not rule.children]
    for state in productive:
        for number in users.pop(state, ()):
            waiting[number] -= 1
            productive += [rules[number].state] * (not waiting[number])
    below, reached, kept = (
        by_state([rule for rule, left in zip(rules, waiting, strict=True) if not left]),
        [*finals],
        [],
    )
    for state in reached:
        kept += (own := below.pop(state, []))
        reached += [child for rule in own for child in rule.children]
    return kept


def _components(rules: Mapping[Hashable, list[Rule]]) -> Iterator[list[Hashable]]:
    """The groups of states that lead to each other, each after those below it (Tarjan 1972)."""
    stack, lowest = list[Hashable](), dict[Hashable, float]()
    visits: list[tuple[Any, int, Iterator[Hashable]]] = [(None, -1, iter(rules))]
    while visits:
        state, depth, children = visits[-1]
        for child in children:
            if child not in lowest:
                lowest[child] = len(stack)
                visits.append((child, len(stack), (own for rule in rules[child] for own in rule.children)))
                stack.append(child)
                break
            if depth >= 0:
                lowest[state] = min(lowest[state], lowest[child])
        else:
            visits.pop()
            if depth >= 0 and lowest[state] == depth:
                yield stack[depth:]
                lowest |= dict.fromkeys(stack[depth:], math.inf)
                del stack[depth:]
            elif depth >= 0:
                lowest[visits[-1][0]] = min(lowest[visits[-1][0]], lowest[state])


def inside(rules: Sequence[Rule]) -> dict[Hashable, float]:
    """Each state's sum over its trees, for useful rules."""
    grouped, weights = by_state(rules), dict[Hashable, float]()
    for states in _components(grouped):
        own = [rule for state in states for rule in grouped[state]]
        if all(child in weights for rule in own for child in rule.children):
            weights[states[0]] = sum(rule.weight * math.prod(weights[child] for child in rule.children) for rule in own)
        else:
            weights |= _least_solution(states, own, weights)
    return weights


def _least_solution(
    states: list[Hashable], rules: list[Rule], known: Mapping[Hashable, float]
) -> dict[Hashable, float]:
    """By Newton's method from 0, which rises to it if it is finite (Etessami and Yannakakis 2009)."""
    if len(states) > MOST_CYCLIC_STATES:
        raise InputError(f"over {MOST_CYCLIC_STATES:,} states lead to each other. Intersect with a sentence first.")
    numbers, values = {state: number for number, state in enumerate(states)}, dict.fromkeys(states, 0.0)
    for _ in range(NEWTON_STEPS):
        gaps, slopes = -np.array([*values.values()]), np.eye(len(states))
        for rule in rules:
            factors = [values[child] if child in values else known[child] for child in rule.children]
            gaps[numbers[rule.state]] += rule.weight * math.prod(factors)
            for at, child in enumerate(rule.children):
                if child in numbers:
                    slopes[numbers[rule.state], numbers[child]] -= rule.weight * math.prod(
                        factors[:at] + factors[at + 1 :]
                    )
        if (np.abs(gaps) <= CONVERGED * np.array([*values.values()])).all():
            return values
        if not np.isfinite(gaps).all() or not np.linalg.slogdet(slopes)[0]:
            break
        steps = np.linalg.solve(slopes, gaps)
        if steps.min() < -1e-6 * np.abs(steps).max():
            break
        values = dict(zip(states, (steps + [*values.values()]).tolist(), strict=True))  # noqa: RUF005
    return dict.fromkeys(states, math.inf)


def _best_rules(grouped: Mapping[Hashable, list[Rule]]) -> dict[Hashable, tuple[float, Rule]]:
    found: dict[Hashable, tuple[float, Rule]] = {}
    for states in _components(grouped):
        for _ in range(len(states) + 2):
            is_settled = True
            for rule in (rule for state in states for rule in grouped[state] if found.keys() >= set(rule.children)):
                score = math.log(rule.weight) + sum(found[child][0] for child in rule.children)
                if rule.state not in found or score > found[rule.state][0] + CONVERGED:
                    found[rule.state], is_settled = (score, rule), False
            if is_settled:
                break
        else:
            raise InputError(
                "a cycle of rules makes trees ever heavier, so none is best. Give it a weight of 1 or less."
            )
    return found


def best(rules: Sequence[Rule], finals: Mapping[Hashable, float], most: int) -> list[Derivation]:
    """A* from the root down, for useful rules. A partial run is scored by its best completion, so none is a dead end.

    Its rules so far and its open states are linked lists. Of equal ones the newest goes on, which is the best rule's.
    """
    grouped, tick = by_state(rules), count(0, -1)
    bests, found = _best_rules(grouped), list[Derivation]()
    agenda: list[Any] = [
        (-math.log(weight) - bests[state][0], next(tick), None, (state, None))
        for state, weight in finals.items()
        if state in bests
    ]
    heapq.heapify(agenda)
    while agenda and len(found) < most:
        cost, _, taken, open_states = heapq.heappop(agenda)
        if open_states is None:
            found.append(_derivation(taken, -cost))
            continue
        state, later = open_states
        score, best_rule = bests[state]
        for rule in sorted(grouped[state], key=lambda rule: rule is best_rule):
            loss = score - math.log(rule.weight) - sum(bests[child][0] for child in rule.children)
            following = later
            for child in reversed(rule.children):
                following = child, following
            heapq.heappush(
                agenda, (cost + max(0.0, loss) * (rule is not best_rule), next(tick), (rule, taken), following)
            )
    return found


def _derivation(taken: Any, log_weight: float) -> Derivation:
    rules, trees = [], list[Tree | str]()
    while taken:
        rule, taken = taken
        rules.append(rule)
        trees.append(Tree(rule.label, tuple(trees.pop() for _ in rule.children)) if rule.children else rule.label)
    return Derivation(trees[0], log_weight, tuple(reversed(rules)))

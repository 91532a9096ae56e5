"""Inside weights: for each state of a tree automaton, the summed weight of all its trees.

A state's inside weight is the sum, over its rules, of the rule's weight times its children's inside weights. Without
cycles, that is worked out from the words up. With them it is a system of equations, and the sum is its least solution.
The rules `s -> (S s s)` of weight 0.75 and `s -> a` of weight 0.25 give `x = 0.75 x² + 0.25`. Both 1/3 and 1 solve it,
and the trees of `s` weigh 1/3 together.
"""

import math
from collections.abc import Hashable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from fstmorph.runtime.errors import InputError
from fstmorph.trees.derivations import Rule, components_bottom_up, group_by_state

# A safety bound. A sum that has not converged after so many steps is taken to be infinite.
MAX_NEWTON_STEPS = 200
# A safety bound, as each step solves a dense linear system with a row for each state.
MAX_CYCLIC_STATES = 3000
# An equation holds if its sides differ by at most this share. A judgement: it is a little above rounding error.
RELATIVE_TOLERANCE = 1e-13
# A step may lower a weight by this share of its largest change, and still count as rising. Also a judgement.
ROUNDING_ALLOWANCE = 1e-6


def inside_weights(rules: Sequence[Rule]) -> dict[Hashable, float]:
    """Return each state's sum over its trees, which may be infinite. The rules must all be useful."""
    rules_by_state = group_by_state(rules)
    weights: dict[Hashable, float] = {}
    for states in components_bottom_up(rules_by_state):
        component_rules = [rule for state in states for rule in rules_by_state[state]]
        has_cycle = any(child not in weights for rule in component_rules for child in rule.children)
        if has_cycle:
            weights |= _least_solution(states, component_rules, weights)
        else:
            [state] = states
            weights[state] = sum(
                rule.weight * math.prod(weights[child] for child in rule.children) for rule in component_rules
            )
    return weights


def _least_solution(
    states: list[Hashable], rules: list[Rule], weights_below: Mapping[Hashable, float]
) -> dict[Hashable, float]:
    """Return the inside weights of `states` that lead to each other, given those of the states below them.

    Newton's method, started from 0, rises to the least solution if that is finite (Etessami and Yannakakis 2009).
    So a step that overflows, has no solution or goes down shows that the weights are infinite.
    """
    if len(states) > MAX_CYCLIC_STATES:
        raise InputError(f"over {MAX_CYCLIC_STATES:,} states lead to each other. Intersect with a sentence first.")
    values = np.zeros(len(states))
    for _ in range(MAX_NEWTON_STEPS):
        estimates = dict(zip(states, values.tolist(), strict=True))
        residuals, slopes = _linearize(rules, estimates, weights_below)
        if (np.abs(residuals) <= RELATIVE_TOLERANCE * values).all():
            return estimates
        if not np.isfinite(residuals).all() or _is_singular(slopes):
            break
        step = np.linalg.solve(slopes, residuals)
        if step.min() < -ROUNDING_ALLOWANCE * np.abs(step).max():
            break
        values = values + step
    return dict.fromkeys(states, math.inf)


def _linearize(
    rules: list[Rule], estimates: Mapping[Hashable, float], weights_below: Mapping[Hashable, float]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the linear system of one Newton step for the equations `x = f(x)`, where x is `estimates`.

    That is the vector of residuals `f(x) - x`, and the matrix of the derivatives of `x - f(x)`.
    """
    numbers = {state: number for number, state in enumerate(estimates)}
    residuals = -np.array(list(estimates.values()))
    slopes = np.eye(len(estimates))
    for rule in rules:
        row = numbers[rule.state]
        factors = [estimates[child] if child in estimates else weights_below[child] for child in rule.children]
        residuals[row] += rule.weight * math.prod(factors)
        for position, child in enumerate(rule.children):
            if child in numbers:
                other_factors = factors[:position] + factors[position + 1 :]
                slopes[row, numbers[child]] -= rule.weight * math.prod(other_factors)
    return residuals, slopes


def _is_singular(matrix: NDArray[np.float64]) -> bool:
    determinant_sign, _ = np.linalg.slogdet(matrix)
    return bool(determinant_sign == 0)

"""Witten-Bell back-off over a word's edge, in weights that a transducer can hold.

With c(r) the count of rule r after a context, N their sum and D the number of different rules,

    p(r | context) = (c(r) + θD p(r | shorter context)) / (N + θD).

A transducer cannot tell which matching context is the longest, so it cannot apply the back-off weights.
Multiplying p by (N + θD) / θD for each matching context removes them: a rule's score then only grows
with its context, and its cheapest path is its probability times a factor that is the same for all
rules of that word. Normalizing a word's answers gives p back (Witten and Bell 1991).
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import TypeVar

Rule = TypeVar("Rule", bound=Hashable)
SETTLED = 0.97  # a rule this sure, and unopposed, needs no more context


def rule_costs(
    examples: Sequence[tuple[str, Rule, float]], *, longest: int, smoothing: float, least: float
) -> Iterator[tuple[str, Rule, float]]:
    """From (edge of a word read inward, rule, weight) to (context, rule, cost), for rules of `least` probability."""

    def descend(
        context: str, matching: Sequence[tuple[str, Rule, float]], scores: Mapping[Rule, float], scale: float
    ) -> Iterator[tuple[str, Rule, float]]:
        counts: defaultdict[Rule, float] = defaultdict(float)
        longer: defaultdict[str, list[tuple[str, Rule, float]]] = defaultdict(list)
        for example in matching:
            edge, rule, weight = example
            counts[rule] += weight
            if len(context) < min(longest, len(edge)):
                longer[edge[: len(context) + 1]].append(example)
        escape = smoothing * max(1.0, sum(min(1.0, count) for count in counts.values()))
        scores = {rule: scores.get(rule, 0.0) + scale * count / escape for rule, count in counts.items()}
        scale *= 1 + sum(counts.values()) / escape
        yield from ((context, rule, -math.log(score)) for rule, score in scores.items() if score >= least * scale)
        if len(scores) > 1 or max(scores.values()) < SETTLED * scale:
            for extended, fewer in longer.items():
                yield from descend(extended, fewer, scores, scale)

    return descend("", examples, {}, 1.0) if examples else iter(())

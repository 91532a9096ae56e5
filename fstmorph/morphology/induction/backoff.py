"""Witten-Bell back-off over a word's edge, in weights that a transducer can hold.

A context is the first few letters of a word, read inward from one of its edges: `city` has "", `y`, `yt` and so on at
its end. With c(r) the count of rule r after a context, N their sum and D the number of different rules,

    p(r | context) = (c(r) + θD p(r | shorter context)) / (N + θD).

A transducer cannot tell which matching context is the longest, so it cannot apply the back-off weights.
Multiplying p by (N + θD) / θD for each matching context removes them: a rule's score then only grows
with its context, and its cheapest path is its probability times a factor that is the same for all
rules of that word. Normalizing a word's answers gives p back (Witten and Bell 1991).
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

Rule = TypeVar("Rule", bound=Hashable)

SETTLED_PROBABILITY = 0.97  # a rule this sure, and unopposed, needs no longer context; a judgement


class Observation(NamedTuple, Generic[Rule]):
    """A word that follows a rule."""

    edge: str  # the word, read inward from the edge that the rule changes
    rule: Rule
    weight: float  # how much it counts, at most 1


class RuleCost(NamedTuple, Generic[Rule]):
    """The cost of a rule for the words that have `context` at their edge."""

    context: str
    rule: Rule
    cost: float


def rule_costs(
    observations: Sequence[Observation[Rule]], *, longest_context: int, smoothing: float, least_probability: float
) -> Iterator[RuleCost[Rule]]:
    """Yield the cost of each rule in each context where it was observed and is likely enough.

    `smoothing` is the θ of the formula above.
    """

    def costs_from(
        context: str, matching: Sequence[Observation[Rule]], shorter_scores: Mapping[Rule, float], shorter_scale: float
    ) -> Iterator[RuleCost[Rule]]:
        """Yield the costs in this context and in all that extend it. A score is a probability times the scale."""
        counts: defaultdict[Rule, float] = defaultdict(float)
        by_longer_context: defaultdict[str, list[Observation[Rule]]] = defaultdict(list)
        for observation in matching:
            counts[observation.rule] += observation.weight
            if len(context) < min(longest_context, len(observation.edge)):
                by_longer_context[observation.edge[: len(context) + 1]].append(observation)

        # A rule with a count below 1 is only that part of a different rule.
        different_rules = max(1.0, sum(min(1.0, count) for count in counts.values()))
        escape = smoothing * different_rules
        scores = {
            rule: shorter_scores.get(rule, 0.0) + shorter_scale * count / escape for rule, count in counts.items()
        }
        scale = shorter_scale * (1 + sum(counts.values()) / escape)
        for rule, score in scores.items():
            if score >= least_probability * scale:
                yield RuleCost(context, rule, -math.log(score))

        is_settled = len(scores) == 1 and max(scores.values()) >= SETTLED_PROBABILITY * scale
        if not is_settled:
            for longer_context, still_matching in by_longer_context.items():
                yield from costs_from(longer_context, still_matching, scores, scale)

    if observations:
        yield from costs_from("", observations, {}, 1.0)

"""Weighted tree automata, read from the leaves up (Fülöp and Vogler 2009). Weights multiply, and runs add.

A rule gives a node a state from its label and its children's states. One with no children reads a word.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from fstmorph.fst import dot
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.files import PathLike
from fstmorph.runtime.limits import MAX_DRAWN_STATES, MAX_NBEST
from fstmorph.trees import derivations
from fstmorph.trees.derivations import Derivation, Rule
from fstmorph.trees.intersection import intersected, word_graph
from fstmorph.trees.tree import Tree


class TreeAutomaton:
    """`finals` has the weights of the states that a root may have."""

    def __init__(self, rules: Iterable[Rule | tuple[Any, ...]], finals: Mapping[Hashable, float]) -> None:
        given = [Rule(state, label, tuple(children), *weight) for state, label, children, *weight in rules]
        if not all(0 <= weight < math.inf for weight in (*(rule.weight for rule in given), *finals.values())):
            raise InputError("a weight is negative or not finite. Give numbers from 0 up, such as probabilities.")
        self.rules = tuple(rule for rule in given if rule.weight)
        self.finals = {state: weight for state, weight in finals.items() if weight}

    def __repr__(self) -> str:
        return f"<TreeAutomaton: {len({rule.state for rule in self.rules}):,} states, {len(self.rules):,} rules>"

    @cached_property
    def _by_shape(self) -> Mapping[tuple[str, int], list[Rule]]:
        rules = defaultdict(list)
        for rule in self.rules:
            rules[rule.label, len(rule.children)].append(rule)
        return dict(rules)

    def weight(self, tree: Tree) -> float:
        """Summed over its runs."""

        def states_of(node: Tree | str) -> dict[Hashable, float]:
            below = list(map(states_of, node.children)) if isinstance(node, Tree) else []
            weights: defaultdict[Hashable, float] = defaultdict(float)
            for rule in self._by_shape.get((node.label if isinstance(node, Tree) else node, len(below)), ()):
                factors = (own.get(state, 0.0) for own, state in zip(below, rule.children, strict=True))
                weights[rule.state] += rule.weight * math.prod(factors)
            return weights

        return sum(weight * self.finals.get(state, 0.0) for state, weight in states_of(tree).items())

    def trimmed(self) -> "TreeAutomaton":
        """Without the states and rules that no accepted tree uses."""
        rules = derivations.useful(self.rules, self.finals)
        states = {rule.state for rule in rules}
        return TreeAutomaton(rules, {state: weight for state, weight in self.finals.items() if state in states})

    def intersect(self, words: str | Sequence[str] | Any) -> "TreeAutomaton":
        """The trees over a sentence, or over the paths of a `Lattice` or `pynini.Fst`, each times its path's weight.

        A string is split at its spaces. A new state is an old one with the two places that its words lie between.
        """
        return TreeAutomaton(*intersected(self.rules, self.finals, word_graph(words))).trimmed()

    def inside(self) -> float:
        """The sum of all trees' weights, which cycles can make infinite."""
        weights = derivations.inside(derivations.useful(self.rules, self.finals))
        return sum(weight * weights.get(state, 0.0) for state, weight in self.finals.items())

    def best(self) -> Derivation | None:
        return next(iter(self.nbest(1)), None)

    def nbest(self, count: int) -> list[Derivation]:
        """The heaviest runs. A tree comes once for each of its runs."""
        if not 1 <= count <= MAX_NBEST:
            raise InputError(f"cannot list {count} derivations. Ask for 1 to {MAX_NBEST:,}.")
        return derivations.best(derivations.useful(self.rules, self.finals), self.finals, count)

    def to_dot(self) -> str:
        """States are ovals, and rules are boxes that their children's states lead to. The best run is red."""
        states = dict.fromkeys(state for rule in self.rules for state in (rule.state, *rule.children))
        if len(states) + len(self.rules) > 2 * MAX_DRAWN_STATES:
            raise InputError(
                f"a picture has at most {2 * MAX_DRAWN_STATES} states and rules. Intersect or trim it first."
            )
        numbers, best = {state: number for number, state in enumerate(states)}, self.best()
        statements = ["rankdir=BT ranksep=0.2"]
        for state, number in numbers.items():
            label = dot.text(_name(state)) + (
                f"<br/>{dot.small(f'{self.finals[state]:.3g}')}" if state in self.finals else ""
            )
            statements.append(
                f"{number} [label=<{label}> margin=0.03 height=0.3 peripheries={1 + (state in self.finals)}]"
            )
        for number, rule in enumerate(self.rules, len(numbers)):
            label = dot.bold(rule.label) + f" {dot.small(f'{rule.weight:.3g}')}" * (rule.weight != 1)
            statements.append(f"{number} [label=<{label}> shape=box margin=0.05 height=0.2 fontsize=11]")
            is_best = bool(best and rule in best.rules)
            statements.append(dot.arc(number, numbers[rule.state], [" "], "", is_best))
            for place, child in enumerate(rule.children, 1):
                statements.append(
                    dot.arc(numbers[child], number, [dot.small(str(place) * (len(rule.children) > 1))], "", is_best)
                )
        return dot.graph(statements)

    def draw(self, path: PathLike) -> None:
        """Write a picture as SVG, PNG, PDF or DOT, by the file's ending."""
        dot.write(self.to_dot(), Path(path))

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return dot.for_notebook(repr(self), self.to_dot)


def _name(state: Hashable) -> str:
    return " ".join(map(_name, state)) if isinstance(state, tuple) else str(state)

"""Weighted tree automata, read from the leaves up (Fülöp and Vogler 2009).

A rule gives a node a state from its label and its children's states. One with no children reads a word. A run picks a
rule for every node and word of a tree, and its weight is the product of theirs and of the root state's final weight.
A tree's weight is the sum over its runs.

With the rules `("s", "S", ("s", "s"), 0.4)` and `("s", "a", (), 0.6)`, and a final weight of 1 for `s`, the tree
`(S a a)` has one run, of weight 0.4 × 0.6 × 0.6 = 0.144.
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
from fstmorph.trees import intersection
from fstmorph.trees.derivations import Derivation, Rule, useful_rules
from fstmorph.trees.inside import inside_weights
from fstmorph.trees.nbest import best_derivations
from fstmorph.trees.tree import Tree

# Rules are drawn as nodes too, so a picture may have twice as many nodes as a string automaton's.
MAX_DRAWN_NODES = 2 * MAX_DRAWN_STATES


class TreeAutomaton:
    """A weighted set of trees, given by rules. Rules and final states of weight 0 are left out.

    Args:
        rules: Each is a `Rule`, or a tuple of a state, a label, the children's states and perhaps a weight.
        finals: The states that a root may have, with their weights.

    Raises:
        InputError: A weight is negative or not finite.
    """

    def __init__(self, rules: Iterable[Rule | tuple[Any, ...]], finals: Mapping[Hashable, float]) -> None:
        given_rules = [Rule(state, label, tuple(children), *weight) for state, label, children, *weight in rules]
        weights = [rule.weight for rule in given_rules] + list(finals.values())
        if not all(0 <= weight < math.inf for weight in weights):
            raise InputError("a weight is negative or not finite. Give numbers from 0 up, such as probabilities.")
        self.rules = tuple(rule for rule in given_rules if rule.weight)
        self.finals = {state: weight for state, weight in finals.items() if weight}

    def __repr__(self) -> str:
        states = {rule.state for rule in self.rules}
        return f"<TreeAutomaton: {len(states):,} states, {len(self.rules):,} rules>"

    def weight(self, tree: Tree) -> float:
        """Return the tree's weight, summed over its runs. It is 0 if the automaton does not accept the tree."""
        return sum(weight * self.finals.get(state, 0.0) for state, weight in self._weights_by_state(tree).items())

    def _weights_by_state(self, node: Tree | str) -> dict[Hashable, float]:
        """Return, for each state, the summed weight of the runs that give it to this node or word."""
        if isinstance(node, Tree):
            label = node.label
            child_weights = list(map(self._weights_by_state, node.children))
        else:
            label = node
            child_weights = []
        totals: defaultdict[Hashable, float] = defaultdict(float)
        for rule in self._rules_by_label_and_rank.get((label, len(child_weights)), ()):
            factors = (weights.get(state, 0.0) for weights, state in zip(child_weights, rule.children, strict=True))
            totals[rule.state] += rule.weight * math.prod(factors)
        return totals

    @cached_property
    def _rules_by_label_and_rank(self) -> Mapping[tuple[str, int], list[Rule]]:
        """The rules, by their label and their number of children."""
        rules = defaultdict(list)
        for rule in self.rules:
            rules[rule.label, len(rule.children)].append(rule)
        return dict(rules)

    def trimmed(self) -> "TreeAutomaton":
        """Return an automaton without the states and rules that no accepted tree uses."""
        rules = useful_rules(self.rules, self.finals)
        states = {rule.state for rule in rules}
        return TreeAutomaton(rules, {state: weight for state, weight in self.finals.items() if state in states})

    def intersect(self, words: str | Sequence[str] | Any) -> "TreeAutomaton":
        """Return an automaton of just the trees over a sentence, or over the paths of a lattice.

        Args:
            words: A sequence of words; a string, which is split at its spaces; a `Lattice`; or a `pynini.Fst` with
                a symbol table of words, whose output side is read.

        Returns:
            A trimmed automaton, in which a tree's weight is multiplied by its path's. Each state is a tuple of an old
                state and the two places that its words lie between.

        Raises:
            InputError: The sentence is too long, the FST has no symbol table, or the result has too many rules.
        """
        rules, finals = intersection.intersect(self.rules, self.finals, intersection.word_graph(words))
        return TreeAutomaton(rules, finals).trimmed()

    def inside(self) -> float:
        """Return the sum of all trees' weights, which cycles can make infinite.

        Raises:
            InputError: Too many states lead to each other.
        """
        weights = inside_weights(useful_rules(self.rules, self.finals))
        return sum(final_weight * weights.get(state, 0.0) for state, final_weight in self.finals.items())

    def best(self) -> Derivation | None:
        """Return the heaviest run, or None if no tree is accepted.

        Raises:
            InputError: A cycle of rules makes trees ever heavier.
        """
        derivations = self.nbest(1)
        return derivations[0] if derivations else None

    def nbest(self, count: int) -> list[Derivation]:
        """Return up to `count` runs, heaviest first. A tree comes once for each of its runs.

        Raises:
            InputError: `count` is below 1 or too large, or a cycle of rules makes trees ever heavier.
        """
        if not 1 <= count <= MAX_NBEST:
            raise InputError(f"cannot list {count} derivations. Ask for 1 to {MAX_NBEST:,}.")
        return best_derivations(useful_rules(self.rules, self.finals), self.finals, count)

    def to_dot(self) -> str:
        """Return a picture in Graphviz's DOT language.

        States are ovals, and rules are boxes that their children's states lead to. The best run is red.

        Raises:
            InputError: There are too many states and rules to draw.
        """
        states = dict.fromkeys(state for rule in self.rules for state in (rule.state, *rule.children))
        if len(states) + len(self.rules) > MAX_DRAWN_NODES:
            raise InputError(f"a picture has at most {MAX_DRAWN_NODES} states and rules. Intersect or trim it first.")
        state_numbers = {state: number for number, state in enumerate(states)}
        best_run = self.best()
        best_rules = best_run.rules if best_run else ()

        statements = ["rankdir=BT ranksep=0.2"]
        for state, number in state_numbers.items():
            statements.append(_state_statement(state, number, self.finals.get(state)))
        for number, rule in enumerate(self.rules, start=len(states)):
            statements += _rule_statements(rule, number, state_numbers, is_best=rule in best_rules)
        return dot.graph(statements)

    def draw(self, path: PathLike) -> None:
        """Write the picture of `to_dot` as SVG, PNG, PDF or DOT, by the file's ending.

        Raises:
            InputError: The file has another ending, or there are too many states and rules to draw.
            DependencyError: Graphviz is not installed. Only DOT needs none.
        """
        dot.write(self.to_dot(), Path(path))

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        """Give a notebook the picture to show."""
        return dot.for_notebook(repr(self), self.to_dot)


def _state_statement(state: Hashable, number: int, final_weight: float | None) -> str:
    """Return the DOT statement for a state's oval. A final state has two outlines, and shows its weight."""
    label = dot.text(_state_name(state))
    outlines = 1
    if final_weight is not None:
        label += "<br/>" + dot.small(f"{final_weight:.3g}")
        outlines = 2
    return f"{number} [label=<{label}> margin=0.03 height=0.3 peripheries={outlines}]"


def _state_name(state: Hashable) -> str:
    """Return a state as text. A tuple, as intersection makes, is its parts with spaces between."""
    return " ".join(map(_state_name, state)) if isinstance(state, tuple) else str(state)


def _rule_statements(rule: Rule, number: int, state_numbers: Mapping[Hashable, int], is_best: bool) -> list[str]:
    """Return the DOT statements for a rule's box and its arcs. The arcs from several children are numbered."""
    label = dot.bold(rule.label)
    if rule.weight != 1:
        label += " " + dot.small(f"{rule.weight:.3g}")
    statements = [
        f"{number} [label=<{label}> shape=box margin=0.05 height=0.2 fontsize=11]",
        dot.arc(number, state_numbers[rule.state], [" "], "", is_best),
    ]
    for position, child in enumerate(rule.children, start=1):
        arc_label = dot.small(str(position)) if len(rule.children) > 1 else " "
        statements.append(dot.arc(state_numbers[child], number, [arc_label], "", is_best))
    return statements

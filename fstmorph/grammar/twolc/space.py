"""The strings of pairs that some two-level rules speak of, and the languages of their expressions.

A file may have hundreds of feasible pairs, of which one rule tells only a few kinds apart. So a rule's languages
are built over one pair of each kind, and the others come back at the end.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import Any

from lark import Token, Tree

from fstmorph.grammar.calculus import operators
from fstmorph.grammar.calculus.classes import Classes, restored
from fstmorph.grammar.calculus.labels import MARKER
from fstmorph.grammar.calculus.net import EMPTY_STRING, FlatNet, Net, one_of
from fstmorph.grammar.calculus.operators import concat, intersect, minus, star, union
from fstmorph.grammar.parsing import Node
from fstmorph.grammar.twolc.reading import (
    EDGE_PAIR,
    Binding,
    Instance,
    RuleFile,
    is_pair_token,
    pair_tokens,
    written_pair,
)
from fstmorph.grammar.warning_kinds import Kind

HOLE = one_of([MARKER])  # the _ of a context
BINARY: dict[str, Callable[[Net, Net], Net]] = {"|": union, "&": intersect, "-": minus}


class PairSpace:
    """The feasible pairs, in classes that some rules can't tell apart. Its networks use the first label of each.

    Attributes:
        words_with_hole: Every word between its two edges, with one hole somewhere in it.
    """

    def __init__(self, rules: RuleFile, instances: Sequence[Instance], apart: Iterable[Collection[int]]) -> None:
        """Find the classes for these instances. No class has pairs both in and out of one of the sets in `apart`."""
        title = instances[0].title
        rules.compilation.announce(f"the rule {title}", rules.place(title))
        self._rules = rules
        self._definition_language = cache(lambda name: self.language(rules.definitions[name], {}))

        named_sets: set[frozenset[int]] = set()
        for instance in instances:
            for tree in instance.trees():
                named_sets.update(_named_sets(rules, tree, instance.binding, visited=set()))
        self._skipped = _unnamed_diacritics(rules, named_sets)
        edge_label = rules.pairs[EDGE_PAIR]
        labels = [label for label in rules.pairs.values() if label not in self._skipped]
        self._classes = _classes(labels, [*named_sets, *map(frozenset, apart), frozenset({edge_label})])

        self._any_pair = one_of(self._classes)
        self._anything = star(self._any_pair)
        edge = self.one_of([edge_label])
        inside_word = star(minus(self._any_pair, edge))
        self.words_with_hole = concat(edge, inside_word, HOLE, inside_word, edge)

    def one_of(self, labels: Iterable[int]) -> Net:
        """Return the language of these pairs, which must make up whole classes."""
        return one_of([label for label in labels if label in self._classes])

    def contexts(self, instance: Instance) -> Net:
        """Return the strings with one hole that is in one of the rule's contexts, and in none of its exceptions."""
        contexts = self._in_any_context(instance.contexts, instance.binding)
        if instance.exceptions is None:
            return contexts
        return minus(contexts, self._in_any_context(instance.exceptions, instance.binding))

    def _in_any_context(self, contexts: Any, binding: Binding) -> Net:
        """Return the strings whose hole stands in at least one of these contexts."""
        languages = []
        for context in contexts.children:
            left, right = [self.language(side, binding) for side in context.children]
            languages.append(concat(concat(self._anything, left), HOLE, concat(right, self._anything)))
        return union(*languages)

    def outside(self, contexts: Net) -> Net:
        """Return all other strings with one hole."""
        return minus(concat(self._anything, HOLE, self._anything), contexts)

    def forbidding(self, center: Net, contexts: Net) -> Net:
        """Return the strings that never have this center in these contexts, over all the feasible pairs again."""
        allowed = minus(self._anything, operators.fill_marker(contexts, center))
        if allowed.is_empty:
            return allowed
        return FlatNet(operators.with_loops(restored(allowed.arcs, self._classes), self._skipped))

    def language(self, node: Any, binding: Binding) -> Net:
        """Return the language of an expression's node or token."""
        if isinstance(node, Token):
            return self._token_language(node, binding)
        operands = []
        signs = []
        for child in node.children:
            if isinstance(child, Tree) or is_pair_token(child):
                operands.append(self.language(child, binding))
            else:
                signs.append(str(child))
        return self._apply(node.data, signs, operands)

    def _apply(self, kind: str, signs: Sequence[str], operands: Sequence[Net]) -> Net:
        """Apply the operator of a node of syntax.lark. `signs` is the operator tokens among its children."""
        match kind:
            case "regex":
                result = operands[0]
                for sign, operand in zip(signs, operands[1:], strict=True):
                    result = BINARY[sign](result, operand)
                return result
            case "sequence":
                return operands[0] if len(operands) == 1 else concat(*operands)
            case "ignoring":
                return operators.ignore(*operands)
            case "optional":
                return operators.optional(*operands)
            case "power":
                counts = [int(number) for number in re.findall(r"\d+", signs[0])]
                return operators.power(operands[0], min(counts), max(counts))
            case _:
                return self._apply_unary(signs[0], operands[0])

    def _apply_unary(self, sign: str, operand: Net) -> Net:
        """Apply the operator with this sign. Complements are taken within the feasible pairs."""
        if sign == "*":
            return star(operand)
        if sign == "+":
            return operators.plus(operand)
        if sign == "~":
            return minus(self._anything, operand)
        if sign == "\\":
            return minus(self._any_pair, operand)
        containing = concat(self._anything, operand, self._anything)
        if sign == "$":
            return containing
        return minus(containing, concat(containing, containing))  # $. contains it, but not twice over

    def _token_language(self, token: Token, binding: Binding) -> Net:
        """Return the language of a definition's name, or of the feasible pairs that the token fits."""
        name = self._rules.definition_name(token, binding)
        if name is not None:
            return self._definition_language(name)
        if written_pair(token, binding) == ("0", "0"):
            return EMPTY_STRING
        labels = self._rules.matching(token, binding)
        if not labels:
            problem = f"no declared pair fits {token}, so it never matches. Add such pairs to the Alphabet."
            self._rules.compilation.warn(Kind.UNDECLARED_PAIR, problem, self._rules.place(token))
        return self.one_of(labels)


def _named_sets(rules: RuleFile, tree: Node, binding: Binding, visited: set[str]) -> Iterator[frozenset[int]]:
    """Yield the pairs that each token stands for, in a tree and in the definitions that it uses."""
    for token in pair_tokens(tree):
        name = rules.definition_name(token, binding)
        if name is None:
            yield rules.matching(token, binding)
        elif name not in visited:
            visited.add(name)
            yield from _named_sets(rules, rules.definitions[name], {}, visited)


def _unnamed_diacritics(rules: RuleFile, named_sets: Iterable[frozenset[int]]) -> set[int]:
    """Return the pairs of the diacritics that a rule looks past: those that it names only as `?`, if at all."""
    diacritics = {label for pair, label in rules.pairs.items() if pair.upper in rules.diacritics}
    return diacritics.difference(*(named for named in named_sets if len(named) < len(rules.pairs)))


def _classes(labels: Iterable[int], sets: Sequence[frozenset[int]]) -> Classes:
    """Group the labels that are in the very same sets."""
    memberships: dict[int, list[int]] = {label: [] for label in labels}
    for number, members in enumerate(sets):
        for label in members & memberships.keys():
            memberships[label].append(number)
    classes: defaultdict[tuple[int, ...], list[int]] = defaultdict(list)
    for label, numbers in memberships.items():
        classes[tuple(numbers)].append(label)
    return {members[0]: members for members in classes.values()}

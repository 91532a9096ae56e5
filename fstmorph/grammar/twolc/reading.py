"""What a twolc file declares: its feasible pairs, its sets, and its rules with their variables filled in."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

from lark import Token

from fstmorph.grammar.calculus.labels import BOUNDARY, EPS, FIRST_SCRATCH, IDENTITY_LABEL
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.parsing import Node, offset_of
from fstmorph.grammar.source import Source, unescaped
from fstmorph.grammar.twolc.scanner import SIDES
from fstmorph.runtime.errors import GrammarError, Place, did_you_mean

Pair = tuple[int, int]
Binding = Mapping[str, str]
EDGE: Pair = (BOUNDARY, BOUNDARY)
OTHER: Pair = (IDENTITY_LABEL, IDENTITY_LABEL)  # any symbol that the file doesn't name
MAX_BINDINGS = 100_000


@dataclass(frozen=True, eq=False)
class Instance:
    """A rule, with one value for each of its variables."""

    title: Token
    center: Any
    arrow: str
    contexts: Any
    exceptions: Any
    binding: Binding

    def trees(self) -> list[Node]:
        return [tree for tree in (self.center, self.contexts, self.exceptions) if tree is not None]


class RuleFile:
    def __init__(self, compilation: Compilation, source: Source, tree: Node) -> None:
        self.compilation, self.source = compilation, source
        self.sets: dict[str, list[str]] = {}
        self.definitions: dict[str, Node] = {}
        self.instances: list[Instance] = []
        self.pairs: dict[Pair, int] = {EDGE: FIRST_SCRATCH, OTHER: FIRST_SCRATCH + 1}  # each with its own label
        self._matching: dict[tuple[str, str], frozenset[int]] = {}
        for name, *members in _children(tree, "set"):
            self.sets[unescaped(name)] = [own for member in members for own in self._members(member)]
        for name, body in _children(tree, "definition"):
            self._check_order(name, body, [str(other) for other, _ in _children(tree, "definition")])
            self.definitions[unescaped(name)] = body
        self.diacritics = {self._label(name) for names in _children(tree, "diacritics") for name in names}
        for label in self.diacritics:
            self._add((label, EPS))
        alphabet = [token for tokens in _children(tree, "alphabet") for token in tokens]
        for token in alphabet:
            self._declare(token, {})
        listed = [side for token in alphabet for side in self.sides(token, {})]
        self._declared = {unescaped(name) for names in (listed, *self.sets.values()) for name in names}
        for title, center, arrow, contexts, exceptions, where in _children(tree, "rule"):
            self.instances += [
                Instance(title, center, arrow, contexts, exceptions, own) for own in self._bindings(where)
            ]
        for body in self.definitions.values():
            for token in tokens_of(body):
                self._declare_used(token, {})
        for instance in self.instances:
            for token in (token for part in instance.trees() for token in tokens_of(part)):
                self._declare_used(token, instance.binding)

    def place(self, node: Any) -> Place:
        return self.source.place(offset_of(node))

    def _check_order(self, name: Token, body: Node, names: list[str]) -> None:
        for token in tokens_of(body):
            if token in names and unescaped(token) not in self.definitions:
                raise GrammarError(f"{token} is used before it is defined. Move its definition up.", self.place(token))

    def _members(self, name: Token) -> list[str]:
        if ":" in re.sub("%.", "", name):
            raise GrammarError("a set holds symbols, not pairs. For pairs, write a definition.", self.place(name))
        return self.sets.get(unescaped(name), [str(name)])

    def _bindings(self, where: Any) -> list[Binding]:
        blocks = []
        for *bindings, matcher in (block.children for block in where.children) if where else ():
            names = [str(binding.children[0]) for binding in bindings]
            values = [self._values(binding.children[1:]) for binding in bindings]
            if matcher == "matched":
                if len(set(map(len, values))) > 1:
                    sizes = " and ".join(str(len(own)) for own in values)
                    raise GrammarError(
                        f"matched variables need as many values each, but have {sizes}.", self.place(matcher)
                    )
                choices = [(index,) * len(values) for index in range(len(values[0]))]
            else:
                self._check_count(prod(map(len, values)), where)
                choices = list(product(*(range(len(own)) for own in values)))
                choices = [choice for choice in choices if matcher != "mixed" or len(set(choice)) == len(choice)]
            blocks.append(
                [{name: own[i] for name, own, i in zip(names, values, choice, strict=True)} for choice in choices]
            )
        self._check_count(prod(map(len, blocks)), where)
        return [{name: value for part in parts for name, value in part.items()} for parts in product(*blocks)]

    def _values(self, tokens: list[Token]) -> list[str]:
        for token in tokens:
            self._check_known(token, token)
        return [value for token in tokens for value in self._members(token)]

    def _check_count(self, count: int, where: Any) -> None:
        if count > MAX_BINDINGS:
            raise GrammarError(
                f"the variables have over {MAX_BINDINGS:,} combinations. Is `matched` missing?", self.place(where)
            )

    def sides(self, token: str, binding: Binding) -> tuple[str, str]:
        """As written, with `?` for one that is left out. A lone symbol is both."""
        upper, colon, lower = SIDES.fullmatch(token).groups()  # type: ignore[union-attr]
        upper, lower = upper or "?", (lower or "?") if colon else upper
        return binding.get(upper, upper), binding.get(lower, lower)

    def definition(self, token: Token, binding: Binding) -> Node | None:
        return self.definitions.get(unescaped(binding.get(token, token)))

    def _label(self, name: str) -> int:
        return EPS if name == "0" else self.compilation.labels[unescaped(name)]

    def _add(self, pair: Pair) -> None:
        if pair != (EPS, EPS):
            self.pairs.setdefault(pair, FIRST_SCRATCH + len(self.pairs))

    def _declare(self, token: Token, binding: Binding) -> None:
        sides = self.sides(token, binding)
        if not any(side in ("?", ".#.") or unescaped(side) in self.sets for side in sides):
            upper, lower = map(self._label, sides)
            if upper not in self.diacritics:
                self._add((upper, lower))

    def _declare_used(self, token: Token, binding: Binding) -> None:
        if self.definition(token, binding) is None:
            self._declare(token, binding)
            for side in self.sides(token, {}):
                if side not in binding:
                    self._check_known(side, token)

    def _check_known(self, written: str, token: Token) -> None:
        name, known = unescaped(written), [*self.sets, *self.definitions, *self._declared]
        if len(name) > 1 and name not in (".#.", *known) and name not in self.compilation.symbols.declared:
            self._declared.add(name)
            advice = did_you_mean(name, known, 0.7) or " Add it to the Alphabet, or put spaces between its letters."
            self.compilation.warn(f"{name} is no set, definition or declared symbol.{advice}", self.place(token))

    def matching(self, token: Token, binding: Binding) -> frozenset[int]:
        """The labels of the feasible pairs that a token stands for."""
        sides = self.sides(token, binding)
        if sides not in self._matching:
            upper, lower = (
                None if side == "?" else {self._label(name) for name in self.sets.get(unescaped(side), [side])}
                for side in sides
            )
            self._matching[sides] = frozenset(
                label
                for (above, below), label in self.pairs.items()
                if (
                    (upper is None or above in upper)
                    and (lower is None or below in lower or (above in self.diacritics and upper is not None))
                )
                or (sides[0] == "#" and (above, below) == EDGE)
            )
        return self._matching[sides]


def _children(tree: Node, kind: str) -> Iterator[list[Any]]:
    sections: Any = tree.children
    return (
        node.children
        for section in sections
        for node in (section, *section.children)
        if getattr(node, "data", "") == kind
    )


def tokens_of(tree: Any) -> Iterator[Token]:
    return tree.scan_values(lambda value: isinstance(value, Token) and value.type == "PAIR")  # type: ignore[no-any-return]

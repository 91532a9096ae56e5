"""What a twolc file declares: its feasible pairs, its sets, and its rules with their variables filled in.

`X:Y <=> _ n ; where X in ( k p ) Y in ( g b ) matched ;` is two instances of a rule, one for `k:g` and one
for `p:b`. Both pairs are feasible, even if the Alphabet doesn't list them.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from math import prod
from typing import Any, NamedTuple

from lark import Token, Tree

from fstmorph.grammar.calculus.labels import BOUNDARY, EPSILON_LABEL, FIRST_SCRATCH, IDENTITY_LABEL, LabelPair
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.parsing import Node, offset_of
from fstmorph.grammar.source import SourceText, unescaped
from fstmorph.grammar.twolc.scanner import PAIR_SIDES
from fstmorph.grammar.warning_kinds import Kind
from fstmorph.runtime.errors import GrammarError, Place, did_you_mean

Binding = Mapping[str, str]  # the value of each variable, as it is written

EDGE_PAIR = LabelPair(BOUNDARY, BOUNDARY)
UNNAMED_PAIR = LabelPair(IDENTITY_LABEL, IDENTITY_LABEL)  # any symbol that the file doesn't name
MAX_BINDINGS = 100_000  # for one rule; a safety bound
NAME_LIKENESS = 0.7  # how alike a known name must be to be suggested for an unknown one; a judgement


class WrittenPair(NamedTuple):
    """The two sides of a pair as they are written: each a symbol, the name of a set, or `?`."""

    upper: str
    lower: str


@dataclass(frozen=True, eq=False)
class Instance:
    """A rule, with one value for each of its variables. Its center, contexts and exceptions are nodes of the tree."""

    title: Token
    center: Any
    arrow: str
    contexts: Any
    exceptions: Any  # the contexts after `except`, or None
    binding: Binding

    @property
    def restricts(self) -> bool:
        """Whether the center may stand only in the contexts, as with => and <=>."""
        return self.arrow.endswith(">")

    @property
    def coerces(self) -> bool:
        """Whether the center's upper side has no other spelling in the contexts, as with <= and <=>."""
        return self.arrow.startswith("<")

    @property
    def prohibits(self) -> bool:
        """Whether the center may not stand in the contexts, as with /<=."""
        return self.arrow.startswith("/")

    def trees(self) -> list[Node]:
        """Return its center, its contexts and any exceptions."""
        return [tree for tree in (self.center, self.contexts, self.exceptions) if tree is not None]


class RuleFile:
    """The declarations and rules of one file.

    Attributes:
        pairs: The feasible pairs, each with the label that stands for it in the rules' languages.
        sets: The members of each set, as they are written.
        definitions: The tree of each definition.
        diacritics: The labels of the symbols that are always spelled as nothing.
        instances: The rules in order, each once for every binding of its variables.
    """

    def __init__(self, compilation: Compilation, source: SourceText, tree: Node) -> None:
        self.compilation = compilation
        self.source = source
        # Pairs are numbered with scratch labels, which no symbol has.
        self.pairs = {EDGE_PAIR: FIRST_SCRATCH, UNNAMED_PAIR: FIRST_SCRATCH + 1}
        self.sets: dict[str, list[str]] = {}
        self.definitions: dict[str, Node] = {}
        self.diacritics: set[int] = set()
        self.instances: list[Instance] = []
        self._known_symbols: set[str] = set()  # those that are declared, or have been warned of
        self._read_sets(tree)
        self._read_definitions(tree)
        self._read_diacritics(tree)
        self._read_alphabet(tree)
        self._read_rules(tree)
        self._declare_used_pairs()
        self._cached_fitting_labels = cache(self._fitting_labels)

    def place(self, node: Any) -> Place:
        return self.source.place(offset_of(node))

    def definition_name(self, token: Token, binding: Binding) -> str | None:
        """Return the name of the definition that a token stands for, or None if it stands for pairs."""
        name = unescaped(binding.get(token, token))
        return name if name in self.definitions else None

    def matching(self, token: Token, binding: Binding) -> frozenset[int]:
        """Return the labels of the feasible pairs that a token stands for."""
        return self._cached_fitting_labels(written_pair(token, binding))

    def _fitting_labels(self, written: WrittenPair) -> frozenset[int]:
        """Return the labels of the feasible pairs that a pair in a rule, such as `a:` or `Vowel:0`, stands for."""
        uppers = self._side_labels(written.upper)
        lowers = self._side_labels(written.lower)

        def fits(pair: LabelPair) -> bool:
            if pair == EDGE_PAIR and written.upper == "#":
                return True
            if uppers is not None and pair.upper not in uppers:
                return False
            if uppers is not None and pair.upper in self.diacritics:
                return True  # it has just one spelling, so its name is enough
            return lowers is None or pair.lower in lowers

        return frozenset(label for pair, label in self.pairs.items() if fits(pair))

    def _side_labels(self, side: str) -> set[int] | None:
        """Return the symbols that one side of a written pair stands for, or None if any will do."""
        if side == "?":
            return None
        return {self._label(symbol) for symbol in self.sets.get(unescaped(side), [side])}

    def _label(self, symbol: str) -> int:
        return EPSILON_LABEL if symbol == "0" else self.compilation.labels[unescaped(symbol)]

    def _read_sets(self, tree: Node) -> None:
        for name, *members in _entries(tree, "set"):
            self.sets[unescaped(name)] = self._expanded(members)

    def _expanded(self, tokens: Sequence[Token]) -> list[str]:
        """Return a list of symbols, with the members of each set in place of its name."""
        symbols = []
        for token in tokens:
            if ":" in re.sub("%.", "", token):
                raise GrammarError("a set holds symbols, not pairs. For pairs, write a definition.", self.place(token))
            symbols += self.sets.get(unescaped(token), [str(token)])
        return symbols

    def _read_definitions(self, tree: Node) -> None:
        """Keep each definition's tree, and raise `GrammarError` if one uses a definition that comes later."""
        all_names = {str(name) for name, _ in _entries(tree, "definition")}
        for name, body in _entries(tree, "definition"):
            for token in pair_tokens(body):
                if token in all_names and unescaped(token) not in self.definitions:
                    problem = f"{token} is used before it is defined. Move its definition up."
                    raise GrammarError(problem, self.place(token))
            self.definitions[unescaped(name)] = body

    def _read_diacritics(self, tree: Node) -> None:
        for symbols in _entries(tree, "diacritics"):
            self.diacritics.update(map(self._label, symbols))
        for label in self.diacritics:
            self._add_pair(LabelPair(label, EPSILON_LABEL))

    def _read_alphabet(self, tree: Node) -> None:
        """Declare the Alphabet's pairs. Its symbols, and the members of sets, are known from here on."""
        for tokens in _entries(tree, "alphabet"):
            for token in tokens:
                written = written_pair(token, {})
                self._declare(written)
                self._known_symbols.update(map(unescaped, written))
        for members in self.sets.values():
            self._known_symbols.update(map(unescaped, members))

    def _read_rules(self, tree: Node) -> None:
        for title, center, arrow, contexts, exceptions, where in _entries(tree, "rule"):
            for binding in self._bindings(where):
                self.instances.append(Instance(title, center, arrow, contexts, exceptions, binding))

    def _bindings(self, where: Any) -> list[Binding]:
        """Return every binding that a `where` clause allows. Its blocks, parted by `and`, vary independently."""
        if where is None:
            return [{}]
        blocks = [self._block_bindings(block, where) for block in where.children]
        self._check_count(prod(map(len, blocks)), where)
        bindings: list[Binding] = [{}]
        for block in blocks:
            bindings = [{**earlier, **added} for earlier, added in product(bindings, block)]
        return bindings

    def _block_bindings(self, block: Any, where: Node) -> list[Binding]:
        """Return the bindings of one block's variables.

        If they are `matched`, all take their nth values together. If `mixed`, no two do. Otherwise they vary freely.
        """
        *variable_nodes, matcher = block.children
        variables = []
        value_lists = []
        for node in variable_nodes:
            variable, *value_tokens = node.children
            for token in value_tokens:
                self._warn_if_unknown(token, token)
            variables.append(str(variable))
            value_lists.append(self._expanded(value_tokens))
        sizes = [len(values) for values in value_lists]

        if matcher == "matched":
            if len(set(sizes)) > 1:
                problem = f"matched variables need as many values each, but have {' and '.join(map(str, sizes))}."
                raise GrammarError(problem, self.place(matcher))
            return [dict(zip(variables, values, strict=True)) for values in zip(*value_lists, strict=True)]
        self._check_count(prod(sizes), where)
        bindings: list[Binding] = []
        for indexes in product(*map(range, sizes)):
            if matcher != "mixed" or len(set(indexes)) == len(indexes):
                chosen = [values[index] for values, index in zip(value_lists, indexes, strict=True)]
                bindings.append(dict(zip(variables, chosen, strict=True)))
        return bindings

    def _check_count(self, count: int, where: Node) -> None:
        if count > MAX_BINDINGS:
            problem = f"the variables have over {MAX_BINDINGS:,} combinations. Is `matched` missing?"
            raise GrammarError(problem, self.place(where))

    def _declare_used_pairs(self) -> None:
        """Declare the pairs that definitions and rules name, and warn of the unknown names in them."""
        trees: list[tuple[Node, Binding]] = [(body, {}) for body in self.definitions.values()]
        for instance in self.instances:
            trees += [(tree, instance.binding) for tree in instance.trees()]
        for tree, binding in trees:
            for token in pair_tokens(tree):
                if self.definition_name(token, binding) is not None:
                    continue
                self._declare(written_pair(token, binding))
                for side in written_pair(token, {}):
                    if side not in binding:
                        self._warn_if_unknown(side, token)

    def _declare(self, written: WrittenPair) -> None:
        """Make a pair feasible, if both its sides are plain symbols and the upper one is no diacritic."""
        if any(side in ("?", ".#.") or unescaped(side) in self.sets for side in written):
            return
        pair = LabelPair(self._label(written.upper), self._label(written.lower))
        if pair.upper not in self.diacritics:
            self._add_pair(pair)

    def _add_pair(self, pair: LabelPair) -> None:
        if pair != (EPSILON_LABEL, EPSILON_LABEL):
            self.pairs.setdefault(pair, FIRST_SCRATCH + len(self.pairs))

    def _warn_if_unknown(self, written: str, token: Token) -> None:
        """Warn, once, of a name of several letters that nothing declares. It counts as one symbol."""
        name = unescaped(written)
        if len(name) <= 1 or name == ".#." or name in self.compilation.symbols.declared:
            return
        known = [*self.sets, *self.definitions, *self._known_symbols]
        if name not in known:
            self._known_symbols.add(name)
            suggestion = did_you_mean(name, known, NAME_LIKENESS)
            advice = suggestion or " Add it to the Alphabet, or put spaces between its letters."
            self.compilation.warn(
                Kind.UNKNOWN_NAME, f"{name} is no set, definition or declared symbol.{advice}", self.place(token)
            )


def written_pair(token: str, binding: Binding) -> WrittenPair:
    """Split a token into its sides, with values for its variables. `a:` is `a:?`, `:b` is `?:b`, and `a` is `a:a`."""
    sides = PAIR_SIDES.fullmatch(token)
    assert sides is not None, "the scanner makes no other PAIR tokens"
    upper = sides["upper"] or "?"
    lower = (sides["lower"] or "?") if sides["colon"] else upper
    return WrittenPair(binding.get(upper, upper), binding.get(lower, lower))


def is_pair_token(child: object) -> bool:
    """Tell whether a child of a node is a pair, a symbol or a name, rather than an operator or another node."""
    return isinstance(child, Token) and child.type == "PAIR"


def pair_tokens(tree: Node) -> Iterator[Token]:
    """Yield the pairs, symbols and names anywhere in a tree, from the left."""
    return tree.scan_values(is_pair_token)


def _entries(tree: Any, kind: str) -> Iterator[list[Any]]:
    """Yield the children of each section of this kind, or of each node of this kind directly in a section."""
    for section in tree.children:
        for node in (section, *section.children):
            if isinstance(node, Tree) and node.data == kind:
                yield node.children

"""From the tree of a regular expression to its network."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from typing import Any

from lark import Token

from fstmorph.fst.symbols import EPSILON, IDENTITY, UNKNOWN
from fstmorph.grammar.calculus import composition, flags, operators
from fstmorph.grammar.calculus.cascade import batches_of, cascade, waiting
from fstmorph.grammar.calculus.labels import BOUNDARY, EPS
from fstmorph.grammar.calculus.net import ANY, EMPTY_STRING, NOTHING, Net, one_of, string
from fstmorph.grammar.compilation import Compilation, located
from fstmorph.grammar.machines.files import Saved, read_networks
from fstmorph.grammar.parsing import Node, offset_of
from fstmorph.grammar.regex import rules
from fstmorph.grammar.regex.builtins import BUILTINS
from fstmorph.grammar.regex.scanner import read_regex
from fstmorph.grammar.source import Source, unescaped
from fstmorph.grammar.weights import parse_weight
from fstmorph.runtime.errors import GrammarError, Place, did_you_mean

MAX_CALL_DEPTH = 50
UNARY: dict[str, Callable[[Net], Net]] = {
    "~": operators.complement,
    "\\": operators.term_complement,
    "$": operators.contains,
    "$.": operators.contains_one,
    "$?": operators.contains_at_most_one,
    "*": operators.star,
    "+": operators.plus,
    ".i": operators.invert,
    ".r": operators.reverse,
    **dict.fromkeys((".u", ".1"), operators.upper),
    **dict.fromkeys((".l", ".2"), operators.lower),
}
BINARY: dict[str, Callable[[Net, Net], Net]] = {
    **dict.fromkeys((":", ".x."), operators.cross),
    "<>": operators.shuffle,
    "<": operators.precedes,
    ">": lambda first, second: operators.precedes(second, first),
    "&": operators.intersect,
    "-": operators.minus,
    "→": operators.implies,
    "↔": lambda first, second: operators.intersect(operators.implies(first, second), operators.implies(second, first)),
    ".P.": composition.upper_priority_union,
    ".p.": composition.lower_priority_union,
    ".-u.": composition.upper_minus,
    ".-l.": composition.lower_minus,
    "/": operators.ignore,
    "./.": operators.ignore_inside,
    "///": composition.right_quotient,
    "\\\\\\": composition.left_quotient,
}
CONSTANTS = {"0": EMPTY_STRING, '""': EMPTY_STRING, "?": ANY, ".#.": string([BOUNDARY])}
FOMA_CONSTANTS = {"ε": EMPTY_STRING, "Σ": ANY, "∅": NOTHING}
FILE_FORMATS = {"": "binary", "bin": "binary", "txt": "text", "stxt": "spaced-text", "pl": "prolog"}
HFST_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "\\": "\\"}


@dataclass(frozen=True, slots=True)
class Function:
    parameters: Sequence[str]
    body: Node
    source: Source


@dataclass(eq=False)
class Environment:
    """What a script has defined and set so far. Its lexc files share it."""

    compilation: Compilation
    definitions: dict[str, Net] = field(default_factory=dict)
    functions: dict[tuple[str, int], Function] = field(default_factory=dict)
    saved: Saved = field(default_factory=dict)
    flag_is_epsilon: bool = False

    def define(self, name: str, net: Net) -> None:
        self.definitions[name] = net
        self.compilation.symbols.definitions.add(name)

    def read(self, source: Source, start: int, step: str, closer: str = ";") -> tuple[Net, int]:
        """Compile the expression that starts here. Also return the offset after it."""
        tree, end = read_regex(source, start, self.compilation.is_hfst, closer)
        place = source.place(source.skip(start))
        self.compilation.announce(step, place)
        try:
            return Expression(self, source).net(tree), end
        except RecursionError:
            raise GrammarError("the expression is nested too deeply. Name some of its parts.", place) from None

    def compose(self, nets: Sequence[Net], place: Callable[[int], Place]) -> Net:
        """`place` gives that of the operator after each network."""
        present = [flag for flag in self.compilation.labels.flags if any(flag in net.sigma for net in nets)]
        numbers, parts = zip(
            *((index, part) for index, net in enumerate(nets) for part in batches_of(net)), strict=True
        )
        if not present and all(part.open for part in parts):
            return waiting(parts)
        if self.flag_is_epsilon or not present:
            return cascade(parts, present)
        net: Net = parts[0]
        has_warned = False
        for number, rule in zip(numbers[1:], parts[1:], strict=True):
            if not has_warned and (labels := flags.blocked_string(net, rule, present)):
                shown, has_warned = " ".join(map(self.compilation.labels.name, labels[:30])), True
                problem = f"a flag gets in a rule's way here, as in `{shown}`."
                self.compilation.warn(
                    f"{problem} To let rules look past flags, put `set flag-is-epsilon ON` above.",
                    place(max(0, number - 1)),
                )
            net = composition.compose(net, rule)
        return net


@dataclass(frozen=True, slots=True)
class Expression:
    """Evaluates the nodes of one source. Each kind of node in syntax.lark has the method of its name."""

    environment: Environment
    source: Source
    arguments: Mapping[str, Net] = field(default_factory=dict)
    depth: int = 0

    @property
    def compilation(self) -> Compilation:
        return self.environment.compilation

    def place(self, node: Node | Token) -> Place:
        return self.source.place(offset_of(node))

    def net(self, node: Any) -> Net:
        if isinstance(node, Token):
            return self._atom(node)
        with located(partial(self.place, node)):
            result: Net = getattr(self, f"_{node.data}")(*node.children)
            return result

    def _start(self, node: Node) -> Net:
        return self.net(node)

    def _empty(self) -> Net:
        return EMPTY_STRING

    def _optional(self, node: Node) -> Net:
        return operators.optional(self.net(node))

    def _sequence(self, *nodes: Node) -> Net:
        return operators.concat(*map(self.net, nodes))

    def _prefix(self, operator: Token, node: Node) -> Net:
        return self._suffix(node, operator)

    def _suffix(self, node: Node, operator: Token) -> Net:
        net = self.net(node)
        return flags.eliminate(net, self.compilation.labels.flags) if operator == ".f" else UNARY[operator](net)

    def _weight(self, node: Node, weight: Token) -> Net:
        return operators.weighted(self.net(node), parse_weight(weight[2:], self.place(weight)))

    def _power(self, node: Node, count: Token) -> Net:
        numbers = re.findall(r"\d+", count)
        if any(len(number) > 9 for number in numbers):
            raise GrammarError("this power is too large. Use * or + for any number.", self.place(count))
        net, least, most = self.net(node), int(numbers[0]), int(numbers[-1])
        if ">" in count:
            return operators.concat(operators.power(net, least), operators.plus(net))
        least, most = (0, most - 1) if "<" in count else (least, most)
        if most < least:
            raise GrammarError(f"no number of repetitions meets {count}. Put the smaller one first.", self.place(count))
        return operators.power(net, least, most)

    def _chain(self, first: Node, *rest: Any) -> Net:
        net = self.net(first)
        for operator, run in groupby(zip(rest[::2], rest[1::2], strict=True), key=lambda step: str(step[0])):
            tokens, nodes = zip(*run, strict=True)
            net = self._joined([net, *map(self.net, nodes)], operator, tokens)
        return net

    def _joined(self, nets: Sequence[Net], operator: str, tokens: Sequence[Token]) -> Net:
        if operator == "|":
            return operators.union(*nets)
        if operator == ".o.":
            return self.environment.compose(nets, lambda index: self.place(tokens[index]))
        net = nets[0]
        for token, other in zip(tokens, nets[1:], strict=True):
            if operator == ".O.":
                net = composition.upper_priority_union(self._joined([net, other], ".o.", [token]), net)
            else:
                with located(partial(self.place, token)):
                    net = BINARY[operator](net, other)
        return net

    def _restriction(self, center: Node, *rest: Any) -> Net:
        return rules.RuleReader(self.net, self.place, self.compilation).restriction(center, rest[1::2])

    def _replacement(self, *items: Any) -> Net:
        return rules.RuleReader(self.net, self.place, self.compilation).replacement(items)

    def _substitution(self, _: Token, node: Node, __: Token, old: Any, ___: Token, new: Any) -> Net:
        listed = [] if new is None else new.children if getattr(new, "data", "") == "sequence" else [new]
        net = self.net(node)
        if isinstance(old, Token) and all(isinstance(symbol, Token) for symbol in listed):
            labels = [self.compilation.labels[self.symbol(symbol)] for symbol in (old, *listed)]
            return operators.substitute_symbol(net, labels[0], labels[1:])
        arcs = self.net(old).arcs
        if len(arcs.inputs) != 1:
            raise GrammarError("what is substituted must be one symbol, or one pair such as a:b.", self.place(old))
        return operators.substitute_net(net, (arcs.inputs[0], arcs.outputs[0]), operators.union(*map(self.net, listed)))

    def _call(self, token: Token, *rest: Any) -> Net:
        name, nodes = unescaped(token[:-1]), rest[::2]
        if (name, len(nodes)) in BUILTINS:
            return BUILTINS[name, len(nodes)](*map(self.net, nodes))
        if not (function := self.environment.functions.get((name, len(nodes)))):
            raise GrammarError(self._no_function(name, len(nodes)))
        if self.depth == MAX_CALL_DEPTH:
            raise GrammarError(f"the function {name} calls itself without end.")
        arguments = dict(zip(function.parameters, map(self.net, nodes), strict=True))
        return replace(self, source=function.source, arguments=arguments, depth=self.depth + 1).net(function.body)

    def _no_function(self, name: str, count: int) -> str:
        known = [*self.environment.functions, *BUILTINS]
        if counts := [str(arity) for other, arity in known if other == name]:
            return f"the function {name} takes {' or '.join(counts)} argument(s), not {count}."
        if name.startswith("_"):
            return f"the built-in function {name} isn't supported."
        near = did_you_mean(name, (other for other, _ in self.environment.functions))
        return f"there is no function {name}.{near or ' For an optional part, put a space before the (.'}"

    def _atom(self, token: Token) -> Net:
        if token.type == "BRACED":
            return string(self.compilation.labels.of(token[1:-1]))
        if token.type == "FILE":
            return self._file(token)
        if token in CONSTANTS:
            return CONSTANTS[token]
        if token.type == "NAME":
            for scope in (self.arguments, self.environment.definitions):
                if (name := unescaped(token)) in scope:
                    return scope[name]
            if token in FOMA_CONSTANTS and not self.compilation.is_hfst:
                if re.search("[α-δζ-ω]", self.source.text):
                    self.compilation.dialects_differ(
                        f"{token} is an operator to foma and a letter to hfst; %{token} is a letter to both.",
                        self.place(token),
                    )
                return FOMA_CONSTANTS[token]
        symbol = self.symbol(token)
        if symbol in (IDENTITY, UNKNOWN):
            return ANY
        if len(symbol) > 1:
            self._note(symbol, token)
        label = self.compilation.labels[symbol]
        return one_of([label]) if label != EPS else EMPTY_STRING

    def symbol(self, token: Token) -> str:
        if token.type == "QUOTED":
            return quoted_symbol(token[1:-1], self.compilation.is_hfst)
        return EPSILON if token in ("0", '""') else unescaped(token)

    def _note(self, symbol: str, token: Token) -> None:
        check = self.compilation.symbols
        seen = check.bare if symbol == token else check.marked
        if symbol not in seen:
            seen[symbol] = self.place(token)
            check.check_flag(symbol, seen[symbol])

    def _file(self, token: Token) -> Net:
        kind, _, name = token[1:-1].partition('"')
        place = self.place(token)
        if kind != "re":
            return read_networks(self.compilation, self.environment.saved, name, FILE_FORMATS[kind], place)[0][1]
        path = self.compilation.find(name, place)
        with self.compilation.including(path, place):
            return read_regex_file(self.environment, self.compilation.read(path))


def read_regex_file(environment: Environment, source: Source) -> Net:
    net, end = environment.read(source, 0, source.path.name, closer="")
    if (more := source.skip(end)) < len(source.text):
        raise GrammarError("a regex file holds one expression. Join them with | or .o.", source.place(more))
    return net


def quoted_symbol(text: str, is_hfst: bool) -> str:
    def character(match: re.Match[str]) -> str:
        if len(match[1]) == 1:
            return HFST_ESCAPES.get(match[1], match[0]) if is_hfst else match[0]
        return match[0] if 0xD800 <= int(match[1][1:], 16) <= 0xDFFF else chr(int(match[1][1:], 16))

    symbol = re.sub(r"\\(u[0-9A-Fa-f]{4}|[tnr\\])", character, text)
    return EPSILON if symbol == "@_EPSILON_SYMBOL_@" or (is_hfst and symbol == "@0@") else symbol

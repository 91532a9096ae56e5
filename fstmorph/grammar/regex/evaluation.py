"""From the tree of a regular expression to its network.

An `Environment` has what a script has defined, and is where other readers come in: `read` compiles the
expression that starts at some offset of a file. An `RegexEvaluator` walks that expression's tree.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from lark import Token, Tree

from fstmorph.fst.symbols import EPSILON_NAME, IDENTITY, UNKNOWN
from fstmorph.grammar.calculus import composition, flags, operators
from fstmorph.grammar.calculus.cascade import batches_of, cascade, compose_lazily
from fstmorph.grammar.calculus.labels import EPSILON_LABEL, LabelPair
from fstmorph.grammar.calculus.net import ANY, EMPTY_STRING, Net, one_of, string
from fstmorph.grammar.compilation import Compilation, located
from fstmorph.grammar.history import Composition, Union, WithoutFlags
from fstmorph.grammar.machines.files import Saved, read_networks
from fstmorph.grammar.parsing import Node, offset_of
from fstmorph.grammar.regex.builtins import BUILTINS
from fstmorph.grammar.regex.notation import BINARY, CONSTANTS, FOMA_CONSTANTS, UNARY
from fstmorph.grammar.regex.rules import RuleReader, is_kind
from fstmorph.grammar.regex.scanner import read_regex
from fstmorph.grammar.source import SourceText, unescaped
from fstmorph.grammar.warning_kinds import Kind
from fstmorph.grammar.weights import parse_weight
from fstmorph.runtime.errors import GrammarError, Place, did_you_mean

MAX_CALL_DEPTH = 50  # a safety bound; a function has no way to stop calling itself
MAX_POWER_DIGITS = 9  # a safety bound on the n of A^n
MAX_SHOWN_SYMBOLS = 30  # of an example in a warning; a judgement

FILE_FORMATS = {"": "binary", "bin": "binary", "txt": "text", "stxt": "spaced-text", "pl": "prolog"}  # by @prefix
ATOM_TOKENS = ("NAME", "QUOTED", "BRACED", "CONSTANT")  # types of syntax.lark
UNKEPT_TOKENS = ("FILE", "FUNCTION", "SUBSTITUTE")  # a rule with one isn't settled by the networks of those atoms
GREEK_BUT_EPSILON = re.compile("[α-δζ-ω]")
QUOTED_ESCAPE = re.compile(r"\\(?:u(?P<code>[0-9A-Fa-f]{4})|(?P<letter>[tnr\\]))")
HFST_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "\\": "\\"}
SURROGATES = range(0xD800, 0xE000)  # code points that are no characters


@dataclass(frozen=True, slots=True)
class Function:
    """A definition with parameters. Its body is evaluated anew at each call."""

    parameters: Sequence[str]
    body: Node
    source: SourceText


@dataclass(eq=False)
class Environment:
    """What a script has defined and set so far. Its lexc files share it.

    Attributes:
        definitions: Networks by name.
        functions: By name and number of parameters.
        saved: The networks that the script would have written to files.
        flag_is_epsilon: Whether rules look past flags, as after `set flag-is-epsilon ON`.
        retokenizes: Whether `compile-replace` joins symbols into text, or else puts spaces between them.
    """

    compilation: Compilation
    definitions: dict[str, Net] = field(default_factory=dict)
    functions: dict[tuple[str, int], Function] = field(default_factory=dict)
    saved: Saved = field(default_factory=dict)
    flag_is_epsilon: bool = False
    retokenizes: bool = True

    def define(self, name: str, net: Net) -> None:
        """Give a network a name, and note the name for the check of misspelt symbols."""
        self.definitions[name] = net
        self.compilation.symbols.definitions.add(name)

    def read(self, source: SourceText, start: int, step: str, closer: str = ";") -> tuple[Net, int]:
        """Compile the expression that starts at this offset. Also return the offset after its `closer`.

        `step` is what to call the expression if compiling it outgrows a limit.
        """
        tree, end = read_regex(source, start, self.compilation, closer)
        place = source.place(source.skip(start))
        self.compilation.announce(step, place)
        try:
            net = RegexEvaluator(self, source).evaluate(tree)
        except RecursionError:
            raise GrammarError("the expression is nested too deeply. Name some of its parts.", place) from None
        if self.compilation.history:
            self.compilation.history.name(net, step, place)
        return net, end

    def union(self, nets: Sequence[Net]) -> Net:
        history = self.compilation.history
        if history and any(map(history.has_steps, nets)):
            return history.deferred(Union(nets), nets, lambda: operators.union(*nets))
        if sum(net.state_count for net in nets) < operators.LARGE_UNION_STATES:
            return operators.union(*nets)
        return self.compilation.memo.result(("union", nets), lambda: operators.union(*nets))

    def joined(self, operator: str, first: Net, second: Net) -> Net:
        """Apply a binary operator. The result for large networks is kept for the next compilation."""
        is_small = first.state_count + second.state_count < operators.LARGE_UNION_STATES
        if is_small or self.compilation.history:
            return BINARY[operator](first, second)
        return self.compilation.memo.result((operator, first, second), lambda: BINARY[operator](first, second))

    def without_flags(self, net: Net, feature: str | None = None) -> Net:
        """Fold the flags into the network's states: all of them, or those of one feature."""
        known = self.compilation.labels.flags

        def eliminated() -> Net:
            used = {label: known[label] for label in sorted(net.sigma & known.keys())}
            return self.compilation.memo.result((net, used, feature), lambda: flags.eliminate(net, used, feature))

        history = self.compilation.history
        if history and history.has_steps(net):
            return history.deferred(WithoutFlags(net, feature), [net], eliminated)
        return eliminated()

    def compose(self, nets: Sequence[Net], place: Callable[[int], Place]) -> Net:
        """Compose the networks in order, and warn if a flag gets in a rule's way.

        `place(n)` gives the place of the operator after the nth network.
        """
        compose = partial(self._composed, nets, place, self.flag_is_epsilon)
        if history := self.compilation.history:
            return history.deferred(Composition(nets, self.flag_is_epsilon), nets, compose)
        return compose()

    def _composed(self, nets: Sequence[Net], place: Callable[[int], Place], skips_flags: bool) -> Net:
        used_flags = [flag for flag in self.compilation.labels.flags if any(flag in net.sigma for net in nets)]
        if used_flags and not skips_flags:
            return self._compose_watching_flags(nets, used_flags, place)
        batches = [batch for net in nets for batch in batches_of(net)]
        if not used_flags and all(batch.open for batch in batches):  # rules, with no lexicon among them
            return compose_lazily(batches, self.compilation.memo)
        return cascade(batches, used_flags, self.compilation.memo)

    def _compose_watching_flags(
        self, nets: Sequence[Net], used_flags: Sequence[int], place: Callable[[int], Place]
    ) -> Net:
        """Compose one by one, with flags as ordinary symbols. Warn of the first rule that a flag is in the way of."""
        numbered_batches = [(number, batch) for number, net in enumerate(nets) for batch in batches_of(net)]
        _, result = numbered_batches[0]
        has_warned = False
        for net_number, rule in numbered_batches[1:]:
            if not has_warned and (blocked := flags.blocked_string(result, rule, used_flags)):
                shown = " ".join(map(self.compilation.labels.name, blocked[:MAX_SHOWN_SYMBOLS]))
                self.compilation.warn(
                    Kind.FLAG_IN_RULE,
                    f"a flag gets in a rule's way here, as in `{shown}`. "
                    "To let rules look past flags, put `set flag-is-epsilon ON` above, or that key in grammar.toml.",
                    place(max(0, net_number - 1)),
                )
                has_warned = True
            result = cascade([result, rule], memo=self.compilation.memo)
        return result


class _Link(NamedTuple):
    """One step of a chain such as `a | b - c`: an operator, and the operand on its right."""

    operator: Token
    operand: Node


@dataclass(frozen=True, slots=True)
class RegexEvaluator:
    """Turns the nodes of one source into networks.

    Each kind of node in syntax.lark has the method of its name, such as `_optional`, which gets the node's children.

    Attributes:
        arguments: Inside a function's body, the network of each parameter.
        call_depth: How many calls of functions it is inside.
    """

    environment: Environment
    source: SourceText
    arguments: Mapping[str, Net] = field(default_factory=dict)
    call_depth: int = 0

    @property
    def compilation(self) -> Compilation:
        return self.environment.compilation

    def place(self, node: Node | Token) -> Place:
        return self.source.place(offset_of(node))

    def evaluate(self, node: Any) -> Net:
        """Return the network of a node or a token. An error that has no place gets the node's."""
        if isinstance(node, Token):
            return self._atom(node)
        method: Callable[..., Net] = getattr(self, f"_{node.data}")
        with located(partial(self.place, node)):
            return method(*node.children)

    def _start(self, node: Node) -> Net:
        return self.evaluate(node)

    def _empty(self) -> Net:
        return EMPTY_STRING

    def _optional(self, node: Node) -> Net:
        return operators.optional(self.evaluate(node))

    def _sequence(self, *nodes: Node) -> Net:
        return operators.concat(*map(self.evaluate, nodes))

    def _prefix(self, operator: Token, node: Node) -> Net:
        return UNARY[operator](self.evaluate(node))

    def _suffix(self, node: Node, operator: Token) -> Net:
        net = self.evaluate(node)
        if operator == ".f":
            return self.environment.without_flags(net)
        return UNARY[operator](net)

    def _weight(self, node: Node, weight: Token) -> Net:
        return operators.weighted(self.evaluate(node), parse_weight(weight.removeprefix("::"), self.place(weight)))

    def _power(self, node: Node, power: Token) -> Net:
        """Evaluate `A^n`, `A^<n`, `A^>n` or `A^{m,n}`."""
        numbers = re.findall(r"\d+", power)
        if any(len(number) > MAX_POWER_DIGITS for number in numbers):
            raise GrammarError("this power is too large. Use * or + for any number.", self.place(power))
        net = self.evaluate(node)
        least = int(numbers[0])
        most = int(numbers[-1])
        if ">" in power:
            return operators.concat(operators.repeated(net, least), operators.plus(net))
        if "<" in power:
            least = 0
            most -= 1
        if most < least:
            raise GrammarError(f"no number of repetitions meets {power}. Put the smaller one first.", self.place(power))
        return operators.power(net, least, most)

    def _chain(self, first: Node, *rest: Any) -> Net:
        """Evaluate operands with operators of one precedence between them, from the left.

        A run of the same operator is applied at once, which is far faster for a long union or composition.
        """
        net = self._operand(first)
        links = map(_Link, rest[::2], rest[1::2])
        for operator, run in groupby(links, key=lambda link: str(link.operator)):
            tokens, operands = zip(*run, strict=True)
            net = self._apply(operator, [net, *map(self._operand, operands)], tokens)
        return net

    def _operand(self, node: Any) -> Net:
        net = self.evaluate(node)
        if self.compilation.history:
            self.compilation.history.name(net, "the expression", self.place(node))
        return net

    def _apply(self, operator: str, nets: Sequence[Net], tokens: Sequence[Token]) -> Net:
        """Join the networks with one binary operator. `tokens` is its occurrences, one between each two networks."""
        if operator == "|":
            return self.environment.union(nets)
        if operator == ".o.":
            return self.environment.compose(nets, lambda index: self.place(tokens[index]))
        result = nets[0]
        for token, operand in zip(tokens, nets[1:], strict=True):
            if operator == ".O.":  # lenient composition: an input that would be lost keeps its outputs so far
                composed = self._apply(".o.", [result, operand], [token])
                result = composition.upper_priority_union(composed, result)
            elif operator == ".P." and self.compilation.history:  # spelled out, so that a trace can follow both sides
                others = operators.complement(operators.upper(result))
                self.compilation.history.name(others, "the priority of what stands before .P.", self.place(token))
                result = self.environment.union([result, self._apply(".o.", [others, operand], [token])])
            elif operator in (":", ".x."):
                with located(partial(self.place, token)):
                    result = BINARY[operator](self._crossed_side(result, token), self._crossed_side(operand, token))
            else:
                with located(partial(self.place, token)):
                    result = self.environment.joined(operator, result, operand)
        return result

    def _crossed_side(self, net: Net, operator: Token) -> Net:
        """Return one side of a cross product. Of a relation, as in `a:b:c`, foma takes the upper side."""
        if net.is_language or self.compilation.is_hfst:
            return net
        problem = f"one side of this {operator} already has pairs. As in foma, only their upper symbols are kept."
        self.compilation.warn(
            Kind.SLIP, f"{problem} Choose a side with .u or .l; a colon as a symbol is %:.", self.place(operator)
        )
        return operators.upper(net)

    def _restriction(self, center: Node, _arrow: Token, *contexts_and_commas: Any) -> Net:
        return RuleReader(self.evaluate, self.place, self.compilation).restriction(center, contexts_and_commas[::2])

    def _replacement(self, *children: Any) -> Net:
        """Evaluate parallel replace rules. They are kept for the next compilation, by their syntax and their atoms."""
        compiled = partial(RuleReader(self.evaluate, self.place, self.compilation).replacement, children)
        tree = Tree("replacement", list(children))
        tokens = list(tree.scan_values(lambda child: isinstance(child, Token)))
        if any(token.type in UNKEPT_TOKENS for token in tokens):
            return compiled()
        atoms = [self._atom(token) for token in tokens if token.type in ATOM_TOKENS]  # this also notes their symbols
        settings = self.compilation.is_hfst, self.compilation.project.dialect, self.environment.flag_is_epsilon
        return self.compilation.kept((tree, atoms, settings), compiled)

    def _substitution(self, _backquote: Token, node: Node, _comma: Token, old: Any, _comma_2: Token, new: Any) -> Net:
        """Evaluate `` `[A, old, new] ``, where `new` lists the alternatives that take the place of `old` in A."""
        if new is None:
            alternatives = []
        elif is_kind(new, "sequence"):
            alternatives = new.children
        else:
            alternatives = [new]
        net = self.evaluate(node)
        if isinstance(old, Token) and all(isinstance(alternative, Token) for alternative in alternatives):
            old_label, *new_labels = self.compilation.labels.of(map(self._symbol, [old, *alternatives]))
            return operators.substitute_symbol(net, old_label, new_labels)
        old_arcs = self.evaluate(old).arcs
        if len(old_arcs.inputs) != 1:
            raise GrammarError("what is substituted must be one symbol, or one pair such as a:b.", self.place(old))
        old_pair = LabelPair(old_arcs.inputs[0], old_arcs.outputs[0])
        return operators.substitute_net(net, old_pair, operators.union(*map(self.evaluate, alternatives)))

    def _call(self, opening: Token, *arguments_and_commas: Any) -> Net:
        """Evaluate `F(A, B)`. The `opening` token is the name with its parenthesis."""
        name = unescaped(opening.removesuffix("("))
        nodes = arguments_and_commas[::2]
        if builtin := BUILTINS.get((name, len(nodes))):
            return builtin(*map(self.evaluate, nodes))
        function = self.environment.functions.get((name, len(nodes)))
        if function is None:
            raise GrammarError(self._missing_function_problem(name, len(nodes)))
        if self.call_depth == MAX_CALL_DEPTH:
            raise GrammarError(f"the function {name} calls itself without end.")
        arguments = dict(zip(function.parameters, map(self.evaluate, nodes), strict=True))
        return RegexEvaluator(self.environment, function.source, arguments, self.call_depth + 1).evaluate(function.body)

    def _missing_function_problem(self, name: str, argument_count: int) -> str:
        """Return the message for a call that fits no function, by its name or by its number of arguments."""
        defined = self.environment.functions
        counts = [str(count) for known_name, count in [*defined, *BUILTINS] if known_name == name]
        if counts:
            return f"the function {name} takes {' or '.join(counts)} argument(s), not {argument_count}."
        if name.startswith("_"):
            return f"the built-in function {name} isn't supported."
        suggestion = did_you_mean(name, (defined_name for defined_name, _ in defined))
        return f"there is no function {name}.{suggestion or ' For an optional part, put a space before the (.'}"

    def _atom(self, token: Token) -> Net:
        """Return the network of one token: letters in braces, a file, a constant, a name, or else one symbol."""
        if token.type == "BRACED":
            return string(self.compilation.labels.of(token[1:-1]))
        if token.type == "FILE":
            return self._included_file(token)
        if token in CONSTANTS:
            return CONSTANTS[token]
        if token.type == "NAME" and (named := self._named(token)) is not None:
            return named
        symbol = self._symbol(token)
        if symbol in (IDENTITY, UNKNOWN):
            return ANY
        if len(symbol) > 1:
            self._note_multicharacter(symbol, token)
        label = self.compilation.labels[symbol]
        return EMPTY_STRING if label == EPSILON_LABEL else one_of([label])

    def _named(self, token: Token) -> Net | None:
        """Return the argument, definition or constant of foma's that has this name, if there is one."""
        name = unescaped(token)
        if name in self.arguments:
            return self.arguments[name]
        if name in self.environment.definitions:
            return self.environment.definitions[name]
        if token not in FOMA_CONSTANTS or self.compilation.is_hfst:
            return None
        if GREEK_BUT_EPSILON.search(self.source.text):  # in a grammar of Greek, it may well be meant as a letter
            problem = f"{token} is an operator to foma and a letter to hfst; %{token} is a letter to both."
            self.compilation.warn_dialects_differ(problem, self.place(token))
        return FOMA_CONSTANTS[token]

    def _symbol(self, token: Token) -> str:
        """Return the symbol that a token spells, without its quotes or escapes."""
        if token.type == "QUOTED":
            return quoted_symbol(token[1:-1], self.compilation.is_hfst)
        return EPSILON_NAME if token in ("0", '""') else unescaped(token)

    def _note_multicharacter(self, symbol: str, token: Token) -> None:
        """Record where a long symbol is first used, since it may be a misspelt name or flag."""
        check = self.compilation.symbols
        first_uses = check.bare if symbol == token else check.marked
        if symbol not in first_uses:
            first_uses[symbol] = self.place(token)
            check.check_flag(symbol, first_uses[symbol])

    def _included_file(self, token: Token) -> Net:
        """Return the first network of the file that a token such as `@txt"words"` names."""
        prefix, _, name = token[1:-1].partition('"')
        place = self.place(token)
        if prefix == "re":
            path = self.compilation.find(name, place)
            with self.compilation.including(path, place):
                return read_regex_file(self.environment, self.compilation.read(path))
        named_nets = read_networks(self.compilation, self.environment.saved, name, FILE_FORMATS[prefix], place)
        _, first_net = named_nets[0]
        return first_net


def read_regex_file(environment: Environment, source: SourceText) -> Net:
    """Compile a file that is one expression, with or without a final semicolon."""
    net, end = environment.read(source, 0, source.path.name, closer="")
    next_offset = source.skip(end)
    if next_offset < len(source.text):
        raise GrammarError("a regex file holds one expression. Join them with | or .o.", source.place(next_offset))
    return net


def quoted_symbol(text: str, is_hfst: bool) -> str:
    r"""Return the symbol that this text between quotes stands for.

    Both dialects read `\u0436` as a character. Only hfst reads `\t`, `\n`, `\r` and `\\`, and `@0@` as epsilon.
    """

    def character(escape: re.Match[str]) -> str:
        if escape["letter"]:
            return HFST_ESCAPES[escape["letter"]] if is_hfst else escape[0]
        code_point = int(escape["code"], 16)
        return escape[0] if code_point in SURROGATES else chr(code_point)

    symbol = QUOTED_ESCAPE.sub(character, text)
    if symbol == "@_EPSILON_SYMBOL_@" or (is_hfst and symbol == "@0@"):
        return EPSILON_NAME
    return symbol

"""From the trees of Thrax's expressions to their values.

A large library's exports take long to compute, and a grammar uses few of them. So only what the result or an
assertion needs is computed.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pynini
import pywrapfst
from lark import Token

from fstmorph.fst.openfst import Fst
from fstmorph.grammar.calculus.operators import concatenated
from fstmorph.grammar.compilation import Compilation, located
from fstmorph.grammar.parsing import Node
from fstmorph.grammar.thrax import builtins
from fstmorph.grammar.thrax.builtins import Value
from fstmorph.grammar.thrax.files import FileReader
from fstmorph.grammar.thrax.modules import Definition, Module, Modules, unquoted
from fstmorph.grammar.weights import parse_weight
from fstmorph.runtime.errors import GrammarError, did_you_mean

SLOW_FUNCTIONS = ("CDRewrite", "Determinize", "LenientlyCompose", "Optimize", "RmEpsilon")
MAX_REPETITIONS = 100_000  # the n of a{n}; a safety bound


class Evaluator:
    """Computes the definitions of one grammar's modules."""

    def __init__(self, compilation: Compilation, modules: Modules) -> None:
        self.compilation = compilation
        self.modules = modules
        self._values: dict[Definition, Value] = {}
        self._order = {definition: index for index, definition in enumerate(modules.definitions)}

    def result(self, definition: Definition) -> Fst:
        """Check all the assertions, and return an export's machine."""
        for assertion in self.modules.definitions:
            if assertion.is_assertion:
                self.value_of(assertion)
        with located(lambda: definition.module.place(definition.name)):
            return builtins.machine(self.value_of(definition))

    def machine_of(self, module: Module, expression: Any) -> Fst:
        """Return the machine of a part of some definition."""
        return _Scope(self, module, None, optimizes=True).machine(expression)

    def value_of(self, definition: Definition) -> Value:
        """Return a definition's value, after computing those that it needs in their order."""
        needed = set()
        pending = [definition]
        while pending:
            if (next_needed := pending.pop()) not in self._values and next_needed not in needed:
                needed.add(next_needed)
                pending += next_needed.uses
        for one in sorted(needed, key=self._order.__getitem__):
            if one not in self._values:  # a function may have needed it meanwhile
                place = one.module.place(one.name)
                self.compilation.announce(f"the definition {one.name}", place)
                self._values[one] = _Scope(self, one.module, None).evaluate(one.expression)
        return self._values[definition]


@dataclass(frozen=True, slots=True)
class _Scope:
    """Evaluates nodes. Each kind in syntax.lark has the method of its name, which gets the node's children.

    Attributes:
        variables: Inside a function, its arguments and its own definitions.
        optimizes: Whether it is inside `Optimize`, where Thrax optimizes each step of a chain of compositions too.
    """

    evaluator: Evaluator
    module: Module
    variables: Mapping[str, Value] | None
    optimizes: bool = False

    def evaluate(self, node: Any) -> Value:
        with self._errors_at(node):
            if isinstance(node, Token):
                return self._atom(node)
            method: Callable[..., Value] = getattr(self, f"_{node.data}")
            return method(*node.children)

    @contextmanager
    def _errors_at(self, node: Node | Token) -> Iterator[None]:
        with located(lambda: self.module.place(node)):
            try:
                yield
            except pynini.FstStringCompilationError:
                problem = "this string has a bracket with no partner, or a symbol that its table lacks."
                raise GrammarError(f"{problem} Write \\[ and \\] for the characters.") from None
            except pywrapfst.FstError as error:
                raise GrammarError(f"OpenFst can't do this with these operands: {error}.") from None

    def machine(self, node: Any) -> Fst:
        value = self.evaluate(node)
        with located(lambda: self.module.place(node)):
            return builtins.machine(value)

    def _atom(self, token: Token) -> Value:
        if token.type == "STRING":
            return builtins.string(unquoted(token))
        if token.type != "NAME":
            return unquoted(token) if token.type == "PATH" else str(token)
        if self.variables is not None and "." not in token:
            if token not in self.variables:
                problem = f"{token} isn't defined in this function, which sees only its own names and imported ones."
                raise GrammarError(problem + did_you_mean(token, self.variables))
            return self.variables[token]
        return self.evaluator.value_of(self.module.definition_of(token))

    def _string_in_mode(self, text: Token, mode: Any) -> Value:
        return builtins.string(unquoted(text), self.evaluate(mode))

    def _weighted(self, node: Any, weight: Token) -> Value:
        cost = parse_weight(weight[1:-1], self.module.place(weight))
        return self.machine(node).copy().concat(pynini.accep("", weight=cost))

    def _cross(self, upper: Any, _colon: Token, lower: Any) -> Value:
        return pynini.cross(self.machine(upper), self.machine(lower))

    def _union(self, *nodes: Any) -> Value:
        machines = list(map(self.machine, nodes))
        return builtins.with_tables_of(pynini.union(*machines), machines)

    def _sequence(self, *nodes: Any) -> Value:
        machines = list(map(self.machine, nodes))
        return builtins.with_tables_of(concatenated(machines), machines)

    def _composition(self, first: Any, *rest: Any) -> Value:
        result = self.machine(first)
        for index, node in enumerate(rest[1::2]):
            if index and self.optimizes:
                result = self._kept("Optimize", [result], result.optimize)
            operands = result, self.machine(node).arcsort("ilabel")
            result = self._kept("Compose", operands, partial(builtins.compose, *operands))
        return result

    def _difference(self, first: Any, *rest: Any) -> Value:
        result = self.machine(first)
        for minus, node in zip(rest[::2], rest[1::2], strict=True):
            subtracted = self.machine(node)
            with self._errors_at(minus):
                result = builtins.difference(result, subtracted)
        return result

    def _repetition(self, node: Any, quantifier: Token) -> Value:
        least, most = {"*": (0, 0), "+": (1, 0), "?": (0, 1)}[quantifier]  # to Pynini, a most of 0 is no limit
        return self.machine(node).copy().closure(least, most)

    def _power(self, node: Any, *numbers: Token) -> Value:
        if any(len(number) > len(str(MAX_REPETITIONS)) or int(number) > MAX_REPETITIONS for number in numbers):
            raise GrammarError("this power is too large. Use * or + for any number.", self.module.place(numbers[-1]))
        least, most = int(numbers[0]), int(numbers[-1])
        if most < least:
            raise GrammarError("the smaller number of repetitions comes first.", self.module.place(numbers[0]))
        return self.machine(node).copy().closure(least, most)  # so {0} is any number, as in Thrax

    def _call(self, name: Token, *nodes: Any) -> Value:
        owner, own_name = self.module.owner_of(name)
        scope = replace(self, optimizes=own_name == "Optimize")
        arguments = list(map(scope.evaluate, nodes))
        if own_name in owner.functions:
            return self._run_function(owner, owner.functions[own_name], arguments)
        files = FileReader(self.evaluator.compilation, self.evaluator.modules, self.module, self.module.place(name))
        known = builtins.FUNCTIONS | files.functions() if owner is self.module else {}
        if own_name not in known:
            if own_name in builtins.UNSUPPORTED:
                raise GrammarError(f"the built-in function {name} isn't supported.")
            raise GrammarError(f"there is no function {name}.{did_you_mean(own_name, [*owner.functions, *known])}")
        call = partial(builtins.call, name, known[own_name], arguments)
        if own_name in SLOW_FUNCTIONS and all(isinstance(argument, str | pynini.Fst) for argument in arguments):
            return self._kept(own_name, arguments, call)
        return call()

    def _kept(self, operation: str, operands: Sequence[Value], compute: Callable[[], Fst]) -> Fst:
        """Return an operation's result, which the next compilation can reuse."""
        return self.evaluator.compilation.memo.result((operation, operands), compute)

    def _run_function(self, owner: Module, function: Any, arguments: Sequence[Value]) -> Value:
        name, parameters, *statements = function.children
        if len(parameters.children) != len(arguments):
            raise GrammarError(f"{name} takes {len(parameters.children)} argument(s), not {len(arguments)}.")
        variables = dict(zip(parameters.children, arguments, strict=True))
        scope = _Scope(self.evaluator, owner, variables)
        for statement in statements:
            value = scope.evaluate(statement.children[-1])
            if statement.data == "return":
                return value
            export, variable, _ = statement.children
            if export or variable in variables:
                problem = "can't be exported from a function" if export else "is defined already. Choose another name"
                raise GrammarError(f"{variable} {problem}.", owner.place(variable))
            variables[variable] = value
        raise GrammarError(f"the function {name} returns nothing. End it with `return`.", owner.place(name))

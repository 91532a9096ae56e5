"""Thrax files, parsed, with the names that each defines and imports."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lark import Token

from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.parsing import Node, offset_of, parse
from fstmorph.grammar.project import suggest_file
from fstmorph.grammar.source import SourceText
from fstmorph.runtime.errors import GrammarError, Place, did_you_mean, shorten

SYNTAX = Path(__file__).with_name("syntax.lark")
TOKEN = re.compile(
    r"""(?:\s++|\#.*)*+
    (?: (?P<STRING>"(?:[^"\\]++|\\(?s:.))*+") | (?P<PATH>'(?:[^'\\]++|\\(?s:.))*+') | (?P<WEIGHT><[^<>\n]*>)
      | (?P<NUMBER>[0-9]+) | (?P<NAME>[A-Za-z_][A-Za-z0-9_.]*) | (?P<SIGN>.) )""",
    re.VERBOSE,
)
TYPES = {
    "import": "_IMPORT",
    "as": "_AS",
    "func": "_FUNC",
    "return": "_RETURN",
    "export": "EXPORT",
    **dict.fromkeys(("byte", "utf8"), "MODE"),
    **dict.fromkeys("?*+", "QUANTIFIER"),
    ":": "COLON",
    "@": "AT",
    "-": "MINUS",
    ";": "_SEMICOLON",
    ",": "_COMMA",
    "=": "_EQUALS",
    "|": "_BAR",
    ".": "_DOT",
    "[": "_OPEN_SQUARE",
    "]": "_CLOSE_SQUARE",
    "{": "_OPEN_CURLY",
    "}": "_CLOSE_CURLY",
    "(": "_OPEN_ROUND",
    ")": "_CLOSE_ROUND",
}
HINTS = {
    **dict.fromkeys(
        (*TYPES.values(), *TOKEN.groupindex), "Text stands in double quotes, and a definition ends with ;."
    ),
    **dict.fromkeys(("_EQUALS", "EXPORT", "_FUNC", "_CLOSE_CURLY"), "Is a ; missing before it?"),
    **dict.fromkeys(("COLON", "QUANTIFIER", "WEIGHT"), "Put what it applies to in parentheses."),
    "_BAR": "A weight applies to all that comes before it, so put a weighted alternative in parentheses.",
}


@dataclass(eq=False)
class Module:
    """One file."""

    source: SourceText
    imports: dict[str, "Module"] = field(default_factory=dict)  # by alias
    functions: dict[str, Node] = field(default_factory=dict)
    definitions: dict[str, "Definition"] = field(default_factory=dict)  # in the file's order
    exports: list[str] = field(default_factory=list)

    def place(self, node: Node | Token) -> Place:
        return self.source.place(offset_of(node))

    def owner_of(self, name: Token) -> tuple["Module", str]:
        """Return the module that a name such as `b.kDigit` is in, and the name there."""
        *aliases, own_name = name.split(".")
        module = self
        for alias in aliases:
            if alias not in module.imports:
                problem = f"nothing is imported as {alias}.{did_you_mean(alias, module.imports)}"
                raise GrammarError(problem, self.place(name))
            module = module.imports[alias]
        return module, own_name

    def definition_of(self, name: Token) -> "Definition":
        """Return the definition so far that a name stands for. Of another module, only exports are seen."""
        owner, own_name = self.owner_of(name)
        if own_name not in owner.definitions:
            advice = did_you_mean(own_name, owner.definitions) or " Define it above, or put text in double quotes."
            raise GrammarError(f"{name} isn't defined.{advice}", self.place(name))
        if owner is not self and own_name not in owner.exports:
            raise GrammarError(f"{owner.source.path.name} doesn't export {own_name}.", self.place(name))
        return owner.definitions[own_name]


@dataclass(frozen=True, eq=False)
class Definition:
    """A statement `name = expression;` at the top level of a file."""

    module: Module
    name: Token
    expression: Any
    uses: list["Definition"]  # those that the expression names
    is_assertion: bool


class Modules:
    """Loads the files of one grammar, each once.

    Attributes:
        definitions: Those of all the files, each after those that it uses.
    """

    def __init__(self, compilation: Compilation, main_path: Path) -> None:
        self.definitions: list[Definition] = []
        self._compilation = compilation
        self._by_path: dict[Path, Module] = {}
        # Thrax looks from the folder that it runs in, which for most projects is one above the grammar's.
        parents = [Path(os.path.relpath(parent)) for parent in main_path.resolve().parents[1:]]
        self._folders = [main_path.parent, *parents, Path()]

    def find(self, name: str, module: Module, place: Place) -> Path:
        """Return the file that a module names: beside the main grammar, in a folder above, or beside the module."""
        for folder in (*self._folders, module.source.path.parent):
            if os.path.isfile(folder / name):  # noqa: PTH113 (it takes any name, where pathlib may raise)
                return folder / name
        advice = next(filter(None, (suggest_file(folder / name) for folder in self._folders[:-1])), "")
        raise GrammarError(f"there is no file {name!r} in the grammar's folder, or in one above it.{advice}", place)

    def load(self, path: Path, place: Place) -> Module:
        """Return the module of a file that is imported at `place`."""
        with self._compilation.including(path, place):
            if path.resolve() not in self._by_path:
                self._compilation.announce("the file", Place(str(path)))
                module = Module(self._compilation.read(path))
                for statement in _parsed(module.source).children:
                    self._add_statement(module, statement)
                self._by_path[path.resolve()] = module
        return self._by_path[path.resolve()]

    def _add_statement(self, module: Module, statement: Any) -> None:
        if statement.data == "import":
            path, alias = statement.children
            place = module.place(path)
            module.imports[alias] = self.load(self.find(unquoted(path), module, place), place)
        elif statement.data == "function":
            module.functions.setdefault(statement.children[0], statement)  # as in Thrax, the first of a name counts
        else:
            self._add_definition(module, *statement.children)

    def _add_definition(self, module: Module, export: Token | None, name: Token, expression: Any) -> None:
        if name in module.definitions or "." in name:
            problem = "can't have a dot in it" if "." in name else "is defined already"
            raise GrammarError(f"the name {name} {problem}. Choose another.", module.place(name))
        uses = []
        is_assertion = False
        pending = [expression]
        while pending:
            node = pending.pop()
            if not isinstance(node, Token):
                is_call = node.data == "call"
                is_assertion |= is_call and node.children[0].startswith("Assert")
                pending += reversed(node.children[1:] if is_call else node.children)
            elif node.type == "NAME":
                uses.append(module.definition_of(node))
        module.definitions[name] = Definition(module, name, expression, uses, is_assertion)
        self.definitions.append(module.definitions[name])
        if export:
            module.exports.append(name)


def _parsed(source: SourceText) -> Node:
    tokens = []
    offset = 0
    while match := TOKEN.match(source.text, offset):
        kind = match.lastgroup or ""
        text = match[kind]
        offset = match.end()
        kind = TYPES.get(text, kind)
        if kind == "SIGN":
            problem = "this quote is left open." if text in "\"'" else f"{shorten(text)} means nothing in Thrax."
            raise GrammarError(f"{problem} Text stands in double quotes.", source.place(offset - 1))
        tokens.append(Token(kind, text, offset - len(text)))
    return parse(SYNTAX, tokens, source, offset, HINTS)


def unquoted(token: str) -> str:
    """Return the text between quotes. A backslash before such a quote goes, and any other is left for Pynini."""
    quote = token[0]
    return re.sub(r"\\(.)", lambda escape: quote if escape[1] == quote else escape[0], token[1:-1])

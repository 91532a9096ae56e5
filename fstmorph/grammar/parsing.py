"""Lark parsers that take tokens from a scanner of ours, and errors that point into the file.

The grammars that they parse by are in `regex/` and `twolc/`. Parsing sentences is in `trees/`.

Regular expressions and two-level rules each have a scanner and a `.lark` file. The scanners give brackets types that
start with `_OPEN` or `_CLOSE`, and a `FUNCTION` token includes its opening parenthesis.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, Tree, UnexpectedToken
from lark.lexer import Lexer

from fstmorph.grammar.source import SourceText
from fstmorph.runtime.errors import GrammarError, shorten

Node = Tree[Token]
CLOSING_BRACKETS = {"[": "]", "(": ")", "{": "}", "[.": ".]", "<[": "]>"}


class _PassThroughLexer(Lexer):
    """Hands Lark tokens that are already scanned."""

    def __init__(self, _configuration: object) -> None:
        pass

    def lex(self, tokens: Any) -> Iterator[Token]:  # type: ignore[override]
        yield from tokens


@cache
def _parser(syntax: Path) -> Lark:
    return Lark(syntax.read_text("utf-8"), parser="lalr", lexer=_PassThroughLexer)


def parse(syntax: Path, tokens: Sequence[Token], source: SourceText, end: int, hints: Mapping[str, str]) -> Node:
    """Parse tokens into a tree, or raise a `GrammarError` at the one that doesn't fit.

    Args:
        syntax: The `.lark` file.
        tokens: Each has its offset in `source` as its `start_pos`.
        source: The file that they come from.
        end: The offset where the tokens stop.
        hints: Advice, by token type, for a token that comes where it can't.
    """
    _check_brackets(tokens, source)
    try:
        return _parser(syntax).parse(tokens)
    except UnexpectedToken as error:
        token = error.token
        if token.type == "$END":
            where = f"after {shorten(str(tokens[-1]))}" if tokens else "here"
            raise GrammarError(f"something is missing {where}.", source.place(end)) from None
        hint = hints.get(token.type) or f"If it is meant as a symbol, write %{token[0]}."
        raise GrammarError(f"{shorten(str(token))} can't come here. {hint}", source.place(offset_of(token))) from None


def _check_brackets(tokens: Sequence[Token], source: SourceText) -> None:
    """Raise an error at a bracket that has no partner. The parser would stop far from the one that is at fault."""
    unclosed: list[Token] = []
    for token in tokens:
        if token.type.startswith("_OPEN") or token.type == "FUNCTION":
            unclosed.append(token)
        elif token.type.startswith("_CLOSE"):
            if not unclosed:
                problem = f"this {token} closes nothing. Remove it, or open it."
                raise GrammarError(problem, source.place(offset_of(token)))
            if _closing_bracket(unclosed[-1]) != token:
                break
            unclosed.pop()
    if unclosed:
        innermost = unclosed[-1]
        problem = f"this bracket is left open. Close it with {_closing_bracket(innermost)}."
        raise GrammarError(problem, source.place(offset_of(innermost)))


def _closing_bracket(opening: Token) -> str:
    return CLOSING_BRACKETS.get(opening, ")")  # all else that opens is a function's name with its parenthesis


def offset_of(node: Node | Token) -> int:
    """Return where a token starts, or a tree's first token. A tree with no token gives 0."""
    if isinstance(node, Token):
        return node.start_pos or 0
    first_token = next(node.scan_values(lambda child: isinstance(child, Token)), None)
    return 0 if first_token is None else offset_of(first_token)

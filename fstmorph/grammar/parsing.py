"""Lark parsers that take tokens from a scanner of ours, and errors that point into the file."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, Tree, UnexpectedToken
from lark.lexer import Lexer

from fstmorph.grammar.source import Source
from fstmorph.runtime.errors import GrammarError, shorten

Node = Tree[Token]
BRACKETS = {"[": "]", "(": ")", "{": "}", "[.": ".]", "<[": "]>"}


class _Scanned(Lexer):
    def __init__(self, _: object) -> None:
        pass

    def lex(self, tokens: Any) -> Iterator[Token]:  # type: ignore[override]
        yield from tokens


@cache
def _parser(syntax: Path) -> Lark:
    return Lark(syntax.read_text("utf-8"), parser="lalr", lexer=_Scanned)


def parse(syntax: Path, tokens: Sequence[Token], source: Source, end: int, hints: Mapping[str, str]) -> Node:
    """`end` is where the tokens stop, and `hints` has advice for a token, by type, that comes where it can't."""
    _check_brackets(tokens, source)
    try:
        return _parser(syntax).parse(tokens)
    except UnexpectedToken as error:
        token = error.token
        if token.type == "$END":
            last = f"after {shorten(str(tokens[-1]))}" if tokens else "here"
            raise GrammarError(f"something is missing {last}.", source.place(end)) from None
        hint = hints.get(token.type) or f"If it is meant as a symbol, write %{token[0]}."
        raise GrammarError(f"{shorten(str(token))} can't come here. {hint}", source.place(offset_of(token))) from None


def _check_brackets(tokens: Sequence[Token], source: Source) -> None:
    """The parser would stop far from the bracket that is at fault."""
    opened: list[tuple[str, Token]] = []
    for token in tokens:
        if token.type.startswith("_OPEN") or token.type == "FUNCTION":
            opened.append((BRACKETS.get(token, ")"), token))
        elif token.type.startswith("_CLOSE"):
            if not opened:
                raise GrammarError(
                    f"this {token} closes nothing. Remove it, or open it.", source.place(offset_of(token))
                )
            if opened[-1][0] != token:
                break
            opened.pop()
    if opened:
        raise GrammarError(
            f"this bracket is left open. Close it with {opened[-1][0]}.", source.place(offset_of(opened[-1][1]))
        )


def offset_of(node: Node | Token) -> int:
    first = node if isinstance(node, Token) else next(node.scan_values(lambda child: isinstance(child, Token)), None)
    return (first.start_pos or 0) if first is not None else 0

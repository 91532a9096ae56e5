"""The tokens of a lexc file: words, semicolons and glosses. Any other character is a stray one."""

import re

from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.source import SourceText
from fstmorph.grammar.warning_kinds import Kind

WORD = r'(?:[^ \t\n\f\v!;"%]++|%[^\n])++'
GAP = r"(?:[ \t\n\f\v]++|![^\n]*)*+"  # spaces and comments
TOKEN = re.compile(rf'{GAP}(?:(?P<word>{WORD})|(?P<semicolon>;)|(?P<gloss>"[^"\n]*")|(?P<stray>.))')
FALSE_SPACE = re.compile("[\u00a0\u3000](?<!%.)")  # a no-break or ideographic space that isn't escaped

Token = re.Match[str]  # of TOKEN, so it starts with the gap before it


def start_of(token: Token) -> int:
    """Return a token's offset, past the gap before it."""
    return token.start(token.lastgroup or 0)


def text_of(token: Token) -> str:
    """Return a token's text, without the gap before it."""
    return token[token.lastgroup or 0]


def follows_line_break(token: Token) -> bool:
    return "\n" in token.group()


def warn_of_false_space(compilation: Compilation, source: SourceText, word: Token) -> None:
    """Warn if a word holds a character that looks like a space, as text copied from a web page does."""
    if space := FALSE_SPACE.search(source.text, word.start("word"), word.end()):
        problem = f"this space is U+{ord(space[0]):04X}, which is read as a letter."
        advice = "Type a plain space, or put a % before it if it belongs to the word."
        compilation.warn(Kind.FALSE_SPACE, f"{problem} {advice}", source.place(space.start()))

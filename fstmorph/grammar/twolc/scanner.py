"""The tokens of a twolc file. A pair is one token, since `a: b`, `a :b` and `a:b` all differ."""

import re
from pathlib import Path

from lark import Token

from fstmorph.grammar.parsing import Node, parse
from fstmorph.grammar.source import SourceText
from fstmorph.runtime.errors import GrammarError

# Any characters but spaces and twolc's signs, which need a % before them. A < is a letter unless it starts <= or <[.
SYMBOL = r'(?:(?!<=|<\[)[^*+/\\="$?|&^\-{}\[\]():;_!%\t\n\f\v~ ]|%[^\n])+'
PAIR_SIDES = re.compile(rf"(?P<upper>{SYMBOL}|\?)?(?P<colon>:)?(?P<lower>{SYMBOL}|\?)?")

# The pattern of each type of token in syntax.lark, and of spaces and stray characters. The first that fits wins.
TOKEN_PATTERNS = {
    "SPACE": r"(?:[ \t\n\f\v]|![^\n]*)+",  # with comments
    "TITLE": r'"[^"]*"',
    "_VARIABLES": "Rule-variables",
    "ARROW": "<==?>|==?>|/?<==?",  # <=> => <= /<=, and each with == for a long center
    "_OPEN_CENTER": r"<\[",
    "_CLOSE_CENTER": r"\]>",
    "DEFINED": rf"{SYMBOL}(?=\s*=(?![=>]))\s*=",  # the name of a set or definition, with its =
    "PAIR": rf"(?:{SYMBOL}|\?)?:(?:{SYMBOL}|\?)?|{SYMBOL}|\?",  # also any lone symbol, name or keyword
    "POWER": r"\^ *(?:\d{1,9}(?:,\d{1,9})?(?!\d)|\{\d{1,9},\d{1,9}\})",  # ^2 ^2,3 ^{2,3}
    "PREFIX": r"\$\.(?!#\.)|[$~\\]",  # $. but not $.#.
    "SUFFIX": "[*+]",
    "CHOICE": "[-|&]",
    "_IGNORE": "/",
    "_PLACE": "_+",
    "_END": ";",
    "_OPEN_BRACKET": r"[\[{]",
    "_CLOSE_BRACKET": r"[\]}]",
    "_OPEN_PARENTHESIS": r"\(",
    "_CLOSE_PARENTHESIS": r"\)",
    "STRAY": ".",
}
TOKEN = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in TOKEN_PATTERNS.items()), re.DOTALL)

# Words that look like symbols, and their types of token.
HEADINGS = {
    "alphabet": "_ALPHABET",
    "diacritics": "_DIACRITICS",
    "sets": "_SETS",
    "definitions": "_DEFINITIONS",
    "rules": "_RULES",
}
KEYWORDS = {"where": "_WHERE", "except": "_EXCEPT"}
KEYWORDS_IN_WHERE = {"in": "_IN", "and": "_AND", "matched": "MATCHER", "mixed": "MATCHER", "freely": "MATCHER"}

# Advice for a token that comes where it can't, by its type.
UNENDED_HINT = "A ; may be missing before it, or the _ of a context."
HINTS = {
    **dict.fromkeys([*HEADINGS.values(), *KEYWORDS.values(), "DEFINED"], UNENDED_HINT),
    "TITLE": f"{UNENDED_HINT} Rules go under the heading Rules.",
    "ARROW": "A rule starts with its name in quotes, and the rule before it ends with a ;.",
    "_PLACE": "A context has one _, and ends with a ;.",
    "_END": "A context needs its _, and a rule its arrow.",
    "PAIR": "Sections are Alphabet, Sets, Definitions and Rules. A rule starts with its name in quotes.",
}


def read_twolc(source: SourceText) -> Node:
    """Parse a whole file."""
    tokens = []
    is_in_where = False
    for match in TOKEN.finditer(source.text):
        kind = match.lastgroup or ""
        text = match[0]
        if kind == "SPACE":
            continue
        if kind == "STRAY":
            problem = "this quote is left open" if text == '"' else f"{text!r} can't come here"
            raise GrammarError(f"{problem}. As a symbol it is %{text}.", source.place(match.start()))
        if kind == "DEFINED":
            text = text.removesuffix("=").rstrip()
        elif kind == "PAIR":
            kind = _word_type(text, source.starts_line(match.start()), is_in_where)
        if kind == "_WHERE":
            is_in_where = True
        elif kind == "_END":
            is_in_where = False
        tokens.append(Token(kind, text, match.start()))
    return parse(Path(__file__).with_name("syntax.lark"), tokens, source, len(source.text.rstrip()), HINTS)


def _word_type(word: str, starts_line: bool, is_in_where: bool) -> str:
    """Return the type of token for what was scanned as a pair, but may be a heading or a keyword."""
    if word.lower() in HEADINGS and (word.istitle() or starts_line):
        return HEADINGS[word.lower()]
    if is_in_where and word in KEYWORDS_IN_WHERE:
        return KEYWORDS_IN_WHERE[word]
    return KEYWORDS.get(word, "PAIR")

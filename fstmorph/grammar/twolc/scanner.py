"""The tokens of a twolc file. A pair is one token, since `a: b`, `a :b` and `a:b` all differ."""

import re
from pathlib import Path

from lark import Token

from fstmorph.grammar.parsing import Node, parse
from fstmorph.grammar.source import Source
from fstmorph.runtime.errors import GrammarError

SYMBOL = r'(?:(?!<=|<\[)[^*+/\\="$?|&^\-{}\[\]():;_!%\t\n\f\v~ ]|%[^\n])+'
SIDES = re.compile(rf"({SYMBOL}|\?)?(:)?({SYMBOL}|\?)?")
KINDS = {
    "SPACE": r"(?:[ \t\n\f\v]|![^\n]*)+",
    "TITLE": r'"[^"]*"',
    "_VARIABLES": "Rule-variables",
    "ARROW": "<==?>|==?>|/?<==?",
    "_OPEN_CENTER": r"<\[",
    "_CLOSE_CENTER": r"\]>",
    "DEFINED": rf"{SYMBOL}(?=\s*=(?![=>]))\s*=",
    "PAIR": rf"(?:{SYMBOL}|\?)?:(?:{SYMBOL}|\?)?|{SYMBOL}|\?",
    "POWER": r"\^ *(?:\d{1,9}(?:,\d{1,9})?(?!\d)|\{\d{1,9},\d{1,9}\})",
    "PREFIX": r"\$\.(?!#\.)|[$~\\]",
    "SUFFIX": "[*+]",
    "CHOICE": "[-|&]",
    "_IGNORE": "/",
    "_PLACE": "_+",
    "_END": ";",
    "_OPEN_BRACKET": r"[\[{]",
    "_CLOSE_BRACKET": r"[\]}]",
    "_OPEN_PARENTHESIS": r"\(",
    "_CLOSE_PARENTHESIS": r"\)",
    "OTHER": ".",
}
TOKEN = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in KINDS.items()), re.DOTALL)
SECTIONS = {
    "alphabet": "_ALPHABET",
    "diacritics": "_DIACRITICS",
    "sets": "_SETS",
    "definitions": "_DEFINITIONS",
    "rules": "_RULES",
}
KEYWORDS = {"where": "_WHERE", "except": "_EXCEPT"}
AFTER_WHERE = {"in": "_IN", "and": "_AND", **dict.fromkeys(("matched", "mixed", "freely"), "MATCHER")}
UNENDED = "A ; may be missing before it, or the _ of a context."
HINTS = {
    **dict.fromkeys([*SECTIONS.values(), *KEYWORDS.values(), "DEFINED"], UNENDED),
    "TITLE": f"{UNENDED} Rules go under the heading Rules.",
    "ARROW": "A rule starts with its name in quotes, and the rule before it ends with a ;.",
    "_PLACE": "A context has one _, and ends with a ;.",
    "_END": "A context needs its _, and a rule its arrow.",
    "PAIR": "Sections are Alphabet, Sets, Definitions and Rules. A rule starts with its name in quotes.",
}


def read_twolc(source: Source) -> Node:
    tokens, in_where = [], False
    for match in TOKEN.finditer(source.text):
        kind, text = match.lastgroup or "", match[0]
        if kind == "OTHER":
            problem = "this quote is left open" if text == '"' else f"{text!r} can't come here"
            raise GrammarError(f"{problem}. As a symbol it is %{text}.", source.place(match.start()))
        if kind == "PAIR":
            is_heading = text.istitle() or source.starts_line(match.start())
            kind = (
                SECTIONS.get(text.lower() * is_heading)
                or KEYWORDS.get(text)
                or AFTER_WHERE.get(text * in_where)
                or kind
            )
        in_where = kind == "_WHERE" or (in_where and kind != "_END")
        if kind != "SPACE":
            tokens.append(Token(kind, text[:-1].rstrip() if kind == "DEFINED" else text, match.start()))
    return parse(Path(__file__).with_name("syntax.lark"), tokens, source, len(source.text.rstrip()), HINTS)

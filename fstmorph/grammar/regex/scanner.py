"""The tokens of a regular expression, up to the character that ends it."""

import re
from functools import cache
from pathlib import Path

from lark import Token

from fstmorph.grammar.parsing import Node, parse
from fstmorph.grammar.source import Source
from fstmorph.runtime.errors import GrammarError

ARROWS = ("->", "<-", "<->", "@->", "@>", "->@", ">@", "<-@", "<@", "@<-", "@<")
OPERATORS = {
    "COMPOSE": ".o. .O. .x.",
    "RESTRICT": "=>",
    "ARROW": " ".join(f"{arrow} ({arrow})" for arrow in ARROWS),
    "SIDES": r"|| // \\ \/",
    "MARKUP": "...",
    "COMMA": ",",
    "PARALLEL": ",,",
    "ORDER": "<> < >",
    "CHOICE": "| & - .P. .p. .-u. .-l. → ↔",
    "QUOTIENT": "/ ./. /// \\\\\\",
    "PREFIX": "~ $ $. $?",
    "SUFFIX": "* + .i .r .u .l .1 .2 .f",
    "COLON": ":",
    "NOT": "\\",
    "CONSTANT": '.#. ""',
    "SUBSTITUTE": "`",
    "_OPEN_BRACKET": "[",
    "_CLOSE_BRACKET": "]",
    "_CLOSE_DOTTED": ".]",
    "_OPEN_PARENTHESIS": "(",
    "_CLOSE_PARENTHESIS": ")",
}
TYPES = {operator: kind for kind, operators in OPERATORS.items() for operator in operators.split()}
# foma also takes these. To hfst they are letters.
MATHEMATICAL = {"∘": ".o.", "×": ".x.", "¬": "~", "∨": "|", "∪": "|", "∧": "&", "∩": "&", "∥": "<>", "≺": "<", "≻": ">"}
MATHEMATICAL |= {"→": "→", "↔": "↔", "₁": ".u", "₂": ".l", "⁻¹": ".i"}
LOGICAL = "∀∃∈≠"
UNSUPPORTED = {
    "|||": "the two-level context |||",
    "/\\/": "the interleaving quotient /\\/",
    "<=>": "the two-level arrow <=> (it belongs in a .twolc file)",
    "<=": "the two-level arrow <= (it belongs in a .twolc file)",
    "$::": "weighted containment, $::",
    ".m>.": "the merge operator .m>.",
    ".<m.": "the merge operator .<m.",
}
STATEMENT = re.compile(r"def(ine)?[ \t]+\S|(read[ \t]+)?regex[ \t]|read[ \t]+lexc[ \t]|save[ \t]+stack[ \t]")
HINTS = {
    "CENTER": "An _ marks the place in a context, after || or =>. As a symbol it is %_.",
    "ARROW": "Put brackets around the rule before it, or part the two with , or ,, or .o.",
    "SIDES": "A context follows a rule, as in a -> b || c _ d, and a second one follows a comma.",
    "COMMA": "A comma parts rules, contexts or arguments. As a symbol it is %,.",
    "_CLOSE_BRACKET": "Something is missing before it; a context needs its _.",
    "COMPOSE": "Something is missing before it; a context needs its _.",
    **dict.fromkeys(("NAME", "QUOTED", "BRACED"), "Check the operator before it."),
}


@cache
def _pattern(is_hfst: bool) -> re.Pattern[str]:
    signs = "" if is_hfst else "".join(MATHEMATICAL)[:-1] + LOGICAL
    letter = rf"(?:[A-Za-z0-9']|=(?!>)|[^\x00-\x7f\s{signs}]|%[^\n])"
    name = rf"{letter}(?:{letter}|[#`])*" if is_hfst else rf"(?:{letter}|\?)+"
    listed = sorted(
        [*filter(str.isascii, TYPES), *UNSUPPORTED, *([] if is_hfst else MATHEMATICAL)], key=len, reverse=True
    )
    kinds = {
        "SPACE": r"(?:\s|[#!][^\n]*)+",
        "FUNCTION": rf"(?:_[A-Za-z]+|{name})\((?![-<>@]+\))",
        "NAME": rf"{name}|\?",
        "BRACED": r"\{[^}]+\}",
        "QUOTED": r'"[^"]+"',
        "FILE": r'@(?:bin|txt|stxt|re|pl)?"[^"\n]+"',
        "POWER": r"\^[ \t]*(?:\{ *\d+ *, *\d+ *\}|\d+,\d+|[<>]?[ \t]*\d+)",
        "WEIGHT": r"::[ \t]*[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?",
        "CENTER": "_+",
        "_OPEN_DOTTED": r"\[\.(?!#\.)",
        "STRANGE": r"\.(?![oOxPp]\.|-[ul]\.|m>\.|<m\.|[iruf l12](?:\.[iruflxoOPp#12]|\.\]))[A-Za-z<>-]{1,4}\.",
        "OPERATOR": "|".join(map(re.escape, listed)),
        "OTHER": ".",
    }
    return re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in kinds.items()), re.DOTALL)


def read_regex(source: Source, start: int, is_hfst: bool, closer: str = ";") -> tuple[Node, int]:
    """The expression from `start` on, and the offset after its closer. With no closer, a `;` or the end will do."""
    tokens: list[Token] = []
    end = start
    for match in _pattern(is_hfst).finditer(source.text, start):
        kind, text, offset = match.lastgroup or "", match[0], match.start()
        if kind == "SPACE":
            continue
        if text == (closer or ";"):
            return _parsed(tokens, source, offset), match.end()
        if kind == "NAME" and tokens and source.starts_line(offset) and STATEMENT.match(source.text, offset):
            break
        if kind == "OPERATOR" and text not in UNSUPPORTED:
            text = MATHEMATICAL.get(text, text)
            kind = TYPES[text]
        elif kind == "FUNCTION" and text == "?(":
            tokens.append(Token("NAME", "?", offset))
            kind, text = "_OPEN_PARENTHESIS", "("
        elif kind in ("OPERATOR", "STRANGE", "OTHER"):
            raise GrammarError(_complaint(source.text[offset : offset + 80], text, closer), source.place(offset))
        tokens.append(Token(kind, text, offset))
        end = match.end()
    else:
        if not closer:
            return _parsed(tokens, source, end), len(source.text)
    runaway = next((token for token in tokens if token.type in ("QUOTED", "BRACED") and "\n" in token), None)
    if runaway is not None:
        raise GrammarError(
            f"this {runaway[0]} isn't closed on its line. As a symbol it is %{runaway[0]}.",
            source.place(runaway.start_pos or 0),
        )
    raise GrammarError(f"the expression doesn't end. Add a {closer or ';'} here.", source.place(end))


def _parsed(tokens: list[Token], source: Source, end: int) -> Node:
    return parse(Path(__file__).with_name("syntax.lark"), tokens, source, end, HINTS)


def _complaint(ahead: str, text: str, closer: str) -> str:
    if text in UNSUPPORTED:
        return f"{UNSUPPORTED[text]} isn't supported."
    if len(text) > 1:
        return f"the operator {text} isn't supported."
    if text in LOGICAL:
        return f"first-order logic ({text}) isn't supported. As a symbol it is %{text}."
    if flag := re.match(r"@[A-Z]\.[^@\s]+@", ahead):
        return f'a flag needs quotes in a regular expression. Write "{flag[0]}".'
    if text == ";":
        return f"the expression must end with {closer} before the ;."
    if text in '{"':
        return f"this {text} is empty or left open. As a symbol it is %{text}."
    shown = text if text.isprintable() else ascii(text)
    return f'{shown} is no operator here. As a symbol it is %{shown} or "{shown}".'

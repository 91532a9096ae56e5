"""The tokens of a regular expression, up to the character that ends it.

An expression sits inside a script or a lexc file, and what is a letter depends on the dialect. So the text is
scanned here, and Lark gets only tokens. `{cat} "+Pl":s ;` is BRACED, QUOTED, COLON and NAME.
"""

import re
from functools import cache
from pathlib import Path

from lark import Token

from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.parsing import Node, offset_of, parse
from fstmorph.grammar.project import Dialect
from fstmorph.grammar.regex.notation import ARROWS, CONTEXT_SIDES
from fstmorph.grammar.source import SourceText
from fstmorph.grammar.warning_kinds import Kind
from fstmorph.runtime.errors import GrammarError

# The tokens that have a fixed spelling, by their type in syntax.lark.
OPERATORS = {
    "COMPOSE": [".o.", ".O.", ".x."],
    "RESTRICT": ["=>"],
    "ARROW": [*ARROWS, *(f"({arrow})" for arrow in ARROWS)],
    "SIDES": [*CONTEXT_SIDES],
    "MARKUP": ["..."],
    "COMMA": [","],
    "PARALLEL": [",,"],
    "ORDER": ["<>", "<", ">"],
    "CHOICE": ["|", "&", "-", ".P.", ".p.", ".-u.", ".-l.", "→", "↔"],
    "QUOTIENT": ["/", "./.", "///", "\\\\\\"],
    "PREFIX": ["~", "$", "$.", "$?"],
    "SUFFIX": ["*", "+", ".i", ".r", ".u", ".l", ".1", ".2", ".f"],
    "COLON": [":"],
    "NOT": ["\\"],
    "CONSTANT": [".#.", '""'],
    "SUBSTITUTE": ["`"],
    "_OPEN_BRACKET": ["["],
    "_CLOSE_BRACKET": ["]"],
    "_CLOSE_DOTTED": [".]"],
    "_OPEN_PARENTHESIS": ["("],
    "_CLOSE_PARENTHESIS": [")"],
}
OPERATOR_TYPES = {operator: kind for kind, operators in OPERATORS.items() for operator in operators}

# foma also takes these signs, each for the operator beside it. To hfst they are letters.
MATHEMATICAL_SIGNS = {
    "∘": ".o.",
    "×": ".x.",
    "¬": "~",
    "∨": "|",
    "∪": "|",
    "∧": "&",
    "∩": "&",
    "∥": "<>",
    "≺": "<",
    "≻": ">",
    "→": "→",
    "↔": "↔",
    "₁": ".u",
    "₂": ".l",
    "⁻¹": ".i",
}
LOGICAL_SIGNS = "∀∃∈≠"  # of foma's first-order logic, which isn't supported

# Operators of other tools, each with what an error calls it.
UNSUPPORTED = {
    "|||": "the two-level context |||",
    "/\\/": "the interleaving quotient /\\/",
    "<=>": "the two-level arrow <=> (it belongs in a .twolc file)",
    "<=": "the two-level arrow <= (it belongs in a .twolc file)",
    "$::": "weighted containment, $::",
    ".m>.": "the merge operator .m>.",
    ".<m.": "the merge operator .<m.",
}

# A line that starts like this is the script's next statement, so the expression before it lacks its semicolon.
STATEMENT = re.compile(r"def(ine)?[ \t]+\S|(read[ \t]+)?regex[ \t]|read[ \t]+lexc[ \t]|save[ \t]+stack[ \t]")
UNQUOTED_FLAG = re.compile(r"@[A-Z]\.[^@\s]+@")
MAX_FLAG_LENGTH = 80  # how far to look for the end of an unquoted flag; a judgement

# What foma passes over when it is part of no operator: these signs, and control characters.
SKIPPED_BY_FOMA = re.compile(r"[\^.@#!\x01-\x1f\x7f]")
SPACED_POWER = re.compile(r"\^[<>{]?[ \t]")  # as in `a^ 2`, where foma skips the ^
# The `> Noun ;` that ends a regex entry of a lexc file. No comment reaches past it.
ENTRY_END = r'>[ \t]*[^\s;>]+[ \t]*(?:"[^"\n]*"[ \t]*)?;'

# Advice for a token that comes where it can't, by its type.
HINTS = {
    "CENTER": "An _ marks the place in a context, after || or =>. As a symbol it is %_.",
    "ARROW": "Put brackets around the rule before it, or part the two with , or ,, or .o.",
    "SIDES": "A context follows a rule, as in a -> b || c _ d, and a second one follows a comma.",
    "COMMA": "A comma parts rules, contexts or arguments. As a symbol it is %,.",
    **dict.fromkeys(("_CLOSE_BRACKET", "COMPOSE"), "Something is missing before it; a context needs its _."),
    **dict.fromkeys(("NAME", "QUOTED", "BRACED"), "Check the operator before it."),
}


def read_regex(source: SourceText, start: int, compilation: Compilation, closer: str = ";") -> tuple[Node, int]:
    """Parse the expression from offset `start` on. Also return the offset after its closer.

    If `closer` is empty, either a semicolon or the end of the text will do.
    """
    tokens: list[Token] = []
    end = start  # of the last token
    pattern = _token_pattern(compilation.is_hfst, compilation.project.dialect, is_lexc_entry=closer == ">")
    for match in pattern.finditer(source.text, start):
        if match.lastgroup == "SPACE":
            continue
        if slip := _slip_in(match, compilation.is_hfst):
            compilation.warn(Kind.SLIP, slip, source.place(match.start()))
            if match.lastgroup != "POWER":
                continue
        if match[0] == (closer or ";"):
            return _parsed(tokens, source, match.start()), match.end()
        if match.lastgroup == "NAME" and tokens and _starts_statement(source, match.start()):
            raise _unended_error(tokens, source, end, closer)
        tokens += _tokens_of(match, source, closer)
        end = match.end()
    if closer:
        raise _unended_error(tokens, source, end, closer)
    return _parsed(tokens, source, end), len(source.text)


@cache
def _token_pattern(is_hfst: bool, named_dialect: Dialect | None, is_lexc_entry: bool) -> re.Pattern[str]:
    """Return the pattern of the next token, with a named group for each kind. The first kind that fits wins."""
    operators = [*filter(str.isascii, OPERATOR_TYPES), *UNSUPPORTED]
    non_letters = ""
    if not is_hfst:
        operators += MATHEMATICAL_SIGNS
        non_letters = "".join(sign[0] for sign in MATHEMATICAL_SIGNS) + LOGICAL_SIGNS
    operators.sort(key=len, reverse=True)
    letter = rf"(?:[A-Za-z0-9']|=(?!>)|[^\x00-\x7f\s{non_letters}]|%[^\n])"
    name = rf"{letter}(?:{letter}|[#`])*" if is_hfst else rf"(?:{letter}|\?)+"
    # What may rightly follow a dot: the rest of a known operator, or a suffix and then another dot, as in A.i.r
    known_after_dot = r"[oOxPp]\.|-[ul]\.|m>\.|<m\.|[irufl12](?:\.[iruflxoOPp#12]|\.\])"
    comment = rf"[#!](?![^\n]*{ENTRY_END})[^\n]*" if is_lexc_entry else r"[#!][^\n]*"
    # Unless the user has named foma, `a^ 2` is a power as in hfst, since nobody means foma's `a 2` by it.
    power_start = rf"(?!{SPACED_POWER.pattern})\^" if named_dialect == Dialect.FOMA else r"\^"
    kinds = {
        "SPACE": rf"(?:[ \t\n\r\f\v]|{comment})+",
        "FALSE_SPACE": r"[^\S\x00-\x7f]",  # such as the no-break space
        "CUT_COMMENT": rf"[#!][^\n]*?(?={ENTRY_END})" if is_hfst else "(?!)",
        "FUNCTION": rf"(?:_[A-Za-z]+|{name})\((?![-<>@]+\))",  # F( but not a(->)
        "NAME": rf"{name}|\?",
        "BRACED": r"\{[^}]+\}",
        "QUOTED": r'"[^"]+"',
        "FILE": r'@(?:bin|txt|stxt|re|pl)?"[^"\n]+"',
        "POWER": power_start + r"[ \t]*(?a:\{ *\d+ *, *\d+ *\}|\d+,\d+|[<>]?[ \t]*\d+)",  # ^{2,3} ^2,3 ^<2 ^>2 ^2
        "WEIGHT": r"::[ \t]*[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?",
        "CENTER": "_+",
        "_OPEN_DOTTED": r"\[\.(?!#\.)",  # [. but not [.#.
        "UNKNOWN_OPERATOR": rf"\.(?!{known_after_dot})[A-Za-z<>-]{{1,4}}\.",
        "OPERATOR": "|".join(map(re.escape, operators)),
        "STRAY": ".",
    }
    return re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in kinds.items()), re.DOTALL)


def _slip_in(match: re.Match[str], is_hfst: bool) -> str | None:
    """Return a warning if this match of the token pattern is likely a slip, but one that can be read."""
    kind = match.lastgroup
    text = match[0]
    if kind == "FALSE_SPACE":
        problem = f"this space is U+{ord(text):04X}, which foma and hfst would read as a letter."
        return f"{problem} Type a plain space, or put a % before it for the symbol."
    if kind == "CUT_COMMENT":
        return f"as in hfst, this {text[0]} starts a comment that goes up to the >. As a symbol it is %{text[0]}."
    if is_hfst:
        return None
    if kind == "POWER" and SPACED_POWER.match(text):
        return "foma would skip this ^ because of the space. As in hfst, it makes a power. Remove the space."
    if kind != "STRAY" or not SKIPPED_BY_FOMA.match(text) or _unquoted_flag(match):
        return None
    if text == "^":
        return (
            "this ^ makes no power, so it is skipped, as in foma. Powers are ^2, ^<2, ^>2 and ^{1,2}; the symbol is %^."
        )
    return f"{text!r} is no operator here, so it is skipped, as in foma. For the symbol, put a % before it."


def _unquoted_flag(match: re.Match[str]) -> str | None:
    """Return the flag diacritic that starts at this match, if one does."""
    flag = UNQUOTED_FLAG.match(match.string, match.start(), match.start() + MAX_FLAG_LENGTH)
    return flag[0] if flag else None


def _starts_statement(source: SourceText, offset: int) -> bool:
    return source.starts_line(offset) and STATEMENT.match(source.text, offset) is not None


def _tokens_of(match: re.Match[str], source: SourceText, closer: str) -> list[Token]:
    """Return the token for a match of the token pattern, or raise an error if there can be none. `?(` gives two."""
    kind = match.lastgroup or ""
    text = match[0]
    offset = match.start()
    if kind == "OPERATOR" and text not in UNSUPPORTED:
        operator = MATHEMATICAL_SIGNS.get(text, text)
        return [Token(OPERATOR_TYPES[operator], operator, offset)]
    if kind in ("OPERATOR", "UNKNOWN_OPERATOR", "STRAY"):
        raise GrammarError(_problem_with(match, closer), source.place(offset))
    if kind == "FUNCTION" and (text == "?(" or text.startswith("%")):  # a symbol, and then an optional part
        return [Token("NAME", text.removesuffix("("), offset), Token("_OPEN_PARENTHESIS", "(", match.end() - 1)]
    return [Token(kind, text, offset)]


def _parsed(tokens: list[Token], source: SourceText, end: int) -> Node:
    return parse(Path(__file__).with_name("syntax.lark"), tokens, source, end, HINTS)


def _unended_error(tokens: list[Token], source: SourceText, end: int, closer: str) -> GrammarError:
    """Return the error for an expression with no closer. It blames a quote or brace that may have swallowed it."""
    for token in tokens:
        if token.type in ("QUOTED", "BRACED") and "\n" in token:
            opener = token[0]
            problem = f"this {opener} isn't closed on its line. As a symbol it is %{opener}."
            return GrammarError(problem, source.place(offset_of(token)))
    return GrammarError(f"the expression doesn't end. Add a {closer or ';'} here.", source.place(end))


def _problem_with(match: re.Match[str], closer: str) -> str:
    """Say what is wrong with text that is no token, and what to write instead."""
    text = match[0]
    if text in UNSUPPORTED:
        return f"{UNSUPPORTED[text]} isn't supported."
    if len(text) > 1:
        return f"the operator {text} isn't supported."
    if text in LOGICAL_SIGNS:
        return f"first-order logic ({text}) isn't supported. As a symbol it is %{text}."
    if flag := _unquoted_flag(match):
        return f'a flag needs quotes in a regular expression. Write "{flag}".'
    if text == ";":
        return f"the expression must end with {closer} before the ;."
    if text in ("{", '"'):
        return f"this {text} is empty or left open. As a symbol it is %{text}."
    if not text.isprintable():
        return f"{text!a} is no operator here. Remove it, or put a % before it for the symbol."
    return f'{text} is no operator here. As a symbol it is %{text} or "{text}".'

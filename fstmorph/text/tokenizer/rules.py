r"""Reading token rule files. Each line is a keyword and a pattern, and an indented line continues the one before.

    define element  \p{Lu} \p{Ll}? \d*
    token           {element}+ [+-] (?= \s )     # an ion
    words           w/o = with out
    include default

docs/tokens.md describes each keyword. Definitions and includes are expanded here, and patterns are parsed later.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from fstmorph.runtime.errors import NOWHERE, GrammarError, Place, did_you_mean, shorten
from fstmorph.runtime.files import DEFAULT_ENCODING, read_lines
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.limits import MAX_LINE_CHARACTERS
from fstmorph.runtime.patterns import lazy_pattern
from fstmorph.text.tokenizer.scanner import Kind

DEFAULT_RULES = Path(__file__).with_name("default.tokens")

MAYBE = "maybe"  # the rule is off, unless a treebank is better served with it
USUALLY = "usually"  # the rule is on, unless a treebank is better served without it
CONDITIONS = (MAYBE, USUALLY)
KEYWORDS = (*Kind, "words", "define", "include", *CONDITIONS)

NO_LETTER = r"[^\p{L}\p{N}\p{M}]"  # a character that can't go on with a word
ANY_CHARACTER = r"[\s\S]"
COMMENT = lazy_pattern(r"(^|\s)#(\s.*)?$|^\s*#.*")  # from a # that stands alone, or a line that starts with one
# A use of a definition, such as {word}. Escapes are matched too, so that the braces of \p{Lu} aren't taken for one.
MACRO = lazy_pattern(r"\\[pPN]\{[^}]*\}|\\.|\{(?P<name>[^\W\d]\w*)\}")


@frozen(slots=True)
class Rule:
    """One token rule. `str` gives its line, as a model keeps it.

    Attributes:
        kind: The kind of token that it finds.
        pattern: A regular expression, with definitions expanded. If there are `words`, it is the token itself.
        words: The words of a multiword token.
        condition: MAYBE or USUALLY if a corpus may switch the rule on or off, and otherwise empty.
        place: Where the rule was written, for messages.
    """

    kind: Kind
    pattern: str
    words: tuple[str, ...] = ()
    condition: str = ""
    place: Place = NOWHERE

    @property
    def is_off(self) -> bool:
        """Whether the rule is left out until a corpus switches it on."""
        return self.condition == MAYBE

    def __str__(self) -> str:
        line = f"words {self.pattern} = {' '.join(self.words)}" if self.words else f"{self.kind} {self.pattern}"
        return f"{self.condition} {line}".lstrip()


class _Statement(NamedTuple):
    """A line together with those that continue it, without comments."""

    text: str
    place: Place


def after_whole_token(token: str) -> str:
    """Return the pattern of the one character that must follow a token that is listed by name.

    As a lookahead, it keeps the token from taking the start of a word. Where there is no such danger any character
    will do, which lets the token match as far as rules with a lookahead do.
    """
    return NO_LETTER if token[-1].isalnum() else ANY_CHARACTER


def read_rules(path: Path = DEFAULT_RULES, encoding: str = DEFAULT_ENCODING) -> list[Rule]:
    """Read the rules of a file and of those that it includes.

    Raises:
        GrammarError: A line is malformed, or there is no rule.
    """
    rules = list(_RuleReader(encoding).read_file(path))
    if not rules:
        raise GrammarError("there is no rule. Write one such as `token \\w+`, or `include default`.", Place(str(path)))
    return rules


def parse_rules(lines: Iterable[str]) -> list[Rule]:
    """Read rules from their lines, as a model keeps them. They may include no file."""
    return list(_RuleReader(DEFAULT_ENCODING).read(enumerate(lines, 1), Path()))


class _RuleReader:
    """Reads a rule file and those that it includes, which all share their definitions."""

    def __init__(self, encoding: str) -> None:
        self._encoding = encoding
        self._definitions: dict[str, str] = {}
        self._open_files: list[Path] = []  # the file being read, and those that include it

    def read_file(self, path: Path) -> Iterator[Rule]:
        self._open_files.append(path.resolve())
        yield from self.read(read_lines(path, self._encoding), path)
        self._open_files.pop()

    def read(self, lines: Iterable[tuple[int, str]], path: Path) -> Iterator[Rule]:
        """Yield the rules of some numbered lines. `path` names them in messages, and includes are found beside it."""
        for statement in _statements(lines, str(path)):
            place = statement.place
            condition, keyword, argument = _split_statement(statement)
            if keyword == "include":
                yield from self.read_file(self._included_path(argument, path, place))
            elif keyword == "define":
                name, pattern = _split_first_word(argument)
                self._definitions.setdefault(name, self._expanded(pattern, place))
            elif keyword == "words":
                yield _multiword_rule(argument, condition, place)
            else:
                yield Rule(Kind(keyword), self._expanded(argument, place), condition=condition, place=place)

    def _included_path(self, name: str, including: Path, place: Place) -> Path:
        """Return the file that an `include` names, and check that it may be read here."""
        path = DEFAULT_RULES if name == "default" else including.parent / name
        is_in_a_file = bool(self._open_files)
        if not is_in_a_file or path.resolve() in self._open_files:
            raise GrammarError(f"{shorten(name)} can't be included here, as it would include itself.", place)
        return path

    def _expanded(self, pattern: str, place: Place) -> str:
        """Return the pattern with each `{name}` replaced by its definition."""

        def replacement(match: re.Match[str]) -> str:
            name = match["name"]
            if not name:
                return match[0]
            if name not in self._definitions:
                raise GrammarError(f"{match[0]} isn't defined above.{did_you_mean(name, self._definitions)}", place)
            return f"(?:{self._definitions[name]})"

        expanded = MACRO.sub(replacement, pattern)
        if len(expanded) > MAX_LINE_CHARACTERS:
            raise GrammarError(f"the pattern has over {MAX_LINE_CHARACTERS:,} characters. Shorten it.", place)
        return expanded


def _statements(lines: Iterable[tuple[int, str]], source: str) -> list[_Statement]:
    """Drop comments and blank lines, and join each indented line to the one before, unless it starts with a keyword."""
    statements: list[_Statement] = []
    for number, line in lines:
        text = COMMENT.sub("", line.rstrip("\r\n")).strip()
        if not text:
            continue
        if line[0].isspace() and statements and not _starts_rule(text):
            begun = statements.pop()
            statements.append(_Statement(f"{begun.text} {text}", begun.place))
        else:
            statements.append(_Statement(text, Place(source, number, column=1, text=line)))
    return statements


def _starts_rule(text: str) -> bool:
    """Tell whether a line starts with a keyword, in any letter case.

    A line such as `Stop | Token` doesn't: no pattern starts with a bar, so that goes on with a list of words.
    """
    first_word, rest = _split_first_word(text)
    return first_word.lower() in KEYWORDS and not rest.startswith("|")


def _split_statement(statement: _Statement) -> tuple[str, str, str]:
    """Return a statement's condition, which may be empty, and its keyword, both in small letters, and the rest."""
    condition = ""
    keyword, rest = _split_first_word(statement.text)
    if keyword.lower() in CONDITIONS:
        condition = keyword.lower()
        keyword, rest = _split_first_word(rest)
    keyword = keyword.lower()
    if keyword not in KEYWORDS or keyword in CONDITIONS or not rest:
        advice = did_you_mean(keyword, set(KEYWORDS) - {keyword})
        raise GrammarError(f"a rule is one of {', '.join(KEYWORDS)}, and then a pattern.{advice}", statement.place)
    if condition and keyword in ("define", "include"):
        problem = f"`{condition}` is for a single rule, and can't go before `{keyword}`"
        raise GrammarError(f"{problem}. Remove it, or put it before each rule that it is meant for.", statement.place)
    return condition, keyword, rest


def _split_first_word(text: str) -> tuple[str, str]:
    """Return the first word and the rest. Either may be empty."""
    parts = text.split(maxsplit=1)
    if len(parts) < 2:
        return text.strip(), ""
    return parts[0], parts[1]


def _multiword_rule(text: str, condition: str, place: Place) -> Rule:
    """Read what follows the keyword in `words del = di il`."""
    match text.split():
        case [token, "=", *words] if len(words) >= 2:
            return Rule(Kind.TOKEN, token, tuple(words), condition, place)
    raise GrammarError("write a token and its words, as in `words del = di il`.", place)

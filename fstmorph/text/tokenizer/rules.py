"""Token rule files. Each line is a keyword and a pattern, and an indented line continues the one before."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from fstmorph.runtime.errors import NOWHERE, GrammarError, Place, did_you_mean, shorten
from fstmorph.runtime.files import DEFAULT_ENCODING, read_lines
from fstmorph.runtime.limits import MAX_LINE_CHARACTERS
from fstmorph.text.tokenizer.scanner import Kind

DEFAULT = Path(__file__).with_name("default.tokens")
MAYBE, USUALLY = CONDITIONS = "maybe", "usually"
KEYWORDS = (*Kind, "words", "define", "include", *CONDITIONS)
NO_LETTER = r"[^\p{L}\p{N}\p{M}]"
MACRO = re.compile(r"\\[pPN]\{[^}]*\}|\\.|\{([^\W\d]\w*)\}")


@dataclass(frozen=True, slots=True)
class Rule:
    """With `words`, the pattern is the token itself. A corpus may switch a rule with a condition on or off."""

    kind: Kind
    pattern: str
    words: tuple[str, ...] = ()
    condition: str = ""
    place: Place = NOWHERE

    @property
    def is_off(self) -> bool:
        return self.condition == MAYBE

    def __str__(self) -> str:
        line = f"words {self.pattern} = {' '.join(self.words)}" if self.words else f"{self.kind} {self.pattern}"
        return f"{self.condition} {line}".lstrip()


def after_whole(token: str) -> str:
    """A lookahead that keeps a listed token from taking the start of a word, and lets it match as far as others do."""
    return NO_LETTER if token[-1].isalnum() else r"[\s\S]"


def read_rules(path: Path = DEFAULT, encoding: str = DEFAULT_ENCODING) -> list[Rule]:
    rules = list(_rules(read_lines(path, encoding), path, {}, encoding, (path.resolve(),)))
    if not rules:
        raise GrammarError("there is no rule. Write one such as `token \\w+`, or `include default`.", Place(str(path)))
    return rules


def parse_rules(lines: Iterable[str]) -> list[Rule]:
    """As a model keeps them."""
    return list(_rules(enumerate(lines, 1), Path(), {}, DEFAULT_ENCODING, None))


def _rules(
    lines: Iterable[tuple[int, str]], path: Path, macros: dict[str, str], encoding: str, above: tuple[Path, ...] | None
) -> Iterator[Rule]:
    for place, statement in _statements(lines, str(path)):
        keyword, rest = _first_word(statement)
        if condition := keyword.lower() * (keyword.lower() in CONDITIONS):
            keyword, rest = _first_word(rest)
        if (keyword := keyword.lower()) not in KEYWORDS or keyword in CONDITIONS or not rest:
            advice = did_you_mean(keyword, set(KEYWORDS) - {keyword})
            raise GrammarError(f"a rule is one of {', '.join(KEYWORDS)}, and then a pattern.{advice}", place)
        if keyword == "include":
            other = DEFAULT if rest == "default" else path.parent / rest
            if above is None or other.resolve() in above:
                raise GrammarError(f"{shorten(rest)} can't be included here, as it would include itself.", place)
            yield from _rules(read_lines(other, encoding), other, macros, encoding, (*above, other.resolve()))
        elif keyword == "define":
            name, pattern = _first_word(rest)
            macros.setdefault(name, _expanded(pattern, macros, place))
        elif keyword == "words":
            token, (equals, *words) = rest.split()[0], rest.split()[1:] or [""]
            if equals != "=" or len(words) < 2:
                raise GrammarError("write a token and its words, as in `words del = di il`.", place)
            yield Rule(Kind.TOKEN, token, tuple(words), condition, place)
        else:
            yield Rule(Kind(keyword), _expanded(rest, macros, place), (), condition, place)


def _statements(lines: Iterable[tuple[int, str]], source: str) -> list[tuple[Place, str]]:
    statements: list[tuple[Place, str]] = []
    for number, line in lines:
        if not (text := re.sub(r"(^|\s)#(\s.*)?$|^\s*#.*", "", line.rstrip("\r\n")).strip()):
            continue
        if line[0].isspace() and statements and _first_word(text)[0] not in KEYWORDS:
            statements[-1] = statements[-1][0], f"{statements[-1][1]} {text}"
        else:
            statements.append((replace(Place(source, number), column=1, text=line), text))
    return statements


def _first_word(text: str) -> tuple[str, str]:
    first, rest, *_ = [*text.split(None, 1), "", ""]
    return first, rest


def _expanded(pattern: str, macros: dict[str, str], place: Place) -> str:
    def body(found: re.Match[str]) -> str:
        if found[1] and found[1] not in macros:
            raise GrammarError(f"{found[0]} isn't defined above.{did_you_mean(found[1], macros)}", place)
        return f"(?:{macros[found[1]]})" if found[1] else found[0]

    if len(expanded := MACRO.sub(body, pattern)) > MAX_LINE_CHARACTERS:
        raise GrammarError(f"the pattern has over {MAX_LINE_CHARACTERS:,} characters. Shorten it.", place)
    return expanded

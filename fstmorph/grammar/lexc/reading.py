"""The sections and entries of lexc files."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from fstmorph.grammar.calculus.net import Net
from fstmorph.grammar.regex.evaluation import Environment
from fstmorph.grammar.source import Source, unescaped
from fstmorph.grammar.weights import parse_weight
from fstmorph.runtime.errors import GrammarError, Place, shorten

WORD = r'(?:[^ \t\n\f\v!;"%]|%[^\n])+'
GAP = r"(?:[ \t\n\f\v]|![^\n]*)*+"
TOKEN = re.compile(rf'{GAP}(?:(?P<word>{WORD})|(?P<end>;)|(?P<gloss>"[^"\n]*")|(?P<other>.))')
HEADING = re.compile(rf"[ \t]+({WORD})(?P<entry>[ \t]*[;\"])?")
ALONE = re.compile(r"[ \t]*(?:!|$)", re.MULTILINE)
DEFINITION = re.compile(rf"{GAP}((?:[^\s!;=%]|%.)+)\s*=")
PAIR = re.compile(r"((?:[^:%]|%.)*+)(?::((?:[^:%]|%.)*+))?")
WEIGHT = re.compile(r"weight\s*:\s*([^\s\"]*)", re.IGNORECASE)
SECTIONS = {
    **dict.fromkeys(("multichar_symbols", "alphabets"), "symbols"),
    **dict.fromkeys(("definitions", "declarations"), "definitions"),
    "noflags": "noflags",
}


class Entry(NamedTuple):
    """`upper` and `lower` still have their escapes. A regex entry has its network instead."""

    upper: str
    lower: str
    net: Net | None
    continuation: str
    weight: float
    source: Source
    offset: int
    continuation_offset: int


@dataclass(slots=True)
class Lexicon:
    place: Place
    entries: list[Entry] = field(default_factory=list)


class Reader:
    def __init__(self, environment: Environment) -> None:
        self.environment = environment
        self.lexicons: dict[str, Lexicon] = {}
        self.symbols: set[str] = set()
        self._section = ""
        self._entries: list[Entry] = []

    def read(self, source: Source) -> None:
        self.environment.compilation.announce("the lexicon", Place(str(source.path)))
        offset = 0
        while token := TOKEN.match(source.text, offset):
            word, start = token["word"] or "", token.start(token.lastgroup or 0)
            if word == "END" and source.starts_line(start) and _is_last(source, token.end()):
                return
            if end := self._heading(source, word, start):
                offset = end
            elif self._section == "entries":
                offset = self._entry(source, token)
            elif self._section == "definitions":
                offset = self._definition(source, start)
            elif not self._section or not (word or token["end"]):
                problem = "must be escaped, with a % before it" if self._section else "comes before any section"
                shown = shorten(token[token.lastgroup or 0])
                raise GrammarError(
                    f"{shown} {problem}. Sections are Multichar_Symbols, Definitions and LEXICON; "
                    "a comment starts with !.",
                    source.place(start),
                )
            else:
                if word and self._section == "symbols":
                    self.symbols.add(unescaped(word))
                    if word.lstrip("%").startswith("@"):
                        self.environment.compilation.symbols.check_flag(unescaped(word), source.place(start))
                offset = token.end()

    def _heading(self, source: Source, word: str, start: int) -> int:
        """If a section starts here, enter it and return where its heading ends."""
        end, folded = start + len(word), word.lower()
        if folded == "lexicon" and (name := HEADING.match(source.text, end)):
            if word == "LEXICON" or (
                source.starts_line(start) and not name["entry"] and (word == "Lexicon" or self._section != "entries")
            ):
                lexicon = self.lexicons.setdefault(unescaped(name[1]), Lexicon(source.place(name.start(1))))
                self._section, self._entries = "entries", lexicon.entries
                return name.end(1)
        elif word == "LEXICON":
            raise GrammarError(
                "this lexicon has no name. Put one after LEXICON, on the same line.", source.place(start)
            )
        elif folded in SECTIONS and source.starts_line(start):
            is_plain = word == "Multichar_Symbols" or (word != folded and ALONE.match(source.text, end))
            if is_plain or self._section != "entries":  # where it could also be an entry's word
                self._section = SECTIONS[folded]
                return end
        return 0

    def _definition(self, source: Source, start: int) -> int:
        if not (head := DEFINITION.match(source.text, start)):
            raise GrammarError(
                "a definition looks like `Name = regex ;`. Entries need a LEXICON above them.", source.place(start)
            )
        net, end = self.environment.read(source, head.end(), f"the definition {head[1]}")
        self.environment.define(unescaped(head[1]), net)
        return end

    def _entry(self, source: Source, first: re.Match[str]) -> int:
        start, net, weight = first.start(first.lastgroup or 0), None, 0.0
        token: re.Match[str] | None = first
        end = start
        if source.text[start] == "<":
            net, end = self.environment.read(source, start + 1, "a regex entry", closer=">")
            token = TOKEN.match(source.text, end)
        words: list[re.Match[str]] = []
        while token and token["word"] and token["word"] != "LEXICON" and len(words) < 5:
            words.append(token)
            end, token = token.end(), TOKEN.match(source.text, token.end())
        if token and token["gloss"] and words:
            if given := WEIGHT.search(token["gloss"]):
                weight = parse_weight(given[1], source.place(token.start("gloss") + given.start(1)))
                self.environment.compilation.looks_like_hfst = True
            end, token = token.end(), TOKEN.match(source.text, token.end())
        texts = [word["word"] for word in words]
        pair = PAIR.fullmatch("".join(texts[:-1]))
        if not (token and token["end"] and words and pair and (len(words) <= 2 or _is_spaced_pair(texts[:-1]))) or (
            net and len(words) > 1
        ):
            raise _malformed(source, words, token, end)
        if len(words) > 1 and "\n" in words[-1][0] and source.starts_line(words[-1].start("word")):
            problem = (
                f"this is read as an entry that continues in {texts[-1]}, on the next line. If it ends here, add a ;."
            )
            self.environment.compilation.warn(problem, source.place(words[-2].end()))
        if len(words) > 2 and not self.environment.compilation.is_hfst:
            problem = "foma would drop what comes before this space. As in hfst, it is kept. Remove the space."
            self.environment.compilation.warn(problem, source.place(words[-3].end()))
        lower = pair[1] if pair[2] is None else pair[2]
        self._entries.append(
            Entry(pair[1], lower, net, unescaped(texts[-1]), weight, source, start, words[-1].start("word"))
        )
        return token.end()


def _is_last(source: Source, end: int) -> bool:
    """`END ;` and `END Noun ;` are entries."""
    following = TOKEN.match(source.text, end)
    return not following or (bool(ALONE.match(source.text, end)) and not following["end"])


def _is_spaced_pair(texts: list[str]) -> bool:
    """hfst allows spaces around the colon."""
    return all(after.startswith(":") or re.search(r"(?<!%)(%%)*:$", before) for before, after in pairwise(texts))


def _malformed(source: Source, words: list[re.Match[str]], token: re.Match[str] | None, end: int) -> GrammarError:
    for word, following in pairwise(words):
        if "\n" in following[0]:
            token, end = None, word.end()
            break
    if words and words[0]["word"].lower() == "lexicon":
        return GrammarError("a heading is written in capitals. Write LEXICON.", source.place(words[0].start("word")))
    if (token and token["other"]) or (token and token["gloss"] and not words):
        sign = token[token.lastgroup or 0][0]
        return GrammarError(
            f"a {sign} in an entry must be escaped. Write %{sign}.", source.place(token.start(token.lastgroup or 0))
        )
    if not token or (not token["end"] and len(words) < 3):
        return GrammarError("the entry doesn't end. Add a ; here.", source.place(end))
    if not words:
        return GrammarError(
            "the entry has no continuation class. Name a lexicon before the ;, or # to end the word.",
            source.place(token.start("end")),
        )
    if not PAIR.fullmatch(words[0]["word"]):
        return GrammarError(
            "the entry has two colons. Write %: for a colon in a word.", source.place(words[0].start("word"))
        )
    problem = (
        "the entry has more than a form and a continuation class. Write a space in a word as `% `, or add a missing ;."
    )
    return GrammarError(problem, source.place(words[0].end()))

"""The sections and entries of lexc files.

An entry is a form, a continuation class, a gloss and a semicolon: `+Pl:s # "weight: 1" ;`. The form may be left out, or
be a regex between `<` and `>`, and the gloss may be left out. Only `LEXICON` is reserved. `END` or `Lexicon` may be a
form, so it takes the layout to tell a heading from an entry.
"""

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from fstmorph.grammar.calculus.net import Net
from fstmorph.grammar.regex.evaluation import Environment
from fstmorph.grammar.source import Source, unescaped
from fstmorph.grammar.weights import parse_weight
from fstmorph.runtime.errors import GrammarError, Place, shorten

WORD = r'(?:[^ \t\n\f\v!;"%]|%[^\n])+'
GAP = r"(?:[ \t\n\f\v]|![^\n]*)*+"  # spaces and comments
TOKEN = re.compile(rf'{GAP}(?:(?P<word>{WORD})|(?P<semicolon>;)|(?P<gloss>"[^"\n]*")|(?P<stray>.))')
LEXICON_NAME = re.compile(rf"[ \t]+(?P<name>{WORD})(?P<entry_end>[ \t]*[;\"])?")
BLANK_TO_LINE_END = re.compile(r"[ \t]*(?:!|$)", re.MULTILINE)
DEFINITION_HEAD = re.compile(rf"{GAP}(?P<name>(?:[^\s!;=%]|%.)+)\s*=")
PAIR = re.compile(r"(?P<upper>(?:[^:%]|%.)*+)(?::(?P<lower>(?:[^:%]|%.)*+))?")
FINAL_COLON = re.compile(r"(?<!%)(%%)*:$")  # one that isn't escaped
WEIGHT = re.compile(r"weight\s*:\s*(?P<number>[^\s\"]*)", re.IGNORECASE)
PLAIN_ENTRY_WORDS = 2  # a form and a continuation class
MAX_ENTRY_WORDS = 5  # one more than the longest entry, `upper : lower Class`, which is enough to show a mistake

Token = re.Match[str]  # of TOKEN, so it starts with the gap before it


class Section(Enum):
    NONE = auto()  # before the first heading
    SYMBOLS = auto()
    DEFINITIONS = auto()
    NO_FLAGS = auto()  # hfst's list of lexicons that get no flags of its making; it is passed over
    LEXICON = auto()


SECTIONS_BY_HEADING = {
    "multichar_symbols": Section.SYMBOLS,
    "alphabets": Section.SYMBOLS,
    "definitions": Section.DEFINITIONS,
    "declarations": Section.DEFINITIONS,
    "noflags": Section.NO_FLAGS,
}


class Entry(NamedTuple):
    """An entry of a lexicon. `upper` and `lower` still have their escapes. A regex entry has `net` in their place."""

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
    """The entries under all the headings with one name."""

    place: Place  # of the first heading
    entries: list[Entry] = field(default_factory=list)


@dataclass(slots=True)
class _EntryTokens:
    """The tokens of what should be an entry."""

    words: list[Token]
    gloss: Token | None
    following: Token | None  # a semicolon if all is well, and None at the file's end
    end: int  # the offset after the words and the gloss


class Reader:
    """Collects the lexicons and declared symbols of lexc files. A file goes on in the section where the last ended."""

    def __init__(self, environment: Environment) -> None:
        self.lexicons: dict[str, Lexicon] = {}
        self.declared_symbols: set[str] = set()
        self._environment = environment
        self._compilation = environment.compilation
        self._section = Section.NONE
        self._entries: list[Entry] = []  # of the lexicon that is being read

    def read(self, source: Source) -> None:
        """Read a file, up to its end or the line `END`."""
        self._compilation.announce("the lexicon", Place(str(source.path)))
        offset = 0
        while token := TOKEN.match(source.text, offset):
            word = token["word"] or ""
            start = _start_of(token)
            if word == "END" and _ends_file(source, token):
                return
            if heading_end := self._read_heading(source, word, start):
                offset = heading_end
            elif self._section is Section.LEXICON:
                offset = self._read_entry(source, token, start)
            elif self._section is Section.DEFINITIONS:
                offset = self._read_definition(source, start)
            else:
                self._read_declaration(source, token)
                offset = token.end()

    def _read_heading(self, source: Source, word: str, start: int) -> int | None:
        """If this word starts a section, enter it and return where its heading ends."""
        lowercase = word.lower()
        if lowercase == "lexicon":
            return self._read_lexicon_heading(source, word, start)
        if lowercase not in SECTIONS_BY_HEADING or not source.starts_line(start):
            return None
        end = start + len(word)
        if self._section is Section.LEXICON and word != "Multichar_Symbols":
            # Here it could be an entry's form. A heading has a capital, and is alone on its line.
            is_heading = word != lowercase and BLANK_TO_LINE_END.match(source.text, end)
            if not is_heading:
                return None
        self._section = SECTIONS_BY_HEADING[lowercase]
        return end

    def _read_lexicon_heading(self, source: Source, word: str, start: int) -> int | None:
        """Enter a lexicon, unless the word is an entry's form, as in `Lexicon Noun ;`. `LEXICON` never is one."""
        heading = LEXICON_NAME.match(source.text, start + len(word))
        if not heading:
            if word == "LEXICON":
                problem = "this lexicon has no name. Put one after LEXICON, on the same line."
                raise GrammarError(problem, source.place(start))
            return None
        if word != "LEXICON":
            if heading["entry_end"] or not source.starts_line(start):
                return None
            if word != "Lexicon" and self._section is Section.LEXICON:
                return None
        lexicon = self.lexicons.setdefault(unescaped(heading["name"]), Lexicon(source.place(heading.start("name"))))
        self._section = Section.LEXICON
        self._entries = lexicon.entries
        return heading.end("name")

    def _read_declaration(self, source: Source, token: Token) -> None:
        """Take a token that is in no lexicon or definition. Under Multichar_Symbols, a word declares a symbol."""
        if self._section is Section.NONE or token["gloss"] or token["stray"]:
            if self._section is Section.NONE:
                problem = f"{shorten(_text_of(token))} comes before any section."
            else:
                problem = f"{shorten(_text_of(token))} must be escaped, with a % before it."
            advice = "Sections are Multichar_Symbols, Definitions and LEXICON; a comment starts with !."
            raise GrammarError(f"{problem} {advice}", source.place(_start_of(token)))
        word = token["word"]
        if word and self._section is Section.SYMBOLS:
            self.declared_symbols.add(unescaped(word))
            if word.lstrip("%").startswith("@"):
                self._compilation.symbols.check_flag(unescaped(word), source.place(_start_of(token)))

    def _read_definition(self, source: Source, start: int) -> int:
        """Define `Name = regex ;`, and return where it ends."""
        head = DEFINITION_HEAD.match(source.text, start)
        if not head:
            problem = "a definition looks like `Name = regex ;`. Entries need a LEXICON above them."
            raise GrammarError(problem, source.place(start))
        net, end = self._environment.read(source, head.end(), f"the definition {head['name']}")
        self._environment.define(unescaped(head["name"]), net)
        return end

    def _read_entry(self, source: Source, first: Token, start: int) -> int:
        """Add the entry whose first token is at `start` to the current lexicon, and return where it ends."""
        net = None
        if source.text[start] == "<":
            net, regex_end = self._environment.read(source, start + 1, "a regex entry", closer=">")
            tokens = _scan_entry(source, TOKEN.match(source.text, regex_end), regex_end)
        else:
            tokens = _scan_entry(source, first, start)
        weight = self._weight_in(source, tokens.gloss) if tokens.gloss else 0.0

        if not (tokens.words and tokens.following and tokens.following["semicolon"]):
            raise _malformed_entry_error(source, tokens)
        *form_parts, continuation = [word["word"] for word in tokens.words]
        pair = PAIR.fullmatch("".join(form_parts))
        if not pair or (net and form_parts) or (len(form_parts) > 1 and not _is_spaced_pair(form_parts)):
            raise _malformed_entry_error(source, tokens)
        if form_parts:
            self._warn_of_spacing(source, tokens.words)

        upper, lower = pair.groups(default=pair["upper"])
        continuation_offset = tokens.words[-1].start("word")
        self._entries.append(
            Entry(upper, lower, net, unescaped(continuation), weight, source, start, continuation_offset)
        )
        return tokens.following.end()

    def _weight_in(self, source: Source, gloss: Token) -> float:
        """Return the weight in a gloss such as "weight: 1.5", or 0. Only hfst has weights, so one shows the dialect."""
        match = WEIGHT.search(gloss["gloss"])
        if not match:
            return 0.0
        self._compilation.looks_like_hfst = True
        return parse_weight(match["number"], source.place(gloss.start("gloss") + match.start("number")))

    def _warn_of_spacing(self, source: Source, words: list[Token]) -> None:
        """Warn of an entry with a form that may be two entries with a ; missing, or that foma reads otherwise."""
        *form_parts, continuation = words
        if _follows_line_break(continuation) and source.starts_line(continuation.start("word")):
            problem = f"this is read as an entry that continues in {continuation['word']}, on the next line."
            self._compilation.warn(f"{problem} If it ends here, add a ;.", source.place(form_parts[-1].end()))
        if len(form_parts) > 1 and not self._compilation.is_hfst:
            problem = "foma would drop what comes before this space. As in hfst, it is kept. Remove the space."
            self._compilation.warn(problem, source.place(form_parts[-2].end()))


def _start_of(token: Token) -> int:
    """Return a token's offset, past the gap before it."""
    return token.start(token.lastgroup or 0)


def _text_of(token: Token) -> str:
    """Return a token's text, without the gap before it."""
    return token[token.lastgroup or 0]


def _follows_line_break(token: Token) -> bool:
    return "\n" in token.group()


def _ends_file(source: Source, end_word: Token) -> bool:
    """Return whether the word `END` ends the file. `END ;` and `END Noun ;` are entries."""
    if not source.starts_line(_start_of(end_word)):
        return False
    following = TOKEN.match(source.text, end_word.end())
    if not following:
        return True
    return bool(BLANK_TO_LINE_END.match(source.text, end_word.end())) and not following["semicolon"]


def _scan_entry(source: Source, token: Token | None, start: int) -> _EntryTokens:
    """Take an entry's words and its gloss, from `token` at the offset `start` on."""
    words: list[Token] = []
    gloss = None
    end = start
    while token and token["word"] and token["word"] != "LEXICON" and len(words) < MAX_ENTRY_WORDS:
        words.append(token)
        end = token.end()
        token = TOKEN.match(source.text, end)
    if words and token and token["gloss"]:
        gloss = token
        end = token.end()
        token = TOKEN.match(source.text, end)
    return _EntryTokens(words, gloss, token, end)


def _is_spaced_pair(form_parts: list[str]) -> bool:
    """Return whether each space in a form is beside its colon, as in `dog : hound`, which hfst allows."""
    return all(after.startswith(":") or FINAL_COLON.search(before) for before, after in pairwise(form_parts))


def _malformed_entry_error(source: Source, tokens: _EntryTokens) -> GrammarError:
    """Return the error that best explains why these tokens are no entry."""
    words = tokens.words
    following = tokens.following
    if words and words[0]["word"].lower() == "lexicon":
        return GrammarError("a heading is written in capitals. Write LEXICON.", source.place(_start_of(words[0])))

    unended = "the entry doesn't end. Add a ; here."
    for word, next_word in pairwise(words):
        if _follows_line_break(next_word):
            return GrammarError(unended, source.place(word.end()))
    if following and (following["stray"] or (following["gloss"] and not words)):
        sign = _text_of(following)[0]
        return GrammarError(f"a {sign} in an entry must be escaped. Write %{sign}.", source.place(_start_of(following)))
    if not following or (not following["semicolon"] and len(words) <= PLAIN_ENTRY_WORDS):
        return GrammarError(unended, source.place(tokens.end))

    if not words:
        problem = "the entry has no continuation class. Name a lexicon before the ;, or # to end the word."
        return GrammarError(problem, source.place(_start_of(following)))
    if not PAIR.fullmatch(words[0]["word"]):
        problem = "the entry has two colons. Write %: for a colon in a word."
        return GrammarError(problem, source.place(_start_of(words[0])))
    problem = "the entry has more than a form and a continuation class."
    return GrammarError(f"{problem} Write a space in a word as `% `, or add a missing ;.", source.place(words[0].end()))

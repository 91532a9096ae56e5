"""The sections of lexc files: their headings, declared symbols, definitions and lexicons.

Only `LEXICON` is reserved. `END`, `Lexicon` or `Definitions` may also be a form, a symbol or a name, so it takes the
layout to tell a heading from those.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from fstmorph.grammar.lexc.entries import WEIGHT, EntryReader, LexcEntry
from fstmorph.grammar.lexc.tokens import GAP, TOKEN, WORD, Token, start_of, text_of, warn_of_false_space
from fstmorph.grammar.project import Dialect
from fstmorph.grammar.regex.evaluation import Environment
from fstmorph.grammar.source import SourceText, unescaped
from fstmorph.grammar.warning_kinds import Kind
from fstmorph.runtime.errors import GrammarError, Place, shorten

ROOT = "Root"

LEXICON_NAME = re.compile(rf"[ \t]+(?P<name>{WORD})(?P<entry_end>[ \t]*[;\"])?")
BLANK_TO_LINE_END = re.compile(r"[ \t]*(?:!|$)", re.MULTILINE)
DEFINITION_HEAD = re.compile(rf"{GAP}(?P<name>(?:[^\s!;=%]|%.)+)\s*=")
DEFINITION_ON_A_NEW_LINE = re.compile(r"\n[ \t]*(?P<name>\w+)[ \t]*=(?!>)")
LEXICON_ON_A_NEW_LINE = re.compile(r"\n[ \t]*LEXICON[ \t]")
EQUALS_SIGN = re.compile(r"[ \t]*=")
SEMICOLON_ON_THE_LINE = re.compile(r"(?:[^\n!;%]|%.)*+;")  # outside a comment
NEXT_LINE_ENDS_AN_ENTRY = re.compile(GAP + SEMICOLON_ON_THE_LINE.pattern)
LINE_WITH_SEMICOLON = re.compile(f"^{SEMICOLON_ON_THE_LINE.pattern}", re.MULTILINE)
COMMENT_START = re.compile(r"(?<!%)!")
WEIGHT_IN_GLOSS_OR_REGEX = re.compile(rf'"[^"\n]*{WEIGHT.pattern}|<[^<>"\n]*::[ \t]*[-+]?\d', re.IGNORECASE)


class Section(Enum):
    NONE = auto()  # before the first heading
    SYMBOLS = auto()
    DEFINITIONS = auto()
    NO_FLAGS = auto()  # hfst's list of lexicons that get no flags of its making; it is passed over
    LEXICON = auto()


SECTIONS_BY_HEADING = {
    "multichar_symbols": Section.SYMBOLS,
    "multichar_symbols:": Section.SYMBOLS,
    "alphabets": Section.SYMBOLS,
    "definitions": Section.DEFINITIONS,
    "declarations": Section.DEFINITIONS,
    "noflags": Section.NO_FLAGS,
}


@dataclass(slots=True)
class Lexicon:
    """The entries under all the headings with one name."""

    place: Place  # of the first heading
    entries: list[LexcEntry] = field(default_factory=list)


class LexcReader:
    """Collects the lexicons and declared symbols of lexc files. A file goes on in the section where the last ended."""

    def __init__(self, environment: Environment, sources: Sequence[SourceText]) -> None:
        self.lexicons: dict[str, Lexicon] = {}
        self.declared_symbols: set[str] = set()
        self._environment = environment
        self._compilation = environment.compilation
        self._sources = sources
        self._entry_reader = EntryReader(environment, sources)
        self._section = Section.NONE
        self._entries: list[LexcEntry] = []  # of the lexicon that is being read
        self._headings: dict[str, Place] = {}  # the latest with each name

    def read(self) -> None:
        """Read all the files."""
        if any(map(_has_weights, self._sources)):  # asked first, so that all the entries are read in one dialect
            self._compilation.looks_like_hfst = True
        for source in self._sources:
            self._read_file(source)

    def _read_file(self, source: SourceText) -> None:
        """Read a file, up to its end or the word `END`."""
        self._compilation.announce("the lexicon", Place(str(source.path)))
        offset = 0
        while token := TOKEN.match(source.text, offset):
            word = token["word"] or ""
            start = start_of(token)
            if heading_end := self._read_heading(source, word, start):
                offset = heading_end
            elif token["semicolon"] and source.text.endswith(";", 0, offset):
                self._compilation.warn(
                    Kind.SLIP, "this ; ends nothing, and is skipped. Remove it.", source.place(start)
                )
                offset = token.end()
            elif self._section is Section.LEXICON:
                entry, offset = self._entry_reader.read(source, token, start)
                self._entries.append(entry)
            elif self._section is Section.DEFINITIONS:
                offset = self._read_definition(source, start)
            else:
                self._read_declaration(source, token)
                offset = token.end()
            if self._section is Section.LEXICON:
                offset = self._entry_reader.read_plain(source, offset, self._entries)

    def _read_end(self, source: SourceText, start: int) -> int | None:
        """If the word `END` is a keyword here, return where reading goes on. Say so if entries are left unread.

        hfst stops at any `END` that starts a line. foma has no such keyword, and reads on.
        """
        end = start + len("END")
        file_end = len(source.text)
        following = TOKEN.match(source.text, end)
        if not following:
            return file_end
        if self._section is not Section.LEXICON or not source.starts_line(start) or following["semicolon"]:
            return None

        dialect = self._compilation.project.dialect
        place = source.place(start)
        if SEMICOLON_ON_THE_LINE.match(source.text, end):  # as in `END Noun ;`
            if dialect != Dialect.HFST:
                return None
            self._compilation.warn(Kind.SLIP, "as in hfst, this END ends the file. For an entry, write %END.", place)
            return file_end
        if not LINE_WITH_SEMICOLON.search(source.text, end):
            return file_end
        if dialect == Dialect.FOMA:
            self._compilation.warn(
                Kind.SLIP, "as in foma, this END doesn't end the file. Remove it, or what follows it.", place
            )
            return end
        if self._compilation.is_hfst:
            self._compilation.notice(Kind.SKIPPED, "the entries after this END aren't read.", place)
        else:
            problem = "the entries after this END aren't read, though foma reads them."
            self._compilation.warn(Kind.SLIP, f"{problem} Remove the END, or put a ! before each of them.", place)
        return file_end

    def _read_heading(self, source: SourceText, word: str, start: int) -> int | None:
        """If this word starts a section, enter it and return where its heading ends. `END` counts as a heading."""
        if word == "END":
            return self._read_end(source, start)
        lowercase = word.lower()
        if lowercase != "lexicon" and lowercase not in SECTIONS_BY_HEADING:
            return None
        end = start + len(word)
        if self._section is Section.DEFINITIONS and EQUALS_SIGN.match(source.text, end):
            return None
        if lowercase == "lexicon":
            return self._read_lexicon_heading(source, word, start)
        if not self._is_heading(source, word, start):
            return None
        self._section = SECTIONS_BY_HEADING[lowercase]
        return end

    def _is_heading(self, source: SourceText, word: str, start: int) -> bool:
        """Return whether a word such as `Definitions` starts its section here, and is no form or symbol."""
        end = start + len(word)
        has_capital = word != word.lower()
        starts_line = source.starts_line(start)
        if self._section is Section.LEXICON:
            if word == "Multichar_Symbols":
                return not SEMICOLON_ON_THE_LINE.match(source.text, end)
            if word == "Definitions" and DEFINITION_HEAD.match(source.text, end):
                return True
            return has_capital and starts_line and BLANK_TO_LINE_END.match(source.text, end) is not None
        if self._section is Section.SYMBOLS and SECTIONS_BY_HEADING[word.lower()] is Section.DEFINITIONS:
            return (has_capital and starts_line) or DEFINITION_HEAD.match(source.text, end) is not None
        if self._section is Section.SYMBOLS:
            return has_capital and starts_line
        return True

    def _read_lexicon_heading(self, source: SourceText, word: str, start: int) -> int | None:
        """Enter a lexicon, unless the word is a form or a symbol, as in `Lexicon Noun ;`. `LEXICON` never is one."""
        heading = LEXICON_NAME.match(source.text, start + len(word))
        if not heading:
            if word == "LEXICON":
                problem = "this lexicon has no name. Put one after LEXICON, on the same line."
                raise GrammarError(problem, source.place(start))
            return None
        if word != "LEXICON" and heading["entry_end"]:
            return None
        if word not in ("LEXICON", "Lexicon"):  # neither tool takes it, so it is a heading only if nothing else fits
            if self._section is Section.LEXICON or not source.starts_line(start):
                return None
            if self._section is Section.SYMBOLS and not NEXT_LINE_ENDS_AN_ENTRY.match(source.text, heading.end()):
                return None
        self._enter_lexicon(unescaped(heading["name"]), source.place(heading.start("name")))
        return heading.end("name")

    def _enter_lexicon(self, name: str, place: Place) -> None:
        """Add the entries from here on to the lexicon with this name. Only Root is expected again, once in a file."""
        earlier = self._headings.get(name)
        if earlier and (name != ROOT or earlier.source == place.source):
            where = f"line {earlier.line}"
            if earlier.source != place.source:
                where += f" of {earlier.source}"
            problem = f"there is already a LEXICON {name}, on {where}. They are merged, as in foma; hfst refuses this."
            self._compilation.warn(
                Kind.REPEATED_LEXICON, f"{problem} Rename one, or put the entries under one heading.", place
            )
        self._headings[name] = place
        self._section = Section.LEXICON
        self._entries = self.lexicons.setdefault(name, Lexicon(place)).entries

    def _read_declaration(self, source: SourceText, token: Token) -> None:
        """Take a token that is in no lexicon or definition. Under Multichar_Symbols, a word declares a symbol."""
        start = start_of(token)
        if self._section is Section.NONE or token["gloss"] or token["stray"]:
            if self._section is Section.NONE:
                problem = f"{shorten(text_of(token))} comes before any section."
            else:
                problem = f"{shorten(text_of(token))} must be escaped, with a % before it."
            advice = "Sections are Multichar_Symbols, Definitions and LEXICON; a comment starts with !."
            raise GrammarError(f"{problem} {advice}", source.place(start))
        if self._section is Section.NO_FLAGS:
            if token["semicolon"]:
                self._section = Section.NONE
        elif token["semicolon"]:
            problem = "this ; is under Multichar_Symbols, so the words before it are symbols, and no entry."
            self._compilation.warn(Kind.SLIP, f"{problem} Remove it, or put a LEXICON above.", source.place(start))
        else:
            self._declare_symbol(source, token)

    def _declare_symbol(self, source: SourceText, word: Token) -> None:
        """Add a word under Multichar_Symbols to the declared symbols, and check it if it looks like a flag."""
        symbol = unescaped(word["word"])
        self.declared_symbols.add(symbol)
        warn_of_false_space(self._compilation, source, word)
        if symbol.startswith("@"):
            self._compilation.symbols.check_flag(symbol, source.place(start_of(word)))

    def _read_definition(self, source: SourceText, start: int) -> int:
        """Define `Name = regex ;`, and return where it ends."""
        head = DEFINITION_HEAD.match(source.text, start)
        if not head:
            problem = "a definition looks like `Name = regex ;`. Entries need a LEXICON above them."
            raise GrammarError(problem, source.place(start))
        net, end = self._environment.read(source, head.end(), f"the definition {head['name']}")
        if LEXICON_ON_A_NEW_LINE.search(source.text, head.end(), end):
            problem = "the definition runs into the next LEXICON. Add a ;, or write %# for a # before it."
            raise GrammarError(problem, source.place(start))
        self._environment.define(unescaped(head["name"]), net)
        if swallowed := DEFINITION_ON_A_NEW_LINE.search(source.text, head.end(), end):
            problem = f"this line is read as part of the definition {head['name']}."
            advice = "If it starts a new one, add a ; above it."
            self._compilation.warn(Kind.SLIP, f"{problem} {advice}", source.place(swallowed.start("name")))
        return end


def _has_weights(source: SourceText) -> bool:
    """Return whether a file has a weight outside its comments. Only hfst has weights, so one shows the dialect."""
    for weight in WEIGHT_IN_GLOSS_OR_REGEX.finditer(source.text):
        line_start = source.text.rfind("\n", 0, weight.start()) + 1
        if not COMMENT_START.search(source.text, line_start, weight.start()):
            return True
    return False

"""The sections of lexd files: `PATTERNS`, `PATTERN Name`, `LEXICON Name` and `ALIAS Name Other`."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.lexd.entries import LexdEntry, read_segment
from fstmorph.grammar.lexd.lines import SPACE, Line
from fstmorph.grammar.lexd.patterns import Elements, PatternReader, read_column_number
from fstmorph.grammar.lexd.tags import NAME_ENDS, NO_TAGS, Tags, read_tags
from fstmorph.grammar.source import SourceText
from fstmorph.grammar.stems import Stem, is_lemma
from fstmorph.grammar.warning_kinds import Kind
from fstmorph.runtime.errors import GrammarError, Place, did_you_mean, shorten

MAIN_PATTERN = " "  # the name of PATTERNS. Like those of anonymous parts, it has a space, which no written name has.
KEYWORDS = ("PATTERNS", "PATTERN", "LEXICON", "ALIAS")
LEMMA_ENDS = frozenset(" :[<{")


@dataclass(slots=True)
class Lexicon:
    """The entries under all the headings with one name."""

    columns: int
    place: Place  # of the first heading
    sections: list[list[LexdEntry]] = field(default_factory=list)

    @property
    def entries(self) -> list[LexdEntry]:
        """The entries in lexd's order, which has the last section first. Two lexicons are paired in that order."""
        return [entry for section in reversed(self.sections) for entry in section]


class LexdReader:
    """Collects the lexicons and patterns of lexd files. A file goes on in the section where the last ended."""

    def __init__(self, compilation: Compilation) -> None:
        self.lexicons: dict[str, Lexicon] = {}
        self.patterns: dict[str, list[Elements]] = {}
        self._compilation = compilation
        self._pattern_reader = PatternReader(self._anonymous_lexicon, self._anonymous_pattern)
        self._name: str | None = None  # of the section that is being read
        self._default_tags = NO_TAGS

    def read(self, source: SourceText) -> None:
        """Read a whole file."""
        self._compilation.announce("the lexicon", Place(str(source.path)))
        offset = 0
        for text in source.text.split("\n"):
            if text and (line := Line(source, offset, text)).text:
                self._read_line(line)
            offset += len(text) + 1

    def _read_line(self, line: Line) -> None:
        keyword, _, rest = line.text.partition(SPACE)
        if keyword in KEYWORDS and bool(rest) == (keyword != "PATTERNS"):
            line.position = len(keyword) + 1
            self._read_heading(keyword, line)
        elif self._name is None:
            advice = (
                did_you_mean(keyword, KEYWORDS) or " Put PATTERNS or LEXICON Name above it; a comment starts with #."
            )
            raise line.error(f"{shorten(keyword)} is in no section.{advice}")
        elif self._name in self.patterns:
            self.patterns[self._name] += self._pattern_reader.read(line)
        else:
            self._read_entry(line, self._name)
            if keyword in KEYWORDS:
                problem = f"this {keyword} is read as an entry, since a heading has a name. Add one, or remove it."
                self._compilation.warn(Kind.SLIP, problem, line.place(0))

    def _read_heading(self, keyword: str, line: Line) -> None:
        name = MAIN_PATTERN if keyword == "PATTERNS" else _name(line)
        if keyword == "ALIAS":
            self._read_alias(name, line)
        elif name in (self.patterns if keyword == "LEXICON" else self.lexicons):
            raise line.error(f"{name} names both a lexicon and a pattern. Rename one.", 0)
        elif keyword == "LEXICON":
            self._enter_lexicon(name, line)
        else:
            self.patterns.setdefault(name, [])
        self._name = None if keyword == "ALIAS" else name
        if line.next:
            raise line.error(f"the heading goes on after its name. A name can't have {line.next!r} in it.")

    def _read_alias(self, name: str, line: Line) -> None:
        if name not in self.lexicons:
            advice = did_you_mean(name, self.lexicons) or " Put the ALIAS below its lexicon."
            raise line.error(f"there is no LEXICON {name} so far.{advice}", 0)
        if not line.takes(SPACE):
            raise line.error(f"the new name is missing. Write ALIAS {name} {name}2.")
        lexicon = self.lexicons[name]
        self.lexicons[_name(line)] = replace(lexicon, place=line.place(0), sections=list(lexicon.sections))

    def _enter_lexicon(self, name: str, line: Line) -> None:
        line.takes(SPACE)
        columns = read_column_number(line) if line.next == "(" else 1
        self._default_tags = _heading_tags(line)
        if line.takes(":"):
            self._default_tags |= _heading_tags(line)
        lexicon = self.lexicons.setdefault(name, Lexicon(columns, line.place(0)))
        if lexicon.columns != columns:
            raise line.error(f"on line {lexicon.place.line}, {name} has {lexicon.columns} column(s), not {columns}.", 0)
        lexicon.sections.append([])

    def _read_entry(self, line: Line, name: str) -> None:
        lexicon = self.lexicons[name]
        segments = []
        while line.next:
            segments.append(read_segment(line, self._compilation.labels, self._default_tags))
            if line.next and not line.takes(SPACE):
                raise line.error("this ] closes nothing. Remove it, or write \\] for the character.")
        if len(segments) != lexicon.columns:
            problem = f"the entry has {len(segments)} part(s), and LEXICON {name} has {lexicon.columns} column(s)."
            advice = "Write `\\ ` for a space in a word, and a lone : for an empty part."
            raise GrammarError(f"{problem} {advice}", line.start.place())
        lexicon.sections[-1].append(LexdEntry(tuple(segments), line.start))
        line.position = 0
        if lexicon.columns == 1 and is_lemma(lemma := line.take_until(LEMMA_ENDS)):
            tags = f"[{','.join(sorted(segments[0].tags))}]" if segments[0].tags else ""
            self._compilation.stems.append(Stem(lemma, line.text.partition("[")[0], name + tags))

    def _anonymous_lexicon(self, line: Line) -> str:
        line.takes(SPACE)
        segment = read_segment(line, self._compilation.labels, NO_TAGS)
        line.takes(SPACE)
        name = f" lexicon {len(self.lexicons)}"
        self.lexicons[name] = Lexicon(1, line.place(), [[LexdEntry((segment,), line.start)]])
        return name

    def _anonymous_pattern(self, sequences: Sequence[Elements]) -> str:
        name = f" pattern {len(self.patterns)}"
        self.patterns[name] = list(sequences)
        return name


def _name(line: Line) -> str:
    if name := line.take_until(NAME_ENDS):
        return name
    raise line.error(f"a name can't start with {line.next!r}.")


def _heading_tags(line: Line) -> Tags:
    start = line.position
    tags = read_tags(line)
    if tags.forbidden:
        raise line.error("a heading gives tags to its entries, and can't take any away.", start)
    return tags.required

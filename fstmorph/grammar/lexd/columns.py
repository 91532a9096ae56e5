"""What a lexicon's mention stands for: the entries that pass its filter, in the sides and columns that it names."""

from collections.abc import Mapping
from typing import NamedTuple

from fstmorph.grammar.calculus.assembly import START, Assembly
from fstmorph.grammar.calculus.labels import EPSILON_LABEL
from fstmorph.grammar.calculus.net import Net
from fstmorph.grammar.entry_marks import EntryMarks
from fstmorph.grammar.entry_regex import QUANTIFIERS
from fstmorph.grammar.lexd.entries import LexdEntry, Segment
from fstmorph.grammar.lexd.patterns import Column, Element
from fstmorph.grammar.lexd.reading import Lexicon
from fstmorph.grammar.lexd.tags import NO_TAGS
from fstmorph.runtime.errors import NOWHERE, GrammarError

NO_SEGMENT = Segment([], [], None, NO_TAGS)


class Choice(NamedTuple):
    """One entry, as a mention reads it: two strings, or else a network."""

    upper: list[int]
    lower: list[int]
    net: Net | None = None
    mark: int = EPSILON_LABEL

    def add_to(self, assembly: Assembly, source: int, target: int) -> None:
        if self.net is None:
            assembly.add_string(source, target, self.upper, self.lower, mark=self.mark)
        else:
            assembly.add_net(source, target, self.net, mark=self.mark)


class Columns:
    """Reads the lexicons for each mention, once for all mentions that are alike."""

    def __init__(self, lexicons: Mapping[str, Lexicon], marks: EntryMarks) -> None:
        self.lexicons = lexicons
        self._marks = marks
        self._networks: dict[Element, Net] = {}
        self._choices: dict[Element, list[Choice | None]] = {}

    def network(self, element: Element) -> Net:
        """Return the network of any entry. If none passes the filter, it is empty whatever the quantifier."""
        key = element._replace(place=NOWHERE)
        if key not in self._networks:
            if element.quantifier:
                once = self.network(element._replace(quantifier=""))
                self._networks[key] = once if once.is_empty else QUANTIFIERS[element.quantifier](once)
            else:
                self._networks[key] = _union(self.choices(element))
        return self._networks[key]

    def choices(self, element: Element) -> list[Choice | None]:
        """Return each entry, or None where it doesn't pass the filter. An optional lexicon has an empty one last."""
        key = element._replace(place=NOWHERE)
        if key not in self._choices:
            choices = self._read(element)
            if element.is_optional:
                choices.append(Choice([], []))
            if quantify := QUANTIFIERS.get(element.quantifier):
                choices = [choice and Choice([], [], quantify(_union([choice]))) for choice in choices]
            self._choices[key] = choices
        return self._choices[key]

    def _read(self, element: Element) -> list[Choice | None]:
        uppers = self._entries(element.upper, element)
        lowers = self._entries(element.lower, element)
        if uppers and lowers and len(uppers) != len(lowers):
            problem = f"{' and '.join(sorted(element.names))} are paired entry by entry, but one has more entries."
            raise GrammarError(problem, element.place)
        choices: list[Choice | None] = []
        for index, entry in enumerate(uppers or lowers):
            upper = uppers[index].segments[element.upper.number - 1] if element.upper else NO_SEGMENT
            lower = lowers[index].segments[element.lower.number - 1] if element.lower else NO_SEGMENT
            if not element.filter.passes(upper.tags if upper is lower else upper.tags | lower.tags):
                choices.append(None)
                continue
            if (upper.net or lower.net) and upper is not lower:
                problem = f"line {entry.start.place().line} has a regular expression, whose sides can't be parted."
                raise GrammarError(problem, element.place)
            choices.append(Choice(upper.upper, lower.lower, upper.net, self._marks.new(entry.start.place)))
        return choices

    def _entries(self, column: Column | None, element: Element) -> list[LexdEntry]:
        if column is None:
            return []
        lexicon = self.lexicons[column.name]
        if column.number > lexicon.columns:
            raise GrammarError(f"LEXICON {column.name} has only {lexicon.columns} column(s).", element.place)
        return lexicon.entries


def _union(choices: list[Choice | None]) -> Net:
    assembly = Assembly()
    end = assembly.new_state()
    for choice in filter(None, choices):
        choice.add_to(assembly, START, end)
    return assembly.network([end])

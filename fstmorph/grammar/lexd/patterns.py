"""A line of a lexd pattern, such as `Prefix? Root(1) :Vowel Root(2) Case|Tense > Clitic`.

A line with alternatives stands for a sequence of elements for each way to choose among them.
"""

from collections.abc import Callable, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from fstmorph.grammar.entry_regex import MAX_NESTING, QUANTIFIERS
from fstmorph.grammar.lexd.lines import SPACE, Line
from fstmorph.grammar.lexd.tags import NAME_ENDS, NO_FILTER, Filter, read_filters
from fstmorph.runtime.errors import Place

# What comes before the left sieve is optional, and so is what comes after the right one.
LEFT_SIEVE = "<"
RIGHT_SIEVE = ">"
MAX_SEQUENCES = 100_000  # that one line stands for; a safety bound
MAX_COLUMN_DIGITS = 4  # a safety bound


class Column(NamedTuple):
    """A column of a lexicon, counted from 1, or a whole pattern."""

    name: str
    number: int = 1
    is_optional: bool = False  # in all its mentions at once, as in `Circumfix?(1)`


class Element(NamedTuple):
    """One mention in a pattern. Each of its sides comes from a column, or from none."""

    upper: Column | None
    lower: Column | None
    filter: Filter
    quantifier: str
    place: Place

    @property
    def names(self) -> set[str]:
        return {column.name for column in (self.upper, self.lower) if column}

    @property
    def is_optional(self) -> bool:
        return any(column.is_optional for column in (self.upper, self.lower) if column)


Elements = tuple[Element, ...]


class PatternReader:
    """Reads the lines of patterns. An anonymous lexicon or pattern is handed to a function that gives it a name."""

    def __init__(self, name_lexicon: Callable[[Line], str], name_pattern: Callable[[Sequence[Elements]], str]) -> None:
        self._name_lexicon = name_lexicon
        self._name_pattern = name_pattern

    def read(self, line: Line) -> list[Elements]:
        """Return the sequences that a whole line stands for."""
        sequences = self._sequences(line, depth=0)
        if line.next:
            raise line.error("this ) closes nothing. Remove it, or open it.")
        return sequences

    def _sequences(self, line: Line, depth: int) -> list[Elements]:
        """Read up to a closing parenthesis, or to the end."""
        if depth > MAX_NESTING:
            raise line.error(f"the parentheses are nested over {MAX_NESTING} deep. Name some of the patterns.")
        slots: list[list[Element]] = []
        has_right_sieve = False
        line.takes(SPACE)
        while line.next not in ("", ")"):
            sign = line.next
            if slots and sign in ("|", LEFT_SIEVE, RIGHT_SIEVE):
                if sign == LEFT_SIEVE and has_right_sieve:
                    raise line.error("a < can't come after a >. The part that every word has stands between them.")
                has_right_sieve |= sign == RIGHT_SIEVE
                if sign != "|":
                    slots += [[Element(Column(sign), Column(sign), NO_FILTER, "", line.place())], []]
                line.position += 1
                line.takes(SPACE)
            else:
                slots.append([])
            slots[-1] += self._elements(line, depth)
            line.takes(SPACE)
        if prod(map(len, slots)) > MAX_SEQUENCES:
            raise line.error(f"the alternatives make over {MAX_SEQUENCES:,} patterns. Put some in parentheses.", 0)
        return list(product(*slots))

    def _elements(self, line: Line, depth: int) -> list[Element]:
        """Read one mention, and return an element for each filter that its tags stand for."""
        opening = line.position
        place = line.place()
        filters = [NO_FILTER]
        upper: Column | None
        lower: Column | None
        if line.takes("["):
            upper = lower = Column(self._name_lexicon(line))
            if not line.takes("]"):
                raise line.error("this bracket is left open, or holds more than one entry. Close it with ].", opening)
        else:
            if line.takes("("):
                upper = lower = Column(self._name_pattern(self._sequences(line, depth + 1)))
                if not line.takes(")"):
                    raise line.error("this bracket is left open. Close it with ).", opening)
            elif line.takes(":"):
                upper, lower = None, _column(line)
            else:
                upper = lower = _column(line)
                filters = read_filters(line, filters)
                if line.takes(":"):
                    lower = _column(line) if line.next and line.next not in NAME_ENDS else None
            filters = read_filters(line, filters)
        quantifier = next(filter(line.takes, QUANTIFIERS), "")
        return [Element(upper, lower, one, quantifier, place) for one in filters]


def _column(line: Line) -> Column:
    """Read a name, with the number of a column if it has one."""
    name = line.take_until(NAME_ENDS)
    if not name:
        where = f"before this {line.next}" if line.next.strip() else "here"
        raise line.error(f"the name of a lexicon or a pattern is missing {where}.")
    is_optional = line.tokens[line.position : line.position + 2] == ["?", "("]
    line.position += is_optional
    if line.next != "(":
        return Column(name)
    return Column(name, read_column_number(line), is_optional)


def read_column_number(line: Line) -> int:
    """Read the number in the parentheses that come next."""
    opening = line.position
    line.position += 1
    digits = line.take_until(NAME_ENDS)
    if not (digits.isascii() and digits.isdecimal() and len(digits) <= MAX_COLUMN_DIGITS and line.takes(")")):
        raise line.error("right after a name, parentheses hold a column's number. Else put a space before.", opening)
    if not int(digits):
        raise line.error("columns are counted from 1.", opening)
    return int(digits)

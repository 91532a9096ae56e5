"""Marks that say which entries a path through a lexicon took. Only `trace` builds a lexicon with them."""

from collections.abc import Callable
from typing import NamedTuple

from fstmorph.grammar.calculus.assembly import FIRST_MARK
from fstmorph.grammar.calculus.labels import EPSILON_LABEL
from fstmorph.grammar.calculus.net import Net
from fstmorph.runtime.errors import Place


class MarkedEntry(NamedTuple):
    """What a mark stands for."""

    place: Callable[[], Place]  # a function, since few of the places are ever asked for
    followed_by: str  # such as "LEXICON Noun", or "" if the entry doesn't say


class EntryMarks:
    """Numbers the entries of a lexicon, or else gives no marks at all."""

    def __init__(self, are_wanted: bool) -> None:
        self.are_wanted = are_wanted
        self.entries: dict[int, MarkedEntry] = {}

    def new(self, place: Callable[[], Place], followed_by: str = "") -> int:
        """Return the label that marks the end of an entry, or epsilon."""
        if not self.are_wanted:
            return EPSILON_LABEL
        mark = FIRST_MARK + len(self.entries)
        self.entries[mark] = MarkedEntry(place, followed_by)
        return mark


NO_MARKS = EntryMarks(are_wanted=False)
LexiconBuilder = Callable[[EntryMarks], Net]  # builds a lexicon that has been read

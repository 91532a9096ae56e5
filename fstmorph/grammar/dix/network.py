"""Joining a dictionary's entries into one network.

Nearly every entry ends in a paradigm. All that end in the same one lead to one state, where its entries start, as they
would lead to a continuation class in lexc. A paradigm at an entry's start is shared likewise. One in the middle of
an entry is compiled by itself, and copied.
"""

from functools import partial

from fstmorph.grammar.calculus.assembly import START, Assembly
from fstmorph.grammar.calculus.net import Net
from fstmorph.grammar.dix.document import Document
from fstmorph.grammar.dix.reading import DixEntry, Paradigm, Part, Strings
from fstmorph.grammar.entry_marks import EntryMarks


def build_network(document: Document, entries: list[DixEntry], marks: EntryMarks) -> Net:
    """Return the network of a dictionary's entries."""
    try:
        return _Builder(document, marks, {}).network(entries)
    except RecursionError:
        raise document.error("the paradigms are nested too deeply. Flatten them.", document.root) from None


class _Builder:
    """Builds the network of the sections, or of one paradigm."""

    def __init__(self, document: Document, marks: EntryMarks, networks: dict[Paradigm, Net]) -> None:
        self._document = document
        self._marks = marks
        self._networks = networks  # of the paradigms that were compiled by themselves
        self._assembly = Assembly()
        self._starts: dict[tuple[Paradigm, int], int] = {}  # of paradigms, by the state where they end
        self._ends: dict[tuple[int, Paradigm], int] = {}  # of paradigms, by the state where they start

    def network(self, entries: list[DixEntry]) -> Net:
        end = self._assembly.new_state()
        for entry in entries:
            self._add_entry(entry, START, end)
        return self._assembly.network([end])

    def _add_entry(self, entry: DixEntry, source: int, target: int) -> None:
        parts = entry.parts.copy()
        followed_by = ""
        while parts and isinstance(last := parts[-1], Paradigm):
            target = self._start_of(last, target)
            followed_by = last.name
            parts.pop()
        while parts and isinstance(first := parts[0], Paradigm):
            source = self._end_of(source, first)
            del parts[0]
        for part in parts[:-1]:
            middle = self._assembly.new_state()
            self._add_part(part, source, middle)
            source = middle
        mark = 0
        if self._marks.are_wanted:
            mark = self._marks.new(
                partial(self._document.place, entry.element), followed_by and f"the paradigm {followed_by}"
            )
        self._add_part(parts[-1] if parts else Strings([], [], 0.0), source, target, mark)

    def _add_part(self, part: Part, source: int, target: int, mark: int = 0) -> None:
        if isinstance(part, Strings):
            self._assembly.add_string(source, target, *part, mark)
            return
        if isinstance(part, Paradigm):
            if part not in self._networks:
                self._networks[part] = _Builder(self._document, self._marks, self._networks).network(part.entries)
            part = self._networks[part]
        self._assembly.add_net(source, target, part, mark=mark)

    def _start_of(self, paradigm: Paradigm, target: int) -> int:
        if (paradigm, target) not in self._starts:
            self._starts[paradigm, target] = start = self._assembly.new_state()
            for entry in paradigm.entries:
                self._add_entry(entry, start, target)
        return self._starts[paradigm, target]

    def _end_of(self, source: int, paradigm: Paradigm) -> int:
        if (source, paradigm) not in self._ends:
            self._ends[source, paradigm] = end = self._assembly.new_state()
            self._add_part(paradigm, source, end)
        return self._ends[source, paradigm]

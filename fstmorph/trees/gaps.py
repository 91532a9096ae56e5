"""Telling whether the blank lines in a file of trees stand for empty sentences, or only part the trees.

`fstmorph trees parse` writes a line for each line of its text, and a blank one for a blank one. Those gaps must be
kept, or every later tree is paired with the wrong line of a parallel file. But many treebanks put a blank line after
each tree. The first evidence in the file decides:

- A tree of several lines shows that the file doesn't have a sentence on each line, so blank lines mean nothing.
- Two trees with no blank line between them show that none is needed to part trees, so blank lines are gaps.

With neither, it is a spaced treebank or the parse of a spaced text. It is taken for a parse if its trees start as a
parser's do, with `(ROOT` or `(TOP`, or if it has too few trees to show a pattern.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from fstmorph.runtime.errors import Place
from fstmorph.trees.brackets import WRAPPERS, TreeOrBlank, entries_of
from fstmorph.trees.tree import Tree

MOST_ENTRIES_HELD = 2_000  # trees and blank lines that are searched for evidence; a safety bound on memory
FEWEST_SPACED_TREES = 3  # with a blank line between each two; a single such line is no pattern


class TreeOrGap(NamedTuple):
    """A tree, or None for an empty sentence."""

    tree: Tree | None
    place: Place

    @property
    def is_blank(self) -> bool:
        return self.tree is None


def trees_and_gaps(lines: Iterable[tuple[int, str]], name: str) -> Iterator[TreeOrGap]:
    """Yield an item for each sentence of the numbered `lines` of the file called `name`.

    A tree that has nothing but empty elements is a gap too.
    """
    entries = entries_of(lines, name)
    evidence = _Evidence()
    held: list[TreeOrBlank] = []  # all from the first blank line on
    for entry in islice(entries, MOST_ENTRIES_HELD):
        if held or entry.is_blank_line:
            held.append(entry)
        else:
            yield TreeOrGap(entry.tree, entry.place)
        evidence.add(entry)
        if evidence.is_conclusive:
            break
    has_gaps = evidence.shows_gaps()
    for entry in chain(held, entries):
        if has_gaps or not entry.is_blank_line:
            yield TreeOrGap(entry.tree, entry.place)


class _Evidence:
    """What the start of a file shows about its blank lines."""

    def __init__(self) -> None:
        self._has_long_tree = False
        self._has_adjacent_trees = False
        self._is_after_tree = False
        self._root_labels: list[str] = []

    def add(self, entry: TreeOrBlank) -> None:
        """Take note of the file's next tree or blank line."""
        if not entry.is_blank_line:
            self._has_long_tree |= entry.line_count > 1
            self._has_adjacent_trees |= self._is_after_tree
            self._root_labels.append(entry.root_label)
        self._is_after_tree = not entry.is_blank_line

    @property
    def is_conclusive(self) -> bool:
        return self._has_long_tree or self._has_adjacent_trees

    def shows_gaps(self) -> bool:
        """Return whether blank lines are best taken for empty sentences."""
        if self._has_long_tree:
            return False
        if self._has_adjacent_trees or len(self._root_labels) < FEWEST_SPACED_TREES:
            return True
        return all(label in WRAPPERS for label in self._root_labels)

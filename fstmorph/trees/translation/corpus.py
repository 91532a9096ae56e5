"""A parallel corpus: source words, target trees, and the links between their words in Pharaoh's format.

It is three files that keep in step. One pair is these three lines:

    miut vau kur
    (S (NP (NNS cats)) (VP (VBP chase) (NP (DT the) (NN dog))))
    0-0 1-3 2-1
"""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from fstmorph.runtime.errors import InputError, Place, shorten
from fstmorph.runtime.files import DEFAULT_ENCODING, Source, name_of, read_lines
from fstmorph.runtime.limits import MAX_PARSED_WORDS, MAX_TREE_LABELS
from fstmorph.trees.gaps import TreeOrGap, trees_and_gaps
from fstmorph.trees.tree import Tree

LINK = re.compile(r"(\d{1,9})[-?p](\d{1,9})", re.ASCII)  # ? or p marks a link as only possible, and it counts too
Links = list[tuple[int, int]]


class Pair(NamedTuple):
    """A sentence with its translation.

    Attributes:
        words: The source words.
        tree: The tree of the translation.
        links: Pairs of a source word's position and that of a word of the tree, both from 0.
    """

    words: list[str]
    tree: Tree
    links: Links


class _Line(NamedTuple):
    text: str
    place: Place

    @property
    def is_blank(self) -> bool:
        return not self.text.strip()


def read_pairs(source: Source, trees: Source, alignments: Source, encoding: str = DEFAULT_ENCODING) -> Iterator[Pair]:
    """Read a parallel corpus from its three files. Empty sentences, and blank lines that end a file, are left aside.

    Args:
        source: A sentence on each line, with spaces between the words as the aligner saw them.
        trees: The translations, in Penn brackets.
        alignments: A line of links for each sentence, such as `0-0 1-2`, with the source position first.
        encoding: The files' encoding.

    Yields:
        Each sentence with its tree and its links.

    Raises:
        InputError: The files differ in length, a link is malformed or out of range, a sentence has over 200 words, or
            the trees have over 1,000 labels.
    """
    labels: set[str] = set()
    for source_line, (tree, tree_place), link_line in _in_step(source, trees, alignments, encoding):
        if tree is None:
            continue
        labels.update(node.label for node in tree.nodes())
        if len(labels) > MAX_TREE_LABELS:
            raise InputError(f"the trees have over {MAX_TREE_LABELS:,} labels. Leave their features out.", tree_place)
        words = source_line.text.split()
        target_length = len(tree.words())
        if max(len(words), target_length) > MAX_PARSED_WORDS:
            place = source_line.place if len(words) > target_length else tree_place
            raise InputError(f"the sentence has over {MAX_PARSED_WORDS} words. Leave its pair out.", place)
        yield Pair(words, tree, _parse_links(link_line, len(words), target_length))


def _in_step(
    source: Source, trees: Source, alignments: Source, encoding: str
) -> Iterator[tuple[_Line, TreeOrGap, _Line]]:
    """Yield each sentence's entry in the three files, and refuse files of different lengths."""
    names = name_of(source) or "the source", name_of(trees) or "the trees", name_of(alignments) or "the alignments"
    source_lines = _lines(source, encoding)
    targets = trees_and_gaps(read_lines(trees, encoding), name_of(trees))
    link_lines = _lines(alignments, encoding)
    for sentences_read in count():
        source_line = next(source_lines, None)
        target = next(targets, None)
        link_line = next(link_lines, None)
        # An empty sentence has a blank line of links too. Without that, a blank line among the trees is a stray one.
        if not (link_line and link_line.text.isspace()):
            while target and target.is_blank:
                target = next(targets, None)
        if source_line and target and link_line:
            yield source_line, target, link_line
        elif source_line or target or link_line:
            _check_leftovers((source_line, target, link_line), names, sentences_read)
        else:
            return


def _check_leftovers(entries: Sequence[_Line | TreeOrGap | None], names: Sequence[str], sentences_read: int) -> None:
    """Refuse any entry but a blank one, now that a file has ended. That file's entry is None."""
    ended = names[entries.index(None)]
    for entry in entries:
        if entry and not entry.is_blank:
            problem = f"this is sentence {sentences_read + 1:,}, but {ended} ends after {sentences_read:,}."
            raise InputError(f"{problem} Give files of one length.", entry.place)


def _lines(source: Source, encoding: str) -> Iterator[_Line]:
    return (_Line(text, Place(name_of(source), number)) for number, text in read_lines(source, encoding))


def _parse_links(line: _Line, source_length: int, target_length: int) -> Links:
    """Return the distinct links of a line, sorted."""
    links = set()
    for token in line.text.split():
        match = LINK.fullmatch(token)
        if not match:
            advice = "Write a source and a target position from 0, as in 0-0 1-2."
            raise InputError(f"{shorten(token)} is no link. {advice}", line.place)
        source, target = map(int, match.groups())
        if source >= source_length or target >= target_length:
            lengths = f"the source has {source_length} words and the tree {target_length}"
            advice = "Count from 0, source first, and align what `fstmorph trees words` prints."
            raise InputError(f"the link {token} is out of range: {lengths}. {advice}", line.place)
        links.add((source, target))
    return sorted(links)

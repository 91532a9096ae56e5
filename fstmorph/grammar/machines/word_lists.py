"""xfst's word lists: `read text` has a word on each line, and `read spaced-text` has spaces between symbols."""

from collections.abc import Sequence
from itertools import chain, groupby
from pathlib import Path

import numpy as np

from fstmorph.grammar.calculus.labels import EPSILON_LABEL, Labels
from fstmorph.grammar.calculus.net import Net
from fstmorph.grammar.calculus.strings import Strings, word_graph
from fstmorph.grammar.compilation import Compilation
from fstmorph.runtime.errors import GrammarError, Place
from fstmorph.runtime.limits import MAX_WORD_CHARACTERS


def read_text(compilation: Compilation, path: Path) -> Net:
    """Return the network of a file with a word on each line. To hfst, a colon parts an upper from a lower string."""
    is_hfst = compilation.is_hfst
    uppers = []
    lowers = []
    for line in compilation.read(path).text.split("\n"):
        if word := line.strip():
            sides = word.split(":", 1) if is_hfst else [word]
            uppers.append(compilation.labels.of(sides[0]))
            lowers.append(compilation.labels.of(sides[-1]))
    return _net_of_pairs(uppers, lowers, path)


def read_spaced_text(compilation: Compilation, path: Path) -> Net:
    """Return the network of a file whose symbols are parted by spaces.

    Two lines in a row are an upper and a lower string. A line that is left over before a blank one is both.
    """
    lines = [_spaced_labels(compilation.labels, line) for line in compilation.read(path).text.split("\n")]
    uppers = []
    lowers = []
    for is_filled, run in groupby(lines, key=bool):
        if is_filled:
            paragraph = list(run)
            if len(paragraph) % 2 == 1:
                paragraph.append(paragraph[-1])
            uppers += paragraph[::2]
            lowers += paragraph[1::2]
    return _net_of_pairs(uppers, lowers, path)


def _spaced_labels(labels: Labels, line: str) -> list[int]:
    """Return the labels of a line's symbols, where `0` is epsilon and `%0` the digit."""
    line_labels = []
    for symbol in line.split():
        if symbol == "0":
            line_labels.append(EPSILON_LABEL)
        else:
            line_labels.append(labels["0" if symbol == "%0" else symbol])
    return line_labels


def _net_of_pairs(uppers: Sequence[list[int]], lowers: Sequence[list[int]], path: Path) -> Net:
    """Return the minimal network that maps each upper string of labels to the lower one beside it."""
    if any(len(word) > MAX_WORD_CHARACTERS for word in chain(uppers, lowers)):
        problem = f"a line has over {MAX_WORD_CHARACTERS:,} symbols. Put each word on a line."
        raise GrammarError(problem, Place(str(path)))
    no_markers = np.full(len(uppers), EPSILON_LABEL, np.int32)
    return Net.from_arcs(word_graph(_end_to_end(uppers), _end_to_end(lowers), no_markers, no_markers))


def _end_to_end(words: Sequence[list[int]]) -> Strings:
    labels = np.fromiter(chain.from_iterable(words), np.int32)
    lengths = np.array([len(word) for word in words], np.int32)
    return labels, lengths

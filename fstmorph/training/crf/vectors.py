"""Pretrained word vectors in fastText's text format: an optional line of sizes, then a word and its numbers on each.

Published files have a few lines that can't be read, as when a word has a space or was cut off inside a character.
Those are skipped and counted.
"""

import io
import warnings
from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from fstmorph.runtime.errors import InputError, Place, TrainingWarning
from fstmorph.runtime.files import PathLike, name_of, opened, read_lines
from fstmorph.runtime.kernels import Floats
from fstmorph.runtime.unicode import normalize

COMMONEST = 100_000  # the file's first words, which are kept whether the corpus has them or not
WIDTH = 100  # longer vectors are reduced to this

# These are judgements.
SAMPLED_LINES = 100  # the first lines, most of which must have the file's number of columns
LEAST_MISENCODED = 10  # fewer words with bad bytes don't show that the whole file has another encoding

REPLACEMENT_CHARACTER = "\ufffd"  # what bytes that can't be decoded are read as
BAD_BYTES = "the word has bytes that aren't text in this encoding"


class _Line(NamedTuple):
    """A line that isn't blank, split at its first space or tab."""

    number: int
    word: str
    rest: str


class _Sizes(NamedTuple):
    """How many vectors a file says that it has, or 0 if it doesn't say, and how many numbers each has."""

    promised: int
    width: int


@dataclass(frozen=True, slots=True)
class Vectors:
    """Some words, and a vector for each."""

    words: list[str]
    values: Floats  # [words, width]

    @staticmethod
    def read(path: PathLike, wanted: Container[str], encoding: str) -> "Vectors":
        """Read the file's first words, which are its commonest, and the wanted ones. Reduce them to their main axes.

        Raises:
            InputError: The file is incomplete, mostly malformed, or has none of the wanted words.

        Warns:
            TrainingWarning: Some lines were skipped.
        """
        name = name_of(path)
        if name.lower().removesuffix(".gz").endswith(".bin"):
            raise InputError("this is fastText's binary model. Give its text file, which ends in .vec.", Place(name))
        sizes, lines = _take_sizes(_lines(path, encoding))
        table = _Table(name, sizes.width)
        line_count = 0
        for line in lines:
            line_count += 1
            if len(table.rows) < COMMONEST or normalize(line.word) in wanted:
                table.add(line)

        if line_count < sizes.promised:
            problem = f"the file has {line_count:,} vectors, but its first line says {sizes.promised:,}"
            raise InputError(f"{problem}. Fetch it again, or mend that line.", Place(name))
        if not line_count:
            raise InputError("the file has no vectors. Fetch it again.", Place(name))
        table.report_skipped_lines()
        if not any(word in wanted for word in table.rows):
            raise InputError("no word of the corpus has a vector here. Check the file's language.", Place(name))
        return Vectors(list(table.rows), _reduced(np.stack(list(table.rows.values()))))


def _lines(path: PathLike, encoding: str) -> Iterator[_Line]:
    """Yield the lines that aren't blank. Bytes that can't be decoded spoil only their own line."""
    with opened(path, encoding) as stream, io.TextIOWrapper(stream, encoding, errors="replace", newline="") as text:
        for number, line in read_lines(text, encoding):
            word, _, rest = line.strip(" \t\r\n").replace("\t", " ").partition(" ")
            if word:
                yield _Line(number, word, rest)


def _take_sizes(lines: Iterator[_Line]) -> tuple[_Sizes, Iterator[_Line]]:
    """Return the sizes and the other lines. With no line of sizes, the width is that of most of the first lines."""
    sample = list(islice(lines, SAMPLED_LINES))
    if sample and sample[0].word.isdecimal() and sample[0].rest.strip().isdecimal():
        return _Sizes(int(sample[0].word), int(sample[0].rest)), chain(sample[1:], lines)
    widths = Counter(len(line.rest.split()) for line in sample)
    # Of equally common widths the least is right, since a word with spaces makes its line longer.
    width = min(widths, key=lambda width: (-widths[width], width), default=0)
    return _Sizes(0, width), chain(sample, lines)


class _Table:
    """Collects the vectors of the lines that are sound, and counts the others."""

    def __init__(self, name: str, width: int) -> None:
        self.rows: dict[str, Floats] = {}
        self.tried_count = 0
        self._name = name
        self._width = width
        self._decoded_count = 0  # of the words outside ASCII that have no bad bytes
        self._faults: Counter[str] = Counter()
        self._first_lines: dict[str, int] = {}  # by fault

    def add(self, line: _Line) -> None:
        """Keep the line's vector, unless an earlier line has its word or it can't be read."""
        self.tried_count += 1
        if REPLACEMENT_CHARACTER in line.word:
            self._skip(line, BAD_BYTES)
            return
        self._decoded_count += not line.word.isascii()
        row = _numbers(line.rest)
        if len(row) and len(row) == self._width:
            self.rows.setdefault(normalize(line.word), row)
        else:
            self._skip(line, f"expected a word and then {self._width or 'its'} numbers, parted by spaces")

    def _skip(self, line: _Line, fault: str) -> None:
        self._faults[fault] += 1
        self._first_lines.setdefault(fault, line.number)

    def report_skipped_lines(self) -> None:
        """Warn of any skipped lines, or raise an `InputError` if they show that the whole file is wrong."""
        if not self._faults:
            return
        skipped_count = self._faults.total()
        is_mostly_bad = skipped_count > self.tried_count / 2
        [(fault, _)] = self._faults.most_common(1)
        # The wrong encoding spoils only the words outside ASCII, which may be few of all.
        is_misencoded = self._faults[BAD_BYTES] >= max(LEAST_MISENCODED, self._decoded_count)
        if is_misencoded or (is_mostly_bad and fault == BAD_BYTES):
            advice = "Save the file as UTF-8, or name its encoding, as in --encoding latin-1 or utf-16."
            problem = f"{BAD_BYTES}. Words like this: {self._faults[BAD_BYTES]:,}. {advice}"
            raise InputError(problem, Place(self._name, self._first_lines[BAD_BYTES]))
        place = Place(self._name, self._first_lines[fault])
        share = f"{skipped_count:,} of {self.tried_count:,} lines"
        if is_mostly_bad:
            raise InputError(f"{fault}, as in a .vec file. {share} can't be read.", place)
        warnings.warn(TrainingWarning(place.locate(f"{fault}. Skipped {share}, which can't be read.")), stacklevel=2)


def _numbers(text: str) -> Floats:
    """Return the numbers in the text, or none unless it has only finite numbers."""
    try:
        with np.errstate(over="ignore"):
            row = np.array(text.split(), np.float32)
    except ValueError:
        return np.zeros(0, np.float32)
    return row if np.isfinite(row).all() else row[:0]


def _reduced(values: Floats) -> Floats:
    """Return the vectors' directions along their `WIDTH` main axes, scaled to a standard deviation of 1."""
    values = values / (np.abs(values).max() + 1e-30)  # so that squaring them can't overflow
    values /= np.linalg.norm(values, axis=1, keepdims=True) + 1e-9
    values -= values.mean(0)
    _, axes = np.linalg.eigh(values.T @ values)  # from the least important
    projected = values @ axes[:, ::-1][:, :WIDTH]
    return np.asarray(projected / (projected.std() + 1e-9))

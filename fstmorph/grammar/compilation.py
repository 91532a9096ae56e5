"""What the readers of one grammar share: its symbols, its dialect, its files and its messages."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from fstmorph.grammar.calculus.labels import Labels
from fstmorph.grammar.project import Dialect, Project, near_file
from fstmorph.grammar.source import Source
from fstmorph.grammar.spelling import SymbolCheck
from fstmorph.runtime.errors import NOWHERE, GrammarError, GrammarWarning, Place
from fstmorph.runtime.files import read_lines

MAX_INCLUDE_DEPTH = 50
DECOMPOSED = re.compile(r"[^\W\d_][\u0300-\u036f]+")  # Indic vowel signs and Hangul stay as they were typed


@dataclass(eq=False)
class Compilation:
    project: Project
    report: Callable[[GrammarWarning], None]
    announce: Callable[[str, Place], None]  # the step that starts, to be named if it outgrows a limit
    composes_accents: bool = True
    labels: Labels = field(default_factory=Labels)
    symbols: SymbolCheck = field(default_factory=SymbolCheck)
    files: dict[Path, Path] = field(default_factory=dict)  # all that were read, by their resolved paths
    composed_marks: set[str] = field(default_factory=set)
    looks_like_hfst: bool = False
    reads_bytes: bool = False  # an imported machine's characters stand for the bytes of UTF-8
    _reading: list[Path] = field(default_factory=list)
    _reported: set[tuple[str, Place]] = field(default_factory=set)

    @property
    def is_hfst(self) -> bool:
        return self.project.dialect == Dialect.HFST if self.project.dialect else self.looks_like_hfst

    def warn(self, problem: str, place: Place, *, is_notice: bool = False) -> None:
        if (problem, place) not in self._reported:
            self._reported.add((problem, place))
            self.report(GrammarWarning(problem, place, is_notice))

    def notice(self, problem: str, place: Place) -> None:
        self.warn(problem, place, is_notice=True)

    def dialects_differ(self, problem: str, place: Place) -> None:
        """`problem` says what each tool does here. Nothing is said to one who has named the dialect."""
        if not self.project.dialect:
            taken, other = ("hfst", "foma") if self.is_hfst else ("foma", "hfst")
            self.warn(f"{problem} This compiles as in {taken}; for the other, give --dialect {other}.", place)

    def find(self, name: str, place: Place) -> Path:
        """An included file: beside the first script, as foma run there has it; beside this one; or from here."""
        folders = [*(path.parent for path in self._reading[:1] + self._reading[-1:]), Path()]
        for folder in folders:
            if os.path.isfile(folder / name):  # noqa: PTH113 (it takes any name)
                return folder / name
        near = near_file(folders[0] / name)
        raise GrammarError(f"there is no file {name!r} in {str(folders[0].resolve())!r}.{near}", place)

    @contextmanager
    def including(self, path: Path, place: Place) -> Iterator[None]:
        resolved = [own.resolve() for own in self._reading]
        if path.resolve() in resolved:
            circle = " -> ".join(own.name for own in [*self._reading[resolved.index(path.resolve()) :], path])
            raise GrammarError(f"the files include each other in a circle: {circle}. Remove one include.", place)
        if len(self._reading) > MAX_INCLUDE_DEPTH:
            raise GrammarError(f"the includes are nested over {MAX_INCLUDE_DEPTH} deep. Flatten them.", place)
        self._reading.append(path)
        try:
            yield
        finally:
            self._reading.pop()

    def lines(self, path: Path) -> Iterator[tuple[int, str]]:
        """Without their line ends, and exactly as they are spelled."""
        self.files[path.resolve()] = path
        for number, line in read_lines(path, self.project.encoding):
            if "\0" in line:
                problem = "this isn't text: it holds a NUL byte. If it is UTF-16, give --encoding utf-16."
                raise GrammarError(problem, Place(str(path), number))
            yield number, line.rstrip("\r\n")

    def bytes_of(self, path: Path, size: int = -1) -> bytes:
        self.files[path.resolve()] = path
        try:
            with path.open("rb") as stream:
                return stream.read(size)
        except OSError as error:
            raise GrammarError(f"cannot be read: {error.strerror}. Check the path.", Place(str(path))) from None

    def read(self, path: Path) -> Source:
        omitted = self.project.omit
        lines = ("" if omitted and omitted in line else line for _, line in self.lines(path))
        text = "".join(f"{line}\n" for line in lines)
        if self.composes_accents and not unicodedata.is_normalized("NFC", text):
            text = DECOMPOSED.sub(self._composed, text)
        return Source(path, text)

    def _composed(self, match: re.Match[str]) -> str:
        composed = unicodedata.normalize("NFC", match[0])
        if len(composed) >= len(match[0]):
            return match[0]
        self.composed_marks.update(Counter(match[0][1:]) - Counter(composed))
        return composed

    @property
    def names_composed_mark(self) -> bool:
        """Whether an accent that was merged into a letter is also a symbol of its own, which a rule may look for."""
        return any(mark in self.labels for mark in self.composed_marks)


@contextmanager
def located(place: Callable[[], Place]) -> Iterator[None]:
    """Give a place to an error that has none, as those of the calculus don't."""
    try:
        yield
    except GrammarError as error:
        if error.place != NOWHERE:
            raise
        raise GrammarError(error.problem, place()) from None

"""What the readers of one grammar share: its symbols, its dialect, its files and its messages."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from fstmorph.grammar.calculus.labels import Labels
from fstmorph.grammar.calculus.memo import NO_MEMO, Memo, key_of
from fstmorph.grammar.history import History
from fstmorph.grammar.project import Dialect, Project, suggest_file
from fstmorph.grammar.row_sample import RowSample
from fstmorph.grammar.source import SourceText
from fstmorph.grammar.spelling import SymbolCheck
from fstmorph.grammar.stems import Stem
from fstmorph.grammar.warning_kinds import Kind
from fstmorph.runtime.errors import NOWHERE, GrammarError, GrammarWarning, Place
from fstmorph.runtime.files import checksum_of_file, read_lines

_Result = TypeVar("_Result")

MAX_INCLUDE_DEPTH = 50  # a safety bound, well within Python's limit on recursion
# A letter and its combining accents. Indic vowel signs and Hangul are left out, and stay as they were typed.
LETTER_WITH_ACCENTS = re.compile(r"[^\W\d_][\u0300-\u036f]+")


@dataclass(eq=False)
class Compilation:
    """The state of one pass over a project's sources. Every reader gets its files from it and reports to it."""

    project: Project
    report: Callable[[GrammarWarning], None]
    announce: Callable[[str, Place], None]  # takes each step that starts, to be named if it outgrows a limit
    composes_accents: bool = True  # `e` and a combining acute are read as `é`
    memo: Memo = NO_MEMO
    history: History | None = None  # only for a trace
    labels: Labels = field(default_factory=Labels)
    symbols: SymbolCheck = field(default_factory=SymbolCheck)
    files: dict[Path, Path] = field(default_factory=dict)  # all that were read, by their resolved paths
    checksums: dict[Path, str | None] = field(default_factory=dict)  # of those, just before they were read
    looks_like_hfst: bool = False  # a reader has seen something that only hfst takes
    reads_bytes: bool = False  # an imported machine's characters stand for the bytes of UTF-8
    row_sample: RowSample | None = None  # takes the rows of tables as they are read
    stems: list[Stem] = field(default_factory=list)
    merged_accents: set[str] = field(default_factory=set)  # those that became part of a letter
    include_stack: list[Path] = field(default_factory=list)  # the files being read, the outermost first
    warning_count: int = 0  # with those that were silenced or repeated
    _reported: set[tuple[str, Place]] = field(default_factory=set)

    @property
    def is_hfst(self) -> bool:
        """Whether to read as hfst does where it differs from foma: as the user says, or else as the files look."""
        if self.project.dialect:
            return self.project.dialect == Dialect.HFST
        return self.looks_like_hfst

    @property
    def uses_merged_accent_as_symbol(self) -> bool:
        """Whether an accent that was merged into a letter is also a symbol by itself, which a rule may look for."""
        return any(accent in self.labels for accent in self.merged_accents)

    def warn(self, kind: Kind, problem: str, place: Place, *, is_notice: bool = False) -> None:
        """Report a likely mistake, unless it has been reported at this place or the project silences its kind."""
        self.warning_count += 1
        if kind not in self.project.silence and (problem, place) not in self._reported:
            self._reported.add((problem, place))
            self.report(GrammarWarning(problem, place, is_notice, kind.value))

    def notice(self, kind: Kind, problem: str, place: Place) -> None:
        """Report something that was left out or assumed, and is no mistake."""
        self.warn(kind, problem, place, is_notice=True)

    def warn_dialects_differ(self, problem: str, place: Place) -> None:
        """Warn that foma and hfst differ here, unless the user has named the dialect. `problem` says what each does."""
        if self.project.dialect:
            return
        taken, other = ("hfst", "foma") if self.is_hfst else ("foma", "hfst")
        advice = f"This compiles as in {taken}; for the other, give --dialect {other}."
        self.warn(Kind.DIALECTS, f"{problem} {advice}", place)

    def kept(self, operands: object, compute: Callable[[], _Result]) -> _Result:
        """Return what `compute` gives, from an earlier compilation if that had these operands and gave no warning."""
        if self.memo.folder is None:
            return compute()
        key = key_of(operands)
        result: _Result | None = self.memo.load(key)
        if result is None:
            warnings_before = self.warning_count
            result = compute()
            if self.warning_count == warnings_before:  # else it is computed again, to warn again
                self.memo.save(key, result)
        return result

    def find(self, name: str, place: Place) -> Path:
        """Return the path of a file that is included at `place`.

        It is looked for beside the first script, where foma run in that folder finds it; then beside the file that
        names it; and then in the current folder.
        """
        folders = [Path()]
        if self.include_stack:
            folders = [self.include_stack[0].parent, self.include_stack[-1].parent, Path()]
        for folder in folders:
            if os.path.isfile(folder / name):  # noqa: PTH113 (it takes any name, where pathlib may raise)
                return folder / name
        suggestion = suggest_file(folders[0] / name)
        raise GrammarError(f"there is no file {name!r} in {str(folders[0].resolve())!r}.{suggestion}", place)

    @contextmanager
    def including(self, path: Path, place: Place) -> Iterator[None]:
        """Mark a file as being read, and refuse includes that go in a circle or too deep."""
        resolved_stack = [includer.resolve() for includer in self.include_stack]
        if path.resolve() in resolved_stack:
            circle = [*self.include_stack[resolved_stack.index(path.resolve()) :], path]
            names = " -> ".join(member.name for member in circle)
            raise GrammarError(f"the files include each other in a circle: {names}. Remove one include.", place)
        if len(self.include_stack) > MAX_INCLUDE_DEPTH:
            raise GrammarError(f"the includes are nested over {MAX_INCLUDE_DEPTH} deep. Flatten them.", place)
        self.include_stack.append(path)
        try:
            yield
        finally:
            self.include_stack.pop()

    def _note_file(self, path: Path) -> None:
        self.files[path.resolve()] = path
        if path not in self.checksums:
            self.checksums[path] = checksum_of(path)

    def lines_of(self, path: Path) -> Iterator[tuple[int, str]]:
        """Yield each line's number and text, without its line end and otherwise exactly as it is spelled."""
        self._note_file(path)
        for number, line in read_lines(path, self.project.encoding):
            if "\0" in line:
                problem = "this isn't text: it holds a NUL byte. If it is UTF-16, give --encoding utf-16."
                raise GrammarError(problem, Place(str(path), number))
            yield number, line.rstrip("\r\n")

    def bytes_of(self, path: Path, size: int = -1) -> bytes:
        """Return a file's content, or its first `size` bytes."""
        self._note_file(path)
        try:
            with path.open("rb") as stream:
                return stream.read(size)
        except OSError as error:
            raise GrammarError(f"cannot be read: {error.strerror}. Check the path.", Place(str(path))) from None

    def read(self, path: Path) -> SourceText:
        """Return a source file's text with its accents composed. Lines that the project omits are left blank."""
        lines = [line for _, line in self.lines_of(path)]
        for omitted_text in self.project.omit:
            lines = ["" if omitted_text in line else line for line in lines]
        return SourceText(path, self.composed("\n".join([*lines, ""])))

    def composed(self, text: str) -> str:
        """Return some text of a source with its accents merged into their letters, if this pass does that."""
        if self.composes_accents and not unicodedata.is_normalized("NFC", text):
            return LETTER_WITH_ACCENTS.sub(self._compose_letter, text)
        return text

    def _compose_letter(self, match: re.Match[str]) -> str:
        """Return a letter with its accents merged into it where Unicode allows, and note which those were."""
        typed = match[0]
        composed = unicodedata.normalize("NFC", typed)
        if len(composed) >= len(typed):
            return typed
        self.merged_accents.update(Counter(typed[1:]) - Counter(composed))
        return composed


def checksum_of(path: Path) -> str | None:
    """Return a file's checksum, or None if it can't be read, or only once, as a pipe can."""
    with suppress(OSError):
        if path.is_file():
            return checksum_of_file(path)
    return None


@contextmanager
def located(place: Callable[[], Place]) -> Iterator[None]:
    """Give a place to an error that has none, as those of the calculus don't. `place` is called only then."""
    try:
        yield
    except GrammarError as error:
        if error.place != NOWHERE:
            raise
        raise GrammarError(error.problem, place()) from None

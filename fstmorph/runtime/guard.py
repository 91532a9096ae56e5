"""Keeping a command from writing to a file that it reads.

`files` notes here each file that is opened for reading and each that is about to be written. Inside `guarding_inputs`,
a file that is noted as both is an error, whichever came first. An output takes its place only once it is whole, so the
error always comes in time. Files are compared by what they are and not by name, so the guard sees through links, other
spellings of a path, and a shell's `<` and `>>`.
"""

import os
import stat
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import IO, Any, NamedTuple

from fstmorph.runtime.errors import OutputError, Place

File = str | os.PathLike[str] | IO[Any]


class _NotedFiles(NamedTuple):
    """What a command reads and writes, by each file's identity."""

    inputs: dict[Hashable, File]
    outputs: dict[Hashable, File]


_noted_files: ContextVar[_NotedFiles | None] = ContextVar("noted_files", default=None)


@contextmanager
def guarding_inputs() -> Iterator[None]:
    """Take the block as one command. Outside any such block, as in a user's program, noting a file does nothing."""
    token = _noted_files.set(_NotedFiles({}, {}))
    try:
        yield
    finally:
        _noted_files.reset(token)


def note_input(file: File) -> None:
    """Note that the command reads a path or an open file. Raise an `OutputError` if it writes to that too."""
    noted = _noted_files.get()
    if noted and (identity := identity_of(file)):
        if identity in noted.outputs:
            raise _same_file(file, noted.outputs[identity])
        noted.inputs[identity] = file


def note_output(file: File) -> None:
    """Note that the command will write to a path or an open file. Raise an `OutputError` if it reads that too."""
    noted = _noted_files.get()
    if noted and (identity := identity_of(file)):
        if identity in noted.inputs:
            raise _same_file(noted.inputs[identity], file)
        noted.outputs[identity] = file


def identity_of(file: File) -> Hashable | None:
    """Return what is equal for all names of one file on disk. A missing file, a pipe and a terminal have None."""
    try:
        # Resolving first sees `missing/../a.txt` as `a.txt`, as `files.replacing` does.
        status = os.stat(os.path.realpath(file) if isinstance(file, str | os.PathLike) else file.fileno())  # noqa: PTH116
    except (OSError, ValueError, AttributeError):
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    if status.st_ino:
        return status.st_dev, status.st_ino
    # Some of Windows's network drives don't number their files.
    return os.path.normcase(os.path.realpath(file)) if isinstance(file, str | os.PathLike) else None


def _same_file(source: File, target: File) -> OutputError:
    source_name = os.fspath(source) if isinstance(source, str | os.PathLike) else "standard input"
    if not isinstance(target, str | os.PathLike):
        return OutputError("standard output goes into this input. Send it to another file.", Place(source_name))
    problem = f"the output {os.fspath(target)} would replace this input. Choose another place for the output."
    return OutputError(problem, Place(source_name))

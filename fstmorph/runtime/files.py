"""Reading lines from, and writing whole files to, whatever the user names."""

import gzip
import io
import os
import secrets
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import IO, Any, TextIO

from fstmorph.runtime.errors import InputError, OutputError, Place
from fstmorph.runtime.limits import MAX_LINE_CHARACTERS

PathLike = str | os.PathLike[str]
Source = PathLike | IO[str] | IO[bytes]
DEFAULT_ENCODING = "utf-8-sig"
GZIP_LEVEL = 6  # as the gzip command; Python's 9 takes several times as long


def name_of(source: Source) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    name = getattr(source, "name", "")
    return name if isinstance(name, str) else ""


def ending(name: str) -> str:
    """`conllu` for `train.CoNLLU.gz`."""
    return Path(name.lower().removesuffix(".gz")).suffix.removeprefix(".")


def read_lines(source: Source, encoding: str = DEFAULT_ENCODING, in_pieces: bool = False) -> Iterator[tuple[int, str]]:
    """Numbered lines with their line ends, from a path (gzipped if it ends in `.gz`) or an open file.

    With `in_pieces`, a line past the limit comes as several with one number.
    """
    name, number, is_first = name_of(source), 1, True
    with opened(source, encoding) as stream, ExitStack() as stack:
        if isinstance(stream.read(0), bytes):
            # Bad bytes become surrogates, so that `check_line` can name their line.
            stream = io.TextIOWrapper(stream, encoding, errors="surrogateescape", newline="")
            stack.callback(lambda: stream.closed or stream.detach())  # the caller's file stays open
        while line := stream.readline(MAX_LINE_CHARACTERS + (not in_pieces)):
            check_line(line, Place(name, number), encoding)
            yield number, line.removeprefix("\ufeff") if is_first else line
            number, is_first = number + (line[-1] in "\r\n"), False


@contextmanager
def opened(source: Source, encoding: str) -> Iterator[Any]:
    """A stream of bytes, or the caller's own of text. What goes wrong in reading it becomes a message."""
    place = Place(name_of(source))
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
    except LookupError:
        raise InputError(f"unknown encoding {encoding!r}. Use a name such as utf-8, latin-1 or utf-16.") from None
    try:
        if isinstance(source, str | os.PathLike):
            with gzip.open(source) if is_gzipped(source) else Path(source).open("rb") as stream:
                yield stream
        else:
            yield source
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"this isn't a whole gzip file ({error}). Fetch or compress it again.", place) from None
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}. Check the path.", place) from None
    except UnicodeError:
        raise _wrong_encoding(encoding, place) from None


def check_line(line: str, place: Place, encoding: str = DEFAULT_ENCODING) -> None:
    if len(line) > MAX_LINE_CHARACTERS:
        raise InputError(f"the line has over {MAX_LINE_CHARACTERS:,} characters. Put each sentence on a line.", place)
    check_encoding(line, place, encoding)


def check_encoding(text: str, place: Place, encoding: str) -> None:
    if has_bad_bytes(text):
        raise _wrong_encoding(encoding, place)


def has_bad_bytes(text: str) -> bool:
    try:
        text.encode("utf-8")
    except UnicodeEncodeError:
        return True
    return False


def _wrong_encoding(encoding: str, place: Place) -> InputError:
    shown = "UTF-8" if encoding == DEFAULT_ENCODING else encoding
    return InputError(
        f"this isn't {shown} text. Save it as UTF-8, or name its encoding, as in --encoding latin-1 or utf-16.", place
    )


def is_gzipped(path: PathLike) -> bool:
    return os.fspath(path).lower().endswith(".gz")


class Unfinished(Exception):
    """Raise this while writing, to keep what has been written under a name that says it is a part."""

    kept: Path | None = None


def draft_beside(path: Path) -> Path:
    """A hidden name on the same file system, from which a rename is atomic."""
    return path.with_name(f".fstmorph-{secrets.token_hex(6)}.tmp")


@contextmanager
def replacing(path: Path, drafts: Path | None = None) -> Iterator[IO[bytes]]:
    """Write a file that takes the place of `path` only once it is whole. Until then it is beside it, or in `drafts`."""
    if path.exists() and not path.is_file():  # a pipe or a device has nothing to keep whole
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()
    draft = draft_beside(drafts / path.name if drafts else path)
    try:
        with draft.open("xb") as stream:
            if path.exists():
                shutil.copymode(path, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    except Unfinished as unfinished:
        names = (path.with_name(f"{path.name}.partial{number or ''}") for number in count())
        unfinished.kept = draft.rename(next(name for name in names if not name.exists()))
        raise
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def writing(path: Path | None, drafts: Path | None = None) -> Iterator[TextIO]:
    """UTF-8 text to a file (gzipped if it ends in `.gz`), or to standard output."""
    try:
        with ExitStack() as stack:
            raw: Any = sys.stdout.buffer if path is None else stack.enter_context(replacing(path, drafts))
            if path is not None and is_gzipped(path):
                raw = stack.enter_context(gzip.GzipFile("", "wb", GZIP_LEVEL, raw, mtime=0))
            is_live = path is None or path.is_fifo() or path.is_char_device()
            stream = io.TextIOWrapper(raw, "utf-8", "surrogateescape", newline="", line_buffering=is_live)
            stack.callback(stream.detach)
            yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise cannot_write(path or "standard output", error) from None


def cannot_write(target: PathLike, error: OSError) -> OutputError:
    problem = f"cannot be written: {error.strerror}. Check the path, its permissions and the free space."
    return OutputError(problem, Place(os.fspath(target)))

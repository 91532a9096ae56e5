"""Reading lines from, and writing whole files to, whatever the user names.

A name that ends in `.gz` is gzipped. A file is written as a hidden draft, and takes its name only once it is whole, so
a command that fails leaves the earlier file as it was. What the system refuses becomes an error with a message.
Each file that is read or written is noted in `guard`, which keeps a command from replacing its input.
"""

import gzip
import hashlib
import io
import os
import stat
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, TextIO

from fstmorph.runtime.errors import InputError, OutputError, Place
from fstmorph.runtime.guard import identity_of, note_input, note_output
from fstmorph.runtime.limits import MAX_LINE_CHARACTERS

PathLike = str | os.PathLike[str]
Source = PathLike | IO[str] | IO[bytes]

DEFAULT_ENCODING = "utf-8-sig"  # UTF-8, with or without a byte order mark
BYTE_ORDER_MARK = "\ufeff"
GZIP_LEVEL = 6  # as the gzip command; Python's 9 takes several times as long


def name_of(source: Source) -> str:
    """Return the name of a path or an open file, for messages. It is empty if the file has none."""
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    name = getattr(source, "name", "")
    return name if isinstance(name, str) else ""


def format_suffix(name: str) -> str:
    """Return the ending that tells a file's format: `conllu` for `train.CoNLLU.gz`."""
    return Path(name.lower().removesuffix(".gz")).suffix.removeprefix(".")


def read_lines(source: Source, encoding: str = DEFAULT_ENCODING, in_pieces: bool = False) -> Iterator[tuple[int, str]]:
    """Yield the number and the text of each line, with its line end, from a path or an open file.

    A line past the limit is an error. With `in_pieces`, it comes as several pieces with one number instead.
    """
    name = name_of(source)
    # Reading one character more than the limit is how `check_line` sees that a line is too long.
    most_characters = MAX_LINE_CHARACTERS if in_pieces else MAX_LINE_CHARACTERS + 1
    number = 1
    is_first = True
    with opened(source, encoding) as stream, ExitStack() as stack:
        if isinstance(stream.read(0), bytes):
            # Bad bytes become surrogates, so that `check_line` can name their line.
            stream = io.TextIOWrapper(stream, encoding, errors="surrogateescape", newline="")
            stack.callback(lambda: stream.closed or stream.detach())  # the caller's file stays open
        while line := stream.readline(most_characters):
            check_line(line, Place(name, number), encoding)
            yield number, line.removeprefix(BYTE_ORDER_MARK) if is_first else line
            is_first = False
            if line[-1] in "\r\n":
                number += 1


def lines_of(text: str) -> list[str]:
    """Split a text after each LF, CR or CRLF. Unlike `str.splitlines`, no other character ends a line."""
    return io.StringIO(text, newline="").readlines()


@contextmanager
def opened(source: Source, encoding: str) -> Iterator[Any]:
    """Open a path as a stream of bytes, or pass an open file on. An error in reading it becomes an `InputError`."""
    _check_encoding_name(encoding)
    note_input(source)
    place = Place(name_of(source))
    try:
        if isinstance(source, str | os.PathLike):
            with gzip.open(source) if is_gzipped(source) else Path(source).open("rb") as stream:
                yield stream
        else:
            yield source
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"this isn't a whole gzip file ({error}). Fetch or compress it again.", place) from None
    except OSError as error:
        raise cannot_read(name_of(source), error) from None
    except UnicodeError:
        raise _wrong_encoding(encoding, place) from None


def _check_encoding_name(encoding: str) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)  # unlike `codecs.lookup`, this refuses codecs such as base64
    except LookupError:
        raise InputError(f"unknown encoding {encoding!r}. Use a name such as utf-8, latin-1 or utf-16.") from None


def check_line(line: str, place: Place, encoding: str = DEFAULT_ENCODING) -> None:
    """Raise an `InputError` if the line is too long, or has bytes that its encoding couldn't decode."""
    if len(line) > MAX_LINE_CHARACTERS:
        raise InputError(f"the line has over {MAX_LINE_CHARACTERS:,} characters. Put each sentence on a line.", place)
    check_encoding(line, place, encoding)


def check_encoding(text: str, place: Place, encoding: str) -> None:
    """Raise an `InputError` if the text has bytes that its encoding couldn't decode."""
    if has_bad_bytes(text):
        raise _wrong_encoding(encoding, place)


def has_bad_bytes(text: str) -> bool:
    """Return whether the text has lone surrogates, which is what `surrogateescape` makes of undecodable bytes."""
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

    kept: Path | None = None  # that name, which `replacing` fills in


def draft_beside(path: Path) -> Path:
    """Return a new hidden name in the same folder as `path`, from which a rename to it is atomic."""
    return path.with_name(f".fstmorph-{os.urandom(6).hex()}.tmp")


@contextmanager
def replacing(
    path: Path, drafts: Path | None = None, before_replacing: Callable[[Path], None] | None = None
) -> Iterator[IO[bytes]]:
    """Write a file that takes the place of `path` only once it is whole. Until then it is beside it, or in `drafts`.

    `before_replacing` is called with the whole draft, and can keep it from taking that place by raising an error.
    """
    note_output(path)
    if path.exists() and not path.is_file():  # a pipe or a device has nothing to keep whole
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()
    draft = draft_beside(drafts / path.name if drafts else path)
    try:
        with draft.open("xb") as stream:
            if path.exists():
                draft.chmod(stat.S_IMODE(path.stat().st_mode))
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if before_replacing:
            before_replacing(draft)
        draft.replace(path)
    except Unfinished as unfinished:
        unfinished.kept = draft.rename(_partial_name(path))
        raise
    finally:
        draft.unlink(missing_ok=True)


def _partial_name(path: Path) -> Path:
    """Return the first of `NAME.partial`, `NAME.partial1`, `NAME.partial2` and so on that isn't taken."""
    partial = path.with_name(f"{path.name}.partial")
    number = 0
    while os.path.lexists(partial):
        number += 1
        partial = path.with_name(f"{path.name}.partial{number}")
    return partial


@contextmanager
def writing(
    path: Path | None, drafts: Path | None = None, before_replacing: Callable[[Path], None] | None = None
) -> Iterator[TextIO]:
    """Open a stream of UTF-8 text to a file, as `replacing` does, or to standard output if `path` is None."""
    try:
        with ExitStack() as stack:
            raw: Any
            if path is None or _is_standard_output(path):
                note_output(sys.stdout)
                raw = sys.stdout.buffer
            else:
                raw = stack.enter_context(replacing(path, drafts, before_replacing))
            if path is not None and is_gzipped(path):
                # With no name and no time in the header, the same text always gives the same bytes.
                raw = stack.enter_context(gzip.GzipFile("", "wb", GZIP_LEVEL, raw, mtime=0))
            is_live = path is None or path.is_fifo() or path.is_char_device()  # someone may wait for each line
            stream = io.TextIOWrapper(raw, "utf-8", "surrogateescape", newline="", line_buffering=is_live)
            stack.callback(stream.detach)  # flushes, and leaves standard output open
            yield stream
    except BrokenPipeError:  # the reader has had enough, as with `| head`, which needs no message
        raise
    except OSError as error:
        raise cannot_write(path or "standard output", error) from None


def _is_standard_output(path: Path) -> bool:
    """Return whether standard output goes to this file. Replacing it would lose the log in `-o /dev/stdout >> log`."""
    identity = identity_of(path)
    return identity is not None and identity == identity_of(sys.stdout)


def cannot_read(source: PathLike, error: OSError) -> InputError:
    """Return the error to raise when the system refuses to read `source`."""
    return InputError(f"cannot be read: {error.strerror}. Check the path.", Place(os.fspath(source)))


def cannot_write(target: PathLike, error: OSError) -> OutputError:
    """Return the error to raise when the system refuses to write `target`."""
    problem = f"cannot be written: {error.strerror}. Check the path, its permissions and the free space."
    return OutputError(problem, Place(os.fspath(target)))


def checksum_of_file(path: Path) -> str:
    """Return the checksum of a file's bytes. What is no file, such as a pipe, has an empty one and isn't opened."""
    if not path.is_file():
        return ""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()

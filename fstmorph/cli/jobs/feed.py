"""Reading input as it comes: in large blocks while there is more, and with a mark where it pauses.

The mark is None. It tells a job to answer what it has, since whoever writes to the pipe may be waiting for that.
"""

import codecs
import gzip
import io
import os
import select
import stat
from collections.abc import Iterator
from typing import Any

from fstmorph.runtime.files import BYTE_ORDER_MARK, Source, name_of, opened
from fstmorph.runtime.limits import MAX_LINE_CHARACTERS

BLOCK = 1 << 16  # the most bytes that are read at once; as much as a pipe holds on Linux
# After a block this large, the writer is most likely refilling its buffer and not waiting for an answer.
BUSY_BLOCK_BYTES = 4096
REFILL_SECONDS = 0.02  # how long such a writer is given to go on; a judgement


class Feed:
    """The decoded text of one input.

    Attributes:
        name: The input's name, for messages.
        encoding: The encoding of its bytes.
        done: The share that has been read, or None if the input's size is unknown.
    """

    def __init__(self, source: Source, encoding: str) -> None:
        self._source = source
        self.name = name_of(source)
        self.encoding = encoding
        self.done: float | None = None

    def texts(self, patience: float = 0) -> Iterator[str | None]:
        """Yield the text as it comes, and None once nothing has come for `patience` seconds.

        Bytes that can't be decoded become surrogates, so that a job can name their line.
        """
        with opened(self._source, self.encoding) as stream:
            if isinstance(stream.read(0), str):
                yield from iter(lambda: stream.read(BLOCK), "")
            else:
                yield from self._decoded(stream, patience)

    def _decoded(self, stream: Any, patience: float) -> Iterator[str | None]:
        decoder = codecs.getincrementaldecoder(self.encoding)("surrogateescape")
        file: Any = stream.fileobj if isinstance(stream, gzip.GzipFile) else stream
        size = _size(file)
        can_pause = not stream.seekable() or stream.isatty()
        is_first = True
        while data := stream.read1(BLOCK):
            self.done = file.tell() / size if size else None
            if text := decoder.decode(data):
                yield text.removeprefix(BYTE_ORDER_MARK) if is_first else text
                is_first = False
            if can_pause and not _has_more(stream, _seconds_to_wait(stream, len(data), patience)):
                yield None
        yield decoder.decode(b"", final=True)

    def blocks(self, is_lenient: bool) -> Iterator[str | None]:
        """Yield whole lines, several at a time, and None for a pause.

        Unless `is_lenient`, a line past the limit is cut short and is the last, since the job will stop there.
        """
        open_line: list[str] = []  # the parts of the line whose end is still to come
        open_length = 0
        for text in self.texts():
            if text is None:
                yield None
                continue
            # A carriage return at the very end doesn't count, since a line feed may yet follow it.
            whole_length = 1 + max(text.rfind("\n"), text.rfind("\r", 0, -1))
            if whole_length:
                yield "".join([*open_line, text[:whole_length]])
                open_line = []
                open_length = 0
            open_line.append(text[whole_length:])
            open_length += len(text) - whole_length
            if open_length > MAX_LINE_CHARACTERS + 1 and not is_lenient:
                break
        yield "".join(open_line)


def lines_of(text: str) -> list[str]:
    """Split a text after each LF, CR or CRLF. Unlike `str.splitlines`, no other character ends a line."""
    return io.StringIO(text, newline="").readlines()


def line_ends(text: str) -> int:
    """Count the line ends that `lines_of` would split at."""
    count = text.count("\n")
    if "\r" in text:
        count += text.count("\r") - text.count("\r\n")
    return count


def _size(file: Any) -> int:
    """Return the size of a file on disk, or 0 for any other stream."""
    try:
        status = os.fstat(file.fileno())
    except OSError:
        return 0
    return status.st_size if stat.S_ISREG(status.st_mode) else 0


def _seconds_to_wait(stream: Any, block_bytes: int, patience: float) -> float:
    if stream.isatty():
        return 0
    return max(patience, REFILL_SECONDS) if block_bytes >= BUSY_BLOCK_BYTES else patience


def _has_more(stream: Any, seconds: float) -> bool:
    """Return whether there is more to read within this time."""
    try:
        readable, _, _ = select.select([stream], [], [], seconds)
    except OSError:  # Windows can only ask a socket
        return seconds > REFILL_SECONDS
    return bool(readable)

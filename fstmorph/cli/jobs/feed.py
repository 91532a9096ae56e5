"""Reading input as it comes: in large blocks while there is more, and with a mark where it pauses.

The mark is None. It tells a job to answer what it has, since whoever writes to the pipe may be waiting for that.
Pauses depend on timing, so they may decide when an answer is written, and never what it is.
"""

import codecs
import gzip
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
        output_prefix: What the output is to start with. Only reading can tell: `tables.pieces_or_rows` sets it.
    """

    def __init__(self, source: Source, encoding: str) -> None:
        self._source = source
        self.name = name_of(source)
        self.encoding = encoding
        self.done: float | None = None
        self.output_prefix = ""
        self._first_bytes = b""

    @property
    def has_byte_order_mark(self) -> bool:
        """Whether the input starts with UTF-8's mark, which its text leaves out. Ask once some text has been read."""
        return self._first_bytes.startswith(codecs.BOM_UTF8)

    def texts(self) -> Iterator[str | None]:
        """Yield whole lines, several at a time, and None where the input pauses.

        A line past the limit may come in parts of just that length. So where a line is cut never depends on how its
        bytes arrive. Bytes that can't be decoded become surrogates, so that a job can name their line.
        """
        pending = ""
        for text in self.as_it_comes():
            if text is None:
                yield None
                continue
            pending += text
            # A carriage return at the very end doesn't count, since a line feed may yet follow it.
            whole_length = 1 + max(pending.rfind("\n"), pending.rfind("\r", 0, -1))
            if whole_length or len(pending) > MAX_LINE_CHARACTERS:
                length = whole_length or MAX_LINE_CHARACTERS
                yield pending[:length]
                pending = pending[length:]
        yield pending

    def blocks(self, is_lenient: bool) -> Iterator[str | None]:
        """Yield what `texts` does, but with no line in parts.

        Unless `is_lenient`, a line far past the limit is cut short and is the last, since the job will stop there.
        """
        parts: list[str] = []  # of a line whose end is still to come
        for text in self.texts():
            if text is None:
                yield None
                continue
            parts.append(text)
            if text.endswith(("\n", "\r")):
                yield "".join(parts)
                parts = []
            elif len(parts) > 1 and not is_lenient:
                break
        yield "".join(parts)

    def as_it_comes(self) -> Iterator[str | None]:
        """Yield the text in whatever parts it arrives, and None where it pauses."""
        with opened(self._source, self.encoding) as stream:
            if isinstance(stream.read(0), str):
                yield from iter(lambda: stream.read(BLOCK), "")
            else:
                yield from self._decoded(stream)

    def _decoded(self, stream: Any) -> Iterator[str | None]:
        decoder = codecs.getincrementaldecoder(self.encoding)("surrogateescape")
        file: Any = stream.fileobj if isinstance(stream, gzip.GzipFile) else stream
        size = _size(file)
        is_first = True
        while data := stream.read1(BLOCK):
            self.done = file.tell() / size if size else None
            if is_first:
                self._first_bytes += data
            if text := decoder.decode(data):
                yield text.removeprefix(BYTE_ORDER_MARK) if is_first else text
                is_first = False
            if size is None and not _has_more(stream, len(data)):
                yield None
        yield decoder.decode(b"", final=True)


def line_ends(text: str) -> int:
    """Count the line ends that `lines_of` would split at."""
    count = text.count("\n")
    if "\r" in text:
        count += text.count("\r") - text.count("\r\n")
    return count


def _size(file: Any) -> int | None:
    """Return the size of a file on disk, 0 for one in memory, and None for a stream that can pause, such as a pipe."""
    try:
        status = os.fstat(file.fileno())
    except OSError:
        return 0 if file.seekable() else None
    # Asking `seekable` won't do here: on Windows, a pipe says that it is.
    return status.st_size if stat.S_ISREG(status.st_mode) else None


def _has_more(stream: Any, last_block_bytes: int) -> bool:
    """Return whether there is sure to be more to read. A writer that seems busy is given a moment."""
    is_busy = last_block_bytes >= BUSY_BLOCK_BYTES and not stream.isatty()
    try:
        readable, _, _ = select.select([stream], [], [], REFILL_SECONDS if is_busy else 0)
    except OSError:  # Windows can only ask a socket
        return False
    return bool(readable)

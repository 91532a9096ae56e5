"""Reading input as it comes: in large blocks while there is more, and with a mark where it pauses."""

import codecs
import gzip
import io
import os
import select
import stat
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from fstmorph.runtime.files import Source, name_of, opened
from fstmorph.runtime.limits import MAX_LINE_CHARACTERS

BLOCK = 1 << 16
# After a block this large the writer is most likely refilling its buffer, and is given a moment.
BUSY_BLOCK, MOMENT = 4096, 0.02


class Feed:
    """`done` is the share that has been read, if the input's size is known."""

    def __init__(self, source: Source, encoding: str) -> None:
        self.name, self.encoding, self._source = name_of(source), encoding, source
        self.done: float | None = None

    def texts(self, patience: float = 0) -> Iterator[str | None]:
        """None is a pause: nothing has come for `patience` seconds. Bad bytes become surrogates."""
        with opened(self._source, self.encoding) as stream:
            if isinstance(stream.read(0), str):
                yield from iter(lambda: stream.read(BLOCK), "")
                return
            decoder, is_first = codecs.getincrementaldecoder(self.encoding)("surrogateescape"), True
            file: Any = stream.fileobj if isinstance(stream, gzip.GzipFile) else stream
            size, can_pause = _size(file), not stream.seekable() or stream.isatty()
            while data := stream.read1(BLOCK):
                self.done = file.tell() / size if size else None
                if text := decoder.decode(data):
                    yield text.removeprefix("\ufeff") if is_first else text
                    is_first = False
                wait = 0 if stream.isatty() else max(patience, MOMENT * (len(data) >= BUSY_BLOCK))
                if can_pause and not _has_more(stream, wait):
                    yield None
            yield decoder.decode(b"", final=True)

    def blocks(self, is_lenient: bool) -> Iterator[str | None]:
        """Whole lines, several at a time. Unless it is lenient, one past the limit is cut short, and is the last."""
        tail, size = list[str](), 0
        for text in self.texts():
            if text is None:
                yield None
                continue
            cut = 1 + max(
                text.rfind("\n"), text.rfind("\r", 0, -1)
            )  # a line feed may yet follow a last carriage return
            if cut:
                yield "".join([*tail, text[:cut]])
                tail, size = [], 0
            tail.append(text[cut:])
            size += len(text) - cut
            if size > MAX_LINE_CHARACTERS + 1 and not is_lenient:
                break
        yield "".join(tail)


def lines_of(text: str) -> list[str]:
    return io.StringIO(text, newline="").readlines()


def line_ends(text: str) -> int:
    return text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)


def _size(file: Any) -> int:
    with suppress(OSError):
        status = os.fstat(file.fileno())
        return status.st_size if stat.S_ISREG(status.st_mode) else 0
    return 0


def _has_more(stream: Any, seconds: float) -> bool:
    try:
        return bool(select.select([stream], [], [], seconds)[0])
    except OSError:  # Windows can only ask a socket
        return seconds > MOMENT

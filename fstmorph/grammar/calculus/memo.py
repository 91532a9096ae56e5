"""Results that are kept on disk between compilations, each under a digest of all that it was computed from.

An operation of the calculus depends on nothing but its operands, so after an edit only those that it reaches are
carried out again. A file that is damaged or can't be written is as good as none.
"""

import dataclasses
import hashlib
import os
import pickle
import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pywrapfst

from fstmorph.fst.openfst import HEADER

_Result = TypeVar("_Result")

# These are judgements. A result is kept only if that saves clearly more time than writing it takes.
LEAST_SECONDS = 0.003
CHECKPOINT_SECONDS = 0.1  # of work between two kept results of a long chain
LEAST_TOTAL_SECONDS = 0.5  # a compilation keeps nothing unless it has taken this long
DIGEST_BYTES = 20
CHECKSUM_BYTES = 4


class Memo:
    """The kept results of one project. With no folder, it keeps nothing."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self._used: set[str] = set()
        self._unwritten: dict[str, bytes] = {}
        self._start = time.process_time()

    def result(self, operands: object, compute: Callable[[], _Result]) -> _Result:
        """Return what `compute` gives, which must depend only on the operands. They also say what is computed."""
        if self.folder is None:
            return compute()
        key = key_of(operands)
        kept: _Result | None = self.load(key)
        if kept is not None:
            return kept
        start = time.process_time()
        result = compute()
        if time.process_time() - start > LEAST_SECONDS:
            self.save(key, result)
        return result

    def folded(
        self, name: str, first: _Result, steps: Sequence[Any], apply: Callable[[_Result, Any], _Result]
    ) -> _Result:
        """Apply some steps in turn. Go on from the last kept result that only unchanged steps led to."""
        keys = [key_of((name, first)) if self.folder else ""]
        for step in steps:
            keys.append(key_of((keys[-1], step)) if self.folder else "")
        self._used.update(keys)
        result, done = first, 0
        for count in range(len(steps), 0, -1):
            if (kept := self.load(keys[count])) is not None:
                result, done = kept, count
                break
        last_saved = time.process_time()
        for count, step in enumerate(steps[done:], done + 1):
            result = apply(result, step)
            if time.process_time() - last_saved > (LEAST_SECONDS if count == len(steps) else CHECKPOINT_SECONDS):
                self.save(keys[count], result)
                last_saved = time.process_time()
        return result

    def load(self, key: str) -> Any:
        """Return the result that is kept under a key, or None."""
        if self.folder is None:
            return None
        self._used.add(key)
        with suppress(OSError):
            content = memoryview((self.folder / key).read_bytes())
            if content[:CHECKSUM_BYTES] == _checksum(content[CHECKSUM_BYTES:]):
                return pickle.loads(content[CHECKSUM_BYTES:])
        return None

    def save(self, key: str, result: object) -> None:
        if self.folder is None:
            return
        self._used.add(key)
        self._unwritten[key] = pickle.dumps(result)
        if time.process_time() - self._start > LEAST_TOTAL_SECONDS:
            with suppress(OSError):
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                for name, content in self._unwritten.items():
                    (self.folder / name).write_bytes(_checksum(content) + content)
            self._unwritten.clear()

    def drop_unused(self) -> None:
        """Remove the results that this compilation had no use for."""
        if self.folder is not None:
            with suppress(OSError):
                for path in self.folder.iterdir():
                    if path.name not in self._used:
                        path.unlink(missing_ok=True)
                os.utime(self.folder)  # the folders that were used last are kept longest


NO_MEMO = Memo(None)


def key_of(operands: object) -> str:
    """Return a digest of some networks, machines and plain data, which is the same in every process."""
    return _digest(repr(_described(operands)).encode()).hex()


def _described(value: Any) -> object:
    if hasattr(value, "key"):  # a network
        return value.key
    if isinstance(value, pywrapfst.Fst):
        # The header has the properties that happen to be known so far, so it is left out.
        return value.start(), _digest(memoryview(value.write_to_string())[HEADER.size :])
    if isinstance(value, np.ndarray):
        return _digest(value.data)
    if isinstance(value, tuple | list):
        return [_described(item) for item in value]
    if dataclasses.is_dataclass(value):
        return [_described(getattr(value, field.name)) for field in dataclasses.fields(value)]
    return sorted(value) if isinstance(value, set | frozenset) else value


def _checksum(content: bytes | memoryview) -> bytes:
    """Return what shows that a file is whole. It is several times as quick as a digest."""
    return zlib.crc32(content).to_bytes(CHECKSUM_BYTES)


def _digest(content: bytes | memoryview) -> bytes:
    return hashlib.sha256(content).digest()[:DIGEST_BYTES]

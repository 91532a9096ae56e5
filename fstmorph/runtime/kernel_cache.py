"""The kernels' machine code on disk: numba's cache, made safe against edits elsewhere and against damage.

Numba keeps an index (`.nbi`) for each kernel, and a file of code (`.nbc`) for each entry in it. Left to itself, it
notices only edits to the kernel's own file, and fails on every run once one of those files is damaged. It has no
public way to change either, so this overrides a few of its cache's methods.
"""

import pickle
import zlib
from typing import Any

import numpy as np
from numba import types
from numba.core import caching, serialize, sigutils

from fstmorph.runtime.fingerprints import fingerprint


def enable_caching(kernel: Any) -> None:
    """Keep a kernel's machine code on disk, in place of numba's `cache=True`."""
    kernel._cache = _KernelCache(kernel)


class _ChecksummedCode(caching.CompileResultCacheImpl):  # type: ignore[misc]
    """Stores machine code with a checksum. Damage within the code would else load unseen, and crash the process."""

    def reduce(self, compiled: Any) -> tuple[int, bytes]:
        code = serialize.dumps(super().reduce(compiled))
        return zlib.crc32(code), code

    def rebuild(self, target_context: Any, stored: tuple[int, bytes]) -> Any:
        checksum, code = stored
        if zlib.crc32(code) != checksum:
            raise ValueError("the cached code is damaged")
        return super().rebuild(target_context, pickle.loads(code))


class _KernelCache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _ChecksummedCode

    def __init__(self, kernel: Any) -> None:
        super().__init__(kernel.py_func)
        self._kernel = kernel

    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        """Return the key of an entry in the index. It is asked for at a kernel's first call, and not on import."""
        argument_types, _ = sigutils.normalize_signature(signature)
        fields = repr([_field_names(argument_type) for argument_type in argument_types])
        return (*super()._index_key(signature, codegen), np.__version__, fingerprint(self._kernel), fields)

    def _load_overload(self, signature: Any, target_context: Any) -> Any:
        """Return the compiled kernel from disk, or None to have numba compile it and save it."""
        try:
            compiled = super()._load_overload(signature, target_context)
        except Exception:  # unpickling garbage can raise almost anything
            self.flush()  # saving reads the index too, so that must be whole
            return None
        # Two processes that save at once can pick one file name for the code of different argument types.
        argument_types, _ = sigutils.normalize_signature(signature)
        if compiled is not None and compiled.signature.args != argument_types:
            return None
        return compiled


def _field_names(argument_type: Any) -> object:
    """Return the fields of the named tuples in an argument. Numba knows them by class, and misses a new order."""
    if not isinstance(argument_type, types.BaseTuple):
        return None
    return getattr(argument_type, "fields", ()), [_field_names(item_type) for item_type in argument_type]

"""Calls a kernel's machine code: that which the install built, or else that which numba compiles now.

Importing numba and loading its cache takes longer than all the rest of a short command. So installing compiles each
call that `prebuilt_calls.jsonl` lists into an extension module, which runs without numba. A function there is named by
a digest of the kernel's code and of its arguments' types. After an edit of a kernel it isn't found, so it can't be
stale, and numba takes over.
"""

import hashlib
import json
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import cache, cached_property, update_wrapper
from importlib import import_module
from typing import Any

import numpy as np

from fstmorph.runtime import processor
from fstmorph.runtime.extras import imported
from fstmorph.runtime.fingerprints import fingerprint

# The calls in this process that the install hadn't built, each as a line for `prebuilt_calls.jsonl`.
unbuilt_calls: list[str] = []


class Kernel:
    """A function that runs as machine code. Python and other kernels call it alike."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        update_wrapper(self, function)
        self.py_func = function  # these two have the names that numba gives them
        self.targetoptions = options
        self._code_by_kinds: dict[Hashable, Callable[..., Any]] = {}

    def __call__(self, *arguments: Any) -> Any:
        kinds = _kinds_of(arguments)
        code = self._code_by_kinds.get(kinds)
        if code is None:
            code = self._code_by_kinds[kinds] = self._find_code([_type_of(argument) for argument in arguments])
        return code(*arguments)

    @property
    def is_vectorized(self) -> bool:
        """Whether it is built for each level of vector instructions, and not only for the baseline."""
        return "fastmath" in self.targetoptions

    @cached_property
    def compiled_on_demand(self) -> Any:
        """Numba's function, which compiles on its first call and keeps the machine code on disk."""
        numba = imported("numba")
        from fstmorph.runtime.kernel_cache import enable_caching

        compiled = numba.njit(nogil=True, **self.targetoptions)(self.py_func)
        with suppress(RuntimeError):  # numba found nowhere to write, as in a read-only container
            enable_caching(compiled)
        return compiled

    @property
    def _numba_type_(self) -> Any:
        """What numba takes this object for, where another kernel calls it."""
        from numba.core.registry import cpu_target

        compiled = self.compiled_on_demand
        cpu_target.typing_context.refresh()
        return cpu_target.typing_context.resolve_value_type(compiled)

    def prebuilt_name(self, argument_types: list[Any]) -> str:
        """Return the name of its machine code for these arguments, in an extension module."""
        return "kernel_" + hashlib.sha256(f"{fingerprint(self)} {argument_types}".encode()).hexdigest()

    def _find_code(self, argument_types: list[Any]) -> Callable[..., Any]:
        extension = _extension(processor.LEVEL if self.is_vectorized else processor.BASELINE)
        code: Callable[..., Any] | None = getattr(extension, self.prebuilt_name(argument_types), None)
        if code is None:
            unbuilt_calls.append(json.dumps([f"{self.py_func.__module__}.{self.py_func.__name__}", *argument_types]))
            code = self.compiled_on_demand
        return code


class Intrinsic(Kernel):
    """A function that writes LLVM code for the kernels that call it, as numba's `intrinsic` describes."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function, {})

    @cached_property
    def compiled_on_demand(self) -> Any:
        from numba.extending import intrinsic

        return intrinsic(self.py_func)


def extension_name(level: str) -> str:
    """Return the name of the module that holds the machine code for a level of vector instructions."""
    return "_kernels_" + level.replace("-", "_")


@cache
def _extension(level: str) -> object:
    try:
        return import_module(f"{__package__}.{extension_name(level)}")
    except ImportError:  # it was installed without a C compiler
        return None


def _kinds_of(values: tuple[Any, ...]) -> Hashable:
    """Return all that `_type_of` looks at, as a key that is quick to make."""
    kinds: list[Any] = [type(values)]
    for value in values:
        if isinstance(value, np.ndarray):
            kinds += value.dtype, value.ndim, value.flags.c_contiguous
        elif isinstance(value, tuple):
            kinds.append(_kinds_of(value))
        else:
            kinds.append(type(value))
    return tuple(kinds)


def _type_of(value: Any) -> Any:
    """Return an argument's type as JSON data.

    A number is `"int64"`, and an array `"float32 2 C"`: its items, its dimensions, and C if it is contiguous or else A.
    A tuple is a list, and a named tuple is a list under its class's name.
    """
    if isinstance(value, np.ndarray):
        items = value.dtype.name if value.dtype.names is None and value.dtype.isnative else str(value.dtype)
        return f"{items} {value.ndim} {'C' if value.flags.c_contiguous else 'A'}"
    if isinstance(value, tuple):
        fields = [_type_of(field) for field in value]
        return fields if type(value) is tuple else {f"{type(value).__module__}.{type(value).__name__}": fields}
    return np.dtype(type(value)).name

"""A digest of everything that a kernel is compiled from.

Numba builds the helpers that a kernel calls, and the constants that it reads, into the kernel's machine code. So the
digest covers the kernel's bytecode and the value of each global name in it, and does the same for each function among
those values. It has no file names or line numbers in it, so an edit to anything else in a helper's file changes
nothing.

Numpy's and numba's own functions count only by name.
"""

import hashlib
from collections.abc import Iterator
from enum import EnumType
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np


def fingerprint(kernel: Any) -> str:
    """Return a digest that changes with anything the kernel is compiled from, and is the same in every process."""
    description = _Describer(_package_of(kernel.__module__)).describe(kernel)
    return hashlib.sha256(repr(description).encode()).hexdigest()


class _Describer:
    """Describes values as nested lists and tuples of plain data, whose `repr` is the same in every process."""

    def __init__(self, package: str) -> None:
        self._package = package  # whose plain functions and modules are looked into
        self._described: list[FunctionType] = []

    def describe(self, value: Any) -> object:
        if isinstance(value, ModuleType):
            return value.__name__
        if isinstance(value, np.ndarray):
            return str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()
        if isinstance(value, tuple | list):
            return getattr(value, "_fields", ()), [self.describe(item) for item in value]
        if isinstance(value, dict):
            return [self.describe(item) for item in value.items()]
        if isinstance(value, set | frozenset):  # their order differs between processes
            return sorted(repr(self.describe(item)) for item in value)
        if isinstance(value, CodeType):
            constants = self.describe(value.co_consts)
            return value.co_code, value.co_exceptiontable, value.co_names, value.co_varnames, constants
        if isinstance(value, EnumType):
            return self.describe(dict(value.__members__))
        if hasattr(value, "_field_defaults"):  # the class of a named tuple
            return value._fields, self.describe(value._field_defaults)
        if hasattr(value, "py_func"):  # a kernel
            return self.describe(value.targetoptions), self._describe_function(value.py_func)
        if callable(value) and hasattr(value, "__qualname__"):
            return self._describe_callable(value)
        return repr(value)

    def _describe_callable(self, value: Any) -> object:
        function = getattr(value, "__wrapped__", value)  # an intrinsic wraps the function that generates its code
        if isinstance(function, FunctionType) and _package_of(function.__module__) == self._package:
            return self._describe_function(function)
        return getattr(value, "__module__", None), value.__qualname__

    def _describe_function(self, function: FunctionType) -> object:
        if function in self._described:  # it is called from several places, or calls itself
            return self._described.index(function)
        self._described.append(function)
        closure = [cell.cell_contents for cell in function.__closure__ or ()]
        names = sorted(set(_names_in(function.__code__)))
        return (
            self.describe((function.__code__, function.__defaults__, function.__kwdefaults__, closure)),
            self._describe_names(names, function.__globals__, []),
        )

    def _describe_names(self, names: list[str], namespace: dict[str, Any], entered: list[ModuleType]) -> object:
        """Describe what these names stand for. For `limits.MAX_TAGS`, look for them in the module `limits` too."""
        descriptions = []
        for name in names:
            if name not in namespace:
                continue
            value = namespace[name]
            descriptions.append((name, self.describe(value)))
            if isinstance(value, ModuleType) and _package_of(value.__name__) == self._package and value not in entered:
                descriptions.append((name, self._describe_names(names, vars(value), [*entered, value])))
        return descriptions


def _names_in(code: CodeType) -> Iterator[str]:
    """Yield the names of the globals and attributes that the code uses, also in its inner functions."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _package_of(module_name: str) -> str:
    return module_name.partition(".")[0]

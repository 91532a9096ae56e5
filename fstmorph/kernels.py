"""The decorator for inner loops, and the array types that they take."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Arrays = dict[str, NDArray[Any]]

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function) -> _Function:
    """Compile on first call, keeping the machine code on disk and the function's type for mypy.

    A kernel fills arrays that it is given, and never returns one: numba would run Python code to wrap
    it, and Ctrl-C arriving there can crash the process.
    """
    import numba  # compiling a grammar has no kernels, and needn't wait for it

    try:
        return cast(_Function, numba.njit(cache=True, nogil=True)(function))
    except RuntimeError:  # numba found nowhere to write, as in a read-only container
        return cast(_Function, numba.njit(nogil=True)(function))


def offsets(sizes: Ints) -> Ints:
    """Where each run of a ragged array starts, and where the last one ends."""
    return np.concatenate(([0], np.cumsum(sizes, dtype=np.int64)))


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """The indices of several runs, one run after another."""
    bounds = offsets(sizes)
    return np.repeat(starts - bounds[:-1], sizes) + np.arange(bounds[-1])


def narrowed(array: NDArray[Any]) -> NDArray[Any]:
    """In the smallest type that holds its values exactly."""
    with np.errstate(over="ignore"):
        narrow = array.astype(np.min_scalar_type(array.max(initial=0)) if array.dtype.kind == "i" else np.float16)
    return narrow if np.array_equal(narrow, array) else array

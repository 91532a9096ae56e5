"""The decorator for inner loops, and the array types that they take."""

from collections.abc import Callable, Collection, Sequence, Sized
from itertools import count
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Arrays = dict[str, NDArray[Any]]

SCATTER = 0x2545F4914F6CDD1D  # multiplying by it spreads a key over the high bits, for a hash table
wide: Callable[[Any], Any] = np.int64  # in a kernel, where int() leaves a narrow integer narrow

_Item = TypeVar("_Item")
_Fields = TypeVar("_Fields", bound=tuple[Any, ...])
_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function, **options: Any) -> _Function:
    """Compile on first call, keeping the machine code on disk and the function's type for mypy.

    A kernel fills arrays that it is given, and never returns one: numba would run Python code to wrap
    it, and Ctrl-C arriving there can crash the process.
    """
    import numba  # compiling a grammar has no kernels, and needn't wait for it

    try:
        return cast(_Function, numba.njit(cache=True, nogil=True, **options)(function))
    except RuntimeError:  # numba found nowhere to write, as in a read-only container
        return cast(_Function, numba.njit(nogil=True, **options)(function))


def vector_kernel(function: _Function) -> _Function:
    """For finite numbers whose sums may be taken in any order, which lets the compiler use vector instructions."""
    return kernel(function, fastmath={"contract", "nnan", "ninf", "nsz", "reassoc"}, error_model="numpy")


def unnamed(fields: _Fields) -> _Fields:
    """A named tuple for a kernel that only unpacks it. Numba finds a plain tuple's type much faster."""
    return cast(_Fields, tuple(fields))


def offsets(sizes: Ints | Bools) -> Ints:
    """Where each run of a ragged array starts, and where the last one ends."""
    bounds = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, dtype=np.int64, out=bounds[1:])
    return bounds


def sizes_of(items: Collection[Sized]) -> Ints:
    return np.fromiter(map(len, items), np.int64, len(items))


def numbered(items: Sequence[_Item]) -> tuple[list[_Item], Ints]:
    """The distinct ones in order, and each item's number among them."""
    numbers = dict(zip(dict.fromkeys(items), count(), strict=False))
    return list(numbers), np.fromiter(map(numbers.__getitem__, items), np.int64, len(items))


def code_points(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32)


def as_text(points: Ints) -> str:
    return str(points.data, "utf-32-le", "surrogatepass")


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """The indices of several runs, one run after another."""
    bounds = offsets(sizes)
    return np.repeat(starts - bounds[:-1], sizes) + np.arange(bounds[-1])


def are_first(groups: Ints, most: int) -> Bools:
    """Whether each of these sorted numbers is among the first few of its value."""
    return np.asarray(np.arange(len(groups)) - np.searchsorted(groups, groups) < most)


def narrowed(array: NDArray[Any]) -> NDArray[Any]:
    """In the smallest type that holds its values exactly."""
    with np.errstate(over="ignore"):
        narrow = array.astype(np.min_scalar_type(array.max(initial=0)) if array.dtype.kind == "i" else np.float16)
    return narrow if np.array_equal(narrow, array) else array

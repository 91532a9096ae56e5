"""The decorator for inner loops, and the arrays that they take.

A kernel is a function that numba compiles to machine code. It can't take a list of lists, so those are laid out as a
ragged array: the runs end to end, and their bounds. `[[7, 8], [], [9]]` is `[7, 8, 9]` with the bounds `[0, 2, 2, 3]`.

Hot kernels index with `np.uint64(...)`, which spares numba its check for a negative index.
"""

from collections.abc import Callable, Collection, Sequence, Sized
from itertools import count
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from fstmorph.runtime.dispatch import Kernel

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Arrays = dict[str, NDArray[Any]]  # by name, as a model saves them

# Makes an integer 64 bits wide in a kernel, where int() leaves a narrow integer narrow.
as_int64: Callable[[Any], Any] = np.int64

_Item = TypeVar("_Item")
_Fields = TypeVar("_Fields", bound=tuple[Any, ...])
_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(function: _Function, **options: Any) -> _Function:
    """Run the function as machine code, keeping its type for mypy. `dispatch` says where that code comes from.

    A kernel fills arrays that it is given, and never returns one: numba would run Python code to wrap
    it, and Ctrl-C arriving there can crash the process.
    """
    return cast(_Function, Kernel(function, options))


def vector_kernel(function: _Function) -> _Function:
    """Like `kernel`, but with vector instructions. The numbers must be finite, and sums are taken in any order."""
    return kernel(function, fastmath={"contract", "nnan", "ninf", "nsz", "reassoc"}, error_model="numpy")


def as_plain_tuple(fields: _Fields) -> _Fields:
    """Return a named tuple as a plain one, for a kernel that only unpacks it. Numba finds its type much faster."""
    return cast(_Fields, tuple(fields))


def offsets(sizes: Ints | Bools) -> Ints:
    """Return the bounds of runs of these sizes: where each starts, and where the last one ends."""
    bounds = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, dtype=np.int64, out=bounds[1:])
    return bounds


def sizes_of(items: Collection[Sized]) -> Ints:
    """Return the length of each item."""
    return np.fromiter(map(len, items), np.int64, len(items))


def numbered(items: Sequence[_Item]) -> tuple[list[_Item], Ints]:
    """Return the distinct items in order, and each item's number among them: `a b a` gives `a b` and `0 1 0`."""
    # This runs over every word of a text, so its loops are left to `zip` and `map`.
    numbers = dict(zip(dict.fromkeys(items), count(), strict=False))
    return list(numbers), np.fromiter(map(numbers.__getitem__, items), np.int64, len(items))


def code_points(text: str) -> Ints:
    """Return the text as a read-only array of its characters' numbers."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32)


def as_text(points: Ints) -> str:
    """Return the text that these code points spell. They must be contiguous, and 32 bits wide."""
    return str(points.data, "utf-32-le", "surrogatepass")


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """Return the indices of several runs, end to end: the starts `5 1` and sizes `2 3` give `5 6 1 2 3`."""
    bounds = offsets(sizes)
    return np.repeat(starts - bounds[:-1], sizes) + np.arange(bounds[-1])


def are_first(groups: Ints, most: int) -> Bools:
    """Return whether each item is among the first `most` of its group. `groups` has their group numbers, sorted."""
    rank_in_group = np.arange(len(groups)) - np.searchsorted(groups, groups)
    return np.asarray(rank_in_group < most)


def narrowed(array: NDArray[Any]) -> NDArray[Any]:
    """Return the array in a smaller type, for saving, if that holds its values exactly. Otherwise return it as is."""
    smaller_type = np.min_scalar_type(array.max(initial=0)) if array.dtype.kind == "i" else np.float16
    with np.errstate(over="ignore"):
        narrow = array.astype(smaller_type)
    return narrow if np.array_equal(narrow, array) else array

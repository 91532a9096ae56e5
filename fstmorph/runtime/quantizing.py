"""Saving a network's very large tables with one byte for each number, and a scale for each row."""

import numpy as np

from fstmorph.runtime.kernels import Arrays

LARGE_TABLE = 4_000_000  # in numbers; only the vectors of a large vocabulary have so many. A judgement.
SCALES = ".scales"  # ends the name of a table's scales
LARGEST_BYTE = 127


def shrunk(weights: Arrays) -> Arrays:
    """Return the weights with each large table rounded to bytes."""
    arrays = dict(weights)
    for name, table in weights.items():
        if table.ndim == 2 and table.size > LARGE_TABLE:
            largest = np.abs(table).max(axis=1, keepdims=True).astype(np.float32)
            arrays[name + SCALES] = scales = np.where(largest > 0, largest / LARGEST_BYTE, 1).astype(np.float32)
            arrays[name] = np.rint(table / scales).astype(np.int8)
    return arrays


def restored(arrays: Arrays) -> Arrays:
    """Return the weights that `shrunk` has rounded."""
    return {
        name: array * arrays[name + SCALES] if name + SCALES in arrays else array
        for name, array in arrays.items()
        if not name.endswith(SCALES)
    }

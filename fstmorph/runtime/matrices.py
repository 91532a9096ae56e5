"""Products with a fixed weight matrix, for running networks on a CPU.

BLAS rearranges the weights at every call, which costs more than a few rows' products, and its rounding depends on
the number of rows. Here they are rearranged once, and a row gives the same bits in any batch.
"""

import math
from itertools import product
from typing import Any

import numpy as np

from fstmorph.runtime import processor
from fstmorph.runtime.dispatch import Intrinsic
from fstmorph.runtime.kernels import Floats, vector_kernel

# A tile of sums stays in registers: 24 of AVX-512's or NEON's 32, or 12 of AVX2's 16.
TILE_ROWS = 6
PANEL = 64 if processor.LEVEL == processor.AVX512 else 16
ROW_PANELS = 4  # a lone row's tile has so many panels, since the sums of one would wait for each other
BLOCK_ROWS = 16 * TILE_ROWS  # rows that are multiplied by one panel before the next is loaded
CACHE_LINE = 64  # bytes


class Matrix:
    """`matrix(values)` is `values @ weights.T + bias`, as in torch's `Linear`."""

    def __init__(self, weights: Floats, bias: Floats | None = None) -> None:
        self._width, depth = weights.shape
        self.panels = _aligned((-(-self._width // PANEL), depth + 1, PANEL))
        for start, panel in zip(range(0, self._width, PANEL), self.panels, strict=True):
            rows = weights[start : start + PANEL]
            panel[:depth, : len(rows)] = rows.T
            if bias is not None:
                panel[depth, : len(rows)] = bias[start : start + PANEL]

    def __call__(self, values: Floats) -> Floats:
        if values.shape[1:] != (self.panels.shape[1] - 1,):
            raise ValueError("the values don't fit the matrix")
        sums = np.empty((len(values), len(self.panels) * PANEL), np.float32)
        multiply(np.ascontiguousarray(values, np.float32), self.panels, sums)
        return np.ascontiguousarray(sums[:, : self._width])


def _aligned(shape: tuple[int, ...]) -> Floats:
    """Return an array of zeros that starts at a cache line. A load that straddles two lines takes twice as long."""
    spare = np.zeros(math.prod(shape) + CACHE_LINE, np.float32)
    return spare[-spare.ctypes.data % CACHE_LINE // spare.itemsize :][: math.prod(shape)].reshape(shape)


def _tile_of(row_count: int, panel_count: int) -> Intrinsic:
    """Return the function that computes one tile of sums, of so many rows and panels."""

    def tile(_: Any, values: Any, panels: Any, sums: Any, row: Any, panel: Any) -> Any:
        """Multiply the rows of `values` from `row` on by the panels from `panel` on.

        Past the last row or panel, that one is computed again. A panel's last row is the bias.
        """
        from llvmlite import ir
        from numba import types
        from numba.core import cgutils

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
            left, right, result = (
                context.make_array(signature.args[index])(context, builder, arguments[index]) for index in range(3)
            )
            depth, width = (cgutils.unpack_tuple(builder, array.shape)[1] for array in (left, result))
            vector, constant = ir.VectorType(ir.FloatType(), PANEL), depth.type
            zeros = ir.Constant(ir.VectorType(ir.IntType(32), PANEL), None)

            def indices(array: Any, first: Any, count: int) -> list[Any]:
                last = builder.sub(cgutils.unpack_tuple(builder, array.shape)[0], constant(1))
                unbounded = [builder.add(first, constant(offset)) for offset in range(count)]
                return [builder.select(builder.icmp_signed("<", index, last), index, last) for index in unbounded]

            def address(array: Any, outer: Any, stride: Any, inner: Any) -> Any:
                return builder.gep(array.data, [builder.add(builder.mul(outer, stride), inner)])

            def weights(number: Any, step: Any) -> Any:
                line = builder.add(builder.mul(number, builder.add(depth, constant(1))), step)
                start = address(right, line, constant(PANEL), constant(0))
                return builder.load(builder.bitcast(start, vector.as_pointer()), align=4)

            rows, numbers = indices(left, arguments[3], row_count), indices(right, arguments[4], panel_count)
            cells = list(product(rows, numbers))
            totals = [cgutils.alloca_once_value(builder, weights(number, depth)) for _, number in cells]
            with cgutils.for_range(builder, depth) as loop:
                for (row, number), total in zip(cells, totals, strict=True):
                    value = builder.load(address(left, row, depth, loop.index))
                    value = builder.insert_element(vector(None), value, constant(0))
                    spread = builder.shuffle_vector(value, value, zeros)
                    term = builder.fmul(spread, weights(number, loop.index), flags=["contract"])
                    builder.store(builder.fadd(builder.load(total), term, flags=["contract"]), total)
            for (row, number), total in zip(cells, totals, strict=True):
                start = address(result, row, width, builder.mul(number, constant(PANEL)))
                builder.store(builder.load(total), builder.bitcast(start, vector.as_pointer()), align=4)

        return types.void(values, panels, sums, types.intp, types.intp), generate

    return Intrinsic(tile)


_tile = _tile_of(TILE_ROWS, 1)
_row_tile = _tile_of(1, ROW_PANELS)


@vector_kernel
def multiply(values: Floats, panels: Floats, sums: Floats) -> None:
    """Write the product of the values and a `Matrix`'s panels in the first rows of `sums`."""
    if len(values) == 1:
        for panel in range(0, len(panels), ROW_PANELS):
            _row_tile(values, panels, sums, 0, panel)
        return
    for block in range(0, len(values), BLOCK_ROWS):
        for panel in range(len(panels)):
            for row in range(block, min(block + BLOCK_ROWS, len(values)), TILE_ROWS):
                _tile(values, panels, sums, row, panel)

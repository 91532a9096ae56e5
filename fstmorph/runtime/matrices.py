"""Products with a fixed weight matrix, for running networks on a CPU.

BLAS rearranges the weights at every call, which costs more than a few rows' products, and its rounding depends on
the number of rows. Here they are rearranged once, and a row gives the same bits in any batch.
"""

import math
from typing import Any

import numpy as np

from fstmorph.runtime import processor
from fstmorph.runtime.dispatch import Intrinsic
from fstmorph.runtime.kernels import Floats, vector_kernel

# A tile of sums stays in registers: 24 of AVX-512's or NEON's 32, or 12 of AVX2's 16.
TILE_ROWS = 6
PANEL = 64 if processor.LEVEL == processor.AVX512 else 16
BLOCK_ROWS = 16 * TILE_ROWS  # rows that are multiplied by one panel before the next is loaded
CACHE_LINE = 64  # bytes


class Matrix:
    """`matrix(values)` is `values @ weights.T + bias`, as in torch's `Linear`."""

    def __init__(self, weights: Floats, bias: Floats | None = None) -> None:
        self._width, depth = weights.shape
        self._panels = _aligned((-(-self._width // PANEL), depth + 1, PANEL))
        for start, panel in zip(range(0, self._width, PANEL), self._panels, strict=True):
            rows = weights[start : start + PANEL]
            panel[:depth, : len(rows)] = rows.T
            if bias is not None:
                panel[depth, : len(rows)] = bias[start : start + PANEL]

    def __call__(self, values: Floats) -> Floats:
        if values.shape[1:] != (self._panels.shape[1] - 1,):
            raise ValueError("the values don't fit the matrix")
        sums = np.empty((len(values), len(self._panels) * PANEL), np.float32)
        _multiply(np.ascontiguousarray(values, np.float32), self._panels, sums)
        return np.ascontiguousarray(sums[:, : self._width])


def _aligned(shape: tuple[int, ...]) -> Floats:
    """Return an array of zeros that starts at a cache line. A load that straddles two lines takes twice as long."""
    spare = np.zeros(math.prod(shape) + CACHE_LINE, np.float32)
    return spare[-spare.ctypes.data % CACHE_LINE // spare.itemsize :][: math.prod(shape)].reshape(shape)


@Intrinsic
def _tile(_: Any, values: Any, panels: Any, sums: Any, row: Any, panel: Any) -> Any:
    """Compute one tile of `sums`: `TILE_ROWS` rows of `values` from `row` on, times one panel of the weights.

    Past the last row, that row is computed again. A panel's last row is the bias.
    """
    from llvmlite import ir
    from numba import types
    from numba.core import cgutils

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        left, right, result = (
            context.make_array(signature.args[index])(context, builder, arguments[index]) for index in range(3)
        )
        (count, depth), (first, number) = cgutils.unpack_tuple(builder, left.shape), arguments[3:]
        vector, constant = ir.VectorType(ir.FloatType(), PANEL), count.type
        last, zeros = builder.sub(count, constant(1)), ir.Constant(ir.VectorType(ir.IntType(32), PANEL), None)

        def address(array: Any, outer: Any, stride: Any, inner: Any) -> Any:
            return builder.gep(array.data, [builder.add(builder.mul(outer, stride), inner)])

        def weights(step: Any) -> Any:
            line = builder.add(builder.mul(number, builder.add(depth, constant(1))), step)
            return builder.load(
                builder.bitcast(address(right, line, constant(PANEL), constant(0)), vector.as_pointer()), align=4
            )

        rows = [builder.add(first, constant(offset)) for offset in range(TILE_ROWS)]
        rows = [builder.select(builder.icmp_signed("<", row, last), row, last) for row in rows]
        totals = [cgutils.alloca_once_value(builder, weights(depth)) for _ in rows]
        with cgutils.for_range(builder, depth) as loop:
            line = weights(loop.index)
            for row, total in zip(rows, totals, strict=True):
                value = builder.insert_element(
                    vector(None), builder.load(address(left, row, depth, loop.index)), constant(0)
                )
                product = builder.fmul(builder.shuffle_vector(value, value, zeros), line, flags=["contract"])
                builder.store(builder.fadd(builder.load(total), product, flags=["contract"]), total)
        width, column = cgutils.unpack_tuple(builder, result.shape)[1], builder.mul(number, constant(PANEL))
        for row, total in zip(rows, totals, strict=True):
            builder.store(
                builder.load(total), builder.bitcast(address(result, row, width, column), vector.as_pointer()), align=4
            )

    return types.void(values, panels, sums, types.intp, types.intp), generate


@vector_kernel
def _multiply(values: Floats, panels: Floats, sums: Floats) -> None:
    for block in range(0, len(values), BLOCK_ROWS):
        for panel in range(len(panels)):
            for row in range(block, min(block + BLOCK_ROWS, len(values)), TILE_ROWS):
                _tile(values, panels, sums, row, panel)

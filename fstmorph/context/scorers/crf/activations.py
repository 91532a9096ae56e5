"""The network's steps between matrix products, fused, and written so that they compile to vector instructions."""

import numpy as np

from fstmorph.runtime.kernels import Floats, Ints, vector_kernel

# Plain Python numbers would turn the arithmetic into float64.
_ONE = np.float32(1)
_HALF = np.float32(0.5)
_QUARTER = np.float32(0.25)
_SATURATED = np.float32(9)  # beyond this, tanh is taken to be ±1
_LAMBERT = tuple(map(np.float32, (945, 105, 420, 15)))  # the coefficients of the fraction in `_tanh`
# erf(x / √2) is tanh(x · this polynomial in x²), fitted by least squares to within 1e-7.
_ERF = tuple(
    map(np.float32, (1.85218982e-9, -1.35580316e-7, 4.00488539e-6, -5.55156815e-5, -3.21285218e-5, 0.0363327131))
)
_ERF_SLOPE = np.float32(0.797885003)  # the polynomial's constant term
_ERF_SQUARE = np.float32(30)  # the greatest x² that it is given


@vector_kernel
def _tanh(value: np.float32) -> np.float32:
    """Lambert's continued fraction at a quarter of the angle, which is then doubled twice. It is exact in float32."""
    angle = min(max(value, -_SATURATED), _SATURATED) * _QUARTER
    square = angle * angle
    top = angle * (_LAMBERT[0] + square * (_LAMBERT[1] + square))
    bottom = _LAMBERT[0] + square * (_LAMBERT[2] + square * _LAMBERT[3])
    top, bottom = (top + top) * bottom, top * top + bottom * bottom
    return (top + top) * bottom / (top * top + bottom * bottom)


@vector_kernel
def _sigmoid(value: np.float32) -> np.float32:
    return _HALF + _HALF * _tanh(_HALF * value)


@vector_kernel
def lstm_step(gates: Floats, inputs: Floats, rows: Ints, cells: Floats, states: Floats) -> None:
    """`gates` has the last states' share of each gate, in torch's order, and `inputs[rows]` the words' share."""
    width = cells.shape[1]
    for row in range(len(rows)):
        sums, word, cell, state = gates[row], inputs[rows[row]], cells[row], states[row]
        for at in range(len(sums)):
            sums[at] += word[at]
        enter, forget, new, leave = (
            sums[:width],
            sums[width : 2 * width],
            sums[2 * width : 3 * width],
            sums[3 * width :],
        )
        for at in range(width):
            cell[at] = _sigmoid(forget[at]) * cell[at] + _sigmoid(enter[at]) * _tanh(new[at])
        for at in range(width):
            state[at] = _sigmoid(leave[at]) * _tanh(cell[at])


@vector_kernel
def gate(mixed: Floats, words: Floats, rows: Ints, activated: Floats) -> None:
    """Scale and shift `mixed` as `words[rows]` say, and put its GELU in `activated`."""
    width = mixed.shape[1]
    for row in range(len(rows)):
        values, shifts, scales, result = mixed[row], words[rows[row], :width], words[rows[row], width:], activated[row]
        for at in range(width):
            values[at] = values[at] * (_ONE + _tanh(_HALF * scales[at])) + shifts[at]
        for at in range(width):
            result[at] = _gelu(values[at])


@vector_kernel
def gelu(values: Floats) -> None:
    for at in range(len(values)):
        values[at] = _gelu(values[at])


@vector_kernel
def _gelu(value: np.float32) -> np.float32:
    square = min(value * value, _ERF_SQUARE)
    rest = ((((_ERF[0] * square + _ERF[1]) * square + _ERF[2]) * square + _ERF[3]) * square + _ERF[4]) * square
    return _HALF * value * (_ONE + _tanh(value * (_ERF_SLOPE + (rest + _ERF[5]) * square)))


@vector_kernel
def add_rows(sums: Floats, targets: Ints, table: Floats, sources: Ints, weights: Floats) -> None:
    """Add `weights[i]` times row `sources[i]` of the table to row `targets[i]` of `sums`, for each i."""
    for entry in range(len(targets)):
        total, source, weight = sums[targets[entry]], table[sources[entry]], weights[entry]
        for at in range(len(source)):
            total[at] += weight * source[at]

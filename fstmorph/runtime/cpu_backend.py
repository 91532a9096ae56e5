"""Runs a trained network in numpy and numba. An input gives the same bits in any batch."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fstmorph.runtime.backend import Backend, Linear, States
from fstmorph.runtime.kernels import Arrays, Bools, Floats, Ints, vector_kernel
from fstmorph.runtime.matrices import Matrix, multiply
from fstmorph.runtime.prefixes import Prefixes

SEQUENCES_AT_ONCE = 96  # through an LSTM, so that their gates stay in the processor's cache
LEAST_VARIANCE = 1e-5  # as in torch's `layer_norm`

# Plain Python numbers would turn a kernel's arithmetic into float64.
_HALF = np.float32(0.5)
_QUARTER = np.float32(0.25)
_SATURATED = np.float32(9)  # beyond this, tanh is taken to be ±1
_LAMBERT = tuple(map(np.float32, (945, 105, 420, 15)))  # the coefficients of the fraction in `_tanh`
_HALF_FLOATS = np.arange(1 << 16, dtype=np.uint16).view(np.float16).astype(np.float32)  # by bits; numba has no float16


class CpuBackend(Backend):
    """Holds saved weights. Asking for a layer that they lack raises a `KeyError`, and for one of another size a
    `ValueError`, because the kernels don't check their indices.
    """

    def __init__(self, saved: Arrays) -> None:
        self._saved = saved

    def _checked(self, name: str, *shape: int) -> Floats:
        if self._saved[name].shape != shape:
            raise ValueError(f"the weights {name} have the wrong shape")
        return self._saved[name]

    def weights(self, name: str, shape: tuple[int, ...], spread: float = 0.0) -> Floats:
        return self._checked(name, *shape).astype(np.float32)

    def table(self, name: str, shape: tuple[int, ...], spread: float = 0.0) -> Floats:
        return self._checked(name, *shape)  # as it was saved, since widening it all would take longer than a sentence

    def linear(self, name: str, inputs: int, outputs: int, spread: float | None = None) -> Linear:
        return _LazyMatrix(self._checked(f"{name}.weight", outputs, inputs), self._checked(f"{name}.bias", outputs))

    def fixed_linear(self, matrix: Floats) -> Linear:
        return _LazyMatrix(matrix, None)

    def lstm(self, name: str, inputs: int, width: int) -> "CpuLstm":
        def gates_from(source: str, size: int) -> _LazyMatrix:
            weights = self._checked(f"{name}.weight_{source}_l0", 4 * width, size)
            return _LazyMatrix(weights, self._checked(f"{name}.bias_{source}_l0", 4 * width))

        return CpuLstm(gates_from("ih", inputs), gates_from("hh", width), width)

    def array(self, values: NDArray[Any]) -> Floats:
        return np.asarray(values, np.float32)

    def numpy(self, values: Floats) -> Floats:
        return values

    def widened(self, values: Floats) -> Floats:
        return values

    def joined(self, arrays: Sequence[Floats], axis: int = -1) -> Floats:
        return np.concatenate(arrays, axis)

    def rows(self, table: Floats, indices: Ints) -> Floats:
        return table.take(indices, axis=0)

    def weighted_sums(self, table: Floats, indices: Ints, weights: Floats) -> Floats:
        count, each = indices.shape
        if table.dtype == np.float16:
            sums = np.zeros((count, table.shape[1]), np.float32)
            rows, weights = np.ascontiguousarray(indices, np.int64), np.ascontiguousarray(weights, np.float32)
            _add_half_rows(sums, rows, table.view(np.uint16), _HALF_FLOATS, weights.reshape(count, each))
            return sums
        return sum_rows(count, np.arange(count).repeat(each), table, indices.ravel(), weights.ravel())

    def add_at(self, matrix: Floats, rows: Ints, columns: Ints, values: Floats) -> Floats:
        matrix[rows, columns] += values
        return matrix

    def zeroed(self, matrix: Floats, is_zeroed: Bools) -> Floats:
        matrix[is_zeroed] = 0
        return matrix

    def relu(self, values: Floats) -> Floats:
        return np.maximum(values, 0)

    def sigmoid(self, values: Floats) -> Floats:
        results = np.empty(values.shape, np.float32)
        _fill_sigmoids(np.ascontiguousarray(values), results)
        return results

    def log(self, values: Floats) -> Floats:
        return np.log(values)

    def softplus(self, values: Floats) -> Floats:
        return np.logaddexp(values, np.float32(0))

    def softmax(self, values: Floats) -> Floats:
        return np.exp(log_softmax(values))

    def normalized(self, vectors: Floats) -> Floats:
        centred = vectors - vectors.mean(1, keepdims=True)
        variances = np.einsum("ij,ij->i", centred, centred) / vectors.shape[1]
        return np.asarray(centred / np.sqrt(variances[:, None] + LEAST_VARIANCE))

    def dropout(self, values: Floats) -> Floats:
        return values


class _LazyMatrix:
    """A `Matrix` that is made on first use, so that analysis doesn't wait for the layers that only slots need."""

    def __init__(self, weights: Floats, bias: Floats | None) -> None:
        self._weights = weights
        self._bias = bias

    @cached_property
    def matrix(self) -> Matrix:
        return Matrix(self._weights, self._bias)

    def __call__(self, values: Floats) -> Floats:
        return self.matrix(values)


class LstmState(NamedTuple):
    """What an LSTM remembers of some sequences, each as [sequences, width]."""

    hidden: Floats
    cell: Floats

    def take(self, rows: Ints) -> "LstmState":
        return LstmState(self.hidden[rows], self.cell[rows])


class CpuLstm:
    """An `Lstm` that can also be run a step at a time, as a search needs."""

    def __init__(self, from_input: Linear, from_state: _LazyMatrix, width: int) -> None:
        self._from_input = from_input
        self._from_state = from_state
        self._width = width

    def __call__(self, inputs: Floats, rows: Ints, lengths: Ints, needed: Ints | None = None) -> States:
        prefixes = Prefixes.of(rows, lengths, lengths if needed is None else needed)
        read_rows, gate_rows = np.unique(prefixes.last_items, return_inverse=True)
        input_gates = self._from_input(inputs[read_rows])  # once for a word, however often it is read
        states = np.empty((len(prefixes.parents), self._width), np.float32)
        panels = self._from_state.matrix.panels
        _read_prefixes(prefixes.parents, prefixes.bounds, input_gates, gate_rows, panels, states)
        return States(states, prefixes.numbers)

    def start(self, count: int) -> LstmState:
        """Return the state of so many sequences before their first input."""
        return LstmState(np.zeros((count, self._width), np.float32), np.zeros((count, self._width), np.float32))

    def step(self, inputs: Floats, state: LstmState) -> LstmState:
        """Return the state of each sequence after one more input."""
        after = LstmState(np.empty_like(state.hidden), state.cell.copy())
        gates = self._from_state(state.hidden)
        _lstm_step(gates, self._from_input(inputs), np.arange(len(inputs)), after.cell, after.hidden)
        return after


def log_softmax(logits: Floats) -> Floats:
    """Return log probabilities along the last axis."""
    shifted = logits - logits.max(-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(-1, keepdims=True)))


def sum_rows(count: int, targets: Ints, table: Floats, sources: Ints, weights: Floats) -> Floats:
    """Return `count` rows, of which row `targets[i]` has `weights[i] * table[sources[i]]` added to it, for each i."""
    sums = np.zeros((count, table.shape[1]), np.float32)
    targets, sources = (np.ascontiguousarray(array, np.int64) for array in (targets, sources))
    _add_rows(sums, targets, sources, np.ascontiguousarray(table), np.ascontiguousarray(weights, np.float32))
    return sums


@vector_kernel
def _add_rows(sums: Floats, targets: Ints, sources: Ints, table: Floats, weights: Floats) -> None:
    for entry in range(len(targets)):
        total, source, weight = sums[targets[entry]], table[sources[entry]], weights[entry]
        for column in range(len(source)):
            total[column] += weight * source[column]


@vector_kernel
def _add_half_rows(
    sums: Floats, sources: Ints, table_bits: NDArray[np.uint16], floats: Floats, weights: Floats
) -> None:
    """Add some weighted rows of a table to each row of `sums`. The table's numbers are given by their 16 bits."""
    for row, total in enumerate(sums):
        for entry, weight in enumerate(weights[row]):
            if weight:
                source = table_bits[sources[row, entry]]
                for column in range(len(source)):
                    total[column] += weight * floats[source[column]]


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
def _fill_sigmoids(values: Floats, results: Floats) -> None:
    for row in range(len(values)):
        inputs, outputs = values[row], results[row]
        for column in range(len(inputs)):
            outputs[column] = _sigmoid(inputs[column])


@vector_kernel
def _read_prefixes(
    parents: Ints, bounds: Ints, input_gates: Floats, gate_rows: Ints, panels: Floats, states: Floats
) -> None:
    """Fill in the state after each of some `Prefixes`. `input_gates[gate_rows]` is the share of each one's last input.

    `panels` are those of the matrix that gives the last state's share.
    """
    cells = np.empty_like(states)
    cells[0] = 0
    states[0] = 0
    before = np.empty((SEQUENCES_AT_ONCE, states.shape[1]), np.float32)
    gates = np.empty((SEQUENCES_AT_ONCE, panels.shape[0] * panels.shape[2]), np.float32)
    for length in range(1, len(bounds) - 1):
        for start in range(bounds[length], bounds[length + 1], SEQUENCES_AT_ONCE):
            stop = min(start + SEQUENCES_AT_ONCE, bounds[length + 1])
            for prefix in range(start, stop):
                _copy(states[parents[prefix]], before[prefix - start])
                _copy(cells[parents[prefix]], cells[prefix])
            multiply(before[: stop - start], panels, gates)
            _lstm_step(gates, input_gates, gate_rows[start:stop], cells[start:stop], states[start:stop])


@vector_kernel
def _copy(source: Floats, target: Floats) -> None:
    """Copy a vector. Numba's own assignment of an array takes several times as long."""
    for column in range(len(source)):
        target[column] = source[column]


@vector_kernel
def _lstm_step(gates: Floats, input_gates: Floats, rows: Ints, cells: Floats, states: Floats) -> None:
    """Update `cells` and fill in `states`.

    `gates` has the last states' share of each gate, in torch's order, and `input_gates[rows]` the inputs' share.
    """
    width = cells.shape[1]
    for row in range(len(rows)):
        sums, of_input, cell, state = gates[row], input_gates[rows[row]], cells[row], states[row]
        for unit in range(len(of_input)):
            sums[unit] += of_input[unit]
        enter = sums[:width]
        forget = sums[width : 2 * width]
        new = sums[2 * width : 3 * width]
        leave = sums[3 * width :]
        for unit in range(width):
            cell[unit] = _sigmoid(forget[unit]) * cell[unit] + _sigmoid(enter[unit]) * _tanh(new[unit])
        for unit in range(width):
            state[unit] = _sigmoid(leave[unit]) * _tanh(cell[unit])

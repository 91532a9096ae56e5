"""What a network is built from, so that it is written once and runs in two ways.

A network asks its backend for layers by name, and then computes with them and with the few functions here. The
`TorchBackend` makes new weights and follows gradients, for training, and also runs a network on a GPU. The `CpuBackend`
runs saved weights in numpy, and needs no torch.

An `Array` is the backend's own kind: a tensor or a numpy array. Both have the arithmetic operators, slices, `@`,
`reshape` and `sum`, and a network uses no other method of theirs. Indices are numpy arrays with either backend.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray

from fstmorph.runtime.kernels import Bools, Floats, Ints

Array = Any
Linear = Callable[[Array], Array]  # from [rows, inputs] to [rows, outputs]


class States(NamedTuple):
    """An LSTM's state after each of its inputs. Sequences that start alike may share the vectors of that start."""

    vectors: Array
    rows: Ints  # for each input, its state's row in `vectors`


class Lstm(Protocol):
    """An LSTM of one layer, in one direction."""

    def __call__(self, inputs: Array, rows: Ints, lengths: Ints, needed: Ints | None = None) -> States:
        """Read `inputs[rows]`, which are sequences of these lengths end to end.

        With `needed`, only so many of each sequence's first states must be right. The others are just finite.
        """


class Backend(ABC):
    """Makes layers, and computes on arrays. Saved weights go by the layers' names."""

    @abstractmethod
    def weights(self, name: str, shape: tuple[int, ...], spread: float) -> Array:
        """Return an array of weights. New ones are drawn around 0, with `spread` as their standard deviation."""

    def table(self, name: str, shape: tuple[int, ...], spread: float) -> Array:
        """Return weights of which `weighted_sums` takes a few rows at a time, and which nothing else reads."""
        return self.weights(name, shape, spread)

    @abstractmethod
    def linear(self, name: str, inputs: int, outputs: int, spread: float | None = None) -> Linear:
        """Return a layer that multiplies by a matrix and adds a bias. Without a `spread`, its size sets that."""

    @abstractmethod
    def fixed_linear(self, matrix: Floats) -> Linear:
        """Return a layer that multiplies by this matrix [outputs, inputs], which isn't learned."""

    @abstractmethod
    def lstm(self, name: str, inputs: int, width: int) -> Lstm: ...

    @abstractmethod
    def array(self, values: NDArray[Any]) -> Array:
        """Return numpy's values as an `Array` of 32-bit floats."""

    @abstractmethod
    def numpy(self, values: Array) -> Floats: ...

    @abstractmethod
    def widened(self, values: Array) -> Array:
        """Return the values as 32-bit floats. In training, a layer may give 16-bit ones."""

    @abstractmethod
    def joined(self, arrays: Sequence[Array], axis: int = -1) -> Array: ...

    @abstractmethod
    def rows(self, table: Array, indices: Ints) -> Array:
        """Return `table[indices]`."""

    def in_order(self, states: States) -> Array:
        """Return the state after each input."""
        return self.rows(states.vectors, states.rows)

    @abstractmethod
    def weighted_sums(self, table: Array, indices: Ints, weights: Array) -> Array:
        """Return, for each row of `indices`, the sum of those rows of the table, each times its weight."""

    @abstractmethod
    def add_at(self, matrix: Array, rows: Ints, columns: Ints, values: Array) -> Array:
        """Return the matrix with a value added to each of these distinct cells. The one given may be changed."""

    @abstractmethod
    def zeroed(self, matrix: Array, is_zeroed: Bools) -> Array:
        """Return the matrix with zeros in these rows. The one given may be changed."""

    @abstractmethod
    def relu(self, values: Array) -> Array: ...

    @abstractmethod
    def sigmoid(self, values: Array) -> Array: ...

    @abstractmethod
    def log(self, values: Array) -> Array: ...

    @abstractmethod
    def softplus(self, values: Array) -> Array: ...

    @abstractmethod
    def softmax(self, values: Array) -> Array:
        """Return probabilities along the last axis."""

    @abstractmethod
    def normalized(self, vectors: Array) -> Array:
        """Return each row with a mean of 0 and a variance of 1."""

    @abstractmethod
    def dropout(self, values: Array) -> Array:
        """Zero some values at random, in training. Otherwise return them as they are."""

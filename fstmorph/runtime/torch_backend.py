"""Runs a network in torch: to train it, or on a GPU."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from fstmorph.runtime.backend import Backend, Linear, Lstm, States
from fstmorph.runtime.kernels import Arrays, Bools, Floats, Ints, offsets
from fstmorph.runtime.networks import find_device, full_precision

BYTE_VALUES = 256  # dropout is drawn from random bytes, which on a CPU is several times faster than torch's own

_Layer = TypeVar("_Layer", bound=nn.Module)
_Network = TypeVar("_Network")


class TorchBackend(Backend):
    """Makes new weights as layers are asked for. `layers` holds them all, and `load` replaces them with saved ones."""

    def __init__(self, device: torch.device, dropout: float = 0.0) -> None:
        self.device = device
        self.layers = nn.Module()
        self._dropped_bytes = round(BYTE_VALUES * dropout)

    def saved(self) -> Arrays:
        """Return the weights as a model keeps them, in half precision."""
        return {name: tensor.half().cpu().numpy() for name, tensor in self.layers.state_dict().items()}

    def load(self, saved: Arrays) -> None:
        self.layers.load_state_dict({name: torch.tensor(array) for name, array in saved.items()})

    def _owner(self, name: str) -> tuple[nn.Module, str]:
        """Return the module that holds a dotted name such as `head.mix`, and the name within it."""
        *path, last = name.split(".")
        module = self.layers
        for step in path:
            if not hasattr(module, step):
                module.add_module(step, nn.Module())
            module = module.get_submodule(step)
        return module, last

    def _registered(self, name: str, layer: _Layer) -> _Layer:
        owner, last = self._owner(name)
        owner.add_module(last, layer.to(self.device))
        return layer

    def weights(self, name: str, shape: tuple[int, ...], spread: float) -> Tensor:
        owner, last = self._owner(name)
        parameter = nn.Parameter((spread * torch.randn(shape)).to(self.device))
        owner.register_parameter(last, parameter)
        return parameter

    def linear(self, name: str, inputs: int, outputs: int, spread: float | None = None) -> Linear:
        layer = nn.Linear(inputs, outputs)
        if spread is not None:
            nn.init.normal_(layer.weight, std=spread)
            nn.init.zeros_(layer.bias)
        return self._registered(name, layer)

    def fixed_linear(self, matrix: Floats) -> Linear:
        weights = self.array(matrix)
        return lambda values: functional.linear(values, weights)

    def lstm(self, name: str, inputs: int, width: int) -> Lstm:
        layer = self._registered(name, nn.LSTM(inputs, width))

        def read(inputs: Tensor, rows: Ints, lengths: Ints, needed: Ints | None = None) -> States:
            # Padding comes after a sequence, so that what it holds changes no state that is used.
            steps = np.arange(lengths.max())[:, None]
            positions = np.minimum(offsets(lengths)[:-1] + steps, len(rows) - 1)  # [steps, sequences]
            with full_precision() if not self.layers.training else nullcontext():
                states, _ = layer(self.rows(inputs, rows[positions]))
            sequences, own_steps = np.nonzero((steps < lengths).T)
            return States(self.rows(states.flatten(0, 1), own_steps * len(lengths) + sequences), np.arange(len(rows)))

        return read

    def tensor(self, values: NDArray[Any]) -> Tensor:
        """Return numpy's values on the device, with the type that they have."""
        return torch.as_tensor(np.ascontiguousarray(values), device=self.device)

    def array(self, values: NDArray[Any]) -> Tensor:
        return self.tensor(np.array(values, np.float32))

    def numpy(self, values: Tensor) -> Floats:
        return values.detach().float().cpu().numpy()

    def widened(self, values: Tensor) -> Tensor:
        return values.float()

    def joined(self, arrays: Sequence[Tensor], axis: int = -1) -> Tensor:
        return torch.cat(list(arrays), axis)

    def rows(self, table: Tensor, indices: Ints) -> Tensor:
        return table.index_select(0, self.tensor(indices.ravel()).long()).view(*indices.shape, *table.shape[1:])

    def weighted_sums(self, table: Tensor, indices: Ints, weights: Tensor) -> Tensor:
        bags = self.tensor(indices).long()
        return functional.embedding_bag(bags, table.float(), mode="sum", per_sample_weights=weights.float())

    def add_at(self, matrix: Tensor, rows: Ints, columns: Ints, values: Tensor) -> Tensor:
        cells = self.tensor(rows * matrix.shape[1] + columns).long()
        return matrix.flatten().index_add(0, cells, values).view(matrix.shape)

    def zeroed(self, matrix: Tensor, is_zeroed: Bools) -> Tensor:
        return matrix.index_fill(0, self.tensor(np.flatnonzero(is_zeroed)), 0)

    def relu(self, values: Tensor) -> Tensor:
        return values.relu()

    def sigmoid(self, values: Tensor) -> Tensor:
        return values.sigmoid()

    def log(self, values: Tensor) -> Tensor:
        return values.log()

    def softplus(self, values: Tensor) -> Tensor:
        return functional.softplus(values)

    def softmax(self, values: Tensor) -> Tensor:
        return values.softmax(-1)

    def normalized(self, vectors: Tensor) -> Tensor:
        return functional.layer_norm(vectors, vectors.shape[1:])

    def dropout(self, values: Tensor) -> Tensor:
        if not (self.layers.training and self._dropped_bytes):
            return values
        noise = torch.empty((values.numel() + 7) // 8, dtype=torch.int64, device=values.device).random_(-(2**63), None)
        kept = noise.view(torch.uint8)[: values.numel()].view(values.shape) >= self._dropped_bytes
        return values * (kept.to(values.dtype) * (BYTE_VALUES / (BYTE_VALUES - self._dropped_bytes)))


def restored(build: Callable[[Backend], _Network], saved: Arrays, device: str) -> _Network:
    """Return the network that `build` makes, with saved weights, to be run on this device and not trained."""
    backend = TorchBackend(find_device(device))
    with torch.random.fork_rng(devices=[]):  # a new network draws random weights, and the caller mustn't notice
        network = build(backend)
    backend.load(saved)
    backend.layers.eval().requires_grad_(False)
    return network

"""What the training of every network shares."""

import copy
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import torch
from torch import Tensor, nn

from fstmorph.runtime.networks import has_bfloat16

# These are customary values.
ADAM_BETAS = (0.9, 0.98)  # how slowly the running means of the gradient and of its square move
MAX_GRADIENT_NORM = 1.0

_Network = TypeVar("_Network", bound=nn.Module)


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Run a block with this seed for torch and on one thread, and then restore the random state and the threads.

    Small batches gain little from more threads, and on a busy machine they take 5 times as long.
    """
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[device] if device.type == "cuda" else []):
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)


def half_precision(device: torch.device, is_wanted: bool) -> torch.autocast:
    """Return a context that computes in bfloat16, if that is wanted and the processor has it.

    It is a third faster, but each new shape is first compiled, so a short run doesn't want it.
    """
    return torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16(device) and is_wanted)


def snapshot(network: _Network) -> _Network:
    """Return a copy of the network that further training leaves alone."""
    duplicate = copy.deepcopy(network)
    for module in duplicate.modules():
        if isinstance(module, nn.LSTM):
            module.flatten_parameters()  # or cuDNN would gather them at every call
    return duplicate


class Optimizer:
    """AdamW with this weight decay, clipped gradients, and a learning rate that the caller gives at each step."""

    def __init__(self, parameters: Iterable[nn.Parameter], decay: float) -> None:
        self._parameters = list(parameters)
        self.adam = torch.optim.AdamW(self._parameters, betas=ADAM_BETAS, weight_decay=decay, fused=True)

    def step(self, loss: Tensor, rate: float) -> None:
        """Update the weights once, to lower this loss."""
        self.adam.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self._parameters, MAX_GRADIENT_NORM, foreach=True)
        self.adam.param_groups[0]["lr"] = rate
        self.adam.step()

"""What the training of every network shares."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import torch
from torch import Tensor, nn

from fstmorph.runtime.networks import has_bfloat16

_Network = TypeVar("_Network", bound=nn.Module)


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """On one thread: small batches gain little from more, and on a busy machine they take 5 times as long."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[device] if device.type == "cuda" else []):
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)


def half_precision(device: torch.device, is_wanted: bool) -> torch.autocast:
    """bfloat16 is a third faster on a processor that has it, but each new shape is first compiled."""
    return torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16(device) and is_wanted)


def copied(network: _Network) -> _Network:
    duplicate = copy.deepcopy(network)
    for module in duplicate.modules():
        if isinstance(module, nn.LSTM):
            module.flatten_parameters()  # or cuDNN would gather them at every call
    return duplicate


class Optimizer:
    def __init__(self, network: nn.Module, decay: float) -> None:
        self._parameters = list(network.parameters())
        self._adam = torch.optim.AdamW(self._parameters, betas=(0.9, 0.98), weight_decay=decay, fused=True)

    def step(self, loss: Tensor, rate: float) -> None:
        self._adam.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self._parameters, 1.0, foreach=True)
        self._adam.param_groups[0]["lr"] = rate
        self._adam.step()

"""What the training of every network shares."""

import copy
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

import torch
from torch import Tensor, nn

from fstmorph.runtime.errors import InputError

_Network = TypeVar("_Network", bound=nn.Module)


def find_device(name: str) -> torch.device:
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError):
        raise InputError(f"torch cannot use the device {name!r} here. Use cpu, or cuda with a CUDA build.") from None
    return device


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


def has_bfloat16(device: torch.device) -> bool:
    """On other processors it is emulated, and very slow."""
    return device.type == "cpu" and bool(getattr(torch.cpu, "_is_avx512_bf16_supported", bool)())


def half_precision(device: torch.device, is_wanted: bool) -> torch.autocast:
    """bfloat16 is a third faster on a processor that has it, but each new shape is first compiled."""
    return torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16(device) and is_wanted)


def full_precision() -> AbstractContextManager[None]:
    """cuDNN's LSTM rounds to 10 bits by default, and would give other answers than a CPU."""
    return torch.backends.cudnn.flags(enabled=True, allow_tf32=False)


def copied(network: _Network) -> _Network:
    duplicate = copy.deepcopy(network)
    for module in duplicate.modules():
        if isinstance(module, nn.LSTM):
            module.flatten_parameters()  # or cuDNN would gather them at every call
    return duplicate


class Dropout(nn.Module):
    """Inverted dropout from random bytes, which on a CPU is several times faster than `nn.Dropout`."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.threshold = round(256 * rate)

    def forward(self, values: Tensor) -> Tensor:
        if not (self.training and self.threshold):
            return values
        noise = torch.empty((values.numel() + 7) // 8, dtype=torch.int64, device=values.device).random_(-(2**63), None)
        kept = noise.view(torch.uint8)[: values.numel()].view(values.shape) >= self.threshold
        return values * (kept.to(values.dtype) * (256 / (256 - self.threshold)))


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

"""Devices, precision and dropout, for running a torch network as well as for training it."""

from contextlib import AbstractContextManager

import torch
from torch import Tensor, nn

from fstmorph.runtime.errors import InputError


def find_device(name: str) -> torch.device:
    """Return the torch device of this name, or raise an `InputError` if it can't be used here."""
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError):
        raise InputError(f"torch cannot use the device {name!r} here. Use cpu, or cuda with a CUDA build.") from None
    return device


def has_bfloat16(device: torch.device) -> bool:
    """Return whether the device is a CPU with bfloat16 instructions. Other CPUs emulate them, very slowly."""
    return device.type == "cpu" and bool(getattr(torch.cpu, "_is_avx512_bf16_supported", bool)())


def full_precision() -> AbstractContextManager[None]:
    """Return a context in which a GPU gives a CPU's answers. By default, cuDNN's LSTM rounds to 10 bits."""
    return torch.backends.cudnn.flags(enabled=True, allow_tf32=False)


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

"""Devices and precision, for running a torch network as well as for training it."""

from contextlib import AbstractContextManager

import torch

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

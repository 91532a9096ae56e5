"""The libraries that a plain install lacks, and the line that installs each."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from fstmorph.runtime.errors import DependencyError

_COMPILING = ("pynini", "pywrapfst", "lark", "platformdirs")
# The modules that each extra of pyproject.toml brings. A module is asked for by the first extra that has it.
MODULES_BY_EXTRA = {
    "compile": _COMPILING,
    "train": ("torch", "numba", *_COMPILING),
    "lm": ("transformers", "torch"),
    "bleu": ("sacrebleu",),
    "dask": ("distributed",),
}


def require(extra: str) -> None:
    """Raise a `DependencyError` if an extra isn't installed. A job calls this before it does any work."""
    for module in MODULES_BY_EXTRA[extra]:
        if sys.modules.get(module) is None and find_spec(module) is None:
            raise _lack_of(module, extra)


def imported(module: str) -> Any:
    """Return a module of an extra, or raise a `DependencyError`."""
    with naming_extras():
        return import_module(module)


@contextmanager
def naming_extras() -> Iterator[None]:
    """Turn the failed import of an extra's module into a `DependencyError`."""
    try:
        yield
    except ModuleNotFoundError as error:
        module = (error.name or "").partition(".")[0]
        for extra, modules in MODULES_BY_EXTRA.items():
            if module in modules:
                raise _lack_of(module, extra) from None
        raise


def _lack_of(module: str, extra: str) -> DependencyError:
    message = f"this needs the extra `{extra}`. In a checkout of fstmorph, run: pip install '.[{extra}]'"
    if module in ("pynini", "pywrapfst") and sys.platform != "linux":  # pip has no Pynini there
        message += " && conda install -c conda-forge pynini"
    return DependencyError(message)

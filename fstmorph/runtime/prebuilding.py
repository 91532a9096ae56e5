"""Compiles the listed calls of kernels into an extension module. setup.py runs it once for each processor level.

    python -m fstmorph.runtime.prebuilding LEVEL OUTPUT

It uses numba's `pycc`, so the source and the compiler are those that compile a kernel on demand. `pycc` is pending
deprecation, and pyproject.toml holds the build to the releases of numba that it was tried with.
"""

import ast
import json
import os
import sys
import tempfile
from pathlib import Path
from pkgutil import resolve_name
from typing import Any
from unittest import mock

import numpy as np

from fstmorph.runtime import processor
from fstmorph.runtime.dispatch import Kernel, extension_name

CALLS = Path(__file__).with_name("prebuilt_calls.jsonl")


def build(level: str, output: Path) -> None:
    """Write the extension for a level. The baseline's has every call, and the others have the vectorized ones."""
    from numba.core.cpu_options import FastMathOptions
    from numba.pycc import CC, compiler

    extension = CC(extension_name(level))
    extension.target_cpu = level
    extension.output_dir = str(output.parent)
    extension.output_file = output.name
    options_by_function = {}
    for line in CALLS.read_text("utf-8").splitlines():
        name, *argument_types = json.loads(line)
        kernel: Kernel = resolve_name(name)
        if kernel.is_vectorized or level == processor.BASELINE:
            signature = tuple(map(_numba_type, argument_types))
            extension.export(kernel.prebuilt_name(argument_types), signature)(kernel.py_func)
            options_by_function[kernel.py_func] = kernel.targetoptions

    compile_function = compiler.compile_extra

    def compile_with_options(typing: Any, target: Any, function: Any, *arguments: Any, **named: Any) -> Any:
        """Compile as `njit` would. `pycc` has no options of its own, and would hold the GIL."""
        argument_types, result_type, flags = arguments
        options = options_by_function[function]
        flags.release_gil = True
        flags.fastmath = FastMathOptions(options.get("fastmath", False))
        flags.error_model = options.get("error_model", "python")
        return compile_function(typing, target, function, argument_types, result_type, flags.copy(), **named)

    with mock.patch.object(compiler, "compile_extra", compile_with_options):
        extension.compile()


def _numba_type(listed: Any) -> Any:
    """Return numba's type for one that `dispatch` has described."""
    from numba import from_dtype, types

    if isinstance(listed, list):
        return types.Tuple([_numba_type(field) for field in listed])
    if isinstance(listed, dict):
        [(class_name, fields)] = listed.items()
        return types.BaseTuple.from_types([_numba_type(field) for field in fields], resolve_name(class_name))
    if " " not in listed:
        return from_dtype(np.dtype(listed))
    items, dimensions, layout = listed.rsplit(" ", 2)
    dtype = np.dtype(items if items.isalnum() else ast.literal_eval(items))  # a record's is a list or dict of fields
    return types.Array(from_dtype(dtype), int(dimensions), layout)


def main() -> None:
    """Build for the level that the arguments name, whatever this processor has."""
    level, output = sys.argv[1:]
    processor.LEVEL = level
    with tempfile.TemporaryDirectory() as cache:
        # The kernels that others call are compiled as on demand, so that too must be for this level.
        os.environ.update(NUMBA_CPU_NAME=level, NUMBA_CPU_FEATURES="", NUMBA_CACHE_DIR=cache)
        build(level, Path(output).resolve())


if __name__ == "__main__":
    main()

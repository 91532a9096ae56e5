"""A cached kernel is compiled again when what it is compiled from changes or its files are damaged, and only then."""

import importlib
import os
import random
import sys

import pytest

pytestmark = pytest.mark.calls_kernels

KERNELS = """
from fstmorph.runtime.kernels import kernel
from sample import constants
from sample.helpers import Pair, doubled, seven

@kernel
def total(number, pair):
    def from_table():
        return constants.TABLE[0]

    return doubled(number) + from_table() + pair.first + seven()

@kernel
def unrelated(number):
    return number + 1
"""
HELPERS = """
from typing import NamedTuple
from numba import types
from numba.extending import intrinsic
from fstmorph.runtime.kernels import kernel
from sample.constants import FACTOR

class Pair(NamedTuple):
    first: int
    second: int

@kernel
def doubled(number, extra=0):
    return scaled(number) + extra

@kernel
def scaled(number):
    return number * FACTOR

@intrinsic
def seven(_):
    return types.int64(), lambda context, *_: context.get_constant(types.int64, 7)

def unused():
    return "before"
"""
CONSTANTS = """
import numpy as np

FACTOR = 2
TABLE = np.array([100])
UNUSED = 1
"""
FIRST_TOTAL = 10 * 2 + 100 + 1 + 7


class Sample:
    """A package of kernels in a folder, which is imported afresh for each run, as a new process would import it."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        for name, source in {"__init__": "", "kernels": KERNELS, "helpers": HELPERS, "constants": CONSTANTS}.items():
            (folder / f"{name}.py").write_text(source)

    def edit(self, module, old, new):
        path = self.folder / f"{module}.py"
        assert path.read_text().count(old) == 1
        path.write_text(path.read_text().replace(old, new))

    def forget(self):
        for name in ("sample", "sample.kernels", "sample.helpers", "sample.constants"):
            sys.modules.pop(name, None)

    def run(self):
        """Return what `total` gives, and the names of the kernels that had to be compiled."""
        self.forget()
        kernels = importlib.import_module("sample.kernels")
        assert kernels.unrelated(1) == 2
        answer = kernels.total(10, kernels.Pair(1, 2))
        both = (kernels.total, kernels.unrelated)
        return answer, {kernel.__name__ for kernel in both if kernel.compiled_on_demand.stats.cache_misses}


@pytest.fixture
def sample(tmp_path, monkeypatch):
    """The package, with its kernels compiled and cached."""
    package = Sample(tmp_path / "sample")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path / "sample" / "cache"))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # Python's own cache misses quick edits of the same size
    assert package.run() == (FIRST_TOTAL, {"total", "unrelated"})
    yield package
    package.forget()


def slow(*values, id):
    return pytest.param(*values, id=id, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("module", "old", "new", "change"),
    [
        pytest.param("helpers", "number * FACTOR", "number + FACTOR", -8, id="a helper's helper"),
        slow("helpers", "extra=0", "extra=5", 5, id="a helper's default"),
        slow("helpers", "int64, 7", "int64, 9", 2, id="an intrinsic"),
        slow("helpers", "first: int\n    second: int", "second: int\n    first: int", 1, id="an argument's fields"),
        slow("constants", "FACTOR = 2", "FACTOR = 3", 10, id="a helper's constant"),
        slow("constants", "[100]", "[300]", 200, id="an array in a module"),
    ],
)
def test_an_edit_in_another_file_recompiles_just_the_kernels_that_use_it(sample, module, old, new, change):
    sample.edit(module, old, new)
    assert sample.run() == (FIRST_TOTAL + change, {"total"})
    assert sample.run() == (FIRST_TOTAL + change, set())


def test_edits_to_what_no_kernel_uses_recompile_nothing(sample):
    sample.edit("helpers", '"before"', '"after"')
    sample.edit("helpers", "class Pair", "# This moves the helpers down a line.\nclass Pair")
    sample.edit("constants", "UNUSED = 1", "UNUSED = 2")
    assert sample.run() == (FIRST_TOTAL, set())


@pytest.mark.slow
def test_a_helper_s_new_options_recompile_its_callers(sample):
    sample.edit("helpers", "import kernel", "import vector_kernel as kernel")
    assert sample.run() == (FIRST_TOTAL, {"total"})


def emptied(content):
    return b""


def truncated(content):
    return content[: len(content) // 2]


def garbage(content):
    return random.Random(0).randbytes(len(content))


def zeroed_in_part(content):
    """In a file of code, this leaves a pickle that loads, so that it takes the checksum to tell."""
    start, stop = len(content) // 20, len(content) // 10
    return content[:start] + bytes(stop - start) + content[stop:]


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
@pytest.mark.parametrize(
    "damage", [truncated, *(slow(damage, id=damage.__name__) for damage in (emptied, garbage, zeroed_in_part))]
)
def test_a_damaged_cache_file_is_replaced(sample, ending, damage):
    for path in sample.folder.rglob(f"*.{ending}"):
        path.write_bytes(damage(path.read_bytes()))
    assert sample.run() == (FIRST_TOTAL, {"total", "unrelated"})
    assert sample.run() == (FIRST_TOTAL, set())


def test_code_for_other_argument_types_is_replaced(sample):
    """Two processes that compile a kernel at once can leave the index of one beside the code of the other."""
    assert sys.modules["sample.kernels"].unrelated(0.5) == 1.5
    for_integers, for_floats = sorted(sample.folder.rglob("*.unrelated-*.nbc"))
    for_integers.write_bytes(for_floats.read_bytes())
    assert sample.run() == (FIRST_TOTAL, {"unrelated"})
    assert sample.run() == (FIRST_TOTAL, set())


PRINT_FINGERPRINTS = """
import importlib, pathlib, fstmorph
from fstmorph.runtime.fingerprints import fingerprint

root = pathlib.Path(fstmorph.__file__).parent
for path in sorted(root.rglob("*.py")):
    if "kernel\\n" in path.read_text("utf-8"):
        module = importlib.import_module(".".join(path.relative_to(root.parent).with_suffix("").parts))
        for name, value in vars(module).items():
            if hasattr(value, "py_func"):
                print(name, fingerprint(value))
"""


@pytest.mark.slow
def test_each_of_our_kernels_has_the_same_fingerprint_in_every_process(python):
    """Otherwise it would be compiled again on every run."""
    first, second = (python(PRINT_FINGERPRINTS, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12")
    assert "_walk " in first
    assert first == second

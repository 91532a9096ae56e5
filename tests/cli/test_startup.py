"""A run imports only the libraries that it needs."""

import pytest


def test_help_loads_no_heavy_library(python):
    code = """
import sys, fstmorph.cli
fstmorph.cli.app(["inflect", "--help"], standalone_mode=False)
print(sorted({"torch", "pandas", "pynini", "numba"} & set(sys.modules)))
"""
    output = python(code)
    assert "--nbest" in output
    assert output.endswith("[]\n")


@pytest.mark.slow
def test_running_a_model_on_the_cpu_loads_neither_torch_nor_a_compiler(python):
    code = "import sys, fstmorph; m = fstmorph.load(); m.inflect('a {blick}'); m.analyze('Go'); print(*sys.modules)"
    assert {"numba", "torch", "pynini", "pandas"} & set(python(code).split()) == set()

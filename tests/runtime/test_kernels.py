"""Rules that every kernel keeps."""

import sys

import pytest

from fstmorph.fst import Transducer


@pytest.mark.slow
def test_kernels_return_without_running_numba_s_python_code(english):
    """Ctrl-C arriving in that code can crash the process."""

    def use_every_kernel():
        tokenizer = english.transducers["tokenizer"]
        Transducer.from_fst(tokenizer.to_fst(), tokenizer.symbols).apply("a")
        english.inflect("two {cat} are sitting")
        english.reinflect("The cat sleeps.", "cat:Number=Plur")

    use_every_kernel()  # compiling them is another matter
    modules = set()
    sys.setprofile(lambda frame, *_: modules.add(frame.f_globals.get("__name__")))
    try:
        use_every_kernel()
    finally:
        sys.setprofile(None)
    assert "fstmorph.lattice.trellis" in modules
    assert "numba.core.serialize" not in modules

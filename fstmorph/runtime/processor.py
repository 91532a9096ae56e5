"""Which vector instructions this processor has."""

import numpy as np

# The levels are named as compilers name them.
AVX512 = "x86-64-v4"
AVX2 = "x86-64-v3"
BASELINE = "generic"


def _best_level() -> str:
    """Return the highest level that numpy has found, under its older name or its newer one."""
    extensions = np.show_config(mode="dicts")["SIMD Extensions"]
    found = {*extensions.get("baseline", ()), *extensions.get("found", ())}
    if found & {"X86_V4", "AVX512_SKX"}:
        return AVX512
    if "X86_V3" in found or found >= {"AVX2", "FMA3"}:
        return AVX2
    return BASELINE


LEVEL = _best_level()

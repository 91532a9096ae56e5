"""Seeds for property tests, of which the quick set runs the first few."""

import pytest

QUICK_SEEDS = 3


def seeds(count, quick=QUICK_SEEDS):
    """Return a decorator that runs a test once for each `seed` below `count`. All but the first few are slow."""
    values = [pytest.param(seed, marks=[pytest.mark.slow] if seed >= quick else []) for seed in range(count)]
    return pytest.mark.parametrize("seed", values)

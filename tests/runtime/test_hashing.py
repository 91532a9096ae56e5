"""The kernels' hash tables against Python's dict."""

import numpy as np
import pytest

from fstmorph.runtime.hashing import build_table, find_slot, first_slot, mixed, mixed_in_kernel
from tests.support.seeds import seeds


@seeds(10)
def test_a_table_has_the_values_of_its_keys_and_zero_for_others(seed):
    rng = np.random.default_rng(seed)
    keys = mixed(np.zeros(200, np.int64), rng.permutation(200))
    stored_keys = keys[: rng.integers(100)]
    values = rng.random(len(stored_keys))
    expected = dict(zip(stored_keys.tolist(), values.tolist(), strict=True))
    table = build_table(stored_keys, values, slots_per_key=2)
    for key in keys.tolist():
        assert table.values[find_slot(table.keys, key)] == expected.get(key, 0.0)


def test_keys_that_collide_in_the_last_slot_go_on_from_the_first():
    keys = np.array([-1, -2, -3])
    table = build_table(keys, np.array([1.0, 2.0, 3.0]), slots_per_key=2)
    last_slot = len(table.keys) - 1
    assert {first_slot(key, len(table.keys)) for key in keys} == {last_slot}
    assert [find_slot(table.keys, key) for key in keys] == [last_slot, 0, 1]


@pytest.mark.calls_kernels
def test_keys_are_mixed_alike_in_arrays_and_in_kernels():
    keys, parts = np.random.default_rng(0).integers(-(2**63), 2**63, (2, 50))
    assert mixed(keys, parts).tolist() == list(map(mixed_in_kernel, keys, parts))

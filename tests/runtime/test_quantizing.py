import numpy as np

from fstmorph.runtime.quantizing import LARGE_TABLE, restored, shrunk


def test_a_large_table_takes_half_the_room_and_keeps_each_row_to_half_a_percent():
    rows = LARGE_TABLE // 64 + 1
    generator = np.random.default_rng(0)
    table = (generator.normal(size=(rows, 64)) * generator.choice([0, 0.01, 3], (rows, 1))).astype(np.float16)
    weights = {"large": table, "small": table[:100]}
    saved = shrunk(weights)
    assert saved["small"] is weights["small"]
    assert sum(array.nbytes for array in saved.values()) < 0.55 * table.nbytes
    loaded = restored(saved)
    assert loaded.keys() == weights.keys()
    assert (np.abs(loaded["large"] - table) <= 0.005 * np.abs(table).max(axis=1, keepdims=True)).all()

"""Hash tables for kernels, as plain arrays with open addressing.

A table is an array of integers whose size is a power of two, and in which 0 marks a free slot. A search starts at
`first_slot` and goes on to `next_slot` until it meets its entry or a free slot, so a table must never fill up.

- Where a 64-bit hash can stand for its entry, as for an n-gram, the table holds the hashes themselves as keys. `mixed`
  makes them, `build_table` stores them with their values, and `find_slot` finds them.
- Where entries must match exactly, as words must, the table holds their numbers, from 1. The caller hashes an entry
  with `hash_run`, and compares it with the one in each slot on the way.
"""

from typing import Any, NamedTuple

import numpy as np

from fstmorph.runtime.kernels import Floats, Ints, kernel

# Multiplying by it spreads a number over the high bits. It is the multiplier of the xorshift* generator.
SCATTER = 0x2545F4914F6CDD1D
# A run is hashed as the digits of a number in this base. Any large odd number would do.
RUN_BASE = 1_000_003


class Table(NamedTuple):
    """The key in each slot, and that key's value. A free slot has the key 0 and a value of zeros."""

    keys: Ints
    values: Floats


def mixed(key: Any, part: Any) -> Any:
    """Return the key of a sequence after one more part. The empty sequence has the key 0, and no other does.

    It takes arrays of 64-bit integers, and in a kernel single ones. Saved translators hold such keys, so the formula
    must stay as it is.
    """
    return (key ^ (key >> 29) ^ (part + 1)) * SCATTER | 1


mixed_in_kernel = kernel(mixed)


def build_table(keys: Ints, values: Floats, slots_per_key: int) -> Table:
    """Return a table of keys from `mixed`, with a value or a row of values for each.

    `slots_per_key` is a power of two. With more of them, the search for a missing key ends sooner.
    """
    size = slots_per_key << len(keys).bit_length()
    table = Table(np.zeros(size, np.int64), np.zeros((size, *values.shape[1:]), values.dtype))
    slots = np.empty(len(keys), np.int64)
    _insert(table.keys, keys, slots)
    table.values[slots] = values
    return table


@kernel
def _insert(table: Ints, keys: Ints, slots: Ints) -> None:
    """Put the keys into the table, and write the slot of each to `slots`."""
    for index, key in enumerate(keys):
        slots[index] = find_slot(table, key)
        table[slots[index]] = key


@kernel
def find_slot(table: Ints, key: int) -> int:
    """Return the slot that holds the key, or else the free slot where it belongs."""
    slot = first_slot(key, len(table))
    # One test, and not two: the processor can't foresee whether a slot is free or has the key, but it is mostly either.
    while min(np.uint64(table[np.uint64(slot)]), np.uint64(table[np.uint64(slot)] ^ key)):
        slot = next_slot(slot, len(table))
    return slot


@kernel
def first_slot(key: int, size: int) -> int:
    """Return where the search for a key starts. The high bits decide, since they are the best mixed."""
    return (key >> 32) & (size - 1)


@kernel
def next_slot(slot: int, size: int) -> int:
    """Return the slot after this one. After the last comes the first."""
    return (slot + 1) & (size - 1)


@kernel
def hash_run(letters: Ints, start: int, stop: int) -> int:
    """Return a key for `letters[start:stop]`. It takes less work for each letter than `mixed` does."""
    key = 0
    for position in range(start, stop):
        key = key * RUN_BASE + letters[np.uint64(position)] + 1
    return key * SCATTER


@kernel
def common_length(letters: Ints, first: int, second: int, most: int) -> int:
    """Return for how many letters, up to `most`, the runs that start at `first` and `second` are the same."""
    length = 0
    while length < most and letters[np.uint64(first + length)] == letters[np.uint64(second + length)]:
        length += 1
    return length

"""An n-gram model with interpolated, modified Kneser-Ney smoothing (Chen and Goodman 1998), in a hash table."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from fstmorph.runtime.kernels import Floats, Ints, kernel, ranges, sizes_of

ORDER = 4
UNKNOWN, START, END = range(3)  # the first word numbers
MIXER = 0x2545F4914F6CDD1D


class Ngrams(NamedTuple):
    """A key is made from the last word backward. A row has log p(word | the others), and the log weight to back off."""

    keys: Ints
    scores: Floats

    @staticmethod
    def learn(sentences: Sequence[Sequence[int]], words: int) -> "Ngrams":
        tokens = np.fromiter(chain.from_iterable((START, *own, END) for own in sentences), np.int64)
        sizes = sizes_of(sentences) + 2
        places = ranges(np.zeros_like(sizes), sizes)
        numbers, firsts = (
            [tokens],
            [np.arange(words)],
        )  # of the gram that ends at each token; where each gram first ends
        for order in range(2, ORDER + 1):
            ends = np.flatnonzero(places >= order - 1)
            _, first, own = np.unique(
                numbers[-1][ends - 1] * words + tokens[ends], return_index=True, return_inverse=True
            )
            numbers.append(np.full(len(tokens), -1))
            numbers[-1][ends] = own
            firsts.append(ends[first])
        keys, rows = list[Ints](), list[Floats]()
        for at, first in enumerate(firsts):
            counts = np.bincount(numbers[at][numbers[at] >= 0], minlength=len(first))
            lefts = tokens[first - at] if at else first
            if at + 1 < ORDER:  # a shorter gram counts the words that it follows
                counts = np.where(
                    lefts == START, counts * (at > 0), np.bincount(numbers[at][firsts[at + 1]], minlength=len(first))
                )
            contexts, shorter = (numbers[at - 1][first - 1], numbers[at - 1][first]) if at else (0 * first, 0 * first)
            discounts, size = _discounts(counts)[counts.clip(max=3)], len(rows[-1]) if at else 1
            totals, spared = (np.bincount(contexts, own, size) for own in (counts, discounts))
            lower = np.exp(rows[-1][shorter, 0]) if at else 1 / (words - 1)
            if at:
                rows[-1][totals > 0, 1] = np.log(spared[totals > 0] / totals[totals > 0])
            keys.append(mixed(keys[-1][shorter] if at else shorter, lefts))
            rows.append(
                np.stack([np.log((counts - discounts + spared[contexts] * lower) / totals[contexts]), 0.0 * first], 1)
            )
        return Ngrams(np.concatenate(keys), np.concatenate(rows).astype(np.float32))

    def hashed(self) -> "Ngrams":
        size = 2 << len(self.keys).bit_length()
        _fill(self.keys, self.scores, keys := np.zeros(size, np.int64), scores := np.zeros((size, 2), np.float32))
        return Ngrams(keys, scores)


def _discounts(counts: Ints) -> Floats:
    """For counts of 0, 1, 2, and 3 or more. A small corpus can give silly ones, so they are kept within bounds."""
    seen, kinds = np.bincount(counts, minlength=5)[:5] + 1e-9, np.arange(1, 4)
    discounts = kinds - (kinds + 1) * seen[1] / (seen[1] + 2 * seen[2]) * seen[2:] / seen[1:4]
    return np.append(0, discounts.clip(0.2 * kinds, 0.95 * kinds))


def mixed(key: Any, word: Any) -> Any:
    return (key ^ (key >> 29) ^ (word + 1)) * MIXER | 1


_mixed = kernel(mixed)


@kernel
def _fill(keys: Ints, scores: Floats, table: Ints, values: Floats) -> None:
    for gram, key in enumerate(keys):
        place = _place(table, key)
        table[place], values[place, 0], values[place, 1] = key, scores[gram, 0], scores[gram, 1]


@kernel
def _place(table: Ints, key: int) -> int:
    place = key >> 32 & len(table) - 1
    while table[place] and table[place] != key:
        place = place + 1 & len(table) - 1
    return place


@kernel
def log_probability(table: Ints, scores: Floats, words: Ints, at: int) -> float:
    """Of `words[at]`, after those before it. The table is a hashed one."""
    key, context, is_listed = _mixed(0, words[at]), 0, True
    score = float(scores[_place(table, key), 0])
    for before in range(at - 1, max(-1, at - ORDER), -1):
        key, context = _mixed(key, words[before]), _mixed(context, words[before])
        if is_listed:
            place = _place(table, key)
            is_listed = table[place] != 0
        score = scores[place, 0] if is_listed else score + scores[_place(table, context), 1]
    return score

"""From each word's scores for all tags to a trellis of its best few."""

from collections.abc import Mapping
from itertools import repeat
from typing import NamedTuple

import numpy as np

from fstmorph.runtime.kernels import Bools, Floats, Ints, offsets, sizes_of, vector_kernel

SLOT_TAGS = 32  # the most tags that a word keeps, whether or not it is a slot
# A tag stays in the lattice if its log probability is within this of the word's best tag.
SLOT_BEAM = 14.0  # for a slot
VISIBLE_BEAM = 6.0  # for a word whose form is shown
UNSET = -3e38  # below any score, and still a finite float32


class TagLists(NamedTuple):
    """Word i has the tags of list `lists[i]`."""

    lists: Ints
    starts: Ints
    tags: Ints

    @staticmethod
    def of(by_row: Mapping[int, Ints], rows: Ints, default: Ints) -> "TagLists":
        """Give word i the list `by_row[rows[i]]`, or else the default. Words that share an array share one list."""
        arrays = list(map(by_row.get, range(rows.max() + 1), repeat(default)))
        _, firsts, lists = np.unique(np.fromiter(map(id, arrays), np.uint64), return_index=True, return_inverse=True)
        distinct = [arrays[first] for first in firsts.tolist()]
        return TagLists(
            lists[rows], offsets(sizes_of(distinct)), np.concatenate([default[:0], *distinct], dtype=np.int64)
        )


@vector_kernel
def keep_best(
    places: Ints,
    logits: Floats,
    beam: float,
    allowed: TagLists,
    listed: TagLists,
    corrections: tuple[Floats, Floats],
    kept: tuple[Ints, Ints, Floats],
) -> None:
    """Fill in each place's number of tags, those tags from the best down, and their scores."""
    (allowed_lists, allowed_starts, allowed_tags), (listed_lists, listed_starts, listed_tags) = allowed, listed
    (of_words, of_tags), (sizes, tags, nodes) = corrections, kept
    ranks = np.empty(SLOT_TAGS + 1, np.float32)
    for row, place in enumerate(places):
        first, stop = allowed_starts[allowed_lists[place]], allowed_starts[allowed_lists[place] + 1]
        first_listed, listed_stop = listed_starts[listed_lists[place]], listed_starts[listed_lists[place] + 1]
        scores, kept_tags, size, least = logits[row], tags[place], 0, np.float32(UNSET)
        for entry in range(first, stop):
            tag = allowed_tags[np.uint64(entry)]  # numba checks a signed index for being negative
            rank, at = scores[np.uint64(tag)], size
            if rank >= least:
                while at and ranks[at - 1] < rank:
                    ranks[at], kept_tags[at] = ranks[at - 1], kept_tags[at - 1]
                    at -= 1
                ranks[at], kept_tags[at] = rank, tag
                size, least = min(size + 1, SLOT_TAGS), np.float32(ranks[0] - beam)
                while ranks[size - 1] < least:
                    size -= 1
        for entry in range(first_listed, listed_stop):
            is_new = size < SLOT_TAGS
            for at in range(size):
                is_new &= kept_tags[at] != listed_tags[entry]
            kept_tags[size] = listed_tags[entry]
            size += is_new
        sizes[place] = size
        for at in range(size):
            score = scores[kept_tags[at]] - ranks[0]
            for column in range(of_words.shape[1]):
                score += of_words[row, column] * of_tags[kept_tags[at], column]
            nodes[place, at] = score


@vector_kernel
def fill_edges(
    starts: Ints,
    tags: Ints,
    linked: Bools,
    is_slot: Bools,
    leaving: Floats,
    entering: Floats,
    shared: int,
    edges: Floats,
) -> None:
    """The product of two tags' vectors: of their first `shared` columns, or between two slots of all."""
    edge = 0
    for word in range(1, len(starts) - 1):
        width = 0 if not linked[word] else leaving.shape[1] if is_slot[word - 1] and is_slot[word] else shared
        for before in range(starts[word - 1], starts[word]):
            for after in range(starts[word], starts[word + 1]):
                total, left, right = np.float32(0), tags[before], tags[after]
                for column in range(width):
                    total += leaving[left, column] * entering[right, column]
                edges[edge], edge = total, edge + 1

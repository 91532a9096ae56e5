"""The actions that turn a lemma into its form, from character alignments that the words themselves teach.

`geben` to `gegeben` could copy `ge` and then write it, or write it and then copy. A bigram model of edits decides,
which is fitted by Viterbi EM: align all pairs, count the edits, and align again. A common affix thus becomes cheap
as a whole, and is aligned alike in all its words.

An edit is an action that also names the letter that it steps past. With n letters, the edits are numbered: END, which
also stands for the start of a word; COPY; n steps, from `FIRST_STEP`; and n writes.
"""

from collections.abc import Sequence

import numpy as np

from fstmorph.morphology.inflector.actions import COPY, END, STEP, WRITE, Letters
from fstmorph.runtime.kernels import Floats, Ints, kernel, offsets, sizes_of

# These are judgements.
EM_ROUNDS = 4
SMOOTHING = 3.0  # what follows an edit is drawn toward the edits' overall shares, as if by this many observations
UNSEEN_EDIT_COUNT = 0.5  # added to each edit's count for those shares
GAP_COST = 1.0  # in the first round, for a step or a write after a copy or at the start, so that changes stay together

FIRST_STEP = 2
UNUSED = -1  # a place in the array of edits that its pair didn't need

# The last axis of the alignment tables: the kind of the edit that led to a cell.
COPIED = 0
STEPPED = 1
WROTE = 2
KINDS = 3


def align(pairs: Sequence[tuple[str, str]], letters: Letters, copy_prices: Floats) -> list[Ints]:
    """Return the actions that turn each pair's first word into its second, with END last.

    A pair's copy price is the share that a copy pays of what spelling its letter would cost.
    """
    sources, source_starts = _end_to_end([source for source, _ in pairs], letters)
    targets, target_starts = _end_to_end([target for _, target in pairs], letters)
    # A pair needs at most an edit for each letter of either word, and END.
    edit_starts = source_starts + target_starts + np.arange(len(pairs) + 1)
    edits = np.zeros(edit_starts[-1], np.int64)

    letter_counts = np.bincount(sources, minlength=len(letters)) + 1.0
    letter_costs = -np.log(letter_counts / letter_counts.sum())
    costs = _first_costs(letter_costs)
    for _ in range(EM_ROUNDS):
        edits[:] = UNUSED
        _align_all(sources, source_starts, targets, target_starts, costs, letter_costs, copy_prices, edit_starts, edits)
        costs = _bigram_costs(edits[edits != UNUSED], len(costs))

    first_write = FIRST_STEP + len(letters)
    actions = np.where(edits >= first_write, WRITE + edits - first_write, np.minimum(edits, STEP))
    return [of_pair[of_pair != UNUSED] for of_pair in np.split(actions, edit_starts[1:-1])]


def _end_to_end(words: Sequence[str], letters: Letters) -> tuple[Ints, Ints]:
    """Return the numbers of all the words' letters in one array, and where each word starts in it."""
    return np.array(letters.encode("".join(words)), np.int64), offsets(sizes_of(words))


def _first_costs(letter_costs: Floats) -> Floats:
    """Return [edit before, edit] for the first round, where a step or a write costs what its letter does."""
    edit_costs = np.concatenate([np.zeros(FIRST_STEP), letter_costs, letter_costs])
    costs = np.tile(edit_costs, (len(edit_costs), 1))
    costs[[END, COPY], FIRST_STEP:] += GAP_COST
    return costs


def _bigram_costs(edits: Ints, edit_count: int) -> Floats:
    """Return [edit before, edit], the smoothed -log probabilities in all pairs' edits, which stand end to end."""
    counts = np.zeros((edit_count, edit_count))
    np.add.at(counts, (np.roll(edits, 1), edits), 1)
    overall = (counts.sum(0) + UNSEEN_EDIT_COUNT) / (counts.sum() + UNSEEN_EDIT_COUNT * edit_count)
    costs: Floats = -np.log((counts + SMOOTHING * overall) / (counts.sum(1, keepdims=True) + SMOOTHING))
    return costs


@kernel
def _align_all(
    sources: Ints,
    source_starts: Ints,
    targets: Ints,
    target_starts: Ints,
    costs: Floats,
    letter_costs: Floats,
    copy_prices: Floats,
    edit_starts: Ints,
    edits: Ints,
) -> None:
    """Write each pair's cheapest edits at the end of its part of `edits`."""
    for pair in range(len(source_starts) - 1):
        source = sources[source_starts[pair] : source_starts[pair + 1]]
        target = targets[target_starts[pair] : target_starts[pair + 1]]
        shape = (len(source) + 1, len(target) + 1, KINDS)
        least_cost = np.full(shape, np.inf)
        last_edit = np.zeros(shape, np.int64)
        kind_before = np.zeros(shape, np.int64)
        _fill_tables(source, target, costs, letter_costs, copy_prices[pair], least_cost, last_edit, kind_before)
        last_kind = int(np.argmin(least_cost[-1, -1] + costs[:, END][last_edit[-1, -1]]))
        _trace_back(last_edit, kind_before, last_kind, edits[edit_starts[pair] : edit_starts[pair + 1]])


@kernel
def _fill_tables(
    source: Ints,
    target: Ints,
    costs: Floats,
    letter_costs: Floats,
    copy_price: float,
    least_cost: Floats,
    last_edit: Ints,
    kind_before: Ints,
) -> None:
    """Fill three tables that are indexed by [letters read, letters written, kind of the last edit].

    They get the least cost of coming there, that last edit, and the kind of the edit before it.
    """
    first_write = FIRST_STEP + len(letter_costs)
    least_cost[0, 0, COPIED] = 0.0  # the start, whose last edit stays END
    for read in range(len(source) + 1):
        for written in range(len(target) + 1):
            for kind in range(KINDS):
                read_before = read if kind == WROTE else read - 1
                written_before = written if kind == STEPPED else written - 1
                if read_before < 0 or written_before < 0:
                    continue
                copy_cost = 0.0
                if kind == STEPPED:
                    edit = FIRST_STEP + source[read_before]
                elif kind == WROTE:
                    edit = first_write + target[written_before]
                elif source[read_before] == target[written_before]:
                    edit = COPY
                    copy_cost = copy_price * letter_costs[source[read_before]]
                else:
                    continue
                last_edit[read, written, kind] = edit

                for previous_kind in range(KINDS):
                    if kind == STEPPED and previous_kind == WROTE:
                        continue  # in one gap, steps go before writes
                    previous = (read_before, written_before, previous_kind)
                    cost = least_cost[previous] + costs[last_edit[previous], edit] + copy_cost
                    if cost < least_cost[read, written, kind]:
                        least_cost[read, written, kind] = cost
                        kind_before[read, written, kind] = previous_kind


@kernel
def _trace_back(last_edit: Ints, kind_before: Ints, kind: int, edits: Ints) -> None:
    """Write the best path's edits and then END at the end of `edits`. `kind` is that of the path's last edit."""
    read = last_edit.shape[0] - 1
    written = last_edit.shape[1] - 1
    position = len(edits) - 1
    edits[position] = END
    while read > 0 or written > 0:
        position -= 1
        edits[position] = last_edit[read, written, kind]
        previous_kind = kind_before[read, written, kind]
        if kind != WROTE:
            read -= 1
        if kind != STEPPED:
            written -= 1
        kind = previous_kind

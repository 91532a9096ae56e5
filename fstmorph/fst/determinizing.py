"""Determinizing a machine that is flat arrays, by the subset construction.

The machine is taken as an acceptor of *steps*: an arc's input, output and weight together. So it always ends, and
each path keeps its alignment. A step that reads nothing, writes nothing and costs nothing is left out.
"""

from functools import partial

import numpy as np

from fstmorph.fst.arcs import Arcs
from fstmorph.fst.room import NO_ROOM, written
from fstmorph.fst.symbols import EPSILON_LABEL
from fstmorph.runtime.hashing import common_length, first_slot, hash_run, next_slot
from fstmorph.runtime.kernels import Ints, as_int64, kernel

EMPTY_STEP = -1  # in place of a step's number
FEW_MOVES = 24  # so few are sorted best by plain insertion; a judgement
MEMBERS_PER_STATE = 8  # the room for the subsets, on average; a judgement


def determinized(arcs: Arcs) -> Arcs:
    """Return the machine with the same paths in which no state has two arcs with one step, or an empty one."""
    _, steps = np.unique(arcs.inputs.astype(np.int64) << 32 | arcs.outputs, return_inverse=True)
    if arcs.weights.any():
        weight_bits = (arcs.weights + 0).view(np.uint32)  # adding 0 turns -0.0 into 0.0
        _, steps = np.unique(steps << 32 | weight_bits, return_inverse=True)
    examples = np.empty(steps.max(initial=0) + 1, np.int64)
    examples[steps] = np.arange(len(steps))
    steps[(arcs.inputs == EPSILON_LABEL) & (arcs.outputs == EPSILON_LABEL) & (arcs.weights == 0)] = EMPTY_STEP
    return written(partial(_determinize, arcs, steps, examples), like=arcs)


@kernel
def _determinize(arcs: Arcs, steps: Ints, examples: Ints, result: Arcs) -> int:
    """Write a state for each subset that the start leads to. `examples` has an arc for each step's number."""
    members = np.empty(MEMBERS_PER_STATE * len(result.finals), np.int32)  # of all the subsets, end to end
    bounds = np.zeros(len(result.finals) + 1, np.int64)
    table = np.zeros(2 * len(result.finals), np.int32)  # it holds the number of each subset, plus 1
    reached = np.empty(len(arcs.finals), np.int32)  # from the current subset, by empty steps
    last_reached_from = np.full(len(arcs.finals), -1, np.int32)
    moves = np.empty(len(steps), np.int64)  # from the current subset, each a step and a target

    def gather_moves(subset: int) -> int:
        """Write the subset's moves and its final weight, and return how many moves it has."""
        reached_count = bounds[subset + 1] - bounds[subset]
        for index in range(reached_count):
            reached[index] = members[bounds[subset] + index]
            last_reached_from[reached[index]] = subset
        result.finals[subset] = np.inf
        move_count = 0
        done = 0
        while done < reached_count:
            state = reached[done]
            done += 1
            result.finals[subset] = min(result.finals[subset], arcs.finals[state])
            for arc in range(arcs.starts[state], arcs.starts[state + 1]):
                target = arcs.targets[arc]
                if steps[arc] != EMPTY_STEP:
                    moves[move_count] = steps[arc] << 32 | target
                    move_count += 1
                elif last_reached_from[target] != subset:
                    last_reached_from[target] = subset
                    reached[reached_count] = target
                    reached_count += 1
        return move_count

    def number_of(count: int) -> int:
        """Return the number of the subset that was just written as number `count`. It may be an earlier one."""
        start, size = bounds[count], bounds[count + 1] - bounds[count]
        slot = first_slot(hash_run(members, start, start + size), len(table))
        while table[slot]:
            other = as_int64(table[slot] - 1)
            if bounds[other + 1] - bounds[other] == size and common_length(members, bounds[other], start, size) == size:
                return other  # type: ignore[no-any-return]
            slot = next_slot(slot, len(table))
        table[slot] = count + 1
        return count

    members[0] = 0
    bounds[1] = 1
    count = number_of(0) + 1
    arc_count = 0
    subset = 0
    while subset < count:
        move_count = gather_moves(subset)
        if (
            count + move_count > len(result.finals)
            or arc_count + move_count > len(result.inputs)
            or bounds[count] + move_count > len(members)
        ):
            return NO_ROOM
        _sort(moves, move_count)
        move = 0
        while move < move_count:
            step = moves[move] >> 32
            stop = bounds[count]
            while move < move_count and moves[move] >> 32 == step:
                if move == 0 or moves[move] != moves[move - 1]:
                    members[stop] = moves[move] & 0xFFFFFFFF
                    stop += 1
                move += 1
            bounds[count + 1] = stop
            target_subset = number_of(count)
            count = max(count, target_subset + 1)
            result.inputs[arc_count] = arcs.inputs[examples[step]]
            result.outputs[arc_count] = arcs.outputs[examples[step]]
            result.weights[arc_count] = arcs.weights[examples[step]]
            result.targets[arc_count] = target_subset
            arc_count += 1
        subset += 1
        result.starts[subset] = arc_count
    return count


@kernel
def _sort(moves: Ints, count: int) -> None:
    """Sort the first `count` moves. They are nearly always few, or in order already."""
    for newest in range(1, count):
        move = moves[newest]
        if move < moves[newest - 1] and count > FEW_MOVES:
            moves[:count].sort()
            return
        place = newest
        while place and moves[place - 1] > move:
            moves[place] = moves[place - 1]
            place -= 1
        moves[place] = move

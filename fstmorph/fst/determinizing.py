"""Determinizing a machine that is flat arrays, by the subset construction.

The machine is taken as an acceptor of *steps*: an arc's input, output and weight together. So it always ends, and
each path keeps its alignment. A step that reads nothing, writes nothing and costs nothing is left out.
"""

from functools import partial

import numpy as np

from fstmorph.fst.arcs import Arcs
from fstmorph.fst.room import NO_ROOM, written
from fstmorph.fst.symbols import EPSILON_LABEL
from fstmorph.runtime.hashing import first_slot, mixed_in_kernel, next_slot
from fstmorph.runtime.kernels import Ints, as_int64, kernel

EMPTY_STEP = -1  # in place of a step's number
NO_ARC = -1
MOST_SHIFTS = 24  # of one step, in sorting by plain insertion; a judgement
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
    """Write a state for each subset that the start leads to. `examples` has an arc for each step's number.

    A subset's members are in no order, so that they needn't be sorted. The steps are inner functions for speed.
    """
    members = np.empty(MEMBERS_PER_STATE * len(result.finals), np.int32)  # of all the subsets, end to end
    bounds = np.zeros(len(result.finals) + 1, np.int64)
    table = np.zeros(2 * len(result.finals), np.int32)  # it holds the number of each subset, plus 1
    reached = np.empty(len(arcs.finals), np.int32)  # from the current subset, by empty steps
    last_reached_from = np.full(len(arcs.finals), -1, np.int32)
    # The arcs that leave the current subset are chained by step, from the last to the first.
    leaving_steps = np.empty(len(examples), np.int64)
    last_arc = np.full(len(examples), NO_ARC, np.int32)
    arc_before = np.empty(len(steps), np.int32)
    last_target_of = np.full(len(arcs.finals), NO_ARC, np.int32)  # the last arc of the result that led to each state

    def chain_arcs(subset: int) -> tuple[int, int]:
        """Chain the arcs that leave a subset, and write its final weight. Return how many steps and arcs it has."""
        reached_count = bounds[subset + 1] - bounds[subset]
        for index in range(reached_count):
            reached[index] = members[bounds[subset] + index]
            last_reached_from[reached[index]] = subset
        result.finals[subset] = np.inf
        step_count = leaving_count = done = 0
        while done < reached_count:
            state = reached[done]
            done += 1
            result.finals[subset] = min(result.finals[subset], arcs.finals[state])
            for arc in range(np.uint64(arcs.starts[state]), np.uint64(arcs.starts[state + 1])):
                step = steps[arc]
                if step != EMPTY_STEP:
                    if last_arc[np.uint64(step)] == NO_ARC:
                        leaving_steps[step_count] = step
                        step_count += 1
                    arc_before[arc] = last_arc[np.uint64(step)]
                    last_arc[np.uint64(step)] = arc
                    leaving_count += 1
                elif last_reached_from[arcs.targets[arc]] != subset:
                    last_reached_from[arcs.targets[arc]] = subset
                    reached[reached_count] = arcs.targets[arc]
                    reached_count += 1
        return step_count, leaving_count

    def subset_after(step: int, new_arc: int, count: int) -> int:
        """Undo a step's chain, and return the number of the subset of its targets. A new one gets `count`."""
        stop = bounds[count]
        key = 0
        arc = last_arc[step]
        last_arc[step] = NO_ARC
        while arc != NO_ARC:
            target = arcs.targets[np.uint64(arc)]
            if last_target_of[np.uint64(target)] != new_arc:
                last_target_of[np.uint64(target)] = new_arc
                members[np.uint64(stop)] = target
                stop += 1
                key += _hash_of(as_int64(target))
            arc = arc_before[np.uint64(arc)]
        slot = first_slot(key, len(table))
        while table[slot]:
            other = as_int64(table[slot] - 1)
            member, other_stop = bounds[other], bounds[other + 1]
            if other_stop - member == stop - bounds[count]:
                while member < other_stop and last_target_of[np.uint64(members[np.uint64(member)])] == new_arc:
                    member += 1
                if member == other_stop:
                    return other  # type: ignore[no-any-return]
            slot = next_slot(slot, len(table))
        table[slot] = count + 1
        bounds[count + 1] = stop
        return count

    members[0] = 0
    bounds[1] = 1
    table[first_slot(_hash_of(0), len(table))] = 1
    count = 1
    arc_count = 0
    subset = 0
    while subset < count:
        step_count, leaving_count = chain_arcs(subset)
        if (
            count + step_count > len(result.finals)
            or arc_count + step_count > len(result.inputs)
            or bounds[count] + leaving_count > len(members)
        ):
            return NO_ROOM
        _sort(leaving_steps, step_count)
        for index in range(step_count):
            step = leaving_steps[index]
            target_subset = subset_after(step, arc_count, count)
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
def _hash_of(state: int) -> int:
    """Return a member's part of its subset's key. It is mixed twice, or subsets with one sum would collide."""
    return mixed_in_kernel(mixed_in_kernel(0, state), 0)  # type: ignore[no-any-return]


@kernel
def _sort(steps: Ints, count: int) -> None:
    """Sort the first `count` steps. They are nearly always few, or nearly in order."""
    for newest in range(1, count):
        step = steps[newest]
        if newest >= MOST_SHIFTS and step < steps[newest - MOST_SHIFTS]:
            steps[:count].sort()
            return
        place = newest
        while place and steps[place - 1] > step:
            steps[place] = steps[place - 1]
            place -= 1
        steps[place] = step

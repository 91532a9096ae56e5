"""Dropping the states that no path from the start to a final state goes through."""

import numpy as np

from fstmorph.fst.arcs import Arcs
from fstmorph.runtime.kernels import Bools, Ints, kernel, offsets


def trimmed(arcs: Arcs) -> Arcs:
    """Return the machine without its useless states. If it has no path, only the start state is left."""
    sources = arcs.sources().astype(np.int32)
    is_reached = np.arange(len(arcs.finals)) == 0
    _spread(sources, arcs.targets, is_reached)
    can_end = arcs.finals < np.inf
    _spread(arcs.targets, sources, can_end)
    is_useful = is_reached & can_end
    if is_useful.all():
        return arcs
    kept = is_useful[sources] & is_useful[arcs.targets]
    is_useful[0] = True
    numbers = (np.cumsum(is_useful) - 1).astype(np.int32)  # these keep their order, and so the arcs stay sorted
    starts = offsets(np.bincount(sources[kept], minlength=len(is_useful))[is_useful]).astype(np.int32)
    targets = numbers[arcs.targets[kept]]
    return Arcs(starts, arcs.inputs[kept], arcs.outputs[kept], targets, arcs.weights[kept], arcs.finals[is_useful])


@kernel
def _spread(tails: Ints, heads: Ints, is_marked: Bools) -> None:
    """Mark each state that links, from `tails[i]` to `heads[i]`, lead to from a marked one."""
    last_link = np.full(len(is_marked), -1, np.int32)  # each state's links are chained, from its last to its first
    link_before = np.empty(len(tails), np.int32)
    for link, tail in enumerate(tails):
        link_before[link] = last_link[tail]
        last_link[tail] = link

    queue = np.empty(len(is_marked), np.int32)
    queued = 0
    for state in range(len(is_marked)):
        if is_marked[state]:
            queue[queued] = state
            queued += 1
    done = 0
    while done < queued:
        link = last_link[queue[done]]
        done += 1
        while link >= 0:
            if not is_marked[heads[link]]:
                is_marked[heads[link]] = True
                queue[queued] = heads[link]
                queued += 1
            link = link_before[link]

"""Room for a machine whose size is known only once a kernel has written it."""

from collections.abc import Callable

import numpy as np

from fstmorph.fst.arcs import Arcs

NO_ROOM = -1  # what a kernel returns in place of its number of states
GROWTH = 4  # of the room, at each new try. Memory that isn't written costs nothing, so this is generous.
LEAST_STATES = 1024  # in the first try; a judgement


def written(write: Callable[[Arcs], int], like: Arcs) -> Arcs:
    """Return the machine that `write` puts into blank arrays. They are first some times the size of `like`.

    `write` returns how many states it wrote, or `NO_ROOM` to be called again with larger arrays. Their number of
    states is a power of two, which suits a hash table.
    """
    state_room = max(LEAST_STATES, 2 << len(like.finals).bit_length())
    arcs_per_state = 2 + 2 * len(like.inputs) // len(like.finals)
    while True:
        inputs, outputs, targets = (np.empty(state_room * arcs_per_state, np.int32) for _ in range(3))
        starts = np.zeros(state_room + 1, np.int32)
        weights = np.empty(len(inputs), np.float32)
        finals = np.empty(state_room, np.float32)
        count = write(Arcs(starts, inputs, outputs, targets, weights, finals))
        if count != NO_ROOM:
            used = slice(starts[count])
            return Arcs(starts[: count + 1], inputs[used], outputs[used], targets[used], weights[used], finals[:count])
        state_room *= GROWTH

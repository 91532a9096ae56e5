"""Reading sentences with two LSTMs, one from each end, and taking what they know of a word before they see it."""

from collections.abc import Sequence

from fstmorph.context.scorers.crf.batch import mirrored, neighbours_of
from fstmorph.runtime.backend import Array, Backend, Lstm
from fstmorph.runtime.kernels import Ints


def read_both_ways(
    backend: Backend, lstms: Sequence[Lstm], vectors: Array, rows: Ints, lengths: Ints
) -> tuple[Array, Array]:
    """Return the states from the left and from the right after each word. The words are `vectors[rows]`."""
    from_left, from_right = lstms
    backward = mirrored(lengths)
    right = backend.rows(from_right(vectors, rows[backward], lengths), backward)
    return from_left(vectors, rows, lengths), right


def states_beside(backend: Backend, left: Array, right: Array, lengths: Ints, positions: Ints) -> Array:
    """Return the left state just before each position, and the right one just after. Beyond a sentence it is 0."""
    beside, is_outside = neighbours_of(positions, lengths, reach=1)
    states = backend.joined([backend.rows(left, beside[:, 0]), backend.rows(right, beside[:, 1])])
    return backend.dropout(
        backend.zeroed(states.reshape(2 * len(positions), -1), is_outside.ravel()).reshape(states.shape)
    )

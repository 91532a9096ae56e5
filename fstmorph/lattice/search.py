"""The likeliest choices of forms, each summed over all the tag paths that spell it.

That is intractable in general (Casacuberta and de la Higuera 2000). The search goes from slot to
slot, and each partial choice carries a forward vector over the current position's tags. Times
the backward vector, that is the exact probability of all its completions, by which the beam is cut.
So the probabilities are always exact, and so is the ranking while the choices fit in the beam.

Against underflow, a vector is kept with a log scale: it stands for its values times exp(scale).
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fstmorph.lattice.trellis import Trellis
from fstmorph.runtime.kernels import Floats, Ints

BEAM = 128  # the partial choices kept at each slot; a judgement, which docs/model.md states


class _Extensions(NamedTuple):
    """The partial choices that the beam kept at one slot."""

    parents: Ints  # the choice at the slot before that each extends
    columns: Ints  # the column that each adds


def search(trellis: Trellis, slots: Mapping[int, Floats], beam: int) -> tuple[Ints, Floats]:
    """Return the best choices of columns [choices, slots] and their log probabilities [choices], best first.

    `slots` has each slot's matrix of p(column | row), in the order of their positions.
    """
    vectors: Floats = np.ones((1, 1))  # [choices, nodes]
    scales: Floats = np.zeros(1)
    log_probabilities: Floats = np.zeros(1)
    history = []
    previous_position = None
    for position, weights in slots.items():
        if previous_position is None:
            vectors, scales = _exponentiated(trellis.forward[None, trellis.nodes_at(position)], scales)
        else:
            vectors, scales = _advanced(trellis, vectors, scales, previous_position, position)

        backward, total_scales = _exponentiated(
            trellis.backward[trellis.nodes_at(position)], scales - trellis.log_partition
        )
        with np.errstate(divide="ignore"):
            totals = np.log((vectors * backward) @ weights) + total_scales[:, None]  # [choices, columns]
        kept_count = min(beam, np.isfinite(totals).sum())
        kept = np.argsort(-totals, axis=None, kind="stable")[:kept_count]
        parents, columns = np.divmod(kept, weights.shape[1])

        history.append(_Extensions(parents.astype(np.int32), columns.astype(np.int32)))
        vectors, scales = _rescaled(vectors[parents] * weights.T[columns], scales[parents])
        log_probabilities = totals[parents, columns]
        previous_position = position
    return _traced_back(history, len(log_probabilities)), log_probabilities


def _advanced(trellis: Trellis, vectors: Floats, scales: Floats, start: int, stop: int) -> tuple[Floats, Floats]:
    """Carry forward vectors, and their scales, from the position `start` to the position `stop`."""
    for position in range(start + 1, stop + 1):
        factors, scales = _exponentiated(
            trellis.edges_into(position) + trellis.nodes[trellis.nodes_at(position)], scales
        )
        vectors, scales = _rescaled(vectors @ factors, scales)
    return vectors, scales


def _traced_back(history: Sequence[_Extensions], count: int) -> Ints:
    """Return the columns [count, slots] of the choices that are in the beam at the end."""
    choices = np.zeros((count, len(history)), np.int32)
    ancestors: Ints = np.arange(count)
    for slot in reversed(range(len(history))):
        choices[:, slot] = history[slot].columns[ancestors]
        ancestors = history[slot].parents[ancestors]
    return choices


def _exponentiated(scores: Floats, scales: Floats) -> tuple[Floats, Floats]:
    """Return exp(scores) divided by its greatest value, and the scales raised to make up for that."""
    peak = scores.max()
    return np.exp(scores - peak), scales + peak


def _rescaled(vectors: Floats, scales: Floats) -> tuple[Floats, Floats]:
    """Return each vector divided by its greatest value, and the scales raised to make up for that."""
    peaks = vectors.max(1).clip(np.finfo(float).tiny)
    return vectors / peaks[:, None], scales + np.log(peaks)

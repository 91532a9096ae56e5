"""The likeliest choices of forms, each summed over all the tag paths that spell it.

That is intractable in general (Casacuberta and de la Higuera 2000). The search goes from slot to
slot, and each partial choice carries its own forward vector over the current position's tags. Times
the backward vector, that is the exact probability of all its completions, by which the beam is cut.
So the probabilities are always exact, and so is the ranking while the choices fit in the beam.
"""

from collections.abc import Mapping

import numpy as np

from fstmorph.lattice.trellis import Trellis
from fstmorph.runtime.kernels import Floats, Ints

BEAM = 128


def search(trellis: Trellis, slots: Mapping[int, Floats], beam: int) -> tuple[Ints, Floats]:
    """Form numbers [choices, slots] and log probabilities [choices], best first. `slots` has p(form | node)."""
    vectors: Floats = np.ones((1, 1))  # [choices, nodes], each row to be multiplied by exp(scale)
    scales: Floats = np.zeros(1)
    log_probabilities: Floats = np.zeros(1)
    history: list[tuple[Ints, Ints]] = []
    previous = None
    for position, slot in slots.items():
        if previous is None:
            vectors, scales = _exponential(trellis.forward[None, trellis.at(position)], scales)
        else:
            for step in range(previous + 1, position + 1):
                scores, scales = _exponential(trellis.edges_into(step) + trellis.nodes[trellis.at(step)], scales)
                vectors, scales = _rescaled(vectors @ scores, scales)
        rest, offsets = _exponential(trellis.backward[trellis.at(position)], scales - trellis.log_partition)
        with np.errstate(divide="ignore"):
            totals = np.log((vectors * rest) @ slot) + offsets[:, None]
        best = np.argsort(-totals, axis=None, kind="stable")[: min(beam, np.isfinite(totals).sum())]
        parents, forms = np.divmod(best, slot.shape[1])
        history.append((parents.astype(np.int32), forms.astype(np.int32)))
        vectors, scales = _rescaled(vectors[parents] * slot.T[forms], scales[parents])
        log_probabilities, previous = totals[parents, forms], position

    choices = np.zeros((len(log_probabilities), len(slots)), np.int32)
    survivors: Ints = np.arange(len(choices))
    for column, (came_from, chosen) in reversed([*enumerate(history)]):
        choices[:, column], survivors = chosen[survivors], came_from[survivors]
    return choices, log_probabilities


def _exponential(scores: Floats, scales: Floats) -> tuple[Floats, Floats]:
    peak = scores.max()
    return np.exp(scores - peak), scales + peak


def _rescaled(vectors: Floats, scales: Floats) -> tuple[Floats, Floats]:
    peaks = vectors.max(1).clip(np.finfo(float).tiny)
    return vectors / peaks[:, None], scales + np.log(peaks)

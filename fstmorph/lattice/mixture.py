"""Several lattices over the same number of words, as one.

The parts lie side by side: each position has the nodes of the first part, then those of the second, and so on.
No edge leads from one part to another.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fstmorph.lattice.forms import GIVEN, Option, SlotForms
from fstmorph.lattice.lattice import Lattice
from fstmorph.lattice.paths import check_size
from fstmorph.lattice.trellis import Trellis, joined_scores
from fstmorph.runtime.kernels import Floats
from fstmorph.text.sentence import Sentence
from fstmorph.text.tags import Tag


def mixture(sentence: Sentence, parts: Sequence[Lattice], scores: Sequence[float]) -> Lattice:
    """Return a lattice in which each part has a share of the probability in proportion to exp(its score).

    A position is a slot if it is one in any part, or if the parts have different words there.
    """
    trellis = _side_by_side([part.trellis for part in parts], scores)
    tags: list[Tag] = []
    slots = {}
    for position in range(len(sentence.words)):
        for part in parts:
            tags += part.tags_at(position)
        is_slot = any(position in part.slots for part in parts)
        if is_slot or len({part.sentence.words[position].form for part in parts}) > 1:
            slots[position] = _mixed_slot(parts, position)
    return Lattice(sentence, trellis, tuple(tags), slots, parts[0].tagset)


def _side_by_side(parts: Sequence[Trellis], scores: Sequence[float]) -> Trellis:
    """Return one trellis of all the parts' paths, in which the log sum over a part's paths is its score."""
    part_sizes = np.array([part.sizes for part in parts])  # [parts, positions]
    sizes = part_sizes.sum(0)
    check_size(int(sizes[:-1] @ sizes[1:]))
    nodes: list[Floats] = []
    edges: list[Floats] = []
    for position in range(len(sizes)):
        if position == 0:
            for part, score in zip(parts, scores, strict=True):
                nodes.append(part.nodes[part.nodes_at(0)] + (score - part.log_partition))
            continue
        nodes += [part.nodes[part.nodes_at(position)] for part in parts]
        parts_before = np.repeat(np.arange(len(parts)), part_sizes[:, position - 1])
        parts_here = np.repeat(np.arange(len(parts)), part_sizes[:, position])
        is_within_part = parts_before[:, None] == parts_here
        matrix = np.full(is_within_part.shape, -np.inf)
        matrix[is_within_part] = np.concatenate([part.edges_into(position).ravel() for part in parts])
        edges.append(matrix.ravel())
    return Trellis(sizes, np.concatenate(nodes), joined_scores(edges))


def _mixed_slot(parts: Sequence[Lattice], position: int) -> SlotForms:
    """Return a slot with the rows of every part. A part that has a plain word there offers just that."""
    options = []
    slots = []
    for part in parts:
        if position in part.slots:
            slots.append(part.slots[position])
            options += part.slots[position].options()
        else:
            word = part.sentence.words[position]
            options += [[Option(word.lemma, word.form, 1.0, GIVEN)] for _ in part.tags_at(position)]
    nearest = any(slot.nearest for slot in slots)
    unknown = slots[0].unknown if slots else ()
    return replace(SlotForms.collect(options, nearest, unknown), is_open=any(slot.is_open for slot in slots))

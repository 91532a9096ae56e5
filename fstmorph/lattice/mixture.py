"""Several lattices over the same number of words, as one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fstmorph.lattice.forms import GIVEN, Option, SlotForms
from fstmorph.lattice.lattice import Lattice
from fstmorph.lattice.paths import check_size
from fstmorph.lattice.trellis import Trellis
from fstmorph.text.sentence import Sentence


def mixture(sentence: Sentence, parts: Sequence[Lattice], scores: Sequence[float]) -> Lattice:
    """A path stays within one part, which has a share of exp(its score). Where the parts' words differ is a slot."""
    sizes = np.array([part.trellis.sizes for part in parts])
    check_size(int(sizes.sum(0)[:-1] @ sizes.sum(0)[1:]))
    tags, nodes, edges, slots = [], [], [np.zeros(0)], {}
    for position in range(len(sentence.words)):
        tags += [tag for part in parts for tag in part.tags_at(position)]
        for part, score in zip(parts, scores, strict=True):
            nodes.append(
                part.trellis.nodes[part.trellis.at(position)] + (0 if position else score - part.trellis.log_partition)
            )
        if position:
            before, here = (np.repeat(np.arange(len(parts)), sizes[:, at]) for at in (position - 1, position))
            block = np.full((len(before), len(here)), -np.inf)
            block[before[:, None] == here] = np.concatenate(
                [part.trellis.edges_into(position).ravel() for part in parts]
            )
            edges.append(block.ravel())
        own = [part.slots[position] for part in parts if position in part.slots]
        if own or len({part.sentence.words[position].form for part in parts}) > 1:
            options = [row for part in parts for row in _options(part, position)]
            slot = SlotForms.collect(options, any(slot.nearest for slot in own), own[0].unknown if own else ())
            slots[position] = replace(slot, is_open=any(slot.is_open for slot in own))
    return Lattice(
        sentence,
        Trellis(sizes.sum(0), np.concatenate(nodes), np.concatenate(edges)),
        tuple(tags),
        slots,
        parts[0].tagset,
        contractions=parts[0].contractions,
    )


def _options(part: Lattice, position: int) -> list[list[Option]]:
    word = part.sentence.words[position]
    if position in part.slots:
        return part.slots[position].options()
    return [[Option(word.lemma, word.form, 1.0, GIVEN)]] * len(part.tags_at(position))

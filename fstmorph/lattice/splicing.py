"""Cutting a stretch of words out of a lattice, and joining such stretches end to end."""

from collections.abc import Sequence
from dataclasses import replace

from fstmorph.lattice.forms import SlotForms
from fstmorph.lattice.lattice import Lattice
from fstmorph.lattice.paths import check_size
from fstmorph.lattice.trellis import Trellis
from fstmorph.text.sentence import Sentence


def excerpt(lattice: Lattice, start: int, stop: int) -> Lattice:
    """Return the lattice of the words from `start` to `stop`, with its probabilities summed over the other words."""
    whole = lattice.trellis
    if stop - start == len(whole):
        return lattice
    trellis = whole.between(start, stop)
    nodes = trellis.nodes.copy()
    nodes[trellis.nodes_at(0)] = whole.forward[whole.nodes_at(start)]
    nodes[trellis.nodes_at(len(trellis) - 1)] += whole.backward[whole.nodes_at(stop - 1)]
    return replace(
        lattice,
        sentence=Sentence(lattice.sentence.words[start:stop]),
        trellis=Trellis(trellis.sizes, nodes, trellis.edges),
        tags=lattice.tags[whole.node_starts[start] : whole.node_starts[stop]],
        slots={position - start: slot for position, slot in lattice.slots.items() if start <= position < stop},
    )


def joined(sentence: Sentence, parts: Sequence[Lattice]) -> Lattice:
    """Return the lattice of a sentence whose stretches have these lattices, and don't depend on each other."""
    check_size(sum(len(part.trellis.edges) for part in parts))
    slots: dict[int, SlotForms] = {}
    start = 0
    for part in parts:
        slots |= {start + position: slot for position, slot in part.slots.items()}
        start += len(part.trellis)
    trellis = Trellis.concatenate([part.trellis for part in parts])
    tags = tuple(tag for part in parts for tag in part.tags)
    return Lattice(sentence, trellis, tags, slots, parts[0].tagset)

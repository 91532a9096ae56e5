"""The paths of a lattice as plain data, and the simple ways to narrow or reweigh them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import MappingProxyType
from typing import Self

import numpy as np

from fstmorph.lattice.forms import SlotForms
from fstmorph.lattice.trellis import Trellis
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.kernels import Bools, Floats, Ints
from fstmorph.runtime.limits import MAX_LATTICE_EDGES
from fstmorph.text.joints import Joints
from fstmorph.text.sentence import Sentence
from fstmorph.text.tags import Tag
from fstmorph.text.tagset import Tagset

# How far, in nats, a column's gain may be below the best one's. A safety bound: no row may underflow to all zeros.
LEAST_RELATIVE_GAIN = -60


@dataclass(frozen=True, eq=False, repr=False)
class Paths:
    """All the paths through a sentence. A path takes one node at each word, and at a slot also one of its forms.

    Attributes:
        sentence: The sentence that was asked about.
        trellis: The scores of the nodes, and of each two neighbours.
        tags: Each node's tag.
        slots: Each slot's forms, by position.
        tagset: The model's tags, by which a constraint is read.
        is_analysis: Whether the forms are given, and the lemmas and tags are sought.
        joints: Where two forms are written otherwise than the sentence spaces them.
    """

    sentence: Sentence
    trellis: Trellis
    tags: Sequence[Tag]
    slots: Mapping[int, SlotForms]
    tagset: Tagset
    is_analysis: bool = False
    joints: Joints = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "slots", MappingProxyType(dict(self.slots)))

    def weights_at(self, position: int) -> Floats:
        """Return p(column | row) as a matrix. A word that is no slot has one column."""
        slot = self.slots.get(position)
        return np.ones((self.trellis.sizes[position], 1)) if slot is None else slot.probabilities

    def forms_at(self, position: int) -> Sequence[str]:
        """Return the form of each column."""
        return self.slots[position].forms if position in self.slots else (self.sentence.words[position].form,)

    def lemmas_at(self, position: int) -> Sequence[str]:
        """Return the lemma of each column."""
        return self.slots[position].lemmas if position in self.slots else (self.sentence.words[position].lemma,)

    def tags_at(self, position: int) -> Sequence[Tag]:
        """Return the tag of each row."""
        return self.tags[self.trellis.nodes_at(position)]

    @cached_property
    def _node_marginals(self) -> Floats:
        return self.trellis.marginals()

    def joint(self, position: int) -> Floats:
        """Return the probability that a path takes each row and column, as a matrix that sums to 1."""
        return self._node_marginals[self.trellis.nodes_at(position), None] * self.weights_at(position)

    def keeping(self, allowed: Mapping[int, Bools]) -> Self | None:
        """Return the paths that take an allowed row and column at each of these positions, or None if none does."""
        penalties = np.zeros(len(self.tags))
        weights = {position: slot.probabilities for position, slot in self.slots.items()}
        for position, is_allowed in allowed.items():
            weights[position] = self.weights_at(position) * is_allowed
            # The rows are normalized again, so the probability that a row loses must come off its node.
            with np.errstate(divide="ignore"):
                penalties[self.trellis.nodes_at(position)] = np.log(weights[position].sum(1))
        return self.rebuilt(self.trellis.plus(penalties), np.arange(len(self.tags)), weights)

    def reweighed(self, gains: Mapping[int, Floats]) -> Self:
        """Return the paths, each multiplied by exp(gain) of the column that it takes at each of these slots."""
        if not gains:
            return self
        node_gains = np.zeros(len(self.tags))
        slots = dict(self.slots)
        for position, column_gains in gains.items():
            factors = np.exp((column_gains - column_gains.max()).clip(LEAST_RELATIVE_GAIN))
            weights = slots[position].probabilities * factors
            node_gains[self.trellis.nodes_at(position)] = np.log(weights.sum(1))
            slots[position] = replace(slots[position], probabilities=weights / weights.sum(1, keepdims=True))
        return replace(self, trellis=self.trellis.plus(node_gains), slots=slots)

    def rebuilt(self, trellis: Trellis, origins: Ints, weights: Mapping[int, Floats]) -> Self | None:
        """Return the paths of another trellis, without the nodes that no path takes, or None if it has no path.

        Args:
            trellis: A trellis whose nodes are copies of this one's.
            origins: For each of its nodes, the node that it is a copy of.
            weights: For each slot, the weights of the copies' forms, [copies, columns].
        """
        if trellis.log_partition == -np.inf:
            return None
        is_alive = np.isfinite(trellis.forward + trellis.backward)
        slots = {}
        for position, slot in self.slots.items():
            copies = trellis.nodes_at(position)
            rows = origins[copies] - self.trellis.node_starts[position]
            slots[position] = slot.of_rows(rows[is_alive[copies]], weights[position][is_alive[copies]])
        tags = tuple(self.tags[node] for node in origins[is_alive].tolist())
        return replace(self, trellis=trellis.only(is_alive), tags=tags, slots=slots)


def check_size(edge_count: int) -> None:
    """Refuse to build a lattice that has too many edges."""
    if edge_count > MAX_LATTICE_EDGES:
        raise InputError(
            f"the lattice would have over {MAX_LATTICE_EDGES:,} arcs. Prune it first, or split the sentence."
        )

"""The paths of a lattice as plain data, and the ways to narrow them."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import MappingProxyType
from typing import Any, Protocol, Self

import numpy as np

from fstmorph.lattice.forms import SlotForms
from fstmorph.lattice.trellis import Trellis
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.kernels import Bools, Floats, Ints
from fstmorph.runtime.limits import MAX_LATTICE_EDGES
from fstmorph.text.contractions import Contractions
from fstmorph.text.sentence import Sentence
from fstmorph.text.tags import Tag
from fstmorph.text.tagset import Tagset


class Automaton(Protocol):
    """Deterministic, with one step for each word. Scores are logarithms, and minus infinity ends a path."""

    @property
    def start(self) -> Hashable: ...

    def step(self, state: Any, position: int, token: Any) -> tuple[Hashable, float]: ...

    def final(self, state: Any) -> float: ...


@dataclass(frozen=True, eq=False, repr=False)
class Paths:
    """A path takes one node at each word, and at a slot also one of that node's forms."""

    sentence: Sentence
    trellis: Trellis
    tags: Sequence[Tag]  # of each node
    slots: Mapping[int, SlotForms]
    tagset: Tagset
    is_analysis: bool = False
    contractions: Contractions = field(default_factory=Contractions)

    def __post_init__(self) -> None:
        object.__setattr__(self, "slots", MappingProxyType(dict(self.slots)))

    def weights_at(self, position: int) -> Floats:
        """[nodes, columns]. A word that is no slot has one column."""
        slot = self.slots.get(position)
        return np.ones((self.trellis.sizes[position], 1)) if slot is None else slot.probabilities

    def forms_at(self, position: int) -> Sequence[str]:
        return self.slots[position].forms if position in self.slots else (self.sentence.words[position].form,)

    def tags_at(self, position: int) -> Sequence[Tag]:
        return self.tags[self.trellis.at(position)]

    @cached_property
    def _node_marginals(self) -> Floats:
        return self.trellis.marginals()

    def joint(self, position: int) -> Floats:
        """[nodes, columns], the probability that a path takes each."""
        return self._node_marginals[self.trellis.at(position), None] * self.weights_at(position)

    def keeping(self, allowed: Mapping[int, Bools]) -> Self | None:
        """The paths that take an allowed node and column at each of these positions. None if there is none."""
        penalties, weights = np.zeros(len(self.tags)), {at: slot.probabilities for at, slot in self.slots.items()}
        for position, mask in allowed.items():
            weights[position] = self.weights_at(position) * mask
            with np.errstate(divide="ignore"):
                penalties[self.trellis.at(position)] = np.log(weights[position].sum(1))
        return self._trimmed(self.trellis.plus(penalties), np.arange(len(self.tags)), weights)

    def favouring(self, gains: Mapping[int, Floats]) -> Self:
        """Each path times exp(the gains of its columns at these slots)."""
        scores, slots = np.zeros(len(self.tags)), dict(self.slots)
        for position, gain in gains.items():
            weights = slots[position].probabilities * np.exp((gain - gain.max()).clip(-60))
            scores[self.trellis.at(position)] = np.log(weights.sum(1))
            slots[position] = replace(slots[position], probabilities=weights / weights.sum(1, keepdims=True))
        return replace(self, trellis=self.trellis.plus(scores), slots=slots) if gains else self

    def times(self, automaton: Automaton, token_of: Callable[[int, Tag, str], Hashable]) -> Self | None:
        """Each path reweighed by the automaton. A node is split by its tokens and the states after them."""
        states: list[Hashable] = [automaton.start]
        origins, rows, state_of = [], np.zeros(1, np.int64), np.zeros(1, np.int64)
        edges: list[Floats] = [np.zeros(0)]
        nodes, weights = [], {}
        for position in range(len(self.trellis)):
            tokens, items, item_weights = self._items(position, token_of)
            reached: dict[Hashable, int] = {}
            steps = [automaton.step(state, position, token) for state in states for token in tokens]
            scores = np.array([score for _, score in steps]).reshape(len(states), -1)
            after = np.array(
                [reached.setdefault(to, len(reached)) if score > -np.inf else -1 for to, score in steps]
            ).reshape(scores.shape)
            ends = [sorted(set(column) - {-1}) for column in after.T.tolist()]
            pairs = [(item, state) for item, token in enumerate(items[:, 1].tolist()) for state in ends[token]]
            if not pairs:
                return None
            check_size(sum(map(len, edges)) + len(rows) * len(pairs))
            item, state = np.array(pairs).T
            row, token = items[item].T
            into = np.where(after[state_of][:, token] == state, scores[state_of][:, token], -np.inf)
            own = self.trellis.nodes[self.trellis.at(position)][row] + np.log(item_weights.sum(1))[item]
            if position:
                edges.append((self.trellis.edges_into(position)[rows][:, row] + into).ravel())
            nodes.append(own if position else own + into[0])
            origins.append(row + self.trellis.node_starts[position])
            weights[position], states, rows, state_of = item_weights[item], list(reached), row, state
        finals = np.array(list(map(automaton.final, states)))[state_of]
        if not nodes:
            return self if finals[0] > -np.inf else None
        nodes[-1] = nodes[-1] + finals
        trellis = Trellis(np.array(list(map(len, nodes))), np.concatenate(nodes), np.concatenate(edges))
        return self._trimmed(trellis, np.concatenate(origins), weights)

    def _items(
        self, position: int, token_of: Callable[[int, Tag, str], Hashable]
    ) -> tuple[list[Hashable], Ints, Floats]:
        """The tokens; each node and token that go together; and the weights of the forms that give it."""
        weights, tags, forms = self.weights_at(position), self.tags_at(position), self.forms_at(position)
        tokens: dict[Hashable, int] = {}
        items: dict[tuple[int, int], Floats] = {}
        for row, column in np.argwhere(weights).tolist():
            token = tokens.setdefault(token_of(position, tags[row], forms[column]), len(tokens))
            items.setdefault((row, token), np.zeros(len(forms)))[column] = weights[row, column]
        return list(tokens), np.array(list(items)), np.array(list(items.values()))

    def _trimmed(self, trellis: Trellis, origins: Ints, weights: Mapping[int, Floats]) -> Self | None:
        """Without the nodes that no path takes. `origins` has the node of this lattice that each is a copy of."""
        if trellis.log_partition == -np.inf:
            return None
        alive = np.isfinite(trellis.forward + trellis.backward)
        slots = {}
        for position, slot in self.slots.items():
            own = alive[trellis.at(position)]
            slots[position] = slot.of_rows(
                origins[trellis.at(position)][own] - self.trellis.node_starts[position], weights[position][own]
            )
        return replace(
            self,
            trellis=trellis.only(alive),
            tags=tuple(self.tags[node] for node in origins[alive].tolist()),
            slots=slots,
        )


def check_size(edges: int) -> None:
    if edges > MAX_LATTICE_EDGES:
        raise InputError(
            f"the lattice would have over {MAX_LATTICE_EDGES:,} arcs. Prune it first, or split the sentence."
        )

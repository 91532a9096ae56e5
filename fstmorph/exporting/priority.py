"""Tiers as one transducer: each answers only the inputs that none before it does.

That takes the complement of a lexicon, in which every state needs an arc for every other symbol. Composed with
a guesser, those would be tens of millions. So a state leaves by epsilon arcs instead, to a few shared
states that each read one range of the alphabet.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import pywrapfst

from fstmorph.exporting.workspace import compose, smaller
from fstmorph.fst.arcs import Arcs
from fstmorph.fst.openfst import Fst, from_fst
from fstmorph.grammar.calculus.labels import EPS, IDENTITY_LABEL, UNKNOWN_LABEL
from fstmorph.grammar.calculus.net import Copies, fst_of_arcs, optimized, with_copies

LEAST_SHARING = 100  # states; a smaller complement is cheaper spelled out
LEAST_RANGE = 3


def by_priority(tiers: Sequence[Fst], last: Sequence[Fst] = ()) -> list[Fst]:
    """Machines whose union is the whole. The last tier may come as branches, each of which reads few tags."""
    parts: list[Fst] = []
    answered: Fst = pywrapfst.VectorFst()
    for tier in tiers:
        parts += _unanswered(answered, [tier])
        if last or tier is not tiers[-1]:
            answered = optimized(answered.union(inputs_of(tier)))
    return parts + _unanswered(answered, last)


def _unanswered(answered: Fst, branches: Sequence[Fst]) -> list[Fst]:
    alive = [branch for branch in branches if branch.connect().num_states()]
    arcs = from_fst(answered)
    return [smaller(compose(outside(arcs, branch), branch)) for branch in alive] if answered.num_states() else alive


def inputs_of(fst: Fst) -> Fst:
    """A minimal deterministic acceptor, in which IDENTITY stands for both open symbols."""
    same = [(UNKNOWN_LABEL, IDENTITY_LABEL)]
    unweighted: Fst = pywrapfst.arcmap(fst, map_type="rmweight")
    inputs = unweighted.project("input").relabel_pairs(same, same)
    return optimized(smaller(smaller(inputs).rmepsilon()))


def as_reader(arcs: Arcs) -> Fst:
    """From an acceptor like `inputs_of`'s, one that can be composed before a transducer."""
    return fst_of_arcs(with_copies(arcs, [Copies(arcs.inputs == IDENTITY_LABEL, [UNKNOWN_LABEL], [UNKNOWN_LABEL])]))


def outside(acceptor: Arcs, tier: Fst) -> Fst:
    """The strings of the tier's input symbols that the deterministic acceptor rejects."""
    read = from_fst(tier).inputs
    alphabet = np.setdiff1d(np.where(read == UNKNOWN_LABEL, IDENTITY_LABEL, read), [EPS]).tolist()
    arcs = from_fst(optimized(fst_of_arcs(with_copies(acceptor, [], np.isin(acceptor.inputs, alphabet))).connect()))
    exits = _Exits(alphabet, sink=len(arcs.finals))
    labels = arcs.inputs.tolist()
    for state, (start, stop) in enumerate(pairwise(arcs.starts.tolist())):
        exits.add(state, tuple(labels[start:stop]))
    sources, inputs, targets = np.concatenate(
        [np.stack([arcs.sources(), arcs.inputs, arcs.targets], 1), np.array(exits.rows, np.int64).reshape(-1, 3)]
    ).T
    finals = np.concatenate([np.where(arcs.finals < np.inf, np.inf, 0), [0], np.full(len(exits.shared), np.inf)])
    return as_reader(Arcs.sorted(sources, inputs, inputs, targets, np.zeros(len(inputs)), finals))


class _Exits:
    """Rows of source, label and target that lead to the sink, which accepts whatever follows."""

    def __init__(self, alphabet: list[int], sink: int) -> None:
        self._alphabet, self._sink = alphabet, sink
        self._places = {label: index for index, label in enumerate(alphabet)}
        self.rows = [(sink, label, sink) for label in alphabet]
        self.shared: dict[tuple[int, ...] | range, int] = {}

    def add(self, state: int, taken: tuple[int, ...]) -> None:
        if self._sink < LEAST_SHARING:
            self.rows += [(state, label, self._sink) for label in set(self._alphabet).difference(taken)]
        elif self._link(state, taken):
            places = [self._places[label] for label in taken if label in self._places]
            for gap in _gaps(range(len(self._alphabet)), places):
                if len(gap) < LEAST_RANGE:
                    self._read(self.shared[taken], gap)
                elif self._link(self.shared[taken], gap):
                    self._read(self.shared[gap], gap)

    def _link(self, state: int, key: tuple[int, ...] | range) -> bool:
        """Whether the shared state is new."""
        is_new = key not in self.shared
        self.rows.append((state, EPS, self.shared.setdefault(key, self._sink + 1 + len(self.shared))))
        return is_new

    def _read(self, state: int, places: range) -> None:
        self.rows += [(state, self._alphabet[place], self._sink) for place in places]


def _gaps(whole: range, taken: list[int]) -> Iterator[range]:
    """The largest halves, quarters and so on that hold none of these places."""
    if not taken:
        yield whole
    elif len(whole) > 1:
        cut = bisect_left(taken, whole[half := len(whole) // 2])
        yield from _gaps(whole[:half], taken[:cut])
        yield from _gaps(whole[half:], taken[cut:])

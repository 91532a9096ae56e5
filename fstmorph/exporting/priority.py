"""Tiers as one transducer, in which each answers only the inputs that none before it does.

If the lexicon has `mice`, the guesser must not add `mouses`. So the guesser is composed with the complement of the
lexicon's inputs. In a plain complement, every state has an arc for every symbol, and with a guesser those would be
tens of millions. Here a state leaves the lexicon by epsilon arcs instead, to a few shared states that each read one
range of the alphabet.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import pywrapfst

from fstmorph.exporting.operations import as_columns, compose, smaller
from fstmorph.fst.arcs import Arcs
from fstmorph.fst.openfst import Fst, from_fst
from fstmorph.grammar.calculus.labels import EPSILON_LABEL, IDENTITY_LABEL, UNKNOWN_LABEL
from fstmorph.grammar.calculus.net import Copies, filtered, fst_of_arcs, optimized, with_copies
from fstmorph.grammar.calculus.operators import joined_arcs

# Both are judgements, and change only the size of the result.
LEAST_SHARING = 100  # states; a smaller complement is cheaper spelled out
LEAST_RANGE = 3  # symbols; a shorter range gets no shared state


def by_priority(tiers: Sequence[Fst], last_branches: Sequence[Fst] = ()) -> list[Fst]:
    """Cut each tier down to the inputs that no earlier one answers. Return machines whose union is the whole.

    One more tier may follow as `last_branches`, whose union it is. They are cut down one by one, which gives a smaller
    result if each reads few tags.
    """
    parts: list[Fst] = []
    answered: Fst = pywrapfst.VectorFst()
    for tier in tiers:
        parts += _unanswered(answered, [tier])
        if last_branches or tier is not tiers[-1]:
            answered = optimized(answered.union(inputs_of(tier)))
    return parts + _unanswered(answered, last_branches)


def _unanswered(answered: Fst, branches: Sequence[Fst]) -> list[Fst]:
    """Return the branches that have any path, each without the inputs that `answered` accepts."""
    nonempty = [branch for branch in branches if branch.connect().num_states()]
    if not answered.num_states():
        return nonempty
    acceptor = from_fst(answered)
    return [smaller(excluding(acceptor, branch)) for branch in nonempty]


def inputs_of(fst: Fst) -> Fst:
    """Return the minimal deterministic acceptor of a machine's inputs. In it, IDENTITY stands for both open symbols."""
    as_identity = [(UNKNOWN_LABEL, IDENTITY_LABEL)]
    unweighted: Fst = pywrapfst.arcmap(fst, map_type="rmweight")
    inputs = unweighted.project("input").relabel_pairs(as_identity, as_identity)
    return optimized(smaller(smaller(inputs).rmepsilon()))


def as_filter(acceptor: Arcs) -> Fst:
    """Make an acceptor like that of `inputs_of` fit to compose before a transducer, by passing both open symbols."""
    as_unknown = Copies(acceptor.inputs == IDENTITY_LABEL, [UNKNOWN_LABEL], [UNKNOWN_LABEL])
    return fst_of_arcs(with_copies(acceptor, [as_unknown]))


def excluding(acceptor: Arcs, tier: Fst) -> Fst:
    """Return the tier's paths whose input a deterministic acceptor rejects."""
    read = from_fst(tier).inputs
    alphabet = np.setdiff1d(np.where(read == UNKNOWN_LABEL, IDENTITY_LABEL, read), [EPSILON_LABEL]).tolist()
    return compose(as_filter(_complement(acceptor, alphabet)), tier)


def _complement(acceptor: Arcs, alphabet: list[int]) -> Arcs:
    """Return an acceptor of the strings over a sorted alphabet that a deterministic, unweighted acceptor rejects."""
    within_alphabet = filtered(acceptor, np.isin(acceptor.inputs, alphabet))
    arcs = from_fst(optimized(fst_of_arcs(within_alphabet).connect()))
    exits = _Exits(alphabet, state_count=len(arcs.finals))
    labels = arcs.inputs.tolist()
    for state, (start, stop) in enumerate(pairwise(arcs.starts.tolist())):
        exits.add(state, taken=tuple(labels[start:stop]))

    swapped_finals = np.where(arcs.finals < np.inf, np.inf, 0)
    sink_final = [0]
    finals = np.concatenate([swapped_finals, sink_final, np.full(len(exits.shared_states), np.inf)])
    return joined_arcs([arcs.columns(), as_columns(exits.arcs)], finals)


class _Exits:
    """The arcs by which a complement leaves the acceptor for the sink, a state that accepts whatever follows.

    The sink is numbered after the acceptor's states, and the shared states after it. Those are of two kinds. One is for
    all states that have arcs for the same labels, and leads on to the other, which reads a range of the alphabet.

    Attributes:
        arcs: The arcs so far, with the fields of `Arc`. They are plain tuples, since a lexicon has very many.
        shared_states: Each shared state, by the labels that it doesn't read, or by the range that it does.
    """

    def __init__(self, alphabet: list[int], state_count: int) -> None:
        self._alphabet = alphabet
        self._places = {label: place for place, label in enumerate(alphabet)}
        self._sink = state_count
        self._shares_states = state_count >= LEAST_SHARING
        self.arcs: list[tuple[int, int, int, int]] = []
        self.shared_states: dict[tuple[int, ...] | range, int] = {}
        self._add_arcs_to_sink(self._sink, alphabet)

    def add(self, state: int, taken: tuple[int, ...]) -> None:
        """Let a state reach the sink by each label but the `taken` ones, for which the acceptor has arcs."""
        if not self._shares_states:
            self._add_arcs_to_sink(state, list(set(self._alphabet).difference(taken)))
            return
        is_new = taken not in self.shared_states
        shared = self._link(state, taken)
        if is_new:
            taken_places = [self._places[label] for label in taken]
            for gap in _gaps(range(len(self._alphabet)), taken_places):
                self._add_range(shared, gap)

    def _add_range(self, state: int, places: range) -> None:
        """Let a state reach the sink by the labels at these places of the alphabet."""
        labels = self._alphabet[places.start : places.stop]
        if len(places) < LEAST_RANGE:
            self._add_arcs_to_sink(state, labels)
            return
        is_new = places not in self.shared_states
        shared = self._link(state, places)
        if is_new:
            self._add_arcs_to_sink(shared, labels)

    def _link(self, state: int, key: tuple[int, ...] | range) -> int:
        """Add an epsilon arc to the shared state that has this key, and return that state."""
        shared = self.shared_states.setdefault(key, self._sink + 1 + len(self.shared_states))
        self.arcs.append((state, EPSILON_LABEL, EPSILON_LABEL, shared))
        return shared

    def _add_arcs_to_sink(self, state: int, labels: list[int]) -> None:
        self.arcs += [(state, label, label, self._sink) for label in labels]


def _gaps(whole: range, taken: list[int]) -> Iterator[range]:
    """Yield the largest halves, quarters and so on of a range that hold none of these sorted places.

    Of 0 to 7 with 2 taken, those are 0 to 1, 3, and 4 to 7. Always cutting in half makes the same ranges recur.
    """
    if not taken:
        yield whole
    elif len(whole) > 1:
        half = len(whole) // 2
        taken_in_first_half = bisect_left(taken, whole[half])
        yield from _gaps(whole[:half], taken[:taken_in_first_half])
        yield from _gaps(whole[half:], taken[taken_in_first_half:])

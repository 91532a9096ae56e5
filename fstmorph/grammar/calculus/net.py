"""A network: an OpenFst machine, and the alphabet that its open symbols are relative to.

IDENTITY:IDENTITY copies any symbol outside the alphabet, and UNKNOWN is any such symbol on one side, or two
different ones. Before two networks meet, each is widened to the other's symbols (Hulden 2009, chapter 3).
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, wraps
from itertools import zip_longest
from typing import ParamSpec

import numpy as np
import pywrapfst

from fstmorph.fst import Symbols, Transducer, openfst
from fstmorph.fst.arcs import Arcs
from fstmorph.fst.openfst import Fst
from fstmorph.grammar.calculus.labels import BOUNDARY, EPS, IDENTITY_LABEL, UNKNOWN_LABEL, Labels
from fstmorph.runtime.errors import GrammarError
from fstmorph.runtime.kernels import Bools, Ints

Alphabet = frozenset[int]
_Arguments = ParamSpec("_Arguments")
NONE: Alphabet = frozenset()
OPEN = frozenset({UNKNOWN_LABEL, IDENTITY_LABEL})
ONE = pywrapfst.Weight.one("tropical")


@dataclass(frozen=True, eq=False)
class Net:
    """`fst` is never changed. `open` holds whichever of UNKNOWN and IDENTITY it may have."""

    fst: Fst
    sigma: Alphabet = NONE
    open: Alphabet = NONE
    compact: "Net | None" = None  # the same relation with far fewer states, as it isn't deterministic

    @staticmethod
    def from_arcs(arcs: Arcs) -> "Net":
        """With the alphabet that the arcs show."""
        used = frozenset(np.union1d(arcs.inputs, arcs.outputs).tolist())
        return Net(optimized(machine(arcs)), used - OPEN - {EPS}, used & OPEN)

    def like(self, fst: Fst) -> "Net":
        """A network over the same alphabet. It takes `fst` over."""
        return Net(optimized(fst), self.sigma, self.open)

    @cached_property
    def arcs(self) -> Arcs:
        return openfst.from_fst(self.fst)

    @property
    def is_empty(self) -> bool:
        return not self.fst.num_states()

    @property
    def is_language(self) -> bool:
        """False for a relation, which maps some symbol to another."""
        return has(self.fst, pywrapfst.ACCEPTOR) and not (
            UNKNOWN_LABEL in self.open and UNKNOWN_LABEL in self.arcs.inputs
        )

    def widened(self, sigma: Alphabet) -> "Net":
        """The same relation, with these symbols spelled out where the open ones covered them."""
        new = np.array(sorted(sigma - self.sigma - {BOUNDARY}), np.int32) if self.open else ()
        if not len(new):
            return self if sigma <= self.sigma else Net(self.fst, self.sigma | sigma, self.open)
        arcs = self.arcs
        reads, writes = arcs.inputs == UNKNOWN_LABEL, arcs.outputs == UNKNOWN_LABEL
        copies = [Copies(arcs.inputs == IDENTITY_LABEL, new, new), Copies(reads, new, None), Copies(writes, None, new)]
        if (reads & writes).any():
            upper, lower = np.nonzero(~np.eye(len(new), dtype=np.bool_))
            copies.append(Copies(reads & writes, new[upper], new[lower]))
        return Net(machine(with_copies(arcs, copies)), self.sigma | sigma, self.open)

    def to_transducer(self, labels: Labels) -> Transducer:
        arcs = (self.compact or self).arcs
        used = np.union1d(arcs.inputs, arcs.outputs)
        kept = np.union1d(used, list(self.sigma)).astype(np.int32) if OPEN & set(used.tolist()) else used
        symbols = Symbols(map(labels.name, kept.tolist()))
        numbers = np.array([symbols.labels[labels.name(label)] for label in kept.tolist()], np.int32)
        inputs, outputs = numbers[np.searchsorted(kept, arcs.inputs)], numbers[np.searchsorted(kept, arcs.outputs)]
        return Transducer(symbols, relabeled(arcs, inputs, outputs))

    @staticmethod
    def from_transducer(transducer: Transducer, labels: Labels) -> "Net":
        numbers, arcs = np.array(labels.of(transducer.symbols.names), np.int32), transducer.arcs
        net = Net.from_arcs(relabeled(arcs, numbers[arcs.inputs], numbers[arcs.outputs]))
        return Net(net.fst, frozenset(numbers.tolist()) - OPEN - {EPS}, net.open)


def harmonized(nets: Sequence[Net]) -> tuple[list[Net], Net]:
    """The networks over one alphabet, and an empty one that has it and all their open symbols."""
    sigma = NONE.union(*(net.sigma for net in nets))
    shared = Net(NOTHING.fst, sigma, NONE.union(*(net.open for net in nets)))
    return [net.widened(sigma) if net.open else net for net in nets], shared


def has(fst: Fst, properties: pywrapfst.FstProperties) -> bool:
    return fst.properties(properties, True) is properties


def optimized(fst: Fst) -> Fst:
    """Deterministic and minimal as an acceptor of (input, output, weight) triples, which always ends."""
    if not has(fst, pywrapfst.NO_EPSILONS):
        fst.rmepsilon()
    weighted = has(fst, pywrapfst.WEIGHTED)
    mapper = (
        pywrapfst.EncodeMapper("standard", True, weighted) if weighted or not has(fst, pywrapfst.ACCEPTOR) else None
    )
    if mapper is not None:
        fst.encode(mapper)
    if not has(fst, pywrapfst.I_DETERMINISTIC):
        fst = pywrapfst.determinize(fst.connect())
    fst.minimize()
    return (fst if mapper is None else fst.decode(mapper)).arcsort("ilabel")


def machine(arcs: Arcs) -> Fst:
    return pywrapfst.Fst.read_from_string(openfst.to_bytes(arcs))


def relabeled(arcs: Arcs, inputs: Ints, outputs: Ints) -> Arcs:
    return Arcs.sorted(arcs.sources(), inputs, outputs, arcs.targets, arcs.weights, arcs.finals)


@dataclass(frozen=True, slots=True)
class Copies:
    """The chosen arcs once for each of these labels. With None, that side keeps its own."""

    chosen: Bools
    inputs: Ints | Sequence[int] | None
    outputs: Ints | Sequence[int] | None


def with_copies(arcs: Arcs, copies: Iterable[Copies], kept: Bools | None = None) -> Arcs:
    picked = [np.arange(len(arcs.inputs)) if kept is None else np.flatnonzero(kept)]
    inputs, outputs = [arcs.inputs[picked[0]]], [arcs.outputs[picked[0]]]
    for more in copies:
        chosen = np.flatnonzero(more.chosen)
        picked.append(np.repeat(chosen, max(len(side) for side in (more.inputs, more.outputs) if side is not None)))
        for column, own, new in ((inputs, arcs.inputs, more.inputs), (outputs, arcs.outputs, more.outputs)):
            column.append(own[picked[-1]] if new is None else np.tile(np.asarray(new, np.int32), len(chosen)))
    pick, read, written = np.concatenate(picked), np.concatenate(inputs), np.concatenate(outputs)
    return Arcs.sorted(arcs.sources()[pick], read, written, arcs.targets[pick], arcs.weights[pick], arcs.finals)


def graph(arcs: Iterable[tuple[int, int, int, int]], finals: Collection[int]) -> Fst:
    """From (source, input, output, target) rows, starting at state 0."""
    rows = list(arcs)
    fst = pywrapfst.VectorFst()
    fst.add_states(1 + max([0, *finals, *(max(row[0], row[3]) for row in rows)]))
    fst.set_start(0)
    for source, read, written, target in rows:
        fst.add_arc(source, pywrapfst.Arc(read, written, ONE, target))
    for state in finals:
        fst.set_final(state)
    return fst.arcsort("ilabel")


def string(upper: Sequence[int], lower: Sequence[int] | None = None) -> Net:
    """One path. Its labels are ordinary symbols or epsilon."""
    lower = upper if lower is None else lower
    pairs = [pair for pair in zip_longest(upper, lower, fillvalue=EPS) if any(pair)]
    fst = graph(((state, *pair, state + 1) for state, pair in enumerate(pairs)), [len(pairs)])
    return Net(fst, frozenset([*upper, *lower]) - {EPS})


def one_of(labels: Collection[int]) -> Net:
    return _one_of(frozenset(labels))


@lru_cache(maxsize=1024)
def _one_of(labels: Alphabet) -> Net:
    return Net(graph(((0, label, label, 1) for label in labels), [1]).connect(), labels)


def remembered(operation: Callable[_Arguments, Net]) -> Callable[_Arguments, Net]:
    """Rules repeat their small parts, such as `\\Vowel*`. Large networks aren't held on to."""
    cached = lru_cache(maxsize=256)(operation)

    @wraps(operation)
    def call(*arguments: _Arguments.args, **_: _Arguments.kwargs) -> Net:
        is_small = all(net.fst.num_states() < 20 for net in arguments if isinstance(net, Net))
        return cached(*arguments) if is_small else operation(*arguments, **_)

    return call


def language(net: Net, role: str) -> Net:
    if not net.is_language:
        raise GrammarError(f"{role} must be a language, but this maps symbols to others. Take one side, with .u or .l.")
    return net


NOTHING = Net(pywrapfst.VectorFst())
EMPTY_STRING = string([])
ANY = Net(graph([(0, IDENTITY_LABEL, IDENTITY_LABEL, 1)], [1]), NONE, frozenset({IDENTITY_LABEL}))
ANYTHING = Net(graph([(0, IDENTITY_LABEL, IDENTITY_LABEL, 0)], [0]), NONE, ANY.open)

"""A network: an OpenFst machine, and the alphabet that its open symbols are relative to.

There are two open symbols. IDENTITY:IDENTITY copies any symbol outside the alphabet, and UNKNOWN is any such
symbol on one side, or two different ones. A network with neither is closed.

Before two networks meet, each is widened to the other's symbols (Hulden 2009, chapter 3). In `? - a`, the `?`
starts as one IDENTITY arc over an empty alphabet. Widening gives it an `a` arc too, which the difference then
takes away. What is left is one IDENTITY arc over the alphabet {a}: any symbol but `a`.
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
from fstmorph.grammar.calculus.labels import BOUNDARY, EPSILON_LABEL, IDENTITY_LABEL, UNKNOWN_LABEL, Labels
from fstmorph.grammar.calculus.memo import key_of
from fstmorph.grammar.calculus.optimizing import LARGE_STATES, fst_of_arcs, has_properties, optimized, optimized_arcs
from fstmorph.runtime.errors import GrammarError
from fstmorph.runtime.kernels import Bools, Ints

Alphabet = frozenset[int]
_Arguments = ParamSpec("_Arguments")

NO_SYMBOLS: Alphabet = frozenset()
OPEN = frozenset({UNKNOWN_LABEL, IDENTITY_LABEL})
ONLY_IDENTITY = frozenset({IDENTITY_LABEL})
NO_COST = pywrapfst.Weight.one("tropical")

# These three bound the memory that caches hold on to. They are judgements.
CACHED_SYMBOL_SETS = 1024
CACHED_RESULTS = 256  # of each operator
SMALL_STATES = 20  # a result is cached only if every operand has fewer states


@dataclass(frozen=True, eq=False)
class Net:
    """A weighted relation between strings. Networks compare and hash by identity.

    Attributes:
        fst: The machine. It is never changed, so networks may share it.
        sigma: The alphabet: the symbols that the open ones don't stand for.
        open: Whichever of UNKNOWN and IDENTITY the machine may have.
        compact: The same relation with far fewer states, as it isn't deterministic. `to_transducer` prefers it.
    """

    fst: Fst
    sigma: Alphabet = NO_SYMBOLS
    open: Alphabet = NO_SYMBOLS
    compact: "Net | None" = None

    _DERIVED = "arcs"  # the form of the machine that is made from the other one

    @staticmethod
    def from_arcs(arcs: Arcs) -> "Net":
        """Return the optimized network of these arcs. Its alphabet is the symbols that are on them."""
        used = frozenset(np.union1d(arcs.inputs, arcs.outputs).tolist())
        return Net(NOTHING.fst, used - OPEN - {EPSILON_LABEL}, used & OPEN).with_arcs(arcs)

    @staticmethod
    def from_transducer(transducer: Transducer, labels: Labels) -> "Net":
        """Return the network of a compiled transducer. Its alphabet is the transducer's whole symbol table."""
        new_labels = np.array(labels.of(transducer.symbols.names), np.int32)
        arcs = transducer.arcs
        net = Net.from_arcs(relabeled(arcs, new_labels[arcs.inputs], new_labels[arcs.outputs]))
        return net.over(frozenset(new_labels.tolist()) - OPEN - {EPSILON_LABEL})

    def to_transducer(self, labels: Labels) -> Transducer:
        """Return the transducer that lookup runs."""
        return transducer_of((self.compact or self).arcs, self.sigma, labels)

    @cached_property
    def arcs(self) -> Arcs:
        """The machine as flat arrays."""
        return openfst.from_fst(self.fst)

    @cached_property
    def key(self) -> str:
        """A digest of all that an operator's result can depend on."""
        return key_of((self.fst, self.sigma, self.open, self.compact))

    def __getstate__(self) -> dict[str, object]:
        """Keep the machine in one form, and with its key, which a later compilation would have to work out."""
        return {name: value for name, value in self.__dict__.items() if name != self._DERIVED} | {"key": self.key}

    @property
    def state_count(self) -> int:
        """How many states the machine has."""
        return int(self.fst.num_states())

    @property
    def is_empty(self) -> bool:
        """Whether it accepts nothing, not even the empty string."""
        return not self.state_count

    @property
    def is_language(self) -> bool:
        """Whether it maps every string to itself. If it maps some symbol to another, it is a relation."""
        if not has_properties(self.fst, pywrapfst.ACCEPTOR):
            return False
        # To OpenFst, UNKNOWN:UNKNOWN is an acceptor's arc, but it stands for two different symbols.
        return not (UNKNOWN_LABEL in self.open and UNKNOWN_LABEL in self.arcs.inputs)

    def with_fst(self, fst: Fst) -> "Net":
        """Return the network of `fst` over this one's alphabet. It takes `fst` over, and optimizes it."""
        if fst.num_states() < LARGE_STATES:
            return Net(optimized(fst), self.sigma, self.open)
        return self.with_arcs(openfst.from_fst(fst))

    def with_arcs(self, arcs: Arcs) -> "Net":
        """Return the optimized network of these arcs, over this one's alphabet."""
        if len(arcs.finals) < LARGE_STATES:
            return Net(optimized(fst_of_arcs(arcs)), self.sigma, self.open)
        return FlatNet(optimized_arcs(arcs), self.sigma, self.open)

    def over(self, sigma: Alphabet) -> "Net":
        """Return the same machine with another alphabet. Unlike `widened`, it adds no arcs."""
        return Net(self.fst, sigma, self.open)

    def literal(self) -> "Net":
        """Return the same machine as a closed network, so that operators take the open symbols as ordinary ones."""
        return Net(self.fst)

    def widened(self, sigma: Alphabet) -> "Net":
        """Return the same relation with these symbols in its alphabet, spelled out where the open ones covered them."""
        covered = sorted(sigma - self.sigma - {BOUNDARY}) if self.open else []
        if covered:
            arcs = spelled_out(self.arcs, np.array(covered, np.int32))
            return FlatNet(arcs, self.sigma | sigma, self.open)
        if sigma <= self.sigma:
            return self
        return self.over(self.sigma | sigma)


class FlatNet(Net):
    """A network that was made as trimmed flat arrays. It becomes an OpenFst machine only if an operator needs that."""

    _DERIVED = "fst"

    def __init__(
        self, arcs: Arcs, sigma: Alphabet = NO_SYMBOLS, open: Alphabet = NO_SYMBOLS, compact: Net | None = None
    ) -> None:
        self.__dict__.update(arcs=arcs, sigma=sigma, open=open, compact=compact)  # a Net refuses plain assignment

    @cached_property
    def fst(self) -> Fst:
        return fst_of_arcs(self.arcs) if self.state_count else NOTHING.fst

    @cached_property
    def key(self) -> str:
        return key_of((self.arcs, self.sigma, self.open, self.compact))

    @property
    def state_count(self) -> int:
        return len(self.arcs.finals) if len(self.arcs.inputs) or self.arcs.finals[0] < np.inf else 0

    def over(self, sigma: Alphabet) -> Net:
        return FlatNet(self.arcs, sigma, self.open)


def transducer_of(arcs: Arcs, sigma: Alphabet, labels: Labels) -> Transducer:
    """Return a network's arcs as a transducer, with a symbol table that has only what it needs."""
    old_labels = np.union1d(arcs.inputs, arcs.outputs)
    if not OPEN.isdisjoint(old_labels.tolist()):
        # A symbol that is on no arc must stay in the table, or the open symbols would match it.
        old_labels = np.union1d(old_labels, list(sigma)).astype(np.int32)
    names = [labels.name(label) for label in old_labels.tolist()]
    symbols = Symbols(names)
    new_labels = np.array([symbols.labels[name] for name in names], np.int32)
    inputs = new_labels[np.searchsorted(old_labels, arcs.inputs)]
    outputs = new_labels[np.searchsorted(old_labels, arcs.outputs)]
    return Transducer(symbols, relabeled(arcs, inputs, outputs))


def spelled_out(arcs: Arcs, symbols: Ints) -> Arcs:
    """Add an arc for each way in which an open symbol stands for one of these symbols."""
    reads_unknown = arcs.inputs == UNKNOWN_LABEL
    writes_unknown = arcs.outputs == UNKNOWN_LABEL
    copies = [
        Copies(arcs.inputs == IDENTITY_LABEL, symbols, symbols),
        Copies(reads_unknown, symbols, None),
        Copies(writes_unknown, None, symbols),
    ]
    changes_unknown = reads_unknown & writes_unknown
    if changes_unknown.any():
        is_different = ~np.eye(len(symbols), dtype=np.bool_)
        upper, lower = np.nonzero(is_different)
        copies.append(Copies(changes_unknown, symbols[upper], symbols[lower]))
    return with_copies(arcs, copies)


def harmonized(nets: Sequence[Net]) -> tuple[list[Net], Net]:
    """Widen the networks to one alphabet. Also return an empty network that has it, and all their open symbols.

    The empty one is for building the result, with `with_fst`. A closed network needs no widening, and is left as it is.
    """
    sigma = NO_SYMBOLS.union(*(net.sigma for net in nets))
    open_symbols = NO_SYMBOLS.union(*(net.open for net in nets))
    widened = [net.widened(sigma) if net.open else net for net in nets]
    return widened, Net(NOTHING.fst, sigma, open_symbols)


def relabeled(arcs: Arcs, inputs: Ints, outputs: Ints) -> Arcs:
    """Give each arc a new input and output label, and sort the arcs again."""
    return Arcs.sorted(arcs.sources(), inputs, outputs, arcs.targets, arcs.weights, arcs.finals)


@dataclass(frozen=True, slots=True)
class Copies:
    """A request to copy each chosen arc once for each of some labels.

    The nth copy gets the nth of `inputs` and the nth of `outputs`. A side that is None keeps the arc's label.
    """

    chosen: Bools
    inputs: Ints | Sequence[int] | None
    outputs: Ints | Sequence[int] | None

    @property
    def count(self) -> int:
        """How many copies each chosen arc gets."""
        return max(len(labels) for labels in (self.inputs, self.outputs) if labels is not None)


def with_copies(arcs: Arcs, copies: Iterable[Copies], kept: Bools | None = None) -> Arcs:
    """Return the `kept` arcs, by default all, and the relabeled copies. An arc may be copied and not kept."""
    kept_arcs = np.arange(len(arcs.inputs)) if kept is None else np.flatnonzero(kept)
    originals = [kept_arcs]
    inputs = [arcs.inputs[kept_arcs]]
    outputs = [arcs.outputs[kept_arcs]]
    for request in copies:
        chosen = np.flatnonzero(request.chosen)
        repeated = np.repeat(chosen, request.count)
        originals.append(repeated)
        inputs.append(arcs.inputs[repeated] if request.inputs is None else _tiled(request.inputs, len(chosen)))
        outputs.append(arcs.outputs[repeated] if request.outputs is None else _tiled(request.outputs, len(chosen)))
    original = np.concatenate(originals)
    return Arcs.sorted(
        arcs.sources()[original],
        np.concatenate(inputs),
        np.concatenate(outputs),
        arcs.targets[original],
        arcs.weights[original],
        arcs.finals,
    )


def _tiled(labels: Ints | Sequence[int], times: int) -> Ints:
    return np.tile(np.asarray(labels, np.int32), times)


def filtered(arcs: Arcs, kept: Bools) -> Arcs:
    """Return just the kept arcs, between the same states."""
    return with_copies(arcs, [], kept)


def graph(arcs: Iterable[tuple[int, int, int, int]], finals: Collection[int]) -> Fst:
    """Return the unweighted machine with these (source, input, output, target) arcs. It starts at state 0."""
    rows = list(arcs)
    last_state = max([0, *finals, *(max(source, target) for source, _, _, target in rows)])
    fst = pywrapfst.VectorFst()
    fst.add_states(last_state + 1)
    fst.set_start(0)
    for source, read, written, target in rows:
        fst.add_arc(source, pywrapfst.Arc(read, written, NO_COST, target))
    for state in finals:
        fst.set_final(state)
    return fst.arcsort("ilabel")


def string(upper: Sequence[int], lower: Sequence[int] | None = None) -> Net:
    """Return the network of one string, or of one pair of strings. The labels are ordinary symbols or epsilon."""
    if lower is None:
        lower = upper
    pairs = [
        pair for pair in zip_longest(upper, lower, fillvalue=EPSILON_LABEL) if pair != (EPSILON_LABEL, EPSILON_LABEL)
    ]
    path = [(state, read, written, state + 1) for state, (read, written) in enumerate(pairs)]
    return Net(graph(path, [len(path)]), frozenset([*upper, *lower]) - {EPSILON_LABEL})


def one_of(labels: Collection[int]) -> Net:
    """Return the language of these symbols, each as a string of length one."""
    return _one_of(frozenset(labels))


@lru_cache(maxsize=CACHED_SYMBOL_SETS)
def _one_of(labels: Alphabet) -> Net:
    return Net(graph(((0, label, label, 1) for label in labels), [1]).connect(), labels)


def cached_when_small(operation: Callable[_Arguments, Net]) -> Callable[_Arguments, Net]:
    """Make an operator remember its results for small operands.

    Rules repeat their small parts, such as `\\Vowel*`. Large networks aren't held on to.
    """
    cached: Callable[..., Net] = lru_cache(maxsize=CACHED_RESULTS)(operation)

    @wraps(operation)
    def call(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> Net:
        if all(net.state_count < SMALL_STATES for net in arguments if isinstance(net, Net)):
            return cached(*arguments, **keywords)
        return operation(*arguments, **keywords)

    return call


def require_language(net: Net, role: str) -> Net:
    """Return the network if it is a language. For a relation, raise an error that calls it by its `role`."""
    if not net.is_language:
        raise GrammarError(f"{role} must be a language, but this maps symbols to others. Take one side, with .u or .l.")
    return net


NOTHING = Net(pywrapfst.VectorFst())  # no string at all
EMPTY_STRING = string([])  # 0
ANY = Net(graph([(0, IDENTITY_LABEL, IDENTITY_LABEL, 1)], [1]), NO_SYMBOLS, ONLY_IDENTITY)  # ?
ANYTHING = Net(graph([(0, IDENTITY_LABEL, IDENTITY_LABEL, 0)], [0]), NO_SYMBOLS, ONLY_IDENTITY)  # ?*

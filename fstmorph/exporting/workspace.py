"""A model's transducers over one alphabet, as OpenFst machines that can be combined."""

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import zip_longest

import numpy as np
import pywrapfst

from fstmorph.fst import EPSILON, Symbols, Transducer
from fstmorph.fst.merging import merged
from fstmorph.fst.openfst import Fst, from_fst
from fstmorph.fst.symbols import SPECIAL
from fstmorph.grammar.calculus import flags
from fstmorph.grammar.calculus.labels import EPS, Labels
from fstmorph.grammar.calculus.net import OPEN, Net, fst_of_arcs, graph, relabeled, with_copies
from fstmorph.grammar.calculus.operators import joined_arcs


class Workspace:
    """The open symbols never cover a tag. If the target has none, they cover just these characters."""

    def __init__(self, characters: Iterable[str], is_open: bool) -> None:
        self.labels = Labels()
        self.characters = sorted(set(characters))
        self.is_open = is_open
        self._sigma = frozenset(self.labels.of(self.characters))
        self.letters = sorted(self._sigma | OPEN if is_open else self._sigma)

    def load(self, transducer: Transducer, keeps_flags: bool = False) -> Fst:
        numbers, arcs = np.array(self.labels.of(transducer.symbols.names), np.int32), transducer.arcs
        fst = fst_of_arcs(relabeled(arcs, numbers[arcs.inputs], numbers[arcs.outputs]))
        net = Net(fst, frozenset(numbers.tolist()) - OPEN - {EPS}, OPEN)
        if not keeps_flags:
            net = flags.eliminate(net, self.labels.flags)
        arcs = net.widened(self._sigma).arcs
        is_closed = ~(np.isin(arcs.inputs, list(OPEN)) | np.isin(arcs.outputs, list(OPEN)))
        return fst_of_arcs(arcs if self.is_open else with_copies(arcs, [], is_closed))

    def starting_with(self, labels: Iterable[int]) -> Fst:
        """The strings of the symbols so far that have one of these first."""
        rest = ((1, label, label, 1) for label in self.labels.values() if label)
        return graph([*((0, label, label, 1) for label in labels), *rest], [1])

    def finished(self, fst: Fst) -> Transducer:
        return Net(fst, self._sigma).to_transducer(self.labels)


def compose(*fsts: Fst) -> Fst:
    """The first one's epsilon arcs go first, which is what lets a complement share its states."""
    result = fsts[0]
    for fst in fsts[1:]:
        sides = result.copy().arcsort("olabel"), fst.copy().arcsort("ilabel")
        result = pywrapfst.compose(*sides, compose_filter="sequence")
    return result


def smaller(fst: Fst) -> Fst:
    """The same paths. A state that only one silent arc leads to joins that arc's source, and like states merge."""
    arcs = from_fst(fst)
    sources, inputs, outputs, targets, weights = arcs.columns()
    is_only = (np.bincount(targets, minlength=len(arcs.finals)) == 1)[targets] & (targets > 0)
    silent = (inputs == EPS) & (outputs == EPS) & (weights == 0) & is_only
    owners, finals = np.arange(len(arcs.finals)), arcs.finals.copy()
    owners[targets[silent]] = sources[silent]
    while (owners != owners[owners]).any():
        owners = owners[owners]
    np.minimum.at(finals, owners, arcs.finals)
    kept = [column[~silent] for column in (owners[sources], inputs, outputs, targets, weights)]
    return fst_of_arcs(merged(from_fst(fst_of_arcs(joined_arcs([kept], finals)))))


def union(fsts: Sequence[Fst]) -> Fst:
    return pywrapfst.VectorFst().union(*fsts)


def without(fst: Fst, labels: Collection[int]) -> Fst:
    """The paths that read none of these."""
    arcs = from_fst(fst)
    return fst_of_arcs(with_copies(arcs, [], ~np.isin(arcs.inputs, list(labels)))).connect()


def respelled(transducer: Transducer, spell: Callable[[str], Sequence[str]]) -> Transducer:
    """Each symbol as several, or as another. Arcs with the same pair and target share the states in between."""
    spellings = [[name] if name in SPECIAL else list(spell(name)) for name in transducer.symbols.names]
    symbols, arcs = Symbols(name for own in spellings for name in own), transducer.arcs
    numbers = [[symbols.labels[name] for name in own or [EPSILON]] for own in spellings]
    firsts, is_long = np.array([own[0] for own in numbers]), np.array([len(own) > 1 for own in numbers])
    long = is_long[arcs.inputs] | is_long[arcs.outputs]
    kinds, kind_of = np.unique(np.stack(arcs[1:4], 1)[long], axis=0, return_inverse=True)
    states: dict[tuple[int, int, int], int] = {}
    entries = []
    for read, written, target in kinds.tolist():
        for pair in reversed(list(zip_longest(numbers[read][1:], numbers[written][1:], fillvalue=0))):
            target = states.setdefault((*pair, target), len(arcs.finals) + len(states))
        entries.append(target)
    targets, added = arcs.targets.copy(), np.array(list(states), np.int32).reshape(-1, 3)
    targets[long] = np.array(entries, np.int32)[kind_of.ravel()]
    old = (arcs.sources(), firsts[arcs.inputs], firsts[arcs.outputs], targets, arcs.weights)
    new = (len(arcs.finals) + np.arange(len(added)), *added.T, np.zeros(len(added)))
    finals = np.concatenate([arcs.finals, np.full(len(added), np.inf)])
    return Transducer(symbols, joined_arcs([old, new], finals))

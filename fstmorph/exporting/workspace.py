"""One alphabet for all of a model's transducers, so that they can be combined as OpenFst machines.

In a model, each transducer numbers its symbols in its own way, and its open symbols stand for whatever it lacks. A
guesser that has no `q` copies one with IDENTITY. In a workspace whose alphabet has `q`, it gets an arc for that.
"""

from collections.abc import Iterable

import numpy as np

from fstmorph.exporting.operations import copying, machine
from fstmorph.fst import Transducer
from fstmorph.fst.arcs import Arcs
from fstmorph.fst.flags import OPERATIONS
from fstmorph.fst.trimming import trimmed
from fstmorph.grammar.calculus import flags
from fstmorph.grammar.calculus.labels import EPSILON_LABEL, Labels, Side
from fstmorph.grammar.calculus.net import OPEN, Net, filtered, relabeled, spelled_out, transducer_of
from fstmorph.grammar.calculus.optimizing import fst_of_arcs

SETTING_OPERATIONS = {OPERATIONS[letter] for letter in "PNC"}  # of flag diacritics; the others may fail


class Workspace:
    """The labels that all machines of one export share. Here an open symbol stands only for characters, never a tag.

    Attributes:
        labels: The label of each symbol so far.
        characters: The alphabet, sorted.
        is_open: Whether the target has open symbols. If it doesn't, they are cut down to the alphabet.
        letters: The labels that a word may have: the alphabet's, and the open symbols if the target has them.
    """

    def __init__(self, characters: Iterable[str], is_open: bool) -> None:
        self.labels = Labels()
        self.characters = sorted(set(characters))
        self.is_open = is_open
        self._alphabet = frozenset(self.labels.of(self.characters))
        self.letters = sorted(self._alphabet | OPEN if is_open else self._alphabet)

    def load(self, transducer: Transducer, keeps_flags: bool = False, read: Side = Side.UPPER) -> Arcs:
        """Return the transducer with the shared labels. Unless its flags are kept, they are compiled into states.

        As in lookup, only the flags on the side that is `read` count.
        """
        shared_labels = np.array(self.labels.of(transducer.symbols.names), np.int32)
        arcs = transducer.arcs
        if not keeps_flags:
            shared_labels[np.isin(shared_labels, self._untested_flags(shared_labels.tolist()))] = EPSILON_LABEL
        fst = fst_of_arcs(relabeled(arcs, shared_labels[arcs.inputs], shared_labels[arcs.outputs]))
        net = Net(fst, frozenset(shared_labels.tolist()) - OPEN - {EPSILON_LABEL}, OPEN)
        if not keeps_flags:
            net = flags.eliminate(net, self.labels.flags, sides=[read])
        arcs = spelled_out(net.arcs, np.array(sorted(self._alphabet - net.sigma), np.int32))
        if not self.is_open:
            has_open_symbol = np.isin(arcs.inputs, list(OPEN)) | np.isin(arcs.outputs, list(OPEN))
            arcs = filtered(arcs, ~has_open_symbol)
        return trimmed(arcs)

    def _untested_flags(self, labels: Iterable[int]) -> list[int]:
        """Return the flags whose feature is only ever set.

        A grammar has those to keep its branches apart. Eliminating them would determinize it, and multiply its size.
        """
        used = {label: self.labels.flags[label] for label in labels if label in self.labels.flags}
        tested = {flag.feature for flag in used.values() if flag.operation not in SETTING_OPERATIONS}
        return [label for label, flag in used.items() if flag.feature not in tested]

    def starting_with(self, first_labels: Iterable[int]) -> Arcs:
        """Return an acceptor of one of these labels, followed by any of the symbols loaded so far."""
        any_label = [label for label in self.labels.values() if label != EPSILON_LABEL]
        return machine(copying(0, first_labels, 1) + copying(1, any_label, 1), finals=[1])

    def to_transducer(self, arcs: Arcs) -> Transducer:
        """Return a finished machine as a transducer with a symbol table of its own."""
        return transducer_of(arcs, self._alphabet, self.labels)

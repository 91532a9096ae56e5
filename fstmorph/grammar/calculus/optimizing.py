"""Making a machine epsilon-free, deterministic, minimal and sorted by input.

It is determinized as an acceptor of (input, output, weight) triples. That always ends, whereas determinizing it as a
weighted transducer may not. OpenFst does this for a small machine. For a large one, kernels on flat arrays are several
times as fast.
"""

import pywrapfst

from fstmorph.fst.arcs import Arcs
from fstmorph.fst.determinizing import determinized
from fstmorph.fst.merging import TooDeep, with_classes_as_states
from fstmorph.fst.openfst import Fst, from_fst, to_bytes
from fstmorph.fst.symbols import EPSILON_LABEL
from fstmorph.fst.trimming import trimmed

LARGE_STATES = 50  # from about this size on, the kernels save more time than converting a machine takes
MOST_ROUNDS = 200  # of merging states on cycles. By then OpenFst would have finished.


def optimized(fst: Fst) -> Fst:
    """Return an OpenFst machine optimized. It may change `fst`."""
    if fst.num_states() < LARGE_STATES:
        return _optimized_by_openfst(fst)
    return fst_of_arcs(optimized_arcs(from_fst(fst))).connect()


def optimized_arcs(arcs: Arcs) -> Arcs:
    """Return a machine of flat arrays optimized."""
    if arcs.weights[(arcs.inputs == EPSILON_LABEL) & (arcs.outputs == EPSILON_LABEL)].any():
        arcs = from_fst(fst_of_arcs(arcs).rmepsilon())  # their weights must move to other arcs
    arcs = determinized(trimmed(arcs))
    try:
        return with_classes_as_states(arcs, MOST_ROUNDS)
    except TooDeep:
        return from_fst(_optimized_by_openfst(fst_of_arcs(arcs)))


def _optimized_by_openfst(fst: Fst) -> Fst:
    if not has_properties(fst, pywrapfst.NO_EPSILONS):
        fst.rmepsilon()
    is_weighted = has_properties(fst, pywrapfst.WEIGHTED)
    encoder = None
    if is_weighted or not has_properties(fst, pywrapfst.ACCEPTOR):
        encoder = pywrapfst.EncodeMapper("standard", encode_labels=True, encode_weights=is_weighted)
        fst.encode(encoder)
    if not has_properties(fst, pywrapfst.I_DETERMINISTIC):
        fst = pywrapfst.determinize(fst.connect())
    fst.arcsort("ilabel").minimize()  # with cycles, OpenFst merges only states whose arcs are in the same order
    if encoder is not None:
        fst.decode(encoder)
    return fst.arcsort("ilabel")


def has_properties(fst: Fst, properties: pywrapfst.FstProperties) -> bool:
    """Tell whether the machine has all these OpenFst properties, computing any that aren't known yet."""
    return fst.properties(properties, True) is properties


def fst_of_arcs(arcs: Arcs) -> Fst:
    """Return the OpenFst machine that has these arcs."""
    return pywrapfst.Fst.read_from_string(to_bytes(arcs))

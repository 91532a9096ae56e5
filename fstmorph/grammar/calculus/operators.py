"""The regular operators, each with its notation in xfst.

Intersection and difference take a relation as a language of symbol pairs, so `a:0 0:b` and `a:b` differ to them.
"""

from collections.abc import Callable, Collection, Sequence

import numpy as np
import pywrapfst

from fstmorph.fst.arcs import ArcColumns, Arcs
from fstmorph.fst.openfst import Fst, from_fst
from fstmorph.grammar.calculus.labels import EPSILON_LABEL, IDENTITY_LABEL, MARKER, UNKNOWN_LABEL
from fstmorph.grammar.calculus.net import (
    ANYTHING,
    EMPTY_STRING,
    NO_SYMBOLS,
    NOTHING,
    ONLY_IDENTITY,
    OPEN,
    Copies,
    FlatNet,
    Net,
    cached_when_small,
    graph,
    harmonized,
    relabeled,
    require_language,
    with_copies,
)
from fstmorph.grammar.calculus.optimizing import fst_of_arcs, has_properties, optimized
from fstmorph.runtime.kernels import Floats, Ints

# Both are judgements.
LARGE_UNION_STATES = 2000  # from this size on, a union is also tried without determinizing it
COMPACT_SAVING = 2  # that form is kept if the deterministic one has over this many times its states


@cached_when_small
def union(*nets: Net) -> Net:
    """Return `A | B | ...`."""
    operands, shared = harmonized(nets)
    result = shared.with_fst(NOTHING.fst.copy().union(*(operand.fst for operand in operands)))
    if result.state_count < LARGE_UNION_STATES:
        return result
    # Networks that each read any stem multiply when they are determinized together.
    side_by_side = NOTHING.fst.copy().union(*((net.compact or net).widened(shared.sigma).fst for net in nets))
    if COMPACT_SAVING * side_by_side.num_states() < result.state_count:
        return FlatNet(result.arcs, result.sigma, result.open, compact=Net(side_by_side, result.sigma, result.open))
    return result


@cached_when_small
def concat(*nets: Net) -> Net:
    """Return `A B ...`."""
    operands, shared = harmonized(nets)
    if any(operand.is_empty for operand in operands):
        return shared
    return shared.with_fst(concatenated([operand.fst for operand in operands] or [EMPTY_STRING.fst]))


def concatenated(fsts: Sequence[Fst]) -> Fst:
    """Concatenate the machines by halves, as OpenFst scans its whole left operand each time."""
    if len(fsts) == 1:
        return fsts[0].copy()
    half = len(fsts) // 2
    return concatenated(fsts[:half]).concat(concatenated(fsts[half:]))


@cached_when_small
def plus(net: Net) -> Net:
    """Return `A+`."""
    return net.with_fst(net.fst.copy().closure("plus"))


@cached_when_small
def star(net: Net) -> Net:
    """Return `A*`."""
    return net.with_fst(net.fst.copy().closure("star"))


def optional(net: Net) -> Net:
    """Return `(A)`."""
    return union(net, EMPTY_STRING)


def power(net: Net, least: int, most: int) -> Net:
    """Return `A^{least,most}`: from `least` to `most` repetitions."""
    return concat(repeated(net, least), repeated(optional(net), most - least))


def repeated(net: Net, count: int) -> Net:
    """Return exactly `count` repetitions, built by doubling."""
    if count == 0:
        return EMPTY_STRING
    if count == 1:
        return net
    half = repeated(net, count // 2)
    return concat(half, half, net) if count % 2 else concat(half, half)


def invert(net: Net) -> Net:
    """Return `A.i`, with the upper and lower sides swapped."""
    return Net(net.fst.copy().invert().arcsort("ilabel"), net.sigma, net.open)


def reverse(net: Net) -> Net:
    """Return `A.r`, with every string spelled backwards."""
    return net.with_fst(pywrapfst.reverse(net.fst))


@cached_when_small
def upper(net: Net) -> Net:
    """Return `A.u`, the language of the inputs."""
    fst = net.fst.copy().relabel_pairs(ipairs=[(UNKNOWN_LABEL, IDENTITY_LABEL)]).project("input")
    return Net(optimized(fst), net.sigma, ONLY_IDENTITY if net.open else NO_SYMBOLS)


def lower(net: Net) -> Net:
    """Return `A.l`, the language of the outputs."""
    return upper(invert(net))


def weighted(net: Net, cost: float) -> Net:
    """Return `A::cost`, with the cost added to every path."""
    costly_end = graph([], []).set_final(0, cost)
    return net.with_fst(net.fst.copy().concat(costly_end))


def unweighted(net: Net) -> Net:
    """Return the same paths at no cost."""
    if not has_properties(net.fst, pywrapfst.WEIGHTED):
        return net
    return net.with_fst(pywrapfst.arcmap(net.fst, map_type="rmweight"))


@cached_when_small
def intersect(first: Net, second: Net) -> Net:
    """Return `A & B`."""
    (first, second), shared = harmonized([first, second])
    if first.is_empty or second.is_empty:
        return shared
    return shared.with_fst(_on_pairs(pywrapfst.intersect, first.fst, second.fst))


@cached_when_small
def minus(first: Net, second: Net) -> Net:
    """Return `A - B`. The second network's weights don't count."""
    (first, second), shared = harmonized([first, unweighted(second)])
    if first.is_empty or second.is_empty:
        return first.widened(shared.sigma)
    return shared.with_fst(_on_pairs(pywrapfst.difference, first.fst, second.fst))


def _on_pairs(operation: Callable[[Fst, Fst], Fst], first: Fst, second: Fst) -> Fst:
    """Apply an operation that OpenFst has only for acceptors, with each pair of labels encoded as one."""
    if has_properties(first, pywrapfst.ACCEPTOR) and has_properties(second, pywrapfst.ACCEPTOR):
        return operation(first, second)
    encoder = pywrapfst.EncodeMapper("standard", encode_labels=True)
    first = first.copy().encode(encoder).arcsort("ilabel")
    second = second.copy().encode(encoder).arcsort("ilabel")
    return operation(first, second).decode(encoder)


def equivalent(first: Net, second: Net) -> bool:
    """Tell whether two networks have the same paths, weights aside."""
    return minus(first, second).is_empty and minus(second, first).is_empty


def complement(net: Net) -> Net:
    """Return `~A`: every string that the language lacks."""
    return minus(ANYTHING, require_language(net, "the operand of ~"))


@cached_when_small
def cross(first: Net, second: Net) -> Net:
    """Return `A .x. B`: every string of one language with every string of the other.

    Two strings are aligned from the left, and the shorter is padded at its end: `{go} .x. {went}` is `g:w o:e 0:n 0:t`.
    """
    (first, second), shared = harmonized(
        [require_language(net, "each side of a cross product") for net in (first, second)]
    )
    above = _padded(first)
    below = _padded(second)
    # With one and the same label on the sides that meet, composition pairs each arc above with each arc below.
    above = relabeled(above, above.inputs, np.ones_like(above.outputs))
    below = relabeled(below, np.ones_like(below.inputs), below.outputs)
    renaming = [(MARKER, EPSILON_LABEL), (IDENTITY_LABEL, UNKNOWN_LABEL)]
    fst = pywrapfst.compose(fst_of_arcs(above), fst_of_arcs(below)).relabel_pairs(renaming, renaming)
    if not shared.open:
        return shared.with_fst(fst)
    return Net(NOTHING.fst, shared.sigma, OPEN).with_arcs(with_identity(from_fst(fst)))


def _padded(language: Net) -> Arcs:
    """Return the language with any number of markers after each string."""
    markers = Net(graph([(0, MARKER, MARKER, 0)], [0]))
    return concat(language.literal(), markers).arcs


def with_identity(arcs: Arcs) -> Arcs:
    """Add an IDENTITY arc beside each UNKNOWN:UNKNOWN. Two unknown symbols that are unrelated may be the same one."""
    both_unknown = (arcs.inputs == UNKNOWN_LABEL) & (arcs.outputs == UNKNOWN_LABEL)
    return with_copies(arcs, [Copies(both_unknown, [IDENTITY_LABEL], [IDENTITY_LABEL])])


def _epsilon_arcs(sources: Ints, targets: Ints, weights: Floats) -> ArcColumns:
    """Return arcs that read and write nothing."""
    labels = np.full(len(sources), EPSILON_LABEL, np.int32)
    return ArcColumns(sources, labels, labels, targets, weights)


def joined_arcs(parts: Sequence[Sequence[np.ndarray]], finals: np.ndarray) -> Arcs:
    """Join several lots of arcs into those of one machine. Each part has the five arrays of `ArcColumns`, in order."""
    sources, inputs, outputs, targets, weights = map(np.concatenate, zip(*parts, strict=True))
    return Arcs.sorted(sources, inputs, outputs, targets, weights, finals)


def with_loops(arcs: Arcs, labels: Collection[int]) -> Arcs:
    """Add a loop for each label to every state, so that those symbols may come anywhere."""
    states = np.repeat(np.arange(len(arcs.finals)), len(labels))
    loop_labels = np.tile(np.array(list(labels), np.int32), len(arcs.finals))
    loops = ArcColumns(states, loop_labels, loop_labels, states, np.zeros(len(states)))
    return joined_arcs([arcs.columns(), loops], arcs.finals)


def substitute_net(net: Net, pair: tuple[int, int], inner: Net) -> Net:
    """Put `inner` in place of each arc that has this pair of labels."""
    (net, inner), shared = harmonized([net, inner])
    read, written = pair
    has_pair = (net.arcs.inputs == read) & (net.arcs.outputs == written)
    return shared.with_arcs(spliced(net.arcs, np.where(has_pair, 0, -1), [inner]))


def fill_marker(net: Net, inner: Net) -> Net:
    """Put `inner` in place of each marker."""
    return substitute_net(net, (MARKER, MARKER), inner)


def spliced(arcs: Arcs, net_numbers: Ints, nets: Sequence[Net]) -> Arcs:
    """Put a copy of a network in place of each arc that has its number, with epsilon arcs into it and out of it.

    An arc with a negative number stays. Arcs with the same network and target share a copy.
    """
    columns = arcs.columns()
    by_number = np.argsort(net_numbers, kind="stable")
    kept, *groups = np.split(by_number, np.searchsorted(net_numbers[by_number], np.arange(len(nets))))
    parts = [ArcColumns._make(column[kept] for column in columns)]
    state_count = len(arcs.finals)
    for net, replaced in zip(nets, groups, strict=True):
        inner = net.arcs
        targets, copy_of_arc = np.unique(arcs.targets[replaced], return_inverse=True)
        copy_starts = state_count + len(inner.finals) * np.arange(len(targets))
        state_count += len(inner.finals) * len(targets)
        parts.append(_epsilon_arcs(columns.sources[replaced], copy_starts[copy_of_arc], arcs.weights[replaced]))

        tiled = ArcColumns._make(np.tile(column, len(targets)) for column in inner.columns())
        shifts = np.repeat(copy_starts, len(inner.inputs))
        parts.append(tiled._replace(sources=tiled.sources + shifts, targets=tiled.targets + shifts))

        inner_ends = np.flatnonzero(inner.finals < np.inf)
        exits = _epsilon_arcs(
            sources=np.add.outer(copy_starts, inner_ends).ravel(),
            targets=np.repeat(targets, len(inner_ends)),
            weights=np.tile(inner.finals[inner_ends], len(targets)),
        )
        parts.append(exits)
    return joined_arcs(parts, np.concatenate([arcs.finals, np.full(state_count - len(arcs.finals), np.inf)]))


def substitute_symbol(net: Net, old: int, new: Sequence[int]) -> Net:
    """Put any of the new symbols in place of the old one, on both sides. With none, its arcs are removed.

    They take its place in the alphabet too, and the network isn't widened to them.
    """
    if old not in net.sigma:
        return net
    reads_old = net.arcs.inputs == old
    writes_old = net.arcs.outputs == old
    copies = [
        Copies(reads_old & writes_old, new, new),
        Copies(reads_old & ~writes_old, new, None),
        Copies(writes_old & ~reads_old, None, new),
    ]
    fst = fst_of_arcs(with_copies(net.arcs, copies, kept=~(reads_old | writes_old)))
    return Net(optimized(fst), (net.sigma - {old}).union(new) - {EPSILON_LABEL}, net.open)


def erased(net: Net, labels: Collection[int]) -> Net:
    """Turn these symbols into epsilon on both sides, and drop them from the alphabet."""
    fst = net.fst.copy()
    if labels:
        renaming = [(label, EPSILON_LABEL) for label in labels]
        fst.relabel_pairs(renaming, renaming)
    return Net(optimized(fst), net.sigma.difference(labels), net.open)


def pairs_of(net: Net) -> Net:
    """Return a network with a path of one step for each pair of labels that is on an arc."""
    pairs = set(zip(net.arcs.inputs.tolist(), net.arcs.outputs.tolist(), strict=True))
    return net.with_fst(graph(((0, read, written, 1) for read, written in pairs), [1]))


def ignore(net: Net, noise: Net) -> Net:
    """Return `A / B`, where any amount of noise may come anywhere."""
    return fill_marker(Net(_marked_anywhere(net), net.sigma, net.open), noise)


def ignore_inside(net: Net, noise: Net) -> Net:
    """Return `A ./. B`, where any amount of noise may come anywhere but at the two ends."""
    step = pairs_of(net).literal()
    middle = Net(_marked_anywhere(star(step)))
    unmarked_ends = optional(concat(step, optional(concat(middle, step))))
    marked_inside = intersect(Net(_marked_anywhere(net)), unmarked_ends)
    return fill_marker(Net(marked_inside.fst, net.sigma, net.open), noise)


def _marked_anywhere(net: Net) -> Fst:
    return fst_of_arcs(with_loops(net.arcs, [MARKER]))


def shuffle(first: Net, second: Net) -> Net:
    """Return `A <> B`: every way to interleave a path of one network with a path of the other."""
    (first, second), shared = harmonized([first, second])
    finals = np.add.outer(first.arcs.finals, second.arcs.finals)
    states = np.arange(finals.size).reshape(finals.shape)  # by the first's state, and the second's
    moves = [_moves_of_one(first.arcs, states), _moves_of_one(second.arcs, states.T)]
    return shared.with_arcs(joined_arcs(moves, finals.ravel()))


def _moves_of_one(arcs: Arcs, states: Ints) -> ArcColumns:
    """Return the arcs of a shuffle on which one network moves, while the other rests in any of its states.

    `states[moving, resting]` is the shuffle's state for a state of each.
    """
    resting_count = states.shape[1]
    return ArcColumns(
        sources=states[arcs.sources()].ravel(),
        inputs=np.repeat(arcs.inputs, resting_count),
        outputs=np.repeat(arcs.outputs, resting_count),
        targets=states[arcs.targets].ravel(),
        weights=np.repeat(arcs.weights, resting_count),
    )

"""The regular operators. Intersection and difference take a relation as a language of symbol pairs."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pywrapfst

from fstmorph.fst.arcs import Arcs
from fstmorph.fst.openfst import Fst, from_fst
from fstmorph.grammar.calculus.labels import EPS, IDENTITY_LABEL, MARKER, UNKNOWN_LABEL
from fstmorph.grammar.calculus.net import (
    ANY,
    ANYTHING,
    EMPTY_STRING,
    NOTHING,
    OPEN,
    Copies,
    Net,
    graph,
    harmonized,
    has,
    language,
    machine,
    optimized,
    relabeled,
    remembered,
    with_copies,
)
from fstmorph.runtime.kernels import Bools

LARGE = 2000


@remembered
def union(*nets: Net) -> Net:
    parts, shared = harmonized(nets)
    net = shared.like(NOTHING.fst.copy().union(*(part.fst for part in parts)))
    if net.fst.num_states() < LARGE:
        return net
    # Networks that each read any stem multiply when they are determinized together.
    plain = NOTHING.fst.copy().union(*((own.compact or own).widened(shared.sigma).fst for own in nets))
    return (
        replace(net, compact=Net(plain, net.sigma, net.open)) if 2 * plain.num_states() < net.fst.num_states() else net
    )


@remembered
def concat(*nets: Net) -> Net:
    parts, shared = harmonized(nets)
    if any(part.is_empty for part in parts):
        return shared
    return shared.like(_joined([part.fst for part in parts] or [EMPTY_STRING.fst]))


def _joined(fsts: Sequence[Fst]) -> Fst:
    """By halves, as OpenFst scans its whole left operand each time."""
    half = len(fsts) // 2
    return _joined(fsts[:half]).concat(_joined(fsts[half:])) if half else fsts[0].copy()


@remembered
def plus(net: Net) -> Net:
    return net.like(net.fst.copy().closure("plus"))


@remembered
def star(net: Net) -> Net:
    return net.like(net.fst.copy().closure("star"))


def optional(net: Net) -> Net:
    return union(net, EMPTY_STRING)


def power(net: Net, least: int, most: int | None = None) -> Net:
    """From `least` to `most` repetitions, or exactly `least`."""
    if most is not None:
        return concat(power(net, least), power(optional(net), most - least))
    if least < 2:
        return net if least else EMPTY_STRING
    half = power(net, least // 2)
    return concat(half, half, *[net] * (least % 2))


def invert(net: Net) -> Net:
    return Net(net.fst.copy().invert().arcsort("ilabel"), net.sigma, net.open)


def reverse(net: Net) -> Net:
    return net.like(pywrapfst.reverse(net.fst))


@remembered
def upper(net: Net) -> Net:
    fst = net.fst.copy().relabel_pairs(ipairs=[(UNKNOWN_LABEL, IDENTITY_LABEL)]).project("input")
    return Net(optimized(fst), net.sigma, ANY.open if net.open else net.open)


def lower(net: Net) -> Net:
    return upper(invert(net))


def weighted(net: Net, cost: float) -> Net:
    return net.like(net.fst.copy().concat(graph([], []).set_final(0, cost)))


def unweighted(net: Net) -> Net:
    return net.like(pywrapfst.arcmap(net.fst, map_type="rmweight")) if has(net.fst, pywrapfst.WEIGHTED) else net


@remembered
def intersect(first: Net, second: Net) -> Net:
    return _on_pairs(pywrapfst.intersect, first, second)


@remembered
def minus(first: Net, second: Net) -> Net:
    return _on_pairs(pywrapfst.difference, first, unweighted(second))


def _on_pairs(operation: Fst, first: Net, second: Net) -> Net:
    parts, shared = harmonized([first, second])
    if first.is_empty or second.is_empty:
        return parts[0].widened(shared.sigma) if operation is pywrapfst.difference else shared
    if all(has(part.fst, pywrapfst.ACCEPTOR) for part in parts):
        return shared.like(operation(parts[0].fst, parts[1].fst))
    mapper = pywrapfst.EncodeMapper("standard", True)
    encoded = [part.fst.copy().encode(mapper).arcsort("ilabel") for part in parts]
    return shared.like(operation(*encoded).decode(mapper))


def equivalent(first: Net, second: Net) -> bool:
    return minus(first, second).is_empty and minus(second, first).is_empty


def complement(net: Net) -> Net:
    return minus(ANYTHING, language(net, "the operand of ~"))


def implies(first: Net, second: Net) -> Net:
    return union(complement(first), second)


def term_complement(net: Net) -> Net:
    return minus(ANY, net)


def contains(net: Net) -> Net:
    return concat(ANYTHING, net, ANYTHING)


def contains_one(net: Net) -> Net:
    """Two matches either start at different places, or start together and end apart."""
    more, onward = plus(ANY), concat(net, ANYTHING)
    twice = union(intersect(onward, concat(more, onward)), intersect(net, concat(net, more)))
    return minus(contains(net), contains(twice))


def contains_at_most_one(net: Net) -> Net:
    return union(contains_one(net), complement(contains(net)))


def precedes(first: Net, second: Net) -> Net:
    return complement(
        contains(concat(language(second, "an operand of <"), ANYTHING, language(first, "an operand of <")))
    )


@remembered
def cross(first: Net, second: Net) -> Net:
    """Every string of one with every string of the other, aligned from the left and padded at the end."""
    sides, shared = harmonized([language(net, "each side of a cross product") for net in (first, second)])
    padded = [concat(Net(side.fst), Net(graph([(0, MARKER, MARKER, 0)], [0]))).arcs for side in sides]
    joint = [np.ones(len(arcs.inputs), np.int32) for arcs in padded]  # one label on the sides that meet
    above, below = relabeled(padded[0], padded[0].inputs, joint[0]), relabeled(padded[1], joint[1], padded[1].outputs)
    pairs = [(MARKER, EPS), (IDENTITY_LABEL, UNKNOWN_LABEL)]
    fst = pywrapfst.compose(machine(above), machine(below)).relabel_pairs(pairs, pairs)
    if not shared.open:
        return shared.like(fst)
    return Net(optimized(machine(with_identity(from_fst(fst)))), shared.sigma, OPEN)


def with_identity(arcs: Arcs) -> Arcs:
    """Where two unknown symbols are unrelated, they may also be the same one."""
    both = (arcs.inputs == UNKNOWN_LABEL) & (arcs.outputs == UNKNOWN_LABEL)
    return with_copies(arcs, [Copies(both, [IDENTITY_LABEL], [IDENTITY_LABEL])])


def with_loops(arcs: Arcs, labels: Collection[int]) -> Arcs:
    """Each label may pass freely, in any state."""
    states = np.repeat(np.arange(len(arcs.finals)), len(labels))
    loops = np.tile(np.array(list(labels), np.int32), len(arcs.finals))
    return joined_arcs([arcs.columns(), (states, loops, loops, states, np.zeros(len(states)))], arcs.finals)


def joined_arcs(parts: Sequence[Sequence[np.ndarray]], finals: np.ndarray) -> Arcs:
    sources, inputs, outputs, targets, weights = map(np.concatenate, zip(*parts, strict=True))
    return Arcs.sorted(sources, inputs, outputs, targets, weights, finals)


def spliced(arcs: Arcs, chosen: Bools, inner: Arcs) -> Fst:
    """With a copy of `inner` in place of each chosen arc."""
    count, size, ends = int(chosen.sum()), len(inner.finals), np.flatnonzero(inner.finals < np.inf)
    bases = len(arcs.finals) + size * np.arange(count)
    sources, _, _, targets, weights = (column[chosen] for column in arcs.columns())
    copies = [np.tile(column, count) for column in inner.columns()]
    for column in (0, 3):
        copies[column] = copies[column] + np.repeat(bases, len(inner.inputs))
    silent = np.zeros(count * len(ends), np.int32)
    parts = [
        [column[~chosen] for column in arcs.columns()],
        (sources, np.zeros(count, np.int32), np.zeros(count, np.int32), bases, weights),
        copies,
        (
            (bases[:, None] + ends).ravel(),
            silent,
            silent,
            np.repeat(targets, len(ends)),
            np.tile(inner.finals[ends], count),
        ),
    ]
    return machine(joined_arcs(parts, np.concatenate([arcs.finals, np.full(count * size, np.inf)])))


def substitute_net(net: Net, pair: tuple[int, int], inner: Net) -> Net:
    """Put `inner` in place of each arc with this pair of labels."""
    (net, inner), shared = harmonized([net, inner])
    arcs = net.arcs
    return shared.like(spliced(arcs, (arcs.inputs == pair[0]) & (arcs.outputs == pair[1]), inner.arcs))


def substitute_symbol(net: Net, old: int, new: Sequence[int]) -> Net:
    """Any of the new symbols for the old one, on both sides. They take its place in the alphabet too, unwidened."""
    if old not in net.sigma:
        return net
    reads, writes = net.arcs.inputs == old, net.arcs.outputs == old
    copies = [Copies(reads & writes, new, new), Copies(reads & ~writes, new, None), Copies(writes & ~reads, None, new)]
    fst = machine(with_copies(net.arcs, copies, ~(reads | writes)))
    return Net(optimized(fst), (net.sigma - {old}).union(new) - {EPS}, net.open)


def erased(net: Net, labels: Collection[int]) -> Net:
    pairs = [(label, EPS) for label in labels]
    fst = net.fst.copy().relabel_pairs(pairs, pairs) if pairs else net.fst.copy()
    return Net(optimized(fst), net.sigma.difference(labels), net.open)


def ignore(net: Net, noise: Net) -> Net:
    marked = Net(machine(with_loops(net.arcs, [MARKER])), net.sigma, net.open)
    return substitute_net(marked, (MARKER, MARKER), noise)


def pairs_of(net: Net) -> Net:
    """Each of its arcs' pairs of labels, as a path of one step."""
    pairs = set(zip(net.arcs.inputs.tolist(), net.arcs.outputs.tolist(), strict=True))
    return net.like(graph(((0, *pair, 1) for pair in pairs), [1]))


def ignore_inside(net: Net, noise: Net) -> Net:
    """The noise may come anywhere but at the two ends."""
    marked = Net(machine(with_loops(net.arcs, [MARKER])))
    steps = Net(pairs_of(net).fst)
    anywhere = Net(machine(with_loops(star(steps).arcs, [MARKER])))
    inside = intersect(marked, optional(concat(steps, optional(concat(anywhere, steps)))))
    return substitute_net(Net(inside.fst, net.sigma, net.open), (MARKER, MARKER), noise)


def shuffle(first: Net, second: Net) -> Net:
    parts, shared = harmonized([first, second])
    left, right = parts[0].arcs, parts[1].arcs
    grid = np.arange(len(left.finals) * len(right.finals)).reshape(len(left.finals), -1)
    moves = []
    for arcs, states in ((left, grid), (right, grid.T)):
        sources, inputs, outputs, targets, weights = arcs.columns()
        each = np.repeat(np.arange(len(sources)), states.shape[1])
        moves.append((states[sources].ravel(), inputs[each], outputs[each], states[targets].ravel(), weights[each]))
    return shared.like(machine(joined_arcs(moves, np.add.outer(left.finals, right.finals).ravel())))

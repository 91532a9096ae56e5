"""Composing and optimizing flat arrays, against OpenFst."""

import numpy as np
import pytest
import pywrapfst

from fstmorph.fst import room
from fstmorph.fst.arcs import Arcs
from fstmorph.fst.composing import composed
from fstmorph.fst.determinizing import determinized
from fstmorph.fst.openfst import from_fst
from fstmorph.grammar.calculus.optimizing import MOST_ROUNDS, fst_of_arcs, optimized_arcs
from tests.support.seeds import seeds

MACHINES_PER_SEED = 40


@pytest.fixture(autouse=True)
def _little_room(monkeypatch):
    """Make the kernels run out of room even for small machines."""
    monkeypatch.setattr(room, "LEAST_STATES", 1)


def machine(rng, is_weighted=False, is_acyclic=False, most_arcs=30, label_count=3):
    """Return a machine with many epsilons, dead ends and choices."""
    state_count, arc_count = rng.integers(2, 10), rng.integers(most_arcs)
    sources, targets = rng.integers(state_count, size=(2, arc_count))
    if is_acyclic:
        sources = rng.integers(state_count - 1, size=arc_count)
        targets = rng.integers(sources + 1, state_count)
    inputs, outputs = rng.integers(label_count, size=(2, arc_count))
    weights = is_weighted * rng.integers(3, size=arc_count) / 2
    finals = np.where(rng.random(state_count) < 0.4, is_weighted * rng.integers(3, size=state_count), np.inf)
    return Arcs.sorted(sources, inputs, outputs, targets, weights, finals)


def paths(arcs, state=0):
    """Return the pairs of labels and the cost of every path of a machine with no cycle."""
    found = [((), float(arcs.finals[state]))] if arcs.finals[state] < np.inf else []
    for arc in range(arcs.starts[state], arcs.starts[state + 1]):
        pair = int(arcs.inputs[arc]), int(arcs.outputs[arc])
        for rest, cost in paths(arcs, arcs.targets[arc]):
            found.append(((pair, *rest) if any(pair) else rest, float(arcs.weights[arc]) + cost))
    return sorted(found)


def least_costs(arcs):
    return dict(reversed(paths(arcs)))


def minimal_by_openfst(arcs):
    encoder = pywrapfst.EncodeMapper("standard", encode_labels=True)
    acceptor = pywrapfst.determinize(fst_of_arcs(arcs).rmepsilon().encode(encoder))
    return acceptor.arcsort().minimize().decode(encoder)


def assert_is_minimal_form(arcs, original):
    expected = minimal_by_openfst(original)
    if expected.num_states():
        assert pywrapfst.isomorphic(fst_of_arcs(arcs), expected)
    else:
        assert arcs.finals.tolist() == [np.inf]
        assert not len(arcs.inputs)


def composed_by_openfst(first, second):
    return from_fst(pywrapfst.compose(fst_of_arcs(first).arcsort("olabel"), fst_of_arcs(second)))


@seeds(5)
def test_a_composition_has_each_path_of_openfsts_once(seed):
    rng = np.random.default_rng(seed)
    for _ in range(MACHINES_PER_SEED):
        first, second = (machine(rng, is_weighted=True, is_acyclic=True, most_arcs=18) for _ in range(2))
        assert paths(composed(first, second)) == paths(composed_by_openfst(first, second))


@seeds(5)
def test_a_composition_with_cycles_is_openfsts(seed):
    rng = np.random.default_rng(seed)
    for _ in range(MACHINES_PER_SEED):
        first, second = (machine(rng, most_arcs=16) for _ in range(2))
        result, expected = composed(first, second), composed_by_openfst(first, second)
        assert (len(result.finals), len(result.inputs)) == (len(expected.finals), len(expected.inputs))
        assert (np.diff(result.sources() << 32 | result.inputs) >= 0).all()
        assert_is_minimal_form(optimized_arcs(result), expected)


@seeds(5)
def test_an_optimized_machine_is_openfsts_minimal_one(seed):
    rng = np.random.default_rng(seed)
    for _ in range(MACHINES_PER_SEED):
        arcs = machine(rng, most_arcs=70)
        assert_is_minimal_form(optimized_arcs(arcs), arcs)


@seeds(5)
def test_a_state_with_many_arcs_has_them_in_order(seed):
    rng = np.random.default_rng(seed)
    for _ in range(MACHINES_PER_SEED):
        arcs = machine(rng, most_arcs=400, label_count=10)
        result = determinized(arcs)
        assert (np.diff(result.sources() << 16 | result.inputs << 8 | result.outputs) > 0).all()
        assert_is_minimal_form(optimized_arcs(arcs), arcs)


@seeds(5)
def test_optimizing_keeps_the_least_cost_of_each_path(seed):
    rng = np.random.default_rng(seed)
    for _ in range(MACHINES_PER_SEED):
        arcs = machine(rng, is_weighted=True, is_acyclic=True)
        assert least_costs(optimized_arcs(arcs)) == least_costs(arcs)


def test_a_long_cycle_is_minimized():
    length = 2 * MOST_ROUNDS
    states = np.arange(2 * length)
    labels = np.ones_like(states)
    twice_round = Arcs.sorted(
        states, labels, labels, np.roll(states, -1), 0.0 * states, np.where(states % length, np.inf, 0)
    )
    assert len(optimized_arcs(twice_round).finals) == length

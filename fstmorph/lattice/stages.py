"""A lattice's two stages as OpenFst machines over whole words."""

from collections.abc import Mapping, Sequence

import numpy as np

from fstmorph.fst import openfst
from fstmorph.fst.arcs import Arcs
from fstmorph.lattice.forms import SlotForms
from fstmorph.lattice.trellis import Trellis
from fstmorph.sentence import Sentence


def tag_lattice(trellis: Trellis, names: Sequence[str]) -> openfst.Fst:
    """State n + 1 is node n. Each cost is -log p(node | the node before), so that none is negative."""
    nodes = np.arange(len(names))
    onward = trellis.nodes + trellis.backward
    sources, targets, costs = [np.zeros(0, int)], [np.zeros(0, int)], [np.zeros(0)]
    for position in range(len(trellis)):
        here = nodes[trellis.at(position)]
        before = nodes[trellis.at(position - 1)] if position else np.array([-1])
        edges = trellis.edges_into(position) if position else 0.0
        totals = trellis.backward[before] if position else np.array([trellis.log_partition])
        sources.append(np.repeat(before, len(here)) + 1)
        targets.append(np.tile(here, len(before)) + 1)
        costs.append((totals[:, None] - edges - onward[here]).ravel())
    source, target, cost = np.concatenate(sources), np.concatenate(targets), np.concatenate(costs)
    alive = np.isfinite(cost)
    finals = np.full(len(names) + 1, np.inf)
    finals[-trellis.sizes[-1] if len(trellis) else 0 :] = 0
    labels = _labels(names)
    label = np.array([0, *(labels[name] for name in names)])[target[alive]]
    arcs = Arcs.sorted(source[alive], label, label, target[alive], cost[alive], finals)
    table = openfst.symbol_table(labels)
    return openfst.to_fst(arcs).connect().set_input_symbols(table).set_output_symbols(table)


def inflection(
    trellis: Trellis, names: Sequence[str], sentence: Sentence, slots: Mapping[int, SlotForms]
) -> openfst.Fst:
    """One state, with a loop for each node and form."""
    loops: list[tuple[str, str, float]] = []
    for position, word in enumerate(sentence.words):
        own = names[trellis.at(position)]
        if slot := slots.get(position):
            loops += [(own[row], slot.forms[column], slot.probabilities[row, column]) for row, column in slot.sources]
        else:
            loops += [(name, word.form, 1.0) for name in own]
    inputs, outputs = _labels(names), _labels([form for _, form, _ in loops])
    state = np.zeros(len(loops), int)
    read = np.array([inputs[name] for name, _, _ in loops])
    written = np.array([outputs[form] for _, form, _ in loops])
    costs = -np.log([probability for _, _, probability in loops])
    fst = openfst.to_fst(Arcs.sorted(state, read, written, state, costs, np.zeros(1)))
    return fst.set_input_symbols(openfst.symbol_table(inputs)).set_output_symbols(openfst.symbol_table(outputs))


def _labels(names: Sequence[str]) -> dict[str, int]:
    return {name: label for label, name in enumerate(dict.fromkeys(names), 1)}

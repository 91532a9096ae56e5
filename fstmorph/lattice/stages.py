"""A lattice's two stages as OpenFst machines over whole words.

The tag lattice accepts names of nodes, such as `1:cat+NOUN|Number=Plur`, and the inflection transducer turns
that name into `cats`. Their composition is the lattice of sentences.
"""

from collections.abc import Sequence

import numpy as np

from fstmorph.fst import openfst
from fstmorph.fst.arcs import Arcs
from fstmorph.lattice.paths import Paths
from fstmorph.lattice.trellis import joined_scores


def tag_lattice(paths: Paths) -> openfst.Fst:
    """Return the acceptor of the nodes' names. Each cost is -log p(node | the node before), so none is negative.

    State 0 is the start, and state n + 1 has just read node n.
    """
    trellis = paths.trellis
    sources = [np.zeros(0, int)]
    targets = [np.zeros(0, int)]
    costs = []
    first_state = 0  # that of the first row of the position just read
    for position in range(len(trellis)):
        log_steps = trellis.log_steps_into(position)
        rows_before, rows = np.nonzero(np.isfinite(log_steps))
        sources.append(first_state + rows_before)
        first_state = trellis.node_starts[position] + 1
        targets.append(first_state + rows)
        costs.append(-log_steps[rows_before, rows])

    names = _node_names(paths)
    final_costs = np.full(len(names) + 1, np.inf)
    final_costs[first_state:] = 0
    labels = _labels(names)
    label_into_state = np.array([0, *(labels[name] for name in names)])
    arc_targets = np.concatenate(targets)
    arc_labels = label_into_state[arc_targets]
    arcs = Arcs.sorted(np.concatenate(sources), arc_labels, arc_labels, arc_targets, joined_scores(costs), final_costs)
    symbols = openfst.symbol_table(labels)
    return openfst.to_fst(arcs).connect().set_input_symbols(symbols).set_output_symbols(symbols)


def inflection(paths: Paths) -> openfst.Fst:
    """Return the transducer from the nodes' names to forms, or to analyses: one state, with a loop for each pair."""
    names = _node_names(paths)
    loops: dict[tuple[str, str], float] = {}  # by what it reads and writes, its probability
    for position in range(len(paths.trellis)):
        row_names = names[paths.trellis.nodes_at(position)]
        weights = paths.weights_at(position)
        for row, column in np.argwhere(weights).tolist():
            if paths.is_analysis:
                output = f"{paths.lemmas_at(position)[column]}+{paths.tags_at(position)[row]}"
            else:
                output = paths.forms_at(position)[column]
            loops[row_names[row], output] = weights[row, column]

    input_labels = _labels(names)
    output_labels = _labels([output for _, output in loops])
    inputs = np.array([input_labels[name] for name, _ in loops])
    outputs = np.array([output_labels[output] for _, output in loops])
    states = np.zeros(len(loops), int)
    costs = -np.log(list(loops.values()))
    fst = openfst.to_fst(Arcs.sorted(states, inputs, outputs, states, costs, np.zeros(1)))
    fst.set_input_symbols(openfst.symbol_table(input_labels))
    return fst.set_output_symbols(openfst.symbol_table(output_labels))


def _node_names(paths: Paths) -> list[str]:
    """Return `position:word+TAG` for each node, where the word is the lemma of a slot that is to be inflected.

    Copies of a node share its name, unless they differ in their forms: then the later ones end in `#2`, `#3` and so on.
    """
    names = []
    for position, word in enumerate(paths.sentence.words):
        slot = paths.slots.get(position)
        variants_by_name: dict[str, dict[bytes, int]] = {}  # numbers for the distinct rows of weights
        for tag, weights in zip(paths.tags_at(position), paths.weights_at(position), strict=True):
            if slot is None or paths.is_analysis:
                shown = word.form
            else:
                likeliest = weights.argmax()
                shown = slot.lemmas[likeliest] or slot.forms[likeliest]
            name = f"{position}:{shown}+{tag}"
            variants = variants_by_name.setdefault(name, {})
            number = variants.setdefault(weights.tobytes(), len(variants) + 1)
            names.append(name if number == 1 else f"{name}#{number}")
    return names


def _labels(names: Sequence[str]) -> dict[str, int]:
    """Number the distinct names from 1, as 0 is epsilon."""
    return {name: label for label, name in enumerate(dict.fromkeys(names), 1)}

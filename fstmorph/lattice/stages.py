"""A lattice's two stages as OpenFst machines over whole words."""

from collections.abc import Sequence

import numpy as np

from fstmorph.fst import openfst
from fstmorph.fst.arcs import Arcs
from fstmorph.lattice.paths import Paths
from fstmorph.runtime.kernels import Floats


def tag_lattice(paths: Paths) -> openfst.Fst:
    """State n + 1 is node n. Each cost is -log p(node | the node before), so that none is negative."""
    trellis, names = paths.trellis, _node_names(paths)
    costs: list[Floats] = [np.zeros(0)]
    sources, targets = [np.zeros(0, int)], [np.zeros(0, int)]
    for position in range(len(trellis)):
        steps = trellis.onward(position)
        before, here = np.nonzero(np.isfinite(steps))
        sources.append(before + trellis.node_starts[position - 1] + 1 if position else before)
        targets.append(here + trellis.node_starts[position] + 1)
        costs.append(-steps[before, here])
    finals = np.full(len(names) + 1, np.inf)
    finals[-trellis.sizes[-1] if len(trellis) else 0 :] = 0
    labels, target = _labels(names), np.concatenate(targets)
    label = np.array([0, *(labels[name] for name in names)])[target]
    arcs = Arcs.sorted(np.concatenate(sources), label, label, target, np.concatenate(costs), finals)
    table = openfst.symbol_table(labels)
    return openfst.to_fst(arcs).connect().set_input_symbols(table).set_output_symbols(table)


def inflection(paths: Paths) -> openfst.Fst:
    """One state, with a loop for each node and form."""
    names, loops = _node_names(paths), dict[tuple[str, str], float]()
    for position in range(len(paths.trellis)):
        own, weights, forms = names[paths.trellis.at(position)], paths.weights_at(position), paths.forms_at(position)
        for row, column in np.argwhere(weights).tolist():
            analysis = paths.is_analysis and f"{paths.slots[position].lemmas[column]}+{paths.tags_at(position)[row]}"
            loops[own[row], analysis or forms[column]] = weights[row, column]
    inputs, outputs = _labels(names), _labels([form for _, form in loops])
    state = np.zeros(len(loops), int)
    read, written = np.array([inputs[name] for name, _ in loops]), np.array([outputs[form] for _, form in loops])
    fst = openfst.to_fst(Arcs.sorted(state, read, written, state, -np.log(list(loops.values())), np.zeros(1)))
    return fst.set_input_symbols(openfst.symbol_table(inputs)).set_output_symbols(openfst.symbol_table(outputs))


def _node_names(paths: Paths) -> list[str]:
    """Copies of a node share its name, unless they differ in their forms: then the later ones are numbered."""
    names = []
    for position, word in enumerate(paths.sentence.words):
        kinds: dict[str, dict[bytes, int]] = {}
        slot = paths.slots.get(position)
        for tag, weights in zip(paths.tags_at(position), paths.weights_at(position), strict=True):
            column = weights.argmax()
            own = word.form if slot is None or paths.is_analysis else slot.lemmas[column] or slot.forms[column]
            seen = kinds.setdefault(name := f"{position}:{own}+{tag}", {})
            number = seen.setdefault(weights.tobytes(), len(seen))
            names.append(f"{name}#{number + 1}" if number else name)
    return names


def _labels(names: Sequence[str]) -> dict[str, int]:
    return {name: label for label, name in enumerate(dict.fromkeys(names), 1)}

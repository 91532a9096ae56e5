"""Joining lexc entries into one network.

Each lexicon has a state, and each entry is a path from its lexicon's state to that of its continuation class. The root
lexicon's state is 0, the start, and the state of `#` is final. The states inside the paths come after these.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fstmorph.fst.arcs import ArcColumns
from fstmorph.grammar.calculus.labels import EPSILON_LABEL, FIRST_SCRATCH
from fstmorph.grammar.calculus.net import NOTHING, Net, fst_of_arcs, harmonized
from fstmorph.grammar.calculus.operators import joined_arcs
from fstmorph.grammar.calculus.strings import word_graph
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.lexc.continuations import WORD_END, check_continuations
from fstmorph.grammar.lexc.entries import LexcEntry
from fstmorph.grammar.lexc.reading import ROOT, Lexicon
from fstmorph.grammar.lexc.symbols import EntrySplitter
from fstmorph.runtime.errors import GrammarError, Place
from fstmorph.runtime.kernels import Floats, Ints


class _RegexEntry(NamedTuple):
    net: Net
    lexicon_state: int
    continuation_state: int
    weight: float


def build_network(
    compilation: Compilation, lexicons: Mapping[str, Lexicon], declared_symbols: Collection[str], place: Place
) -> Net:
    """Return the network of the lexicons that were read. `place` is for the error that there is none."""
    root = _root_of(compilation, lexicons, place)
    undefined = check_continuations(compilation, lexicons, root)
    names = dict.fromkeys([root, *lexicons, WORD_END, *undefined])
    states = {name: state for state, name in enumerate(names)}

    compilation.symbols.declared.update(declared_symbols)
    text_arcs, state_count = _text_entry_arcs(lexicons, states, EntrySplitter(compilation, declared_symbols))
    used_labels = np.union1d(text_arcs.inputs, text_arcs.outputs).tolist()
    alphabet = frozenset([*used_labels, *compilation.labels.of(declared_symbols)]) - {EPSILON_LABEL}

    # A `?` in a regex entry must also match the symbols that only other entries have.
    regex_entries = _regex_entries(lexicons, states)
    (_, *widened_nets), shared = harmonized([Net(NOTHING.fst, alphabet), *(entry.net for entry in regex_entries)])
    parts = [text_arcs]
    for entry, net in zip(regex_entries, widened_nets, strict=True):
        parts += _regex_entry_arcs(entry._replace(net=net), first_state=state_count)
        state_count += len(net.arcs.finals)

    final_weights = np.full(state_count, np.inf)
    final_weights[states[WORD_END]] = 0
    if not compilation.is_hfst:  # foma ends the word at an undefined class, and hfst loses it
        for name in undefined:
            final_weights[states[name]] = 0
    return shared.with_fst(fst_of_arcs(joined_arcs(parts, final_weights)))


def _root_of(compilation: Compilation, lexicons: Mapping[str, Lexicon], place: Place) -> str:
    """Return the name of the lexicon where words start: Root, or else the first one."""
    if not lexicons:
        raise GrammarError("there is no lexicon. Start one with the line `LEXICON Root`.", place)
    if ROOT in lexicons:
        return ROOT
    first = next(iter(lexicons))
    compilation.notice(f"there is no LEXICON Root, so words start in {first}.", lexicons[first].place)
    return first


def _text_entry_arcs(
    lexicons: Mapping[str, Lexicon], states: Mapping[str, int], splitter: EntrySplitter
) -> tuple[ArcColumns, int]:
    """Return the arcs of all the entries that are no regex, and how many states there are with the lexicons'.

    The entries go into one minimal word graph. There each path starts with a marker for its lexicon, and ends with one
    for its exit: its continuation class and weight. The markers' arcs then become epsilon arcs from and to the
    lexicons' states.
    """
    # The markers are scratch labels: those from FIRST_SCRATCH on, which no symbol has and no finished network keeps.
    first_entrance_marker = FIRST_SCRATCH
    first_exit_marker = FIRST_SCRATCH + len(states)
    entries: list[LexcEntry] = []
    entrances: list[int] = []
    exits: list[int] = []
    exit_numbers: dict[tuple[str, float], int] = {}
    for name, lexicon in lexicons.items():
        for entry in lexicon.entries:
            if entry.net is None:
                entries.append(entry)
                entrances.append(states[name])
                exits.append(exit_numbers.setdefault((entry.continuation, entry.weight), len(exit_numbers)))
    graph = word_graph(
        splitter.strings([entry.upper for entry in entries], entries),
        splitter.strings([entry.lower for entry in entries], entries),
        first_entrance_marker + np.array(entrances, np.int32),
        first_exit_marker + np.array(exits, np.int32),
    )

    sources = graph.sources() + len(states)
    is_entrance = (graph.inputs >= first_entrance_marker) & (graph.inputs < first_exit_marker)
    sources[is_entrance] = graph.inputs[is_entrance] - first_entrance_marker

    targets = graph.targets + len(states)
    weights = graph.weights.copy()
    is_exit = graph.inputs >= first_exit_marker
    exits_taken = graph.inputs[is_exit] - first_exit_marker
    targets[is_exit] = np.array([states[continuation] for continuation, _ in exit_numbers])[exits_taken]
    weights[is_exit] = np.array([weight for _, weight in exit_numbers])[exits_taken]

    inputs = np.where(is_entrance | is_exit, EPSILON_LABEL, graph.inputs)
    return ArcColumns(sources, inputs, graph.outputs, targets, weights), len(states) + len(graph.finals)


def _regex_entries(lexicons: Mapping[str, Lexicon], states: Mapping[str, int]) -> list[_RegexEntry]:
    """Return the entries that are regular expressions, each with the states that it goes between."""
    regex_entries = []
    for name, lexicon in lexicons.items():
        for entry in lexicon.entries:
            if entry.net is not None:
                regex_entries.append(_RegexEntry(entry.net, states[name], states[entry.continuation], entry.weight))
    return regex_entries


def _regex_entry_arcs(entry: _RegexEntry, first_state: int) -> Sequence[ArcColumns]:
    """Return a regex entry's arcs with its states numbered from `first_state`, and the epsilon arcs in and out."""
    arcs = entry.net.arcs
    final_states = np.flatnonzero(arcs.finals < np.inf)
    continuations = np.full(len(final_states), entry.continuation_state)
    return [
        ArcColumns(arcs.sources() + first_state, arcs.inputs, arcs.outputs, arcs.targets + first_state, arcs.weights),
        _epsilon_arcs(np.array([entry.lexicon_state]), np.array([first_state]), np.array([entry.weight])),
        _epsilon_arcs(final_states + first_state, continuations, arcs.finals[final_states]),
    ]


def _epsilon_arcs(sources: Ints, targets: Ints, weights: Floats) -> ArcColumns:
    epsilons = np.full(len(sources), EPSILON_LABEL, np.int32)
    return ArcColumns(sources, epsilons, epsilons, targets, weights)

"""Tags that a grammar spells letter by letter, as `<`, `p`, `l` and `>`. Each becomes one symbol.

Otherwise they would be taken for a part of the lemma. The strings that the grammar maps stay the same.
"""

from collections.abc import Collection

import numpy as np

from fstmorph.fst.arcs import Arcs
from fstmorph.grammar.calculus.composition import compose
from fstmorph.grammar.calculus.labels import EPSILON_LABEL, Labels
from fstmorph.grammar.calculus.net import OPEN, Net, string
from fstmorph.grammar.calculus.operators import invert, union
from fstmorph.grammar.calculus.replace import MatchPolicy, ReplaceRule, compile_rules
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.warning_kinds import Kind
from fstmorph.runtime.errors import did_you_mean
from fstmorph.runtime.kernels import Bools, Ints, ranges

OPENER = "<"
CLOSER = ">"
# With more letters than these, the brackets hold text. Both are judgements.
LONGEST_TAG = 40
MOST_TAG_LETTERS = 10_000  # in all the tags together


def with_whole_tags(compilation: Compilation, net: Net) -> Net:
    """Make one symbol of each tag that grammar.toml names, or that stands in angle brackets.

    A named tag that is in no analysis even then gets a warning.
    """
    project = compilation.project
    labels = compilation.labels
    arcs = (net.compact or net).arcs
    input_labels = set(np.unique(arcs.inputs).tolist())
    missing = [tag for tag in (*project.features, *project.guess_symbols) if labels[tag] not in input_labels]
    # A tag of letters alone is left as it is, since lemmas may have the same letters.
    spelled_out = {tag for tag in missing if len(tag) > 1 and not tag.isalpha() and set(labels.of(tag)) <= input_labels}
    spelled_out.update(_bracketed(arcs, labels, input_labels))
    if spelled_out:
        to_symbols = union(*(string(labels.of(tag), [labels[tag]]) for tag in sorted(spelled_out)))
        to_letters = invert(compile_rules([ReplaceRule(to_symbols, match=MatchPolicy.LONGEST)]))
        net = compose(to_letters, net, [flag for flag in labels.flags if flag in net.sigma])
        input_labels = set(np.unique(net.arcs.inputs).tolist())
    for tag in missing:
        if labels[tag] not in input_labels:
            symbols = [labels.name(label) for label in input_labels]
            suggestion = did_you_mean(tag, (symbol for symbol in symbols if len(symbol) > 1))
            compilation.warn(Kind.UNKNOWN_NAME, f"no analysis has the symbol {tag}.{suggestion}", project.place_of(tag))
    return net


def _bracketed(arcs: Arcs, labels: Labels, input_labels: Collection[int]) -> list[str]:
    """Return what analyses spell between angle brackets. If that is endless, or some symbol is such a tag, nothing."""
    names = {label: labels.name(label) for label in input_labels}
    if OPENER not in names.values() or any(name[1:] and name.startswith(OPENER) for name in names.values()):
        return []
    is_silent = np.isin(arcs.inputs, [EPSILON_LABEL, *labels.flags])
    tags: list[str] = []
    unfinished = [(OPENER, np.unique(arcs.targets[arcs.inputs == labels[OPENER]]))]
    for _ in range(MOST_TAG_LETTERS):
        if not unfinished:
            return tags
        start, states = unfinished.pop()
        if len(start) > LONGEST_TAG:
            return []
        leaving = _arcs_after(arcs, is_silent, states)
        for label in np.unique(arcs.inputs[leaving]).tolist():
            if label in OPEN:
                return []
            if names[label] == CLOSER:
                tags += [start + CLOSER] if start != OPENER else []
            elif len(names[label]) == 1 and names[label] != OPENER:
                targets = arcs.targets[leaving[arcs.inputs[leaving] == label]]
                unfinished.append((start + names[label], np.unique(targets)))
    return []


def _arcs_after(arcs: Arcs, is_silent: Bools, states: Ints) -> Ints:
    """Return the arcs that read the next symbol from these states, past any that read nothing."""
    while True:
        leaving = ranges(arcs.starts[states], arcs.starts[states + 1] - arcs.starts[states])
        reached = np.union1d(states, arcs.targets[leaving[is_silent[leaving]]])
        if len(reached) == len(states):
            return leaving[~is_silent[leaving]]
        states = reached

"""Flag diacritics at compile time: folding them into the states, and finding where one gets in a rule's way.

To a rule, a flag is a symbol like any other. So `[..] -> e || x _ s` does nothing to `b o x @P.X.Y@ s`, which
is seldom what the grammar's author meant. `blocked_string` finds such a string, for a warning.
"""

from collections.abc import Collection, Mapping

import numpy as np
import pywrapfst

from fstmorph.fst.arcs import ArcColumns
from fstmorph.fst.flags import FAILED, Flag, after_flag
from fstmorph.grammar.calculus.composition import compose
from fstmorph.grammar.calculus.labels import EPSILON_LABEL, IDENTITY_LABEL, MARKER, Side
from fstmorph.grammar.calculus.net import ONLY_IDENTITY, Copies, Net, filtered, graph, one_of, with_copies
from fstmorph.grammar.calculus.operators import (
    concat,
    erased,
    intersect,
    invert,
    joined_arcs,
    minus,
    pairs_of,
    star,
    union,
    unweighted,
    upper,
    with_loops,
)
from fstmorph.grammar.calculus.optimizing import fst_of_arcs


def eliminate(
    net: Net, flags: Mapping[int, Flag], only: str | None = None, sides: Collection[Side] = tuple(Side)
) -> Net:
    """Return the same relation without flags, or without those of the feature that `only` names.

    A path is kept if its flags succeed on these sides.
    """
    for feature, feature_flags in _by_feature(flags, net.sigma).items():
        if only in (None, feature):
            net = erased(_obeyed(net, feature_flags, sides), feature_flags)
    return net


def obeyed(net: Net, flags: Mapping[int, Flag], side: Side) -> Net:
    """Return the paths whose flags succeed on one side, with the flags still on them."""
    used = set(np.unique(net.arcs.inputs if side == Side.UPPER else net.arcs.outputs).tolist())
    for feature_flags in _by_feature(flags, used).values():
        net = _obeyed(net, feature_flags, [side])
    return net


def _by_feature(flags: Mapping[int, Flag], used: Collection[int]) -> dict[str, dict[int, Flag]]:
    by_feature: dict[str, dict[int, Flag]] = {}
    for label, flag in flags.items():
        if label in used:
            by_feature.setdefault(flag.feature, {})[label] = flag
    return by_feature


def _obeyed(net: Net, feature_flags: Mapping[int, Flag], sides: Collection[Side]) -> Net:
    obeying = _obeying(feature_flags)
    if Side.UPPER in sides:
        net = compose(obeying, net)
    return compose(net, obeying) if Side.LOWER in sides else net


def _obeying(flags: Mapping[int, Flag]) -> Net:
    """Return the strings in which these flags, which share a feature, all succeed.

    There is a state for each setting of the feature: unset (0), a value (its number), or anything but a
    value (its negative).
    """
    value_numbers = {"": 0}
    for flag in flags.values():
        value_numbers.setdefault(flag.value, len(value_numbers))
    value_count = len(value_numbers) - 1
    settings = [0, *range(1, value_count + 1), *range(-value_count, 0)]
    states = {setting: state for state, setting in enumerate(settings)}

    arcs = [(state, IDENTITY_LABEL, IDENTITY_LABEL, state) for state in states.values()]
    for setting, state in states.items():
        for label, flag in flags.items():
            new_setting = after_flag(flag.operation, value_numbers[flag.value], setting)
            if new_setting != FAILED:
                arcs.append((state, label, label, states[new_setting]))
    return Net(graph(arcs, finals=states.values()), frozenset(flags), ONLY_IDENTITY)


def two_sided(net: Net, flags: Collection[int]) -> Net:
    """Put each flag on both sides of an arc that has nothing else, so that it is obeyed in both directions.

    With F and G for flags, `F:a` becomes `F:F 0:a`, `a:F` becomes `F:F a:0`, and `F:G` becomes `F:F G:G`.
    """
    arcs = net.arcs
    has_flag = np.isin(arcs.inputs, list(flags)) | np.isin(arcs.outputs, list(flags))
    is_split = has_flag & (arcs.inputs != arcs.outputs)
    split = ArcColumns.of(arcs, is_split)
    reads_flag = np.isin(split.inputs, list(flags))
    writes_flag = np.isin(split.outputs, list(flags))
    flag_labels = np.where(reads_flag, split.inputs, split.outputs)
    remaining_labels = np.where(reads_flag, split.outputs, split.inputs)

    middles = len(arcs.finals) + np.arange(len(flag_labels))
    flag_arcs = ArcColumns(split.sources, flag_labels, flag_labels, middles, split.weights)
    remaining_arcs = ArcColumns(
        sources=middles,
        inputs=np.where(writes_flag, remaining_labels, EPSILON_LABEL),
        outputs=np.where(reads_flag, remaining_labels, EPSILON_LABEL),
        targets=split.targets,
        weights=np.zeros(len(middles)),
    )
    finals = np.concatenate([arcs.finals, np.full(len(middles), np.inf)])
    return net.with_arcs(joined_arcs([ArcColumns.of(arcs, ~is_split), flag_arcs, remaining_arcs], finals))


def blocked_string(first: Net, second: Net, flags: Collection[int]) -> list[int] | None:
    """Return a string for which a flag gets in the way of composing two networks, or None if there is none.

    The string passes between the two. One of them would treat it otherwise, but for a flag that only the other has.
    """
    only_in_first = [flag for flag in flags if flag in first.sigma and flag not in second.sigma]
    if only_in_first:
        return _blocked_output(first, second, only_in_first)
    only_in_second = [flag for flag in flags if flag in second.sigma and flag not in first.sigma]
    if only_in_second:
        return _blocked_output(invert(second), invert(first), only_in_second)
    return None


def _blocked_output(lexicon: Net, rule: Net, flags: Collection[int]) -> list[int] | None:
    """Return a shortest output of the lexicon that the rule would treat otherwise if it skipped these flags."""
    upset = _upset_by_marker(unweighted(rule)).widened(lexicon.sigma.difference(flags)).arcs
    upset_by_flags = with_copies(upset, [Copies(upset.inputs == MARKER, list(flags), list(flags))])
    lexicon_outputs = unweighted(lexicon).fst.copy().project("output")
    blocked = pywrapfst.compose(lexicon_outputs, fst_of_arcs(upset_by_flags))
    if not blocked.num_states():
        return None
    weighted_by_length = pywrapfst.arcmap(blocked, map_type="times", weight=1)
    path = pywrapfst.shortestpath(weighted_by_length).topsort()
    labels = [arc.olabel for state in path.states() for arc in path.arcs(state)]
    return [label for label in labels if label != EPSILON_LABEL]


def _upset_by_marker(rule: Net) -> Net:
    """Return the inputs for which it matters whether the rule sees the marker, which stands for a flag, or skips it.

    They are those with a path in one of the two readings that has no counterpart in the other.
    """
    seeing = rule.widened(frozenset({MARKER}))
    skipping = seeing.with_arcs(with_loops(rule.arcs, [MARKER]))

    def inputs_of(paths: Net) -> Net:
        return upper(seeing.with_fst(paths.fst.copy()))

    step = pairs_of(skipping).literal()
    anything = star(step)
    marker = one_of([MARKER])
    insertion = step.with_arcs(filtered(step.arcs, step.arcs.inputs == EPSILON_LABEL))
    only_skipping = minus(skipping.literal(), seeing.literal())
    # The marker may fall on either side of an insertion, so a path is lost only if it is lost both ways.
    lost_with_marker_first = inputs_of(minus(only_skipping, concat(anything, insertion, marker, anything)))
    lost_with_marker_last = inputs_of(minus(only_skipping, concat(anything, marker, insertion, anything)))
    lost = intersect(lost_with_marker_first, lost_with_marker_last)
    gained = inputs_of(minus(seeing.literal(), skipping.literal()))
    return union(lost, gained)

"""Tiers as one transducer, in which each answers only the inputs that none before it does.

If the lexicon has `mice`, the guesser must not add `mouses`. So the guesser is composed with the complement of the
lexicon's inputs. All tiers read their symbols by `grouping`, or the complement would have an arc for every symbol in
every state, and with a guesser those would be tens of millions.
"""

from collections.abc import Sequence

import numpy as np
import pywrapfst

from fstmorph.exporting.grouping import TOP, Groups, looked_up
from fstmorph.exporting.operations import compose, is_empty, smaller, union
from fstmorph.fst.arcs import ArcColumns, Arcs
from fstmorph.fst.merging import merged
from fstmorph.fst.openfst import from_fst
from fstmorph.grammar.calculus.labels import EPSILON_LABEL, IDENTITY_LABEL, UNKNOWN_LABEL
from fstmorph.grammar.calculus.net import Copies, filtered, with_copies
from fstmorph.grammar.calculus.operators import joined_arcs
from fstmorph.grammar.calculus.optimizing import fst_of_arcs
from fstmorph.runtime.kernels import Ints, ranges


def by_priority(
    groups: Groups, tiers: Sequence[Arcs], last_branches: Sequence[Arcs] = (), inputs: Sequence[Arcs] = ()
) -> list[Arcs]:
    """Cut each tier down to the inputs that no earlier one answers. Return machines whose union is the whole.

    Args:
        groups: The groups that all the machines read their symbols by.
        tiers: The machines, from the first that is asked.
        last_branches: One more tier, as machines whose union it is. They are cut down one by one, which gives a
            smaller result if each reads few tags.
        inputs: An acceptor of each tier's inputs, if those are at hand.
    """
    parts: list[Arcs] = []
    answered = union([])
    for tier, tier_inputs in zip(tiers, inputs or tiers, strict=True):
        parts.append(_excluding(groups, answered, tier))
        if not is_empty(parts[-1]) and (last_branches or len(parts) < len(tiers)):
            answered = inputs_of(union([answered, tier_inputs]))
    return parts + [_excluding(groups, answered, branch) for branch in last_branches]


def inputs_of(arcs: Arcs) -> Arcs:
    """Return the minimal deterministic acceptor of a machine's inputs. In it, IDENTITY stands for both open symbols."""
    inputs = np.where(arcs.inputs == UNKNOWN_LABEL, IDENTITY_LABEL, arcs.inputs)
    finals = np.where(arcs.finals < np.inf, 0, np.inf)
    acceptor = Arcs.sorted(arcs.sources(), inputs, inputs, arcs.targets, np.zeros(len(inputs)), finals)
    return merged(from_fst(pywrapfst.determinize(fst_of_arcs(smaller(acceptor)).rmepsilon())))


def as_filter(acceptor: Arcs) -> Arcs:
    """Make an acceptor like that of `inputs_of` fit to compose before a transducer, by passing both open symbols."""
    return with_copies(acceptor, [Copies(acceptor.inputs == IDENTITY_LABEL, [UNKNOWN_LABEL], [UNKNOWN_LABEL])])


def _excluding(groups: Groups, acceptor: Arcs, tier: Arcs) -> Arcs:
    """Return the tier's paths whose input a deterministic acceptor rejects."""
    if is_empty(acceptor) or is_empty(tier):
        return tier
    alphabet = np.setdiff1d(np.where(tier.inputs == UNKNOWN_LABEL, IDENTITY_LABEL, tier.inputs), [EPSILON_LABEL])
    within_alphabet = smaller(filtered(acceptor, np.isin(acceptor.inputs, alphabet)))
    return smaller(compose(as_filter(_complement(groups, within_alphabet, alphabet)), tier))


def _complement(groups: Groups, acceptor: Arcs, alphabet: Ints) -> Arcs:
    """Return an acceptor of the well-grouped strings over an alphabet that a deterministic, unweighted one rejects.

    Each label that could come next in a state, and that it has no arc for, leads to a sink that accepts all.
    """
    parents = looked_up(alphabet, groups.parents, default=TOP)
    by_parent = np.argsort(parents, kind="stable")
    parents, labels = parents[by_parent], alphabet[by_parent]

    sink = len(acceptor.finals)
    sources = acceptor.sources()
    parent_of_state = np.full(sink, TOP)
    parent_of_state[sources] = looked_up(acceptor.inputs, groups.parents, default=TOP)
    first_child = np.searchsorted(parents, parent_of_state)
    child_counts = np.searchsorted(parents, parent_of_state, side="right") - first_child
    states = np.repeat(np.arange(sink), child_counts)
    possible = labels[ranges(first_child, child_counts)]
    is_missing = ~np.isin(states << 32 | possible, sources << 32 | acceptor.inputs, assume_unique=True)

    exit_sources = np.concatenate([states[is_missing], np.full(len(alphabet), sink)])
    exit_labels = np.concatenate([possible[is_missing], alphabet])
    exit_count = len(exit_labels)
    exits = ArcColumns(exit_sources, exit_labels, exit_labels, np.full(exit_count, sink), np.zeros(exit_count))
    swapped_finals = np.where(acceptor.finals < np.inf, np.inf, 0)
    return joined_arcs([acceptor.columns(), exits], np.append(swapped_finals, 0))

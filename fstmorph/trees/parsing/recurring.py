"""Finding the fragments that recur in a treebank: the largest pieces that two trees share (Sangati and Zuidema 2011).

`(NP (DT the) (NN cat))` and `(NP (DT the) (NN dog))` share `(NP (DT the) (NN))`, which is open at NN.

Comparing every two nodes takes quadratic time. So in each round the nodes are sorted by what stands at a few random
places below them, and each is compared with its neighbour.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fstmorph.runtime.hashing import mixed
from fstmorph.runtime.kernels import Ints, offsets
from fstmorph.trees.parsing.forest import HEAD, LEFT, NOTHING, RIGHT, RULE, Forest

# These values are judgements, made on the dev trees of GUM.
ROUNDS = 60
MOST_PROBES = 3  # places by which the nodes are sorted in one round
PROBE_DEPTHS = (1, 2, 3, 4, 6, 10)
DEEPEST = 12  # levels of a fragment; a safety bound on what two equal sentences add


class Pieces(NamedTuple):
    """Some fragments and all their lower parts. Each is a rule over two states, and is a state itself.

    The states are the grammar's symbols, which stand for an open place, then the rows of the words, and then these.
    """

    rules: Ints
    lefts: Ints
    rights: Ints
    is_whole: Ints  # whether it is a fragment, and not only a part of some


class _Nodes(NamedTuple):
    """All nodes of the treebank. Node 0 is the lacking right child of a unary rule."""

    symbols: Ints
    kinds: Ints  # the rule of a phrase, or minus the state of a tag's word
    children: Ints  # [nodes, 2]; a tag is its own children
    places: Ints  # its parent's rule and its side, as one number


def recurring_pieces(
    forests: Sequence[Forest], word_states: Ints, backbone_rules: Ints, first_state: int, seed: int
) -> Pieces:
    """Return the recurring fragments, and each rule of the backbone. `word_states` is by position in the treebank."""
    nodes = _nodes_of(forests, word_states)
    random = np.random.default_rng(seed)
    rule_numbers = np.arange(len(backbone_rules))
    # Until they are numbered, pieces are known by a hash: the rows are its own, the rule and the two children's.
    rows = _rows(rule_numbers, backbone_rules[:, LEFT], backbone_rules[:, RIGHT])
    whole = rows[:, 0]
    for _ in range(ROUNDS):
        found: list[Ints] = []
        whole = np.union1d(whole, _shared(nodes, *_similar_pairs(nodes, random), found, DEEPEST))
        rows = np.concatenate([rows, *found])
        rows = rows[np.unique(rows[:, 0], return_index=True)[1]]

    hashes, rules, lefts, rights = rows.T
    lefts, rights = (
        np.where((side >= 0) & (side < first_state), side, first_state + np.searchsorted(hashes, side))
        for side in (lefts, rights)
    )
    return Pieces(*(column.astype(np.int32) for column in (rules, lefts, rights, np.isin(hashes, whole))))


def _nodes_of(forests: Sequence[Forest], word_states: Ints) -> _Nodes:
    starts = offsets(np.array([len(forest.symbols) for forest in forests]))
    symbols = np.concatenate([forest.symbols for forest in forests])
    nodes = _Nodes(symbols, np.full(len(symbols), -1), np.arange(len(symbols)).repeat(2).reshape(-1, 2), -symbols)
    for start, forest in zip(starts, forests, strict=False):
        nodes.kinds[start + np.flatnonzero(forest.is_tag)] = -word_states[forest.positions[forest.is_tag]]
        heads, rules, children = start + forest.edges[:, HEAD], forest.edges[:, RULE], forest.edges[:, [LEFT, RIGHT]]
        nodes.kinds[heads] = rules
        nodes.children[heads] = np.where(children == NOTHING, NOTHING, start + children)
        nodes.places[start + children] = 2 * rules[:, None] + np.arange(2)
    return nodes


def _similar_pairs(nodes: _Nodes, random: np.random.Generator) -> tuple[Ints, Ints]:
    """Return pairs of phrases with one rule. Those under one rule too are left out, as they share a larger fragment."""
    phrases = random.permutation(np.flatnonzero(nodes.kinds >= 0))
    keys = mixed(0, nodes.kinds[phrases])
    for _ in range(random.integers(1, MOST_PROBES + 1)):
        probed = phrases
        for side in random.integers(2, size=random.choice(PROBE_DEPTHS)):
            below = nodes.children[probed]
            probed = np.where(below[:, side] == NOTHING, below[:, 0], below[:, side])
        keys = mixed(keys, nodes.kinds[probed])
    phrases = phrases[np.argsort(keys, kind="stable")]
    firsts, seconds = phrases[:-1], phrases[1:]
    is_root = nodes.places[firsts] < 0
    is_pair = (nodes.kinds[firsts] == nodes.kinds[seconds]) & (
        is_root | (nodes.places[firsts] != nodes.places[seconds])
    )
    return firsts[is_pair], seconds[is_pair]


def _shared(nodes: _Nodes, firsts: Ints, seconds: Ints, found: list[Ints], depth: int) -> Ints:
    """Return what each pair of nodes shares, as an open symbol, a word or a piece's hash. Pieces go to `found`."""
    kinds = nodes.kinds[firsts]
    are_alike = (kinds == nodes.kinds[seconds]) & (firsts != NOTHING)
    shared = np.where(are_alike & (kinds < 0), -kinds, nodes.symbols[firsts])
    goes_on = are_alike & (kinds >= 0)
    if depth and goes_on.any():
        below = (nodes.children[side[goes_on]].ravel() for side in (firsts, seconds))
        lefts, rights = _shared(nodes, next(below), next(below), found, depth - 1).reshape(-1, 2).T
        found.append(_rows(kinds[goes_on], lefts, rights))
        shared[goes_on] = found[-1][:, 0]
    return shared


def _rows(rules: Ints, lefts: Ints, rights: Ints) -> Ints:
    return np.column_stack([mixed(mixed(mixed(0, rules), lefts), rights), rules, lefts, rights])

"""Agreement between words at any distance, as part of the trellis itself, so that every answer respects it.

In `The {key} to the doors {be} lost`, the nodes of `to the doors` are copied: once for a singular `key`, and once for a
plural one. The edge into `be` then knows which it was. A first word's rows fall into *classes*, of those that its ties
treat alike, and the words that a tie passes over get a copy of each node for each class.

`product.py` does the same for any automaton. This is for the ties of every sentence, so it works on whole arrays.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from fstmorph.lattice.paths import Paths
from fstmorph.lattice.trellis import Trellis, joined_scores
from fstmorph.runtime.kernels import Floats, Ints, sizes_of

# These are judgements. They keep a sentence with many slots quick, at the cost of its weakest ties.
MOST_CLASSES = 8  # of one tie; the least likely ones are merged
MOST_COPIED_NODES = 128  # at one position

_Paths = TypeVar("_Paths", bound=Paths)


class Tie(NamedTuple):
    """Two words that should agree."""

    first: int
    second: int  # a later position
    costs: Floats  # [rows of the first, rows of the second], in nats


class _Factor(NamedTuple):
    """A tie as it goes into the trellis."""

    first: int
    second: int
    classes: Ints  # of each row of the first word
    scores: Floats  # [classes, rows of the second]


def tied(paths: _Paths, ties: Sequence[Tie]) -> _Paths:
    """Return the paths, with the strongest of these ties that form no cycle and fit the bound on size.

    With no cycle, a word isn't drawn to another twice: directly, and again through a third.
    """
    if not ties:
        return paths
    trellis = paths.trellis
    marginals = trellis.marginals()
    shares = {end: marginals[trellis.nodes_at(end)] for tie in ties for end in (tie.first, tie.second)}
    groups = {end: {end} for end in shares}  # of the words that are tied to each other so far
    copied_sizes = trellis.sizes.copy()
    factors = []
    for tie in sorted(ties, key=lambda tie: -_expected_cost(tie, shares)):
        if groups[tie.first] is groups[tie.second] or not tie.costs.any():
            continue
        factor = _factor_of(tie, _joint_shares(trellis, tie, shares))
        passed = slice(tie.first + 1, tie.second)
        if (copied_sizes[passed] * len(factor.scores) > MOST_COPIED_NODES).any():
            continue
        copied_sizes[passed] *= len(factor.scores)
        factors.append(factor)
        group = groups[tie.first] | groups[tie.second]
        groups |= dict.fromkeys(group, group)
    return _with_factors(paths, factors) if factors else paths


def _expected_cost(tie: Tie, shares: dict[int, Floats]) -> float:
    return float(shares[tie.first] @ tie.costs @ shares[tie.second])


def _joint_shares(trellis: Trellis, tie: Tie, shares: dict[int, Floats]) -> Floats:
    """Return the probability of each row of a tie's first word together with each of its second, before any tie."""
    if (trellis.sizes[tie.first + 1 : tie.second] == 1).any():  # a word with no choice makes them independent
        return np.outer(shares[tie.first], shares[tie.second])
    joint = np.diag(shares[tie.first])
    for position in range(tie.first + 1, tie.second + 1):
        joint = joint @ np.exp(trellis.log_steps_into(position))
    return joint


def _factor_of(tie: Tie, joint_shares: Floats) -> _Factor:
    """Return the tie's scores, balanced so that each word keeps about the probabilities that it had.

    Both words' scores come from the same context. Without the balance, two that were 70% singular would each become
    84% singular, on no new evidence. Each is given back what the tie takes from it. That is little if the edges make
    the two agree already, as they do for neighbours.
    """
    joint_shares = joint_shares + np.finfo(np.float32).tiny
    first_shares = joint_shares.sum(1)
    numbers: dict[bytes, int] = {}
    classes = np.array([numbers.setdefault(row.tobytes(), len(numbers)) for row in tie.costs])
    if len(numbers) > MOST_CLASSES:
        ranks = np.argsort(np.argsort(-np.bincount(classes, first_shares), kind="stable"))
        classes = np.minimum(ranks, MOST_CLASSES - 1)[classes]
    members = classes == np.arange(classes.max() + 1)[:, None]
    factors = (members * first_shares) @ np.exp(-tie.costs.astype(float)) / (members @ first_shares)[:, None]
    before = members @ joint_shares
    after = before * factors
    balance = np.sqrt(np.outer(after.sum(1) / before.sum(1), after.sum(0) / before.sum(0)))
    return _Factor(tie.first, tie.second, classes, np.log(factors / balance))


class _Copies(NamedTuple):
    """The copies of one position's nodes."""

    rows: Ints
    classes: dict[int, Ints]  # by the number of each factor that is open after this position, each copy's class


def _with_factors(paths: _Paths, factors: Sequence[_Factor]) -> _Paths:
    """Return the paths, each reweighed by the factors' scores for the nodes that it takes."""
    trellis = paths.trellis
    open_after: dict[int, list[int]] = {}  # by position, the factors that start there or pass over it
    for number, factor in enumerate(factors):
        for position in range(factor.first, factor.second):
            open_after.setdefault(position, []).append(number)

    slots = dict(paths.slots)
    origins = []
    edges = []
    before = _Copies(np.zeros(0, np.int64), {})
    for position, size in enumerate(trellis.sizes.tolist()):
        here = _copies_at(position, size, {number: factors[number] for number in open_after.get(position, ())})
        origins.append(here.rows + trellis.node_starts[position])
        if position in slots and len(here.rows) > size:
            slots[position] = slots[position].of_rows(here.rows, slots[position].probabilities[here.rows])
        if position > 0:
            scores = trellis.edges_into(position)
            if before.classes:
                scores = scores[before.rows][:, here.rows]
            for number, classes in before.classes.items():
                if factors[number].second == position:
                    scores += factors[number].scores[classes][:, here.rows]
                else:
                    scores[classes[:, None] != here.classes[number]] = -np.inf
            edges.append(scores.ravel())
        before = here

    nodes = np.concatenate(origins)
    tags = tuple(map(paths.tags.__getitem__, nodes.tolist()))
    copied = Trellis(sizes_of(origins), trellis.nodes[nodes], joined_scores(edges))
    return replace(paths, trellis=copied, tags=tags, slots=slots)


def _copies_at(position: int, size: int, open_factors: dict[int, _Factor]) -> _Copies:
    """Return a copy of each row for each combination of the classes of the factors that pass over this position."""
    passing = {number: len(factor.scores) for number, factor in open_factors.items() if factor.first < position}
    if passing:
        rows, *combinations = np.indices((size, *passing.values())).reshape(1 + len(passing), -1)
    else:
        rows, combinations = np.arange(size), []
    classes = {number: factor.classes[rows] for number, factor in open_factors.items() if factor.first == position}
    return _Copies(rows, classes | dict(zip(passing, combinations, strict=True)))

"""The product of a lattice and a deterministic automaton, which reads one token for each word.

A trellis remembers nothing but the last node. So each node is split into copies, one for each token that it can give
and each state that the automaton can be in after that token. To tie the tense of two verbs, the nodes between them are
copied once for each tense that the first verb may have.
"""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from fstmorph.lattice.paths import Paths, check_size
from fstmorph.lattice.trellis import Trellis, joined_scores
from fstmorph.runtime.kernels import Floats, Ints, sizes_of
from fstmorph.text.tags import Tag

NO_STATE = -1  # in place of a state's number, where a step ends the path
TokenOf = Callable[[int, Tag, str], Hashable]  # from a word's position, tag and form to what the automaton reads
_Paths = TypeVar("_Paths", bound=Paths)


class Automaton(Protocol):
    """A deterministic automaton with one step for each word. Scores are logarithms, and minus infinity ends a path."""

    @property
    def start(self) -> Hashable:
        """The state before the first word."""

    def step(self, state: Any, position: int, token: Any) -> tuple[Hashable, float]:
        """Return the state after this word's token, and the score of reading it."""

    def final(self, state: Any) -> float:
        """Return the score of ending in this state."""


class _Pieces(NamedTuple):
    """One position's nodes, split by token. A piece is a node with those of its forms that give one token."""

    tokens: list[Hashable]  # the distinct ones
    rows: Ints  # [pieces]
    token_numbers: Ints  # [pieces]
    weights: Floats  # [pieces, columns], 0 for the forms that give another token


class _Steps(NamedTuple):
    """The automaton's steps at one position."""

    states: list[Hashable]  # the distinct ones that it reaches
    targets: Ints  # [states before, tokens], an index into `states`, or NO_STATE
    scores: Floats  # [states before, tokens]


def times(paths: _Paths, automaton: Automaton, token_of: TokenOf) -> _Paths | None:
    """Return the paths, each reweighed by the automaton's score for its tokens, or None if it accepts none."""
    trellis = paths.trellis
    if not len(trellis):
        return paths if automaton.final(automaton.start) > -np.inf else None

    nodes: list[Floats] = []
    edges: list[Floats] = []
    origins: list[Ints] = []
    weights = {}
    # The copies at the position before: each one's row, and its state as an index into `states`.
    states = [automaton.start]
    rows_before: Ints = np.zeros(1, np.int64)
    states_before: Ints = np.zeros(1, np.int64)
    for position in range(len(trellis)):
        pieces = _pieces_at(paths, position, token_of)
        steps = _steps_at(automaton, position, states, pieces.tokens)
        copies = _copies(pieces, steps)
        if not copies:
            return None
        check_size(sum(map(len, edges)) + len(rows_before) * len(copies))
        copy_pieces, copy_states = np.array(copies).T
        rows = pieces.rows[copy_pieces]
        tokens = pieces.token_numbers[copy_pieces]

        # [copies before, copies here]. An edge exists only if the token leads from the one's state to the other's.
        is_linked = steps.targets[states_before][:, tokens] == copy_states
        step_scores = np.where(is_linked, steps.scores[states_before][:, tokens], -np.inf)
        node_scores = trellis.nodes[trellis.nodes_at(position)][rows] + np.log(pieces.weights.sum(1))[copy_pieces]
        if position == 0:
            nodes.append(node_scores + step_scores[0])
        else:
            nodes.append(node_scores)
            edges.append((trellis.edges_into(position)[rows_before][:, rows] + step_scores).ravel())
        origins.append(rows + trellis.node_starts[position])
        weights[position] = pieces.weights[copy_pieces]

        states = steps.states
        rows_before = rows
        states_before = copy_states

    final_scores = np.array([automaton.final(state) for state in states])
    nodes[-1] = nodes[-1] + final_scores[states_before]
    split_trellis = Trellis(sizes_of(nodes), joined_scores(nodes), joined_scores(edges))
    return paths.rebuilt(split_trellis, np.concatenate(origins), weights)


def _pieces_at(paths: Paths, position: int, token_of: TokenOf) -> _Pieces:
    weights = paths.weights_at(position)
    tags = paths.tags_at(position)
    forms = paths.forms_at(position)
    token_numbers: dict[Hashable, int] = {}
    weights_by_piece: dict[tuple[int, int], Floats] = {}
    for row, column in np.argwhere(weights).tolist():
        token = token_of(position, tags[row], forms[column])
        piece = row, token_numbers.setdefault(token, len(token_numbers))
        weights_by_piece.setdefault(piece, np.zeros(len(forms)))[column] = weights[row, column]
    rows, numbers = np.array(list(weights_by_piece)).T
    return _Pieces(list(token_numbers), rows, numbers, np.array(list(weights_by_piece.values())))


def _steps_at(automaton: Automaton, position: int, states: list[Hashable], tokens: list[Hashable]) -> _Steps:
    """Step from each of the states with each of the tokens."""
    state_numbers: dict[Hashable, int] = {}
    targets = []
    scores = []
    for state in states:
        for token in tokens:
            target, score = automaton.step(state, position, token)
            targets.append(state_numbers.setdefault(target, len(state_numbers)) if score > -np.inf else NO_STATE)
            scores.append(score)
    shape = len(states), len(tokens)
    return _Steps(list(state_numbers), np.array(targets).reshape(shape), np.array(scores).reshape(shape))


def _copies(pieces: _Pieces, steps: _Steps) -> list[tuple[int, int]]:
    """Pair the number of each piece with that of each state that its token can lead to."""
    states_by_token = [sorted(set(targets) - {NO_STATE}) for targets in steps.targets.T.tolist()]
    copies = []
    for piece, token in enumerate(pieces.token_numbers.tolist()):
        copies += [(piece, state) for state in states_by_token[token]]
    return copies

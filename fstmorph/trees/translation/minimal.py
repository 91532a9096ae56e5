"""A sentence pair's minimal rules, written out: those that together derive it, and can't be cut any further."""

from collections.abc import Sequence
from typing import NamedTuple

from fstmorph.trees.transducers.rules import COPY, NodePattern, Pattern, TreeRule, Variable, format_sides
from fstmorph.trees.translation.corpus import Pair
from fstmorph.trees.translation.extraction import Cut
from fstmorph.trees.translation.frontier import largest_of, phrases_below, phrases_of
from fstmorph.trees.tree import Tree

STATE = "q"  # the only state of the transducer that the rules make


class MbotRule(NamedTuple):
    """A rule of a multi bottom-up tree transducer. `str` writes it as a transducer's rule is, with no state.

    In `(VP $0:V $1:NP $0:PTK) -> $0 $1`, the first variable has two pieces, such as those of
    `(V gibt) (PTK auf) -> gives up`.

    Attributes:
        left: The pieces of the target tree. A variable stands in them once for each of its own pieces, in their order.
        right: The source words and variables.
        weight: The factor that the rule adds to a derivation's weight.
    """

    left: tuple[Pattern, ...]
    right: tuple[Pattern, ...]
    weight: float = 1.0

    def __str__(self) -> str:
        return format_sides(self.left, self.right, self.weight)


def minimal_rules(pair: Pair) -> list[TreeRule]:
    """Return the minimal rules of one sentence pair, by the method of Galley, Hopkins, Knight and Marcu 2004.

    Args:
        pair: Source words, the tree of their translation, and the links between the two.

    Returns:
        Rules for a `TreeTransducer` from the target tree to the source words, each after those of its variables.
        Together they derive the pair.
    """
    rules = []
    for cut in _minimal_cuts(pair, mbot=False):
        [left] = _target_side(cut)
        assert isinstance(left, NodePattern)  # a variable lies below the only piece
        rules.append(TreeRule(STATE, left, _source_side(cut, pair.words, STATE)))
    return rules


def mbot_rules(pair: Pair) -> list[MbotRule]:
    """Return the minimal rules of one sentence pair, where a rule may have up to three pieces that stand apart.

    Args:
        pair: Source words, the tree of their translation, and the links between the two.

    Returns:
        Rules that together derive the pair, each after those of its variables.
    """
    return [MbotRule(_target_side(cut), _source_side(cut, pair.words, COPY)) for cut in _minimal_cuts(pair, mbot=True)]


def _minimal_cuts(pair: Pair, mbot: bool) -> list[Cut]:
    """Cut a pair from the root down. Phrases in pieces may overlap others, and then the larger is taken."""
    phrases = phrases_of(pair, mbot)
    indices = {id(phrase): index for index, phrase in enumerate(phrases)}
    cuts = []
    pending = [phrases[-1]]
    while pending:
        root = pending.pop()
        variables = largest_of(phrases_below(phrases, indices[id(root)]))
        cuts.append(Cut(root, variables))
        pending += sorted(variables, key=lambda variable: variable.pieces[0].start)
    return cuts[::-1]


def _target_side(cut: Cut) -> tuple[Pattern, ...]:
    """Return the pattern of each piece of a rule. The variables are numbered in the source's order."""
    names = {id(piece.node): str(number) for number, phrase in enumerate(cut.variables) for piece in phrase.pieces}

    def pattern(child: Tree | str) -> Pattern:
        """Return a word, a variable where the rule stops, or else a node over the patterns of its children."""
        if isinstance(child, str):
            return child
        if id(child) in names:
            return Variable(names[id(child)], (child.label,))
        return NodePattern((child.label,), tuple(map(pattern, child.children)))

    return tuple(pattern(piece.node) for piece in cut.root.pieces)


def _source_side(cut: Cut, words: Sequence[str], state: str) -> tuple[Pattern, ...]:
    """Return a rule's source words, with a variable in `state` for those of each phrase below."""
    side: list[Pattern] = []
    position = cut.root.source_start
    for number, variable in enumerate(cut.variables):
        side += [*words[position : variable.source_start], Variable(str(number), state=state)]
        position = variable.source_stop
    return (*side, *words[position : cut.root.source_stop])

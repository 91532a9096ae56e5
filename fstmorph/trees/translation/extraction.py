"""The rules of Galley, Hopkins, Knight and Marcu 2004, and some that are composed of them (Galley et al. 2006).

A rule is the part of the tree from one phrase of `frontier` down to others, which are its variables, with the source
words that those leave over. It is minimal if it has no other phrase inside it.

In `gibt es ja auf` for `gives it up`, `gives` is linked to both `gibt` and `auf`, around `es`. So its tag isn't on the
frontier, and it stays in the rule above it:

    q (VP (VBZ gives) $0:NP (RP up)) -> gibt q.$0 ja auf
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

from fstmorph.trees.translation.corpus import Pair
from fstmorph.trees.translation.frontier import Phrase, largest_of, phrases_below, phrases_of
from fstmorph.trees.tree import Tree

HELPER = "@"  # starts the label of a node that only makes a tree binary

# The decoder takes only small rules. The bounds are judgements, between coverage and the table's size.
MOST_SOURCE_SYMBOLS = 5  # words and variables
MOST_TARGET_SYMBOLS = 9  # words, and pieces of variables
MOST_GAPS = 3  # variables


class Cut(NamedTuple):
    """A rule at one place in a tree: what is cut out between a phrase and some below it.

    Those below are the rule's variables. For the module's example, `root` is the VP and `variables` has the NP.
    """

    root: Phrase
    variables: Sequence[Phrase]  # in the source's order


def binarized(tree: Tree) -> Tree:
    """Make a tree binary from the right, under helpers such as @NP, so that a part of a flat phrase can be a rule."""
    children = [binarized(child) if isinstance(child, Tree) else child for child in tree.children]
    while len(children) > 2:
        children[-2:] = [Tree(HELPER + tree.label, tuple(children[-2:]))]
    return Tree(tree.label, tuple(children))


def decoding_cuts(pair: Pair, mbot: bool) -> Iterator[Cut]:
    """Yield a pair's rules for the decoder.

    They are the small ones among the minimal rules, and among the composed rules with at most two variables that
    go together. With `mbot`, all those without it are kept.
    """
    phrases = phrases_of(pair, mbot)
    for index, root in enumerate(phrases):
        below = phrases_below(phrases, index)
        for variables in _small_variable_sets(root, below):
            yield Cut(root, variables)
        minimal = largest_of([phrase for phrase in below if len(phrase.pieces) == 1])
        is_among_those = len(minimal) < 2 or (len(minimal) == 2 and _go_together(*minimal))
        if not is_among_those and len(minimal) <= MOST_GAPS and _is_small(root, minimal):
            yield Cut(root, minimal)


def _small_variable_sets(root: Phrase, below: Sequence[Phrase]) -> Iterator[list[Phrase]]:
    """Yield each choice of no variable, of one, or of two that go together, which leaves a small rule.

    No variable has all the root's source words, as the decoder could apply such a rule for ever.
    """
    source_size = root.source_size
    if source_size and _is_small(root, []):
        yield []
    # This is the hot path of training, so it measures each phrase once, where `_is_small` would for each choice.
    source_excess = source_size - MOST_SOURCE_SYMBOLS
    target_excess = root.target_size - MOST_TARGET_SYMBOLS
    savings = [(phrase, *_savings(phrase)) for phrase in below if phrase.source_size < source_size]
    for phrase, source_saved, target_saved in savings:
        if source_saved >= source_excess and target_saved >= target_excess:
            yield [phrase]
    for (first, first_source, first_target), (second, second_source, second_target) in combinations(savings, 2):
        if (
            first_source + second_source >= source_excess
            and first_target + second_target >= target_excess
            and _go_together(first, second)
        ):
            yield sorted((first, second))


def _savings(variable: Phrase) -> tuple[int, int]:
    """Return by how many symbols a variable is shorter than its words, in the source and in the target."""
    return variable.source_stop - variable.source_start - 1, variable.target_size - len(variable.pieces)


def _is_small(root: Phrase, variables: Sequence[Phrase]) -> bool:
    """Tell whether both sides of a rule are within the decoder's bounds."""
    source_symbols = root.source_size
    target_symbols = root.target_size
    for source_saved, target_saved in map(_savings, variables):
        source_symbols -= source_saved
        target_symbols -= target_saved
    return source_symbols <= MOST_SOURCE_SYMBOLS and target_symbols <= MOST_TARGET_SYMBOLS


def _go_together(first: Phrase, second: Phrase) -> bool:
    """Tell whether two phrases have a source word between them, or are neighbours of which one parts the other."""
    words_between = max(first.source_start - second.source_stop, second.source_start - first.source_stop)
    if words_between:
        return words_between > 0
    return _parts(first, second) or _parts(second, first)


def _parts(inner: Phrase, outer: Phrase) -> bool:
    """Tell whether one phrase starts between two pieces of another."""
    return any(left.start < inner.pieces[0].start < right.start for left, right in pairwise(outer.pieces))

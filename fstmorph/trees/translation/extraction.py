"""The rules of Galley, Hopkins, Knight and Marcu 2004, and some that are composed of them (Galley et al. 2006).

A node's source span runs from the first to the last source word that its words are linked to. The node is on the
frontier if nothing in that span is linked to a word outside the node. A rule is the part of the tree from one frontier
node down to others, which are its variables, with the source words that those leave over. It is minimal if it has no
frontier node inside it.

In `gibt es ja auf` for `gives it up`, `gives` is linked to both `gibt` and `auf`, around `es`. So its tag isn't on the
frontier, and it stays in the rule above it:

    q (VP (VBZ gives) $0:NP (RP up)) -> gibt q.$0 ja auf
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, combinations
from typing import NamedTuple

from fstmorph.trees.transducers.rules import NodePattern, Pattern, TreeRule, Variable
from fstmorph.trees.translation.corpus import Pair
from fstmorph.trees.tree import Tree

STATE = "q"  # the only state of the transducer that the rules make
HELPER = "@"  # starts the label of a node that only makes a tree binary

# The decoder takes only small rules. The bounds are judgements, between coverage and the table's size.
MOST_SOURCE_SYMBOLS = 5  # words and variables
MOST_TARGET_SYMBOLS = 9  # words and variables
MOST_GAPS = 3  # variables


class FrontierNode(NamedTuple):
    """A node on the frontier, with its spans. Nodes that don't overlap sort in the source's order."""

    source_start: int
    source_stop: int
    target_start: int
    target_stop: int
    node: Tree
    first_below: int  # the frontier nodes below it are those from this index up to its own


class Cut(NamedTuple):
    """A rule at one place in a tree: the piece that is cut out between a frontier node and some below it.

    The nodes below are the rule's variables. For the module's example, `root` is the VP and `variables` has the NP.
    """

    root: FrontierNode
    variables: Sequence[FrontierNode]  # in the source's order


def binarized(tree: Tree) -> Tree:
    """Make a tree binary from the right, under helpers such as @NP, so that a part of a flat phrase can be a rule."""
    children = [binarized(child) if isinstance(child, Tree) else child for child in tree.children]
    while len(children) > 2:
        children[-2:] = [Tree(HELPER + tree.label, tuple(children[-2:]))]
    return Tree(tree.label, tuple(children))


def frontier_of(pair: Pair) -> list[FrontierNode]:
    """Return the frontier nodes, each after those below it. The root is always one, and spans all the source words."""
    *inner_spans, (_, _, target_length) = pair.tree.spans()
    sources_by_target: list[list[int]] = [[] for _ in range(target_length)]
    link_counts = [0] * len(pair.words)
    for source, target in pair.links:
        sources_by_target[target].append(source)
        link_counts[source] += 1
    links_before = [0, *accumulate(link_counts)]  # by source position

    frontier: list[FrontierNode] = []
    for node, start, stop in inner_spans:
        linked = [source for sources in sources_by_target[start:stop] for source in sources]
        if not linked:
            continue
        source_start = min(linked)
        source_stop = max(linked) + 1
        if links_before[source_stop] - links_before[source_start] == len(linked):  # the span has no link but these
            first_below = len(frontier)
            while first_below and frontier[first_below - 1].target_start >= start:
                first_below = frontier[first_below - 1].first_below
            frontier.append(FrontierNode(source_start, source_stop, start, stop, node, first_below))
    frontier.append(FrontierNode(0, len(pair.words), 0, target_length, pair.tree, first_below=0))
    return frontier


def _nearest_below(frontier: Sequence[FrontierNode], index: int) -> list[FrontierNode]:
    """Return the variables of a frontier node's minimal rule."""
    variables = []
    child_index = index - 1
    while child_index >= frontier[index].first_below:
        child = frontier[child_index]
        variables.append(child)
        child_index = child.first_below - 1
    return sorted(variables)


def decoding_cuts(pair: Pair) -> Iterator[Cut]:
    """Yield a pair's rules for the decoder.

    They are the small ones among the minimal rules, and among the composed rules with at most two variables that
    the source keeps apart.
    """
    frontier = frontier_of(pair)
    for index, root in enumerate(frontier):
        for variables in _small_variable_sets(root, frontier[root.first_below : index]):
            yield Cut(root, variables)
        minimal = _nearest_below(frontier, index)
        is_among_those = len(minimal) < 2 or (len(minimal) == 2 and _are_apart(*minimal))
        if not is_among_those and len(minimal) <= MOST_GAPS and _is_small(root, minimal):
            yield Cut(root, minimal)


def _small_variable_sets(root: FrontierNode, below: Sequence[FrontierNode]) -> Iterator[list[FrontierNode]]:
    """Yield each choice of no variable, of one, or of two that are apart, which leaves a small rule.

    No variable has all the root's source words, as the decoder could apply such a rule for ever.
    """
    source_size, target_size = _sizes(root)
    if source_size and _is_small(root, []):
        yield []
    # This is the hot path of training, so it measures each node once, where `_is_small` would for each choice.
    # A variable is one symbol, so it saves a side one symbol fewer than it has words there.
    source_excess = source_size - MOST_SOURCE_SYMBOLS
    target_excess = target_size - MOST_TARGET_SYMBOLS
    savings = [
        (node, node.source_stop - node.source_start - 1, node.target_stop - node.target_start - 1)
        for node in below
        if node.source_stop - node.source_start < source_size
    ]
    for node, source_saved, target_saved in savings:
        if source_saved >= source_excess and target_saved >= target_excess:
            yield [node]
    for (first, first_source, first_target), (second, second_source, second_target) in combinations(savings, 2):
        if (
            first_source + second_source >= source_excess
            and first_target + second_target >= target_excess
            and _are_apart(first, second)
        ):
            yield sorted((first, second))


def _sizes(node: FrontierNode) -> tuple[int, int]:
    """Return how many source words and how many target words a node spans."""
    return node.source_stop - node.source_start, node.target_stop - node.target_start


def _is_small(root: FrontierNode, variables: Sequence[FrontierNode]) -> bool:
    """Tell whether both sides of a rule are within the decoder's bounds."""
    source_symbols, target_symbols = _sizes(root)
    for source_size, target_size in map(_sizes, variables):
        source_symbols -= source_size - 1
        target_symbols -= target_size - 1
    return source_symbols <= MOST_SOURCE_SYMBOLS and target_symbols <= MOST_TARGET_SYMBOLS


def _are_apart(first: FrontierNode, second: FrontierNode) -> bool:
    """Tell whether a source word stands between two nodes."""
    return first.source_stop < second.source_start or second.source_stop < first.source_start


def minimal_rules(pair: Pair) -> list[TreeRule]:
    """Return the minimal rules of one sentence pair, by the method of Galley, Hopkins, Knight and Marcu 2004.

    Args:
        pair: Source words, the tree of their translation, and the links between the two.

    Returns:
        Rules for a `TreeTransducer` from the target tree to the source words, each after those of its variables.
        Together they derive the pair.
    """
    frontier = frontier_of(pair)
    cuts = [Cut(root, _nearest_below(frontier, index)) for index, root in enumerate(frontier)]
    return [_as_rule(cut, pair.words) for cut in cuts]


def _as_rule(cut: Cut, source_words: Sequence[str]) -> TreeRule:
    """Write a cut as a transducer's rule, with the variables numbered in the source's order."""
    names = {id(variable.node): str(number) for number, variable in enumerate(cut.variables)}

    def pattern(child: Tree | str) -> Pattern:
        """Return a child's part of the left side: a word, a variable where the rule stops, or else its subtree."""
        if isinstance(child, str):
            return child
        if id(child) in names:
            return Variable(names[id(child)], (child.label,))
        return fragment(child)

    def fragment(node: Tree) -> NodePattern:
        return NodePattern((node.label,), tuple(map(pattern, node.children)))

    right: list[Pattern] = []
    position = cut.root.source_start
    for variable in cut.variables:
        right += source_words[position : variable.source_start]
        right.append(Variable(names[id(variable.node)], state=STATE))
        position = variable.source_stop
    right += source_words[position : cut.root.source_stop]
    return TreeRule(STATE, fragment(cut.root.node), tuple(right))

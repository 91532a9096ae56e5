"""Whether some MBOT rules derive a sentence pair. It shares no code with their extraction, and sees no links."""

from collections import defaultdict
from functools import cache

from fstmorph.trees.transducers.rules import Variable


def derives(rules, pair):
    """Tell whether the rules put together both the pair's source words and its tree."""

    @cache
    def can_make(words, pieces):
        for rule in rules:
            fillers = defaultdict(tuple)
            if _all_match(rule.left, pieces, fillers) and can_read(rule.right, words, fillers):
                return True
        return False

    def can_read(symbols, words, fillers):
        if not symbols:
            return not words
        first, *rest = symbols
        if isinstance(first, str):
            return words[:1] == (first,) and can_read(rest, words[1:], fillers)
        stops = range(1, len(words) - len(rest) + 1) if rest else [len(words)]
        return any(
            can_make(words[:stop], fillers[first.name]) and can_read(rest, words[stop:], fillers) for stop in stops
        )

    return can_make(tuple(pair.words), (pair.tree,))


def _all_match(patterns, trees, fillers):
    """Tell whether the patterns fit the trees, and add each tree that a variable stands for to its `fillers`."""
    if len(patterns) != len(trees):
        return False
    for pattern, tree in zip(patterns, trees, strict=True):
        if isinstance(pattern, str) or isinstance(tree, str):
            if pattern != tree:
                return False
        elif tree.label not in pattern.labels:
            return False
        elif isinstance(pattern, Variable):
            fillers[pattern.name] += (tree,)
        elif not _all_match(pattern.children, tree.children, fillers):
            return False
    return True

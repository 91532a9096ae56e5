"""The rules of a whole corpus, laid out for the decoder.

Source sides are paths in a trie, where every variable is one symbol. Each has its best few target sides, and each of
those its variants: the labels of its root and its variables, with the shape of its tree.
"""

from typing import NamedTuple

from fstmorph.runtime.kernels import Floats, Ints

GAP = 0  # a source symbol. On the target side, the source's variable n is -1 - n
GLUE, COPY = range(2)  # the first rules: two parts side by side, and an unknown word
NO_LABEL, LOOSE = 0, "X"
RULE_FEATURES = ("target_given_source", "source_given_target", "words_given_source", "words_given_target", "rarity")


class Table(NamedTuple):
    """Trie state n + 1 is reached by `arcs[n]`, which is its parent times 2³² plus a symbol, and those are sorted."""

    arcs: Ints
    rule_starts: Ints  # by state
    target_starts: Ints  # by rule
    targets: Ints
    features: Floats  # [rules, RULE_FEATURES]
    variant_starts: Ints  # by rule
    labels: Ints  # [variants, 1 + MOST_GAPS]
    variant_scores: Floats
    shapes: Ints  # [variants]

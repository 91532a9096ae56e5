"""The rules of a whole corpus, laid out for the decoder.

A rule is a source side and a target side, which are sequences of words and variables. Source sides are paths in a
trie, where every variable is the one symbol GAP. Each source side keeps its best few rules, and each rule its variants:
the labels of its root and its variables, with the shape of its tree. So a rule from `GAP gam` to `the old $0` may have
one variant with an NN and one with an NNS under an NP.

An MBOT's target side may be in pieces, with BREAK between them, and a variable stands in it once for each of its own
pieces. The source side says how many there are: it has another symbol for such a variable, and starts with a mark
if its own target is in pieces. So a rule only ever meets parts that fit it.
"""

from typing import NamedTuple

from fstmorph.runtime.kernels import Floats, Ints
from fstmorph.trees.translation.extraction import MOST_GAPS
from fstmorph.trees.translation.frontier import MOST_PIECES

GAP = 0  # the source symbol for a variable. Words are numbered from 1
SYMBOL_BITS = 32  # an arc is its parent state, shifted left by this, plus its symbol
FIRST_PIECE_SYMBOL = 1 << 31  # from here on, source symbols tell a number of pieces
BREAK = -1 - MOST_GAPS  # the target symbol between two pieces

# The first rules, which are at the trie's root.
GLUE = 0  # puts two parts side by side
COPY = 1  # copies an unknown word

NO_LABEL = 0  # the label of glued parts, and of a word that was copied or translated alone
NO_LABEL_NAME = "X"

RULE_FEATURES = (
    "target_given_source",  # the log of the rule's share among those with its source side
    "source_given_target",  # and among those with its target side
    "words_given_source",  # the log probability of its target words, each given those that it is linked to
    "words_given_target",  # the same for its source words
    "rarity",  # one over its count
)


class Table(NamedTuple):
    """Arrays that a model folder keeps under these names. Run n of a ragged array is `starts[n]` to `starts[n + 1]`."""

    arcs: Ints  # sorted. Arc n leads to state n + 1, and state 0 is the root
    rule_starts: Ints  # by state
    target_starts: Ints  # by rule
    targets: Ints  # a word's number, or -1 - n for the source side's variable n, or BREAK
    features: Floats  # [rules, RULE_FEATURES]
    variant_starts: Ints  # by rule. Its commonest variant is first
    labels: Ints  # [variants, 1 + MOST_GAPS], of the root and then of each variable
    variant_scores: Floats  # the log of each variant's share of its rule
    shapes: Ints  # [variants], the number of each one's shape


def gap_symbol(piece_count: int) -> int:
    """Return the source symbol for a variable with so many pieces."""
    return GAP if piece_count == 1 else FIRST_PIECE_SYMBOL + piece_count


def pieces_mark(piece_count: int) -> int:
    """Return the symbol that starts the source side of a rule with so many pieces, if it has more than one."""
    return FIRST_PIECE_SYMBOL + MOST_PIECES + piece_count


def without_pieces(source: tuple[int, ...]) -> tuple[int, ...]:
    """Return a source side as only its words and GAP."""
    if max(source) < FIRST_PIECE_SYMBOL:
        return source
    return tuple(symbol if symbol < FIRST_PIECE_SYMBOL else GAP for symbol in source if symbol < pieces_mark(1))


def variable_symbol(gap: int) -> int:
    """Return the target symbol for the source side's variable with this number. It is negative."""
    return -1 - gap


def gap_of(symbol: int) -> int:
    """Return the number of the variable that a target symbol stands for."""
    return -1 - symbol

"""Intersecting composition: the lexicon meets the rules in batches, since all of them at once may be huge.

While the rules apply, each arc has two pairs. Its input is the number of a pair of the lexicon, such as `+Pl:s`,
and its output is the label of a feasible pair that may spell it, such as `s:z`. The rules are languages over
those outputs. At the end, the arc gets the upper side of the first pair and the lower side of the second: `+Pl:z`.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from lark import Token

from fstmorph.fst.arcs import Arcs
from fstmorph.fst.composing import composed
from fstmorph.fst.openfst import Fst, from_fst
from fstmorph.grammar.calculus.cascade import Growing
from fstmorph.grammar.calculus.composition import compose
from fstmorph.grammar.calculus.labels import BOUNDARY, EPSILON_LABEL, IDENTITY_LABEL, LabelPair, Side
from fstmorph.grammar.calculus.memo import Memo
from fstmorph.grammar.calculus.net import NOTHING, Net, graph, relabeled, string
from fstmorph.grammar.calculus.operators import concat
from fstmorph.grammar.calculus.optimizing import optimized_arcs
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.source import SourceText
from fstmorph.grammar.twolc.reading import EDGE_PAIR, UNNAMED_PAIR
from fstmorph.grammar.warning_kinds import Kind
from fstmorph.runtime.errors import Place
from fstmorph.runtime.kernels import Ints

# These three are judgements.
MAX_BATCH_STATES = 300  # rules are intersected with each other while the result has no more states
MAX_STATE_PRODUCT = 20 * MAX_BATCH_STATES  # an intersection that could have more states isn't even tried
MAX_SHOWN_SYMBOLS = 20  # in a warning

NOT_SYMBOLS = frozenset({EPSILON_LABEL, BOUNDARY, IDENTITY_LABEL})
UNCHANGED = -1  # in place of a spelling, where the lexicon's symbol stays


class Constraint(NamedTuple):
    """A language of pair strings that every word must be in."""

    language: Net
    titles: tuple[Token, ...]  # of the rule that it comes from, or of the => rules that are pooled in it
    center: frozenset[int]  # the labels of the pairs that it is about
    only_allows: bool = False  # it is the => half of its rules


class TwoLevelRules(NamedTuple):
    """The compiled rules of one file."""

    source: SourceText
    pairs: Mapping[LabelPair, int]  # the label of each feasible pair in the constraints
    constraints: Sequence[Constraint]

    @property
    def named(self) -> frozenset[int]:
        """The symbols that are on either side of a feasible pair."""
        return frozenset(symbol for pair in self.pairs for symbol in pair) - NOT_SYMBOLS


class Spellings:
    """A lexicon with its lower side spelled in every feasible way.

    Attributes:
        arcs: The optimized machine, whose outputs are the strings that the rules judge.
        symbols: Those on the lexicon's lower side.
    """

    def __init__(self, lexicon: Net, rules: TwoLevelRules, flags: Collection[int]) -> None:
        self._pairs = rules.pairs
        lexicon = lexicon.widened(rules.named)
        self._alphabet = Net(NOTHING.fst, lexicon.sigma, lexicon.open)
        edge = string([EPSILON_LABEL], [BOUNDARY])
        arcs = concat(edge, lexicon, edge).arcs
        packed_pairs, pair_indexes = np.unique(arcs.inputs.astype(np.int64) << 32 | arcs.outputs, return_inverse=True)
        # Number 0 must stay epsilon, for the arcs that the rules insert.
        self._lexicon_pairs = np.stack(np.divmod(np.append(0, packed_pairs), 1 << 32), axis=1)
        self.symbols = set(self._lexicon_pairs[:, Side.LOWER].tolist()) - {EPSILON_LABEL, BOUNDARY}
        speller = from_fst(_speller(rules.pairs, self.symbols - rules.named, flags))
        self.arcs = optimized_arcs(composed(relabeled(arcs, pair_indexes + 1, arcs.outputs), speller))

    def decoded(self, arcs: Arcs) -> Net:
        """Return the network of some of the machine's paths, from the lexicon's upper side to their spellings."""
        return self._alphabet.with_arcs(_decoded(arcs, self._lexicon_pairs, self._pairs))


def apply_rules(compilation: Compilation, lexicon: Net, rules: TwoLevelRules) -> Net:
    """Return the lexicon with its lower side spelled in every way that all the rules allow."""
    place = Place(str(rules.source.path))
    memo = compilation.memo
    flags = compilation.labels.flags.keys() & lexicon.sigma
    spellings = memo.result(("spellings", lexicon, rules.pairs, flags), partial(Spellings, lexicon, rules, flags))
    _warn_of_unreadable(compilation, (spellings.symbols & rules.named) - {pair.upper for pair in rules.pairs}, place)

    def obeying(so_far: Growing, batch: Net) -> Growing:
        compilation.announce("the composition of the rules with the lexicon", place)
        return so_far.composed_with(batch.arcs)

    batches = list(_batches([constraint.language for constraint in rules.constraints], memo))
    start = Growing(spellings.arcs, len(spellings.arcs.finals))
    return spellings.decoded(memo.folded("two-level", start, batches, obeying).arcs)


def _speller(pairs: Mapping[LabelPair, int], unnamed_symbols: Collection[int], flags: Collection[int]) -> Fst:
    """Return the machine that maps a lexical string, between its edges, to every string of feasible pairs for it.

    `unnamed_symbols` is those of the lexicon that the rules don't name. The rules look past the flags among them.
    """
    before, inside, after = range(3)  # the states
    arcs = [(before, BOUNDARY, pairs[EDGE_PAIR], inside), (inside, BOUNDARY, pairs[EDGE_PAIR], after)]
    for pair, label in pairs.items():
        if pair.upper not in (BOUNDARY, IDENTITY_LABEL):
            arcs.append((inside, pair.upper, label, inside))
    for symbol in unnamed_symbols:
        arcs.append((inside, symbol, EPSILON_LABEL if symbol in flags else pairs[UNNAMED_PAIR], inside))
    return graph(arcs, finals=[after])


def _decoded(arcs: Arcs, lexicon_pairs: Ints, pairs: Mapping[LabelPair, int]) -> Arcs:
    """Give each arc the upper side of its pair of the lexicon, and the lower side of its feasible pair."""
    spelling_of = {label: pair.lower for pair, label in pairs.items() if pair != UNNAMED_PAIR}
    spelling_of[pairs[EDGE_PAIR]] = EPSILON_LABEL
    labels, label_indexes = np.unique(arcs.outputs, return_inverse=True)
    spellings = np.array([spelling_of.get(label, UNCHANGED) for label in labels.tolist()], np.int32)[label_indexes]
    uppers, lexical_symbols = lexicon_pairs[arcs.inputs].T
    return relabeled(arcs, uppers, np.where(spellings == UNCHANGED, lexical_symbols, spellings))


def _batches(allowed: Sequence[Net], memo: Memo) -> Iterator[Net]:
    """Yield the languages, with neighbours intersected for as long as the result stays small."""
    if not allowed:
        return
    batch = allowed[0]
    for language in allowed[1:]:
        if batch.state_count * language.state_count <= MAX_STATE_PRODUCT:
            # Of two languages, the composition is the intersection.
            both = memo.result(("intersection", batch, language), partial(compose, batch, language))
            if both.state_count <= MAX_BATCH_STATES:
                batch = both
                continue
        yield batch
        batch = language
    yield batch


def _warn_of_unreadable(compilation: Compilation, symbols: Collection[int], place: Place) -> None:
    """Warn of symbols of the lexicon that the rules name, but that no feasible pair has on its upper side."""
    if symbols:
        names = sorted(map(compilation.labels.name, symbols))
        shown = " ".join(names[:MAX_SHOWN_SYMBOLS])
        problem = f"the lexicon uses symbols that these rules only ever write, so their words are lost: {shown}."
        compilation.warn(Kind.UNDECLARED_PAIR, f"{problem} Add them to the Alphabet.", place)

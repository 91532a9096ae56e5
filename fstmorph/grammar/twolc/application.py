"""Intersecting composition: the lexicon meets the rules in batches, since all of them at once may be huge.

While the rules apply, each arc has two pairs. Its input is the number of a pair of the lexicon, such as `+Pl:s`,
and its output is the label of a feasible pair that may spell it, such as `s:z`. The rules are languages over
those outputs. At the end, the arc gets the upper side of the first pair and the lower side of the second: `+Pl:z`.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np
import pywrapfst

from fstmorph.fst.arcs import Arcs
from fstmorph.fst.openfst import Fst, from_fst
from fstmorph.grammar.calculus.labels import BOUNDARY, EPSILON_LABEL, IDENTITY_LABEL, LabelPair, Side
from fstmorph.grammar.calculus.net import Net, fst_of_arcs, graph, optimized, relabeled, string
from fstmorph.grammar.calculus.operators import concat, intersect
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.twolc.reading import EDGE_PAIR, UNNAMED_PAIR
from fstmorph.runtime.errors import Place
from fstmorph.runtime.kernels import Ints

# These three are judgements.
MAX_BATCH_STATES = 300  # rules are intersected with each other while the result has no more states
MAX_STATE_PRODUCT = 20 * MAX_BATCH_STATES  # an intersection that could have more states isn't even tried
MAX_SHOWN_SYMBOLS = 20  # in a warning

NOT_SYMBOLS = frozenset({EPSILON_LABEL, BOUNDARY, IDENTITY_LABEL})
UNCHANGED = -1  # in place of a spelling, where the lexicon's symbol stays


def apply_rules(
    compilation: Compilation, lexicon: Net, pairs: Mapping[LabelPair, int], allowed: Sequence[Net], place: Place
) -> Net:
    """Return the lexicon with its lower side spelled in every way that is in all the `allowed` languages.

    `pairs` has the label of each feasible pair in those languages, and `place` is that of the rules' file.
    """
    named = frozenset(symbol for pair in pairs for symbol in pair) - NOT_SYMBOLS
    lexicon = lexicon.widened(named)
    edge = string([EPSILON_LABEL], [BOUNDARY])
    arcs = concat(edge, lexicon, edge).arcs
    lexicon_pairs, pair_indexes = np.unique(np.stack([arcs.inputs, arcs.outputs], axis=1), axis=0, return_inverse=True)
    lexical_symbols = set(lexicon_pairs[:, Side.LOWER].tolist()) - {EPSILON_LABEL, BOUNDARY}
    _warn_of_unreadable(compilation, (lexical_symbols & named) - {pair.upper for pair in pairs}, place)

    # Number 0 must stay epsilon, for the arcs that the rules insert.
    numbered_pairs = np.vstack([[EPSILON_LABEL, EPSILON_LABEL], lexicon_pairs])
    numbered_lexicon = fst_of_arcs(relabeled(arcs, pair_indexes.ravel() + 1, arcs.outputs))
    speller = _speller(pairs, lexical_symbols - named, compilation.labels.flags)
    fst = pywrapfst.compose(numbered_lexicon.arcsort("olabel"), speller)
    for batch in _batches(allowed):
        compilation.announce("the composition of the rules with the lexicon", place)
        fst = optimized(pywrapfst.compose(fst.arcsort("olabel"), batch.fst))
    return lexicon.with_fst(fst_of_arcs(_decoded(from_fst(fst), numbered_pairs, pairs)))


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


def _batches(allowed: Sequence[Net]) -> Iterator[Net]:
    """Yield the languages, with neighbours intersected for as long as the result stays small."""
    if not allowed:
        return
    batch = allowed[0]
    for language in allowed[1:]:
        both = _small_intersection(batch, language)
        if both is None:
            yield batch
            batch = language
        else:
            batch = both
    yield batch


def _small_intersection(first: Net, second: Net) -> Net | None:
    """Return the intersection, or None if it is too large for a batch, or likely to be."""
    if first.fst.num_states() * second.fst.num_states() > MAX_STATE_PRODUCT:
        return None
    both = intersect(first, second)
    return both if both.fst.num_states() <= MAX_BATCH_STATES else None


def _warn_of_unreadable(compilation: Compilation, symbols: Collection[int], place: Place) -> None:
    """Warn of symbols of the lexicon that the rules name, but that no feasible pair has on its upper side."""
    if symbols:
        names = sorted(map(compilation.labels.name, symbols))
        shown = " ".join(names[:MAX_SHOWN_SYMBOLS])
        problem = f"the lexicon uses symbols that these rules only ever write, so their words are lost: {shown}."
        compilation.warn(f"{problem} Add them to the Alphabet.", place)

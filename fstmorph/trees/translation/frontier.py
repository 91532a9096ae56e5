"""The places where a sentence pair can be cut: runs of source words, each with the nodes that translate it.

A node's source span runs from the first to the last source word that its words are linked to. The node is on the
frontier if nothing in that span is linked to a word outside the node (Galley, Hopkins, Knight and Marcu 2004).

A multi bottom-up tree transducer, or MBOT, also cuts where a span's translation is several nodes that stand apart
(Seemann, Braune and Maletti 2015). In `gives up the fight` for `gibt den Kampf auf`, the span `gives up` has the
two pieces `gibt` and `auf`.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from fstmorph.trees.translation.corpus import Pair
from fstmorph.trees.tree import Tree

# These bounds are judgements.
MOST_PIECES = 3
LONGEST_SPAN = 16  # source words of a phrase in pieces, or under a rule in the decoder; it keeps long sentences quick


class Piece(NamedTuple):
    """A node of the target tree, with the range of its words."""

    node: Tree
    start: int
    stop: int


class Phrase(NamedTuple):
    """A source span with its translation. Phrases that don't overlap sort in the source's order."""

    source_start: int
    source_stop: int
    pieces: tuple[Piece, ...]  # in the target's order; a node on the frontier is one
    target_size: int  # the words of all its pieces

    @property
    def source_size(self) -> int:
        return self.source_stop - self.source_start

    @property
    def label(self) -> str:
        """Its pieces' labels, with spaces between them."""
        return " ".join([piece.node.label for piece in self.pieces])


def phrases_of(pair: Pair, mbot: bool = False) -> list[Phrase]:
    """Return the nodes on the frontier, and with `mbot` the phrases in pieces before them.

    A node comes after those below it. The root is always the last, and spans all the source words.
    """
    *inner_nodes, root = map(Piece._make, pair.tree.spans())
    sources_by_target: list[list[int]] = [[] for _ in range(root.stop)]
    targets_by_source: list[list[int]] = [[] for _ in pair.words]
    for source, target in pair.links:
        sources_by_target[target].append(source)
        targets_by_source[source].append(target)
    links_before = [0, *accumulate(map(len, targets_by_source))]  # by source position

    phrases = list(_in_pieces(inner_nodes, sources_by_target, targets_by_source)) if mbot else []
    for piece in inner_nodes:
        linked = [source for sources in sources_by_target[piece.start : piece.stop] for source in sources]
        if not linked:
            continue
        source_start = min(linked)
        source_stop = max(linked) + 1
        if links_before[source_stop] - links_before[source_start] == len(linked):  # the span has no link but these
            phrases.append(Phrase(source_start, source_stop, (piece,), piece.stop - piece.start))
    return [*phrases, Phrase(0, len(pair.words), (root,), root.stop)]


def _in_pieces(
    nodes: Sequence[Piece], sources_by_target: Sequence[Sequence[int]], targets_by_source: Sequence[Sequence[int]]
) -> Iterator[Phrase]:
    """Yield the spans whose links lead to several nodes, with a word that is linked elsewhere between every two."""
    # Here a target word is known by its rank among those that have links, so that the others part nothing.
    ranks = [0, *accumulate(map(bool, sources_by_target))]
    highest_nodes = {(ranks[piece.start], ranks[piece.stop]): piece for piece in nodes}
    for start, first_targets in enumerate(targets_by_source):
        if not first_targets:
            continue
        targets: set[int] = set()
        for stop, new_targets in enumerate(targets_by_source[start : start + LONGEST_SPAN], start + 1):
            targets.update(new_targets)
            sources = [source for target in targets for source in sources_by_target[target]]
            if min(sources) < start:
                break
            if not new_targets or max(sources) >= stop:
                continue
            runs = _runs(sorted(ranks[target] for target in targets))
            if 1 < len(runs) <= MOST_PIECES and all(run in highest_nodes for run in runs):
                pieces = tuple(highest_nodes[run] for run in runs)
                yield Phrase(start, stop, pieces, sum(piece.stop - piece.start for piece in pieces))


def _runs(numbers: Sequence[int]) -> list[tuple[int, int]]:
    """Return the start and stop of each run of consecutive numbers: `1 2 5` gives `(1, 3)` and `(5, 6)`."""
    runs = []
    for _, run in groupby(enumerate(numbers), key=lambda item: item[1] - item[0]):
        members = [number for _, number in run]
        runs.append((members[0], members[-1] + 1))
    return runs


def phrases_below(phrases: Sequence[Phrase], index: int) -> list[Phrase]:
    """Return the phrases that lie within the one at `index`, in the order that they have in the list."""
    start, stop, _, _ = root = phrases[index]
    # Only a phrase in pieces has any within it that come later in the list.
    others = phrases[:index] if len(root.pieces) == 1 else [*phrases[:index], *phrases[index + 1 :]]
    return [phrase for phrase in others if start <= phrase.source_start and phrase.source_stop <= stop]


def largest_of(phrases: Sequence[Phrase]) -> list[Phrase]:
    """Return the largest phrases that don't overlap, in the source's order. Of two equal ones, the later wins."""
    chosen = []
    covered: set[int] = set()
    by_size = sorted(phrases, key=lambda phrase: phrase.source_size)
    for phrase in reversed(by_size):
        positions = range(phrase.source_start, phrase.source_stop)
        if covered.isdisjoint(positions):
            chosen.append(phrase)
            covered.update(positions)
    return sorted(chosen)
